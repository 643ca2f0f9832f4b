"""The array conventions that all of vision shares, and the few conversions between them."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]  # uint8 sRGB in OpenCV's order: rows by columns by (blue, green, red)
Grey = NDArray[Any]  # uint8, rows by columns
Mask = NDArray[Any]  # uint8, rows by columns; nonzero is inside
Floats = NDArray[Any]  # float32 or float64

NOTHING: Any = None  # for an optional array that OpenCV's type stubs call required
_BRIGHTNESS = np.full((1, 3), 1 / 3, np.float32)

CELL_PX = 8


def size_of(image: NDArray[Any]) -> tuple[int, int]:
    """Width and height."""
    return image.shape[1], image.shape[0]


def resized(image: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    """The image at the given width and height, without aliasing.

    Area interpolation is slow at odd ratios, so exact halvings do the bulk and a linear step does the rest.
    """
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return image if size_of(image) == size else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def shrunk(image: NDArray[Any], long_side_px: int) -> NDArray[Any]:
    """The image, reduced if need be so that it is no longer than the given side."""
    width, height = size_of(image)
    scale = min(1.0, long_side_px / max(width, height))
    return resized(image, (max(1, round(width * scale)), max(1, round(height * scale))))


def grey(image: Image) -> Grey:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def brightness(picture: Floats) -> Floats:
    return cv2.transform(picture, _BRIGHTNESS)


def square(side_px: int) -> Mask:
    return np.ones((side_px, side_px), np.uint8)


@lru_cache(maxsize=8)
def pixel_grid(size: tuple[int, int]) -> Floats:
    """Each pixel's own x and y."""
    grid = np.dstack(np.meshgrid(np.arange(size[0], dtype=np.float32), np.arange(size[1], dtype=np.float32)))
    grid.flags.writeable = False
    return grid


def sample(image: NDArray[Any], at_xy: Floats, interpolation: int = cv2.INTER_LINEAR) -> NDArray[Any]:
    """The image read at the given positions; past its edge, the edge."""
    return cv2.remap(image, at_xy, NOTHING, interpolation, borderMode=cv2.BORDER_REPLICATE)


def sample_mask(mask: NDArray[Any], at_xy: Floats) -> NDArray[Any]:
    """The mask read at the given positions; past its edge, zero."""
    return cv2.remap(mask, at_xy, NOTHING, cv2.INTER_NEAREST)


def lengths(moves: Floats) -> Floats:
    """The length of each vector in an array of x and y."""
    return cv2.magnitude(*cv2.split(moves))


def fill_gaps(values: Floats, weights: Floats, fallback_weight: float) -> Floats:
    """A field of x and y moves, with the gaps filled in where its weights are low.

    Each value is a weighted local mean that reaches farther where weight is scarce, and tends to no move. A median then
    removes outliers, and keeps the steps between near and far things.
    """
    level = cv2.merge([values * weights[..., None], weights])
    pyramid = [cv2.blur(level, (3, 3))]
    while min(pyramid[-1].shape[:2]) > 4:
        pyramid.append(cv2.pyrDown(pyramid[-1]))
    total: Floats = np.zeros_like(pyramid[-1])
    total[..., 2] = fallback_weight
    for level in reversed(pyramid):
        total = level + 0.1 * cv2.resize(total, size_of(level))
    return cv2.merge([cv2.medianBlur(total[..., axis] / total[..., 2], 5) for axis in (0, 1)])
