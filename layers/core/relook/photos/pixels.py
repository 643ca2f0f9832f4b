"""Any arrangement of channels to the one that vision takes."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from relook.photos.faults import check_size
from relook.platform.errors import UnreadablePhoto
from relook.platform.limits import MAX_PIXELS
from relook.vision.arrays import Image, size_of


def from_array(array: NDArray[Any]) -> Image:
    """A copy, since a camera loop fills the same buffer again."""
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise UnreadablePhoto(
            "An array must be uint8, rows by columns, in grey, BGR or BGRA. "
            f"This one is {array.dtype} of shape {array.shape}."
        )
    check_size(size_of(array), MAX_PIXELS)
    return opaque_bgr(np.array(array, order="C"))


def opaque_bgr(pixels: NDArray[Any]) -> Image:
    """Grey, BGR or BGRA. What is transparent shows as white, as on a page."""
    if pixels.shape[2:] in ((), (1,)):
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
    if pixels.shape[2] == 3:
        return pixels
    ink = cv2.bitwise_not(cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR))
    opacity = cv2.cvtColor(cv2.extractChannel(pixels, 3), cv2.COLOR_GRAY2BGR)
    return cv2.bitwise_not(cv2.multiply(ink, opacity, scale=1 / 255))
