"""CPU time side by side with the published methods, the time to refuse a blurred photo, and peak memory."""

import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from eval.accuracy.published import METHODS
from eval.saved import Speed, machine
from relook import Verdict, engine
from relook.evaluation.cases import Case
from relook.photos import encode_jpeg, open_photo
from relook.vision.arrays import Image

REPEATS = 5
MEGAPIXELS = (12, 50)


def cpu_ms(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def measure_speed(cases: Sequence[Case]) -> Speed:
    times: dict[str, list[float]] = defaultdict(list)
    for case in cases:
        works = _works(case)
        # Taking turns spreads any other load on the machine over all the methods.
        rounds = [{name: cpu_ms(work) for name, work in works.items()} for _ in range(1 + REPEATS)][1:]
        for name in works:
            times[name].append(statistics.median(each[name] for each in rounds))
    means = {name: round(statistics.mean(each), 1) for name, each in times.items()}
    changed = next(case for case in cases if case.label == "changed")
    return Speed(
        machine=machine(),
        pairs=len(cases),
        published_cpu_ms={name: means[name] for name in METHODS},
        unprepared_cpu_ms=means["unprepared"],
        prepared_cpu_ms=means["prepared"],
        refusal_cpu_ms=means["refusal"],
        reduced_decode_cpu_ms=means["reduced decode"],
        peak_mb_by_megapixels={megapixels: _peak_mb(changed, megapixels) for megapixels in MEGAPIXELS},
    )


def _works(case: Case) -> dict[str, Callable[[], object]]:
    old, new = case.references[0].read_bytes(), case.photo.read_bytes()
    blurred, prepared = encode_jpeg(cv2.blur(_whole(case.photo), (61, 61))), engine.prepare(old)
    for photo, due in ((new, case.label), (blurred, Verdict.RETAKE)):
        if (verdict := engine.compare(prepared, photo).verdict) != due:
            raise SystemExit(f"{case.photo}: {due} was due, not {verdict}. Only right answers are timed.")
    return {
        **{name: partial(method, old, new, gate=False) for name, method in METHODS.items()},  # so none stops early
        "unprepared": partial(engine.compare, old, new),
        "prepared": partial(engine.compare, prepared, new),
        "refusal": partial(engine.compare, prepared, blurred),
        "reduced decode": partial(cv2.imdecode, np.frombuffer(blurred, np.uint8), cv2.IMREAD_REDUCED_COLOR_4),
    }


def _whole(path: Path) -> Image:
    photo = open_photo(path)
    return photo.detail(max(photo.size))


def _peak_mb(case: Case, megapixels: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(folder, name) for name in ("baseline.jpg", "photo.jpg")]
        for copy, path in zip(copies, (case.references[0], case.photo), strict=True):
            image = _whole(path)
            scale = math.sqrt(megapixels * 1e6 / (image.shape[0] * image.shape[1]))
            copy.write_bytes(encode_jpeg(cv2.resize(image, None, fx=scale, fy=scale)))
        command = [sys.executable, "-m", "eval.peak_memory", *map(str, copies)]
        return float(subprocess.run(command, check=True, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE).stdout)
