"""The CPU time of one comparison beside the peers': on 12 MP photos, and on the benchmark's real pairs."""

import math
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean, median

import cv2
import numpy as np

from eval.accuracy.dinov2 import dinov2
from eval.accuracy.published import METHODS, sift_homography
from eval.harness import Saved, SaveOption, cpu_ms, machine, memory_mb, run, table, warm_cpu_ms
from eval.split import load_cases
from relook import Verdict, engine
from relook.engine.modes import comparer_for
from relook.evaluation.cases import Case
from relook.photos import encode_jpeg, open_photo
from relook.vision.arrays import Image, size_of

REPEATS = 5
MEGAPIXELS = (12, 50)
REAL_SUITES = ("close", "light")
EVERY = 3  # of the held-out cases; an odd number, so that both labels come up


class LargePhotos(Saved):
    NAME = "large-photos"
    machine: str
    pairs: int
    published_cpu_ms: dict[str, float]
    unprepared_cpu_ms: float
    prepared_cpu_ms: float
    refusal_cpu_ms: float
    reduced_decode_cpu_ms: float
    peak_mb_by_megapixels: dict[int, float]

    def markdown(self) -> str:
        fastest_ms = min(self.published_cpu_ms.values())
        times = {
            "relook, baseline prepared": self.prepared_cpu_ms,
            "relook, nothing prepared": self.unprepared_cpu_ms,
            **self.published_cpu_ms,
        }
        rows = [(name, f"{ms:.0f}", f"{ms / fastest_ms:.2f}") for name, ms in times.items()]
        peaks = ", ".join(f"{mb:.0f} MB at {megapixels} MP" for megapixels, mb in self.peak_mb_by_megapixels.items())
        return (
            f"{table(('One 12 MP comparison', 'CPU ms', 'Against the fastest published method'), rows)}\n\n"
            f"The mean of {self.pairs} pairs, on one thread ({self.machine}). Refusing a blurred 12 MP JPEG takes "
            f"{self.refusal_cpu_ms:.0f} ms, where its reduced decode alone takes {self.reduced_decode_cpu_ms:.0f} ms. "
            f"Peak memory is {peaks}."
        )


class RealPhotos(Saved):
    NAME = "real-photos"
    machine: str
    photos: dict[str, int]  # by suite
    cpu_ms: dict[str, dict[str, float]]  # the mean, by suite and then by method

    def markdown(self) -> str:
        methods = list(next(iter(self.cpu_ms.values())))
        rows = [
            (suite, self.photos[suite], *(f"{times[name]:.0f}" for name in methods))
            for suite, times in self.cpu_ms.items()
        ]
        return f"{table(('Suite', 'Photos', *methods), rows)}\n\nMean CPU ms, on one thread ({self.machine})."


def large_photos(save: SaveOption = False) -> None:
    """Times 12 MP photos beside the published methods, and the refusal of a blurred one. Finds the peak memory."""
    cases, times = load_cases(["speed"]), defaultdict(list)
    for case in cases:
        calls = _timed_calls(case)
        # Taking turns spreads any other load on the machine over all the methods.
        _warm_up, *rounds = ({name: cpu_ms(call) for name, call in calls.items()} for _ in range(1 + REPEATS))
        for name in calls:
            times[name].append(median(each[name] for each in rounds))
    means = {name: round(mean(each), 1) for name, each in times.items()}
    changed = next(case for case in cases if case.label == "changed")
    LargePhotos(
        machine=machine(),
        pairs=len(cases),
        published_cpu_ms={name: means[name] for name in METHODS},
        unprepared_cpu_ms=means["unprepared"],
        prepared_cpu_ms=means["prepared"],
        refusal_cpu_ms=means["refusal"],
        reduced_decode_cpu_ms=means["reduced decode"],
        peak_mb_by_megapixels={megapixels: peak_mb(changed, megapixels) for megapixels in MEGAPIXELS},
    ).publish(save=save)


def real_photos(save: SaveOption = False) -> None:
    """Times held-out real pairs beside two peers, with the baseline prepared. It needs PyTorch."""
    speed = RealPhotos(machine=machine(), photos={}, cpu_ms={})
    for suite in REAL_SUITES:
        cases, times = load_cases([suite], "held-out")[::EVERY], defaultdict(list)
        for case in cases:
            old, new = case.references[0].read_bytes(), case.photo.read_bytes()
            times["relook"].append(warm_cpu_ms(partial(engine.compare, engine.prepare(old), new)))
            times["sift_homography"].append(warm_cpu_ms(partial(sift_homography, old, new, gate=False)))
            times["dinov2"].append(warm_cpu_ms(partial(dinov2, old, new)))
        speed.photos[suite] = len(cases)
        speed.cpu_ms[suite] = {name: round(mean(each), 1) for name, each in times.items()}
    speed.publish(save=save)


def _timed_calls(case: Case) -> dict[str, Callable[[], object]]:
    old, new = case.references[0].read_bytes(), case.photo.read_bytes()
    blurred, prepared = encode_jpeg(cv2.blur(_full_size(case.photo), (61, 61))), engine.prepare(old)
    for photo, expected in ((new, case.label), (blurred, Verdict.RETAKE)):
        if (verdict := engine.compare(prepared, photo).verdict) != expected:
            raise SystemExit(f"{case.photo}: expected {expected}, got {verdict}. Only right answers are timed.")
    return {
        **{name: partial(method, old, new, gate=False) for name, method in METHODS.items()},  # so none stops early
        "unprepared": partial(engine.compare, old, new),
        "prepared": partial(engine.compare, prepared, new),
        "refusal": partial(engine.compare, prepared, blurred),
        "reduced decode": partial(cv2.imdecode, np.frombuffer(blurred, np.uint8), cv2.IMREAD_REDUCED_COLOR_4),
    }


def resized_jpeg(path: Path, megapixels: int) -> bytes:
    image = _full_size(path)
    scale = math.sqrt(megapixels * 1e6 / math.prod(size_of(image)))
    return encode_jpeg(cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC))


def _full_size(path: Path) -> Image:
    photo = open_photo(path)
    return photo.detail(max(photo.size))


def peak_mb(case: Case, megapixels: int) -> int:
    """The peak memory of a fresh process that compares the case's photos at this size."""
    baseline, photo = (resized_jpeg(path, megapixels) for path in (case.references[0], case.photo))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_compare_and_read_peak, baseline, photo).result()


def _compare_and_read_peak(baseline: bytes, photo: bytes) -> int:
    comparer = comparer_for(engine.prepare(baseline), open_photo(photo), engine.Settings())
    comparer.closer(comparer.first())  # forced, since the closer look takes the most memory
    return round(memory_mb(os.getpid(), peak=True))


if __name__ == "__main__":
    run(large_photos, real_photos)
