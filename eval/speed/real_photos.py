"""CPU time on real photos beside the peers, with baselines prepared. It needs PyTorch."""

import statistics
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import cv2

from eval.accuracy.benchmark import all_cases
from eval.accuracy.dinov2 import dinov2
from eval.accuracy.published import sift_homography
from eval.saved import FieldSpeed, machine
from eval.speed.large_photos import cpu_ms
from eval.split import held_out
from relook import engine
from relook.evaluation.cases import Case

SUITES = ("close", "light")
EVERY = 3  # of the held-out cases; an odd number, so that both labels come up


def _works(case: Case) -> dict[str, Callable[[], object]]:
    old, new = case.references[0].read_bytes(), case.photo.read_bytes()
    return {
        "relook": partial(engine.compare, engine.prepare(old), new),
        "sift_homography": partial(sift_homography, old, new, gate=False),
        "dinov2": partial(dinov2, old, new),
    }


def main() -> None:
    cv2.setNumThreads(1)
    found = FieldSpeed(machine=machine(), photos={}, cpu_ms={})
    for suite in SUITES:
        cases = [case for case in all_cases() if case.suite == suite and held_out(case.scene)][::EVERY]
        times = defaultdict(list)
        for name, work in (each for case in cases for each in _works(case).items()):
            work()  # leaves what a baseline can keep
            times[name].append(cpu_ms(work))
        found.photos[suite] = len(cases)
        found.cpu_ms[suite] = {name: round(statistics.mean(each), 1) for name, each in times.items()}
    print(found)
    found.save("field-speed")


if __name__ == "__main__":
    main()
