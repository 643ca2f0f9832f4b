"""The counts as text, and the report: one HTML file that holds a picture of every mistake."""

import base64
import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import cv2
import jinja2

from relook import __version__
from relook.evaluation.grading import Grade, Outcome, Tally, share_text, tallies
from relook.evaluation.running import Examined, Unread
from relook.evaluation.setups import Score, Trial
from relook.photos import encode_jpeg
from relook.photos.faces import blur_faces
from relook.photos.marks import draw_marked
from relook.vision.arrays import shrunk, size_of

PICTURE_PX = 1400
HEADINGS = ("Suite", "Label", "Cases", "Right", "Wrong", "Elsewhere", "Deferred", "Not right, by cause")
SETUP_HEADINGS = (
    *("Set-up", "Cases", "Right", "False alarms", "Missed", "Deferred", "No answer"),
    *("Calls", "Tokens in", "Tokens out", "$ per 100"),
)
KEY = "In brackets: the share, and its 95% Wilson interval."
_TRUTH_COLOUR = (80, 230, 60)


def cells(tally: Tally) -> tuple[str, ...]:
    """A tally as a row under `HEADINGS`."""
    shares = (share_text(count, tally.cases) for count in (tally.right, tally.wrong))
    causes = ", ".join(f"{count} {cause}" for cause, count in tally.causes)
    return (tally.suite, tally.label, str(tally.cases), *shares, str(tally.elsewhere), str(tally.deferred), causes)


def table_text(counts: Sequence[Tally]) -> str:
    return _columns([HEADINGS, *map(cells, counts)], KEY)


def setup_cells(score: Score) -> tuple[str, ...]:
    """A set-up's score as a row under `SETUP_HEADINGS`."""
    shares = ((score.right, score.cases), (score.false_alarms, score.unchanged), (score.missed, score.changed))
    return (
        score.setup,
        str(score.cases),
        *(share_text(count, total) if total else "-" for count, total in shares),
        *map(str, (score.deferred, score.unanswered, score.calls, score.input_tokens, score.output_tokens)),
        f"{score.usd_per_100:.3f}",
    )


def setups_text(trial: Trial) -> str:
    return _columns([SETUP_HEADINGS, *map(setup_cells, trial.scores())], trial.note())


def _columns(rows: Sequence[Sequence[str]], key: str) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join([*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), key])


@dataclass(frozen=True)
class _Mistake:
    outcome: Outcome
    name: str
    message: str
    jpeg_base64: str


class Report:
    """The outcomes of a run, for the HTML report.

    Each mistake is drawn as it is added, so that no photo need be kept.
    """

    def __init__(self, folder: Path) -> None:
        self.outcomes: list[Outcome] = []
        self._folder = folder
        self._mistakes: list[_Mistake] = []

    def add(self, examined: Examined | Unread) -> None:
        outcome = examined.outcome
        self.outcomes.append(outcome)
        if outcome.grade is not Grade.RIGHT:
            name = os.path.relpath(outcome.case.photo, self._folder)
            shown = (
                (examined.message, "") if isinstance(examined, Unread) else (examined.last.message, _picture(examined))
            )
            self._mistakes.append(_Mistake(outcome, name, *shown))

    def html(self, trial: Trial | None = None) -> str:
        source = files("relook.evaluation").joinpath("report.html").read_text(encoding="utf-8")
        return (
            jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
            .from_string(source)
            .render(
                title=self._folder.resolve().name,
                version=__version__,
                headings=HEADINGS,
                rows=[cells(tally) for tally in tallies(self.outcomes)],
                key=KEY,
                setup_headings=SETUP_HEADINGS,
                setup_rows=[setup_cells(score) for score in trial.scores()] if trial else [],
                setup_note=trial.note() if trial else "",
                total=len(self.outcomes),
                mistakes=sorted(self._mistakes, key=lambda mistake: list(Grade).index(mistake.outcome.grade)),
            )
        )


def _picture(examined: Examined) -> str:
    """A case's marked picture with its true boxes, as a JPEG in base64."""
    photo = blur_faces(examined.photo.working).copy()
    width, height = size_of(photo)
    for x0, y0, x1, y1 in examined.case.truth:
        corners = (round(x0 * width) - 4, round(y0 * height) - 4), (round(x1 * width) + 4, round(y1 * height) + 4)
        cv2.rectangle(photo, *corners, _TRUTH_COLOUR, 2)
    marked = draw_marked(blur_faces(examined.baseline.working), photo, examined.last, examined.case.zones)
    return base64.b64encode(encode_jpeg(shrunk(marked, PICTURE_PX), quality=82)).decode()
