"""Measures the stack on moto, and saves what docs/internals/aws-cost.md is written from: `make aws-cost`."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from eval import figures
from eval.aws import tables
from eval.aws.measure import Meter
from eval.aws.mock_stack import mock_stack
from eval.aws.saved import AwsCost, Start
from eval.aws.services import no_account
from eval.aws.template import Installation, synthesized
from eval.saved import machine
from layers.build import ROOT
from relook.photos import encode_jpeg
from relook.samples import camera
from relook.samples.canvas import Canvas
from relook.samples.wall import WALL

PHOTO_SIZE_PX = (4000, 3000)
RESHOTS = 10
_TIMED_IMPORT = "import {}, time; print(time.process_time())"


def photos(count: int, size_px: tuple[int, int]) -> list[bytes]:
    """One wall from a slightly different spot each time, with the grain that gives a phone's JPEG its size."""
    WALL.place(canvas := Canvas(1))
    shots = []
    for number in range(count):
        rng = np.random.default_rng(number)
        shot = camera.with_noise(camera.exposed(camera.hand_held(canvas.image, rng, WALL.keystone), rng), rng)
        grain = rng.integers(-4, 5, (*size_px[::-1], 3), dtype=np.int8)
        large = cv2.add(cv2.resize(shot, size_px, interpolation=cv2.INTER_CUBIC), grain, dtype=cv2.CV_8U)
        shots.append(encode_jpeg(large, quality=95))
    return shots


def measured(installation: Installation, shots: list[bytes], starts: dict[str, Start]) -> AwsCost:
    with mock_stack(installation) as stack:
        meter = Meter(stack)
        idle_hour, check = meter.idle_hour(), meter.unchanged_photo(shots[0], shots[1:])
    return AwsCost(
        machine=machine(),
        check=check,
        idle_hour=idle_hour,
        alarms=len(installation.all("AWS::CloudWatch::Alarm")),
        dashboards=len(installation.all("AWS::CloudWatch::Dashboard")),
        secrets=len(installation.all("AWS::SecretsManager::Secret")),
        api_requests_per_s=installation.one("AWS::ApiGatewayV2::Stage")["DefaultRouteSettings"]["ThrottlingRateLimit"],
        starts=starts,
    )


def _start(installation: Installation, name: str, function: dict[str, Any]) -> Start:
    """A new interpreter, up to the point at which the handler could be called."""
    command = [sys.executable, "-c", _TIMED_IMPORT.format(function["Handler"].rpartition(".")[0])]
    with no_account(**function["Environment"]["Variables"]):
        times = [float(subprocess.check_output(command, cwd=ROOT)) for _ in range(2)]  # the first may compile
    size_mb = installation.unzipped_bytes(name) / 1e6
    return Start(memory_mb=function["MemorySize"], unzipped_mb=size_mb, import_cpu_s=min(times))


def main() -> None:
    cv2.setNumThreads(1)  # so that all of a handler's time is on its own thread
    with TemporaryDirectory() as folder:
        installation = synthesized(Path(folder))
    starts = {name: _start(installation, name, function) for name, function in installation.functions.items()}
    cost = measured(installation, photos(1 + RESHOTS, PHOTO_SIZE_PX), starts)
    cost.save("aws-cost")
    for document in figures.documents():
        if "<!-- figures: aws-" in document.read_text(encoding="utf-8"):
            figures.rewrite(document)
    print(figures.table(*tables.one_check(cost)), tables.headline(cost), sep="\n\n")


if __name__ == "__main__":
    main()
