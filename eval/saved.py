"""The results that are kept in eval/results, from which every published figure is written."""

import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, Self

import cv2
from pydantic import BaseModel

from relook.evaluation.grading import Tally

RESULTS = Path(__file__).parent / "results"
Side = Literal["held-out", "fitting"]
SIDES: tuple[Side, ...] = ("held-out", "fitting")


class Saved(BaseModel):
    @classmethod
    def load(cls, name: str, folder: Path = RESULTS) -> Self | None:
        path = folder / f"{name}.json"
        return cls.model_validate_json(path.read_bytes()) if path.exists() else None

    def save(self, name: str, folder: Path = RESULTS) -> None:
        (folder / f"{name}.json").write_bytes(f"{self.model_dump_json(indent=1)}\n".encode())


class Row(BaseModel):
    method: str
    side: Side
    tally: Tally

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.method, self.side, self.tally.suite, self.tally.label


class Accuracy(Saved):
    rows: list[Row] = []

    def updated(self, rows: list[Row]) -> "Accuracy":
        return Accuracy(rows=list({row.key: row for row in (*self.rows, *rows)}.values()))


class Speed(Saved):
    machine: str
    pairs: int
    published_cpu_ms: dict[str, float]
    unprepared_cpu_ms: float
    prepared_cpu_ms: float
    refusal_cpu_ms: float
    reduced_decode_cpu_ms: float
    peak_mb_by_megapixels: dict[int, float]


class FieldSpeed(Saved):
    """Mean CPU ms for a real photo, by suite and then by method."""

    machine: str
    photos: dict[str, int]
    cpu_ms: dict[str, dict[str, float]]


class Programme(Saved):
    """Needless reviews in each round, over all views."""

    views: int
    adding: list[int]
    only_dismissing: list[int]


class Attempts(BaseModel):
    """Photos of one sort, and what identification made of them."""

    name: str
    photos: int
    right: int
    wrong: int
    look_alike: int
    unidentified: int
    median_cpu_ms: float
    longest_cpu_ms: float


class Identification(Saved):
    machine: str
    views: int
    attempts: list[Attempts]
    labels_read_by_side_px: dict[int, int]
    labels_tried: int  # at each size
    unlabelled_photos: int
    unlabelled_decoded_again: int
    unlabelled_median_cpu_ms: float


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (headings, ["---"] * len(headings), *rows))


def machine() -> str:
    processor = platform.system() == "Linux" and re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    hardware = f"{platform.machine()} ({processor[1]})" if processor else platform.machine()
    return f"{platform.system()} {hardware}, Python {platform.python_version()}, OpenCV {cv2.__version__}"
