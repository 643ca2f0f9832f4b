"""A part's form as an ImageNet network sees it, which tells of missing, added and misplaced features."""

from collections.abc import Sequence

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, size_of, square
from relook.vision.networks import run_network

SIDE_PX = 224  # of a square of the same area
CELL_PX = 8
NEXT_CELL_COST = 0.2  # of being explained by a neighbouring cell, and not by its own


def form_of(laid: Image) -> Floats:
    """Rows by columns by features."""
    width, height = size_of(laid)
    size = tuple(
        CELL_PX * max(4, round(SIDE_PX * side / (width * height) ** 0.5 / CELL_PX)) for side in (width, height)
    )
    planes = cv2.resize(laid, size, interpolation=cv2.INTER_AREA).transpose(2, 0, 1)[::-1]
    features = np.ascontiguousarray(run_network("resnet", planes).transpose(1, 2, 0))
    return cv2.GaussianBlur(features, (3, 3), 0)


def strangeness(form: Floats, good: Sequence[Floats], size: tuple[int, int]) -> Floats:
    """What shows here and on no good part, plus what shows on every good part and not here. 0 is alike."""
    unit = 2 * np.linalg.norm(good[0], axis=2).mean() ** 2
    new = np.min([_unexplained(form, each, unit) for each in good], axis=0)
    gone = np.min([cv2.dilate(_unexplained(each, form, unit), square(3)) for each in good], axis=0)
    return np.asarray(cv2.resize(cv2.GaussianBlur(new + cv2.erode(gone, square(3)), (3, 3), 0), size))


def _unexplained(form: Floats, other: Floats, unit: float) -> Floats:
    def apart(own: Floats, theirs: Floats) -> Floats:
        step = own - theirs
        return np.asarray(np.einsum("ijk,ijk->ij", step, step) / unit)

    least = apart(form, other)
    if least.max() > NEXT_CELL_COST:
        for near, far in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
            for own, theirs in ((near, far), (far, near)):
                least[own] = np.minimum(least[own], apart(form[own], other[theirs]) + NEXT_CELL_COST)
    return least
