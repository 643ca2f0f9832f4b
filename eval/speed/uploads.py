"""The time from an upload to its verdict on a real server, and how many checks it finishes in a second."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from pydantic import BaseModel

from eval.harness import Saved, SaveOption, machine, memory_mb, run, table
from eval.server import relook_command, serving
from eval.speed.comparing import resized_jpeg
from eval.split import load_cases
from relook.engine import Settings, judge_baseline, prepare

HELP_S, VERDICT_S, CHECKS_PER_S = 0.2, 1.0, 5  # the targets
CLIENTS = 4
WARPED_ROUNDS = 7
HELP_RUNS = 5


class Pace(BaseModel):
    photos: str
    checks: int
    median_s: float
    p95_s: float
    cpu_s_each: float
    checks_per_s: float
    peak_mb: int


class Uploads(Saved):
    NAME = "uploads"
    machine: str
    load_average: float  # as the run began
    help_s: float
    paces: list[Pace]

    def markdown(self) -> str:
        def against_target(figure: str, met: bool) -> str:
            return f"{figure} ({'met' if met else '**missed**'})"

        waits = ("Upload to verdict, median", f"95th percentile, under {VERDICT_S:g} s")
        rate = f"Checks a second, at least {CHECKS_PER_S}"
        rows = [
            (
                each.photos,
                each.checks,
                f"{each.median_s:.2f} s",
                against_target(f"{each.p95_s:.2f} s", each.p95_s < VERDICT_S),
                against_target(f"{each.checks_per_s:.1f}", each.checks_per_s >= CHECKS_PER_S),
                f"{each.cpu_s_each:.2f}",
                each.peak_mb,
            )
            for each in self.paces
        ]
        help_time = against_target(f"{self.help_s:.2f} s", self.help_s <= HELP_S)
        return (
            f"{table(('12 MP JPEGs', 'Checks', *waits, rate, 'CPU s each', 'Peak MB'), rows)}\n\n"
            f"`relook --help` is to answer in {HELP_S} s, and takes {help_time}. "
            f"{self.machine}, with a load average of {self.load_average:.1f} as the run began."
        )


@dataclass(frozen=True)
class Pair:
    baseline: bytes
    photo: bytes
    expected: str | None = None  # the verdict, if only one will do


def warped_pairs() -> list[Pair]:
    cases = load_cases(["speed"])
    return [Pair(case.references[0].read_bytes(), case.photo.read_bytes(), case.label) for case in cases]


def hand_held_pairs() -> list[Pair]:
    """An unchanged and a changed re-shot of each held-out scene at 12 MP, unless the enlarged baseline is too soft."""
    cases = {(case.scene, case.label): case for case in load_cases(["close"], "held-out")}.values()
    pairs = (Pair(resized_jpeg(case.references[0], 12), resized_jpeg(case.photo, 12)) for case in cases)
    return [pair for pair in pairs if judge_baseline(prepare(pair.baseline), Settings()).verdict == "same"]


def measure_pace(name: str, pairs: list[Pair]) -> Pace:
    """Sends the photos one at a time to find the wait, and then from several clients at once to find the rate."""
    with TemporaryDirectory() as folder, serving(Path(folder, "data")) as api, ThreadPoolExecutor(CLIENTS) as clients:

        def wait_s(subject_id: str, pair: Pair) -> float:
            began_s = time.perf_counter()
            check = api.check(subject_id, pair.photo)
            if not check["verdict"] or pair.expected not in (None, check["verdict"]):
                raise SystemExit(f"{name}: {check['message']} Only right answers are timed.")
            return time.perf_counter() - began_s

        # Each check needs an asset of its own, since a view takes a photo only once.
        add_asset = partial(api.add_asset, policy={"resend": {"max_other_views": 1000}})
        alone, together = (list(clients.map(add_asset, (pair.baseline for pair in pairs))) for _ in range(2))
        median_s, p95_s = np.percentile(list(map(wait_s, alone, pairs)), (50, 95)).round(3)
        began_s, began_cpu_s = time.perf_counter(), api.server.cpu_s
        list(clients.map(wait_s, together, pairs))
        return Pace(
            photos=name,
            checks=len(pairs),
            median_s=median_s,
            p95_s=p95_s,
            cpu_s_each=round((api.server.cpu_s - began_cpu_s) / len(pairs), 3),
            checks_per_s=round(len(pairs) / (time.perf_counter() - began_s), 2),
            peak_mb=round(memory_mb(api.server.pid, peak=True)),
        )


def help_wall_s() -> float:
    began_s = time.perf_counter()
    subprocess.run(relook_command("--help"), check=True, capture_output=True)
    return time.perf_counter() - began_s


def main(save: SaveOption = False) -> None:
    """Times uploads of 12 MP photos to a real server, and `relook --help`."""
    os.environ.pop("OPENBLAS_NUM_THREADS", None)  # the product is timed as it is shipped
    Uploads(
        machine=machine(with_cores=True),
        load_average=os.getloadavg()[0],
        help_s=median(help_wall_s() for _ in range(HELP_RUNS)),
        paces=[
            measure_pace("Warped copies", warped_pairs() * WARPED_ROUNDS),
            measure_pace("Hand-held re-shots", hand_held_pairs()),
        ],
    ).publish(save=save)


if __name__ == "__main__":
    run(main)
