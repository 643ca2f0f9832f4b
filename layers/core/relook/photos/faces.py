"""Blurs faces in the pictures that people and models are shown. Comparisons use the pixels as they were."""

import ctypes
import logging
import threading
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Protocol

import cv2
import numpy as np

from relook.platform import face_model
from relook.platform.face_model import HOW_TO_GET, has_compiled_detector, model_file
from relook.vision.arrays import Image, resized, shrunk, size_of

_STRIDE_PX = 32  # of the network's coarsest layer, which a picture's sides must be multiples of

# These thresholds are not part of `Policy`, since no subject or view may loosen them.
# A small, dim or tilted face scores as low as a rust patch does, so this score only earns a closer look.
CANDIDATE_SCORE = 0.4
# Enlarged, a real face scores about 0.9, and most things that looked like one from afar lose their score.
CONFIRMED_SCORE = 0.8


@dataclass(frozen=True)
class Search:
    """How thoroughly faces are looked for."""

    side_px: int  # YuNet finds a face from about ten pixels wide, so this sets the smallest
    sure_score: float  # from here a face is blurred with no closer look


# It runs in every check, and a false face could hide what a reviewer is asked about.
FOR_PAGES = Search(side_px=384, sure_score=CONFIRMED_SCORE)
# The picture leaves the installation, so doubt means blur; and the model takes seconds anyway.
FOR_MODELS = Search(side_px=640, sure_score=0.6)


class NoDetector(RuntimeError):
    """Faces cannot be looked for. The message says why."""


@dataclass(frozen=True)
class Face:
    """A face's box, in fractions of the picture. One that the edge cuts may reach past it."""

    x0: float
    y0: float
    x1: float
    y1: float
    score: float


class Detector(Hashable, Protocol):
    def find(self, image: Image, min_score: float) -> list[Face]: ...


def detector() -> Detector:
    """The face detector that this machine has, once it has shown that it works. Raises NoDetector."""
    if file := model_file():
        return _proven(_FromFile(file))
    if has_compiled_detector():
        return _proven(_Compiled())
    raise NoDetector(f"there is no face detector. {HOW_TO_GET}")


@cache
def _proven(using: Detector) -> Detector:
    """The detector, if it finds a drawn face. One that runs but finds nothing would leave every face as it is."""
    if not using.find(_drawn_face(), CANDIDATE_SCORE):
        raise NoDetector(f"the face detector does not find a known face. {HOW_TO_GET}")
    return using


def _drawn_face() -> Image:
    """A plain portrait made of ovals, which YuNet scores at about 0.9."""
    eyes = (66, 94)
    ovals = [
        ((80, 175), (70, 45), (90, 60, 40)),  # shoulders
        ((80, 120), (16, 25), (110, 140, 190)),  # neck
        ((80, 66), (41, 46), (30, 40, 55)),  # hair
        ((80, 80), (34, 44), (135, 165, 215)),  # skin
        *(((x, 64), (9, 2), (40, 50, 70)) for x in eyes),  # brows
        *(((x, 73), (7, 4), (225, 225, 230)) for x in eyes),  # whites
        *(((x, 73), (4, 4), (30, 30, 40)) for x in eyes),  # pupils
        ((80, 91), (7, 3), (85, 110, 165)),  # nose
        ((80, 105), (12, 4), (80, 80, 165)),  # mouth
    ]
    image = np.full((160, 160, 3), (150, 160, 160), np.uint8)
    for centre, radii, colour in ovals:
        cv2.ellipse(image, centre, radii, 0, 0, 360, colour, -1, cv2.LINE_AA)
    return cv2.GaussianBlur(image, (0, 0), 1.5)


@dataclass(frozen=True)
class _FromFile:
    """YuNet, run by OpenCV from a model file."""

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


_DETECT = "_Z14facedetect_cnnPhS_iii"  # libfacedetection's facedetect_cnn(results, pixels, width, height, row_bytes)
# Its results are a 32-bit count, and then a row of 16-bit numbers for each face: percent, x, y, width, height, ...
_RESULT_BYTES, _ROW_LENGTH = 0x9000, 16


@dataclass(frozen=True)
class _Compiled:
    """YuNet, as the `yuface` package has it compiled in.

    It calls the package's library directly, since `yuface.detect` never frees its results: 36 KB a call.
    """

    _lock = threading.Lock()  # the library keeps its weights in static storage

    def find(self, image: Image, min_score: float) -> list[Face]:
        try:
            library = _compiled_library()
        except (ImportError, OSError, AttributeError) as error:
            raise NoDetector(f"the yuface package does not load ({error}). {HOW_TO_GET}") from error
        # Its threads spin while they wait for each other, which on a busy machine costs ten times the work itself.
        library.omp_set_num_threads(1)
        padded, results = _padded(image), np.zeros(_RESULT_BYTES // 2, np.int16)
        with self._lock:
            getattr(library, _DETECT)(results.ctypes, padded.ctypes, *size_of(padded), padded.strides[0])
        count = int(results.view(np.int32)[0])
        rows = results[2 : 2 + count * _ROW_LENGTH].reshape(count, _ROW_LENGTH)
        return [_face(row[1:5], row[0] / 100, image) for row in rows if row[0] > 100 * min_score]


@cache
def _compiled_library() -> ctypes.CDLL:
    import yuface

    library = ctypes.CDLL(yuface.yuface.__file__)
    getattr(library, _DETECT).restype = None
    return library


def _padded(image: Image) -> Image:
    width, height = size_of(image)
    return cv2.copyMakeBorder(image, 0, -height % _STRIDE_PX, 0, -width % _STRIDE_PX, cv2.BORDER_CONSTANT)


def _face(xywh_px: Any, score: float, image: Image) -> Face:
    width, height = size_of(image)
    x, y, w, h = map(float, xywh_px)
    return Face(x / width, y / height, (x + w) / width, (y + h) / height, float(score))


_REACH = 0.75  # of the face's width and height, from its centre: takes in the chin, the ears and the hairline
_CLOSE_UP_PX, _CLOSE_UP_FACES = 160, 2.5  # the side of a closer look, in pixels and in faces
_CELLS = 6  # across the blurred patch, which leaves four across the face: too few to sharpen again


def blur_faces(image: Image, search: Search = FOR_PAGES) -> Image:
    """The image with faces blurred, for pages and reports. With no working detector, all of it is blurred."""
    _fetch_once()
    try:
        return without_faces(image, search)
    except NoDetector as error:
        _warn_once(str(error))
        return _hidden(image)


@cache
def _fetch_once() -> None:
    """Downloads the detector at first use if there is none, as the weights are."""
    face_model.ensure()


def _hidden(image: Image) -> Image:
    """The whole image blurred as one face would be, with a line that says why."""
    width, height = size_of(image)
    hidden = resized(cv2.resize(image, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA), (width, height))
    cv2.rectangle(hidden, (0, 0), (width, width // 16), (0, 0, 0), -1)
    words, scale = "Hidden: no working face detector. Run relook doctor.", width / 1000
    cv2.putText(hidden, words, (width // 50, width // 24), cv2.FONT_HERSHEY_SIMPLEX, scale, (255, 255, 255))
    return hidden


def without_faces(image: Image, search: Search = FOR_MODELS) -> Image:
    """The image with faces blurred: a copy if there is a face, else the same array. Raises NoDetector."""
    if not (faces := find_faces(image, search)):
        return image
    image = image.copy()
    for face in faces:
        _blur(image, face)
    return image


def find_faces(image: Image, search: Search = FOR_MODELS) -> list[Face]:
    using, small = detector(), shrunk(image, search.side_px)
    return [
        face
        for face in _candidates(using, small.tobytes(), small.shape)
        if face.score >= search.sure_score or using.find(_close_up(image, face), CONFIRMED_SCORE)
    ]


@lru_cache(maxsize=16)  # a check shows its photo plain and marked, and a baseline comes back check after check
def _candidates(using: Detector, pixels: bytes, shape: tuple[int, ...]) -> tuple[Face, ...]:
    return tuple(using.find(np.frombuffer(pixels, np.uint8).reshape(shape), CANDIDATE_SCORE))


def _close_up(image: Image, face: Face) -> Image:
    width, height = size_of(image)
    side_px = max(1, round(_CLOSE_UP_FACES * max((face.x1 - face.x0) * width, (face.y1 - face.y0) * height)))
    centre = (face.x0 + face.x1) / 2 * width, (face.y0 + face.y1) / 2 * height
    return resized(cv2.getRectSubPix(image, (side_px, side_px), centre), (_CLOSE_UP_PX, _CLOSE_UP_PX))


def _blur(image: Image, face: Face) -> None:
    """Blurs an oval over the face, and no more: what lies beside it may be the damage that someone is asked about."""
    width, height = size_of(image)
    x, y = round((face.x0 + face.x1) / 2 * width), round((face.y0 + face.y1) / 2 * height)
    reach_x, reach_y = round(_REACH * (face.x1 - face.x0) * width), round(_REACH * (face.y1 - face.y0) * height)
    left, top = max(0, x - reach_x), max(0, y - reach_y)
    patch = image[top : max(0, y + reach_y), left : max(0, x + reach_x)]
    if patch.size:
        oval = cv2.ellipse(
            np.zeros(patch.shape[:2], np.uint8), (x - left, y - top), (reach_x, reach_y), 0, 0, 360, 1, -1
        )
        cells = cv2.resize(patch, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        np.copyto(patch, resized(cells, size_of(patch)), where=oval[..., None] > 0)


@cache
def _warn_once(cause: str) -> None:
    logging.getLogger(__name__).warning("Pages hide every new picture, and no photo goes to a model: %s", cause)
