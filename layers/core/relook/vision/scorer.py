"""The learned change scorer, and the planes that it reads. eval/training holds its recipe."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from relook.vision.arrays import Floats, Grey, Image, grey, lengths, resized, size_of, square
from relook.vision.networks import run_network
from relook.vision.registration import Registered

Planes = NDArray[Any]  # int8, PLANE_COUNT by rows by columns

PLANE_COUNT = 16
NEAR_PX = 3
FAR_PX = 9  # at half size
UNSEEN = -64  # in the last plane, where the baseline does not reach

# A logarithm gives a faint difference as much of a byte's range as a strong one.
_STEPS = np.arange(256.0)
_SIGNED = (np.sign(_STEPS - 128) * 45 * np.log1p(np.abs(_STEPS - 128) / 8.2)).astype(np.int8)
_UNSIGNED = (36 * np.log1p(_STEPS / 8)).astype(np.int8)
_CENTRED = ((_STEPS - 112) / 1.5).astype(np.int8)
_HALF_SUM = np.full((1, 3), 0.5, np.float32)

CERTAIN = 12.0  # as a logit
SCORE_PX = 4  # the side of the square that one score covers


def evidence(pair: Registered) -> Planes:
    """The planes that the scorer reads: the photo, how it differs from the baseline, and how well the two line up."""
    size, unseen = size_of(pair.photo), cv2.bitwise_not(pair.seen)
    half = (size[0] // 2, size[1] // 2)
    fitted, steady = (cv2.copyTo(pair.photo, unseen, each.copy()) for each in (pair.fitted, pair.steady))
    small_photo, small_fitted = resized(pair.photo, half), resized(fitted, half)
    sources = [
        *((plane, _CENTRED) for plane in cv2.split(pair.photo)),
        *((plane, _SIGNED) for plane in cv2.split(cv2.addWeighted(pair.photo, 1, fitted, -1, 128))),
        *((plane, _SIGNED) for plane in cv2.split(cv2.addWeighted(pair.photo, 1, steady, -1, 128))),
        (excess(pair.photo, fitted, NEAR_PX), _UNSIGNED),
        (excess(fitted, pair.photo, NEAR_PX), _UNSIGNED),
        (cv2.max(excess(small_photo, small_fitted, FAR_PX), excess(small_fitted, small_photo, FAR_PX)), _UNSIGNED),
        (_pattern(pair.photo), _SIGNED),
        (_pattern(fitted), _SIGNED),
        (_bytes(_depth_steps(pair.cells_xy)), _UNSIGNED),
        (_bytes(pair.flow.round_trip_px), _UNSIGNED),
    ]
    planes = np.empty((PLANE_COUNT, size[1], size[0]), np.int8)
    for plane, (source, table) in zip(planes, sources, strict=True):
        cv2.LUT(resized(source, size), table, dst=plane)
    planes[-1][unseen > 0] = UNSEEN
    return planes


def excess(picture: Image, other: Image, window_px: int) -> Grey:
    """How far each pixel lies outside the range that the other picture has around it."""
    above = cv2.subtract(picture, cv2.dilate(other, square(window_px)))
    below = cv2.subtract(cv2.erode(other, square(window_px)), picture)
    return cv2.transform(cv2.max(above, below), _HALF_SUM)


def _pattern(picture: Image) -> Grey:
    """Detail against the contrast around it, with 128 for none. Other light changes this little."""
    level = grey(picture)
    around = cv2.blur(level, (9, 9))
    contrast = cv2.add(cv2.blur(cv2.absdiff(level, around), (15, 15)), np.array(3.0))
    detail = cv2.divide(cv2.subtract(level, around, dtype=cv2.CV_16S), contrast, scale=16, dtype=cv2.CV_8S)
    return detail.view(np.uint8) ^ 128


def _depth_steps(cells_xy: Floats) -> Floats:
    """How sharply the mapping bends near each cell. It bends at the edges of near things, which hide and reveal."""
    bends = lengths(cells_xy - cv2.blur(cells_xy, (5, 5)))[2:-2, 2:-2]
    return 3 * cv2.dilate(cv2.copyMakeBorder(bends, 2, 2, 2, 2, cv2.BORDER_REPLICATE), square(3))


def _bytes(distance_px: Floats) -> Grey:
    return cv2.convertScaleAbs(distance_px, alpha=6)


def change_logits(planes: Planes) -> Floats:
    """The log-odds that each square changed."""
    return np.asarray(run_network("scorer", planes)[0])


def score_of(logit: float) -> float:
    """A logit as a score from 0 to 1."""
    return float(0.5 + 0.5 * np.tanh(logit / 2))


def logit_of(score: float) -> float:
    return float(2 * np.arctanh(np.clip(2 * score - 1, -1 + 1e-12, 1 - 1e-12)))
