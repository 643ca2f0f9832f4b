"""From a rough box to the outline of the thing that it was meant for."""

import cv2
import numpy as np

from relook.results import Box, Point
from relook.vision.arrays import NOTHING, Image, Mask, shrunk, size_of, square

DRIFT_SHARE = 0.35  # of the box, on each side: how far the thing may lie outside it
CUT_PX = 160
CUT_ROUNDS = 3
CLEARANCE_SHARE = 0.03  # of the window, so that the thing's own edge lies inside its zone


def outline_near(image: Image, box: Box) -> tuple[Point, ...]:
    """The convex outline of the thing in or near a box, in fractions of the picture.

    It is empty if nothing in the box stands apart from what is around it.
    """
    size = np.array(size_of(image))
    near, far = np.multiply(box[:2], size), np.multiply(box[2:], size)
    reach = (DRIFT_SHARE + 0.1) * (far - near) + 2
    (x0, y0), (x1, y1) = (near - reach).clip(0).astype(int), np.minimum(far + reach, size).astype(int)
    window = shrunk(image[y0:y1, x0:x1], CUT_PX)
    scale = np.divide(size_of(window), (x1 - x0, y1 - y0))
    thing = _cut(window, (near - (x0, y0)) * scale, (far - (x0, y0)) * scale)
    if thing is None:
        return ()
    clear = cv2.dilate(thing, square(1 + 2 * round(CLEARANCE_SHARE * max(size_of(window)) / 2)))
    hull = cv2.convexHull(cv2.findNonZero(clear))
    corners = cv2.approxPolyDP(hull, 0.008 * cv2.arcLength(hull, closed=True), closed=True).reshape(-1, 2)
    fractions = (((corners + 0.5) / scale + (x0, y0)) / size).clip(0, 1)
    return tuple((round(x, 4), round(y, 4)) for x, y in fractions.tolist())


def _cut(window: Image, near: np.ndarray, far: np.ndarray) -> Mask | None:
    """The mask of the thing that covers most of the box, by GrabCut. The box's middle is trusted more than its rim."""
    labels, in_box = np.full(window.shape[:2], cv2.GC_BGD, np.uint8), np.zeros(window.shape[:2], np.uint8)
    for grow, label in ((DRIFT_SHARE, cv2.GC_PR_BGD), (-0.15, cv2.GC_PR_FGD)):
        _fill(labels, near - grow * (far - near), far + grow * (far - near), label)
    _fill(in_box, near, far, 1)
    if min(np.count_nonzero(labels == cv2.GC_PR_FGD), np.count_nonzero(labels != cv2.GC_PR_FGD)) < 16:
        return None
    cv2.setRNGSeed(0)  # it starts from k-means
    cv2.grabCut(window, labels, NOTHING, np.zeros((1, 65)), np.zeros((1, 65)), CUT_ROUNDS, cv2.GC_INIT_WITH_MASK)
    count, pieces = cv2.connectedComponents(cv2.morphologyEx(labels & 1, cv2.MORPH_CLOSE, square(5)))
    if count < 2:
        return None
    return np.asarray(pieces == 1 + np.bincount(pieces[in_box > 0], minlength=count)[1:].argmax(), np.uint8)


def _fill(mask: Mask, near: np.ndarray, far: np.ndarray, value: int) -> None:
    (x0, y0), (x1, y1) = near.clip(0).round().astype(int), far.round().astype(int)
    mask[y0:y1, x0:x1] = value
