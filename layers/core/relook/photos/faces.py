"""Blurs faces in the pictures that people and models are shown. Comparisons use the pixels as they were."""

import logging
from functools import cache, lru_cache

import cv2
import numpy as np

from relook.photos.face_detectors import Detector, Face, NoDetector, detector
from relook.policy.faces import CANDIDATE_SCORE, CONFIRMED_SCORE, FOR_MODELS, FOR_PAGES, Search
from relook.vision.arrays import Image, resized, shrunk, size_of

__all__ = ["NoDetector", "blur_faces", "find_faces", "without_faces"]

_REACH = 0.75  # of the face's width and height, from its centre: takes in the chin, the ears and the hairline
_CLOSE_UP_PX, _CLOSE_UP_FACES = 160, 2.5  # the side of a closer look, in pixels and in faces
_CELLS = 6  # across the blurred patch, which leaves four across the face: too few to sharpen again


def blur_faces(image: Image) -> Image:
    """For pages and reports, which only people with access see: with no detector they show the photo as it is."""
    try:
        return without_faces(image, FOR_PAGES)
    except NoDetector as error:
        _warn_once(str(error))
        return image


def without_faces(image: Image, search: Search = FOR_MODELS) -> Image:
    """A copy if there is a face, else the same array. Raises NoDetector."""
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
    """An oval, and no more: what lies beside a face may be the damage that someone is asked about."""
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
    logging.getLogger(__name__).warning("Faces are not blurred on pages, and no photo goes to a model: %s", cause)
