"""YuNet, from its ONNX file through OpenCV, or else as its makers compiled it in the `yuface` package."""

import ctypes
import threading
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import cv2
import numpy as np

from relook.platform.face_model import HOW_TO_GET, has_compiled_detector, model_file
from relook.vision.arrays import Image, size_of

_STRIDE_PX = 32  # of the network's coarsest layer, which a picture's sides must be multiples of


class NoDetector(RuntimeError):
    """Faces cannot be looked for. The message says why."""


@dataclass(frozen=True)
class Face:
    """In fractions of the picture. One that the edge cuts may reach past it."""

    x0: float
    y0: float
    x1: float
    y1: float
    score: float


class Detector(Hashable, Protocol):
    def find(self, image: Image, min_score: float) -> list[Face]: ...


def detector() -> Detector:
    if file := model_file():
        return _FromFile(file)
    if has_compiled_detector():
        return _Compiled()
    raise NoDetector(f"there is no face detector. {HOW_TO_GET}")


@dataclass(frozen=True)
class _FromFile:
    file: Path
    _threads = threading.local()  # a network keeps its buffers, so each thread needs its own

    def find(self, image: Image, min_score: float) -> list[Face]:
        padded = _padded(image)
        try:
            if getattr(self._threads, "file", None) != self.file:
                self._threads.network = cv2.FaceDetectorYN.create(str(self.file), "", size_of(padded))
                self._threads.file = self.file
            network = self._threads.network
            network.setInputSize(size_of(padded))
            network.setScoreThreshold(min_score)
            _, rows = network.detect(padded)
        except cv2.error as error:
            raise NoDetector(f"{self.file} is not a YuNet model that OpenCV can run. {HOW_TO_GET}") from error
        return [_face(row[:4], row[-1], image) for row in (() if rows is None else rows)]


@dataclass(frozen=True)
class _Compiled:
    _lock = threading.Lock()  # the library keeps its weights and its results in static storage

    def find(self, image: Image, min_score: float) -> list[Face]:
        try:
            yuface, library = _yuface()
        except (ImportError, OSError) as error:
            raise NoDetector(f"the yuface package does not load ({error}). {HOW_TO_GET}") from error
        # Its threads spin while they wait for each other, which on a busy machine costs ten times the work itself.
        library.omp_set_num_threads(1)
        with self._lock:
            percents, boxes, _ = yuface.detect(_padded(image), min_score)
        return [_face(box.astype(np.int16), percent / 100, image) for percent, box in zip(percents, boxes, strict=True)]


@cache
def _yuface() -> tuple[Any, ctypes.CDLL]:
    import yuface

    return yuface, ctypes.CDLL(yuface.yuface.__file__)


def _padded(image: Image) -> Image:
    width, height = size_of(image)
    return cv2.copyMakeBorder(image, 0, -height % _STRIDE_PX, 0, -width % _STRIDE_PX, cv2.BORDER_CONSTANT)


def _face(xywh_px: Any, score: float, image: Image) -> Face:
    width, height = size_of(image)
    x, y, w, h = map(float, xywh_px)
    return Face(x / width, y / height, (x + w) / width, (y + h) / height, float(score))
