"""Two compact summaries of a picture, to find it again among thousands. Neither is trained.

The layout says where the light and the colours are, and suits a re-shot from about the same spot.
The texture says which small details occur, wherever they are, and outlasts a larger move.
"""

from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from relook.vision.arrays import Floats, Image, grey, resized, shrunk, size_of
from relook.vision.geometry import to_fractions
from relook.vision.networks import row_products

Bytes = NDArray[Any]  # uint8, or int8

THUMB_PX = 96
LAYOUT_CELLS = 20  # a side
LAYOUT_SHARE = 0.8  # of each side: the rim is left out, since a re-shot loses it
LAYOUT_BYTES = 3 * LAYOUT_CELLS**2
TEXTURE_PX = 512
BIN_BITS = (3, 41, 87, 130, 171, 222)  # any few bits of an ORB descriptor sort keypoints into bins of like ones
TEXTURE_BYTES = 2 ** len(BIN_BITS) * 32

_SHIFTS = np.linspace(-0.2, 0.2, 11)  # shares of the frame, a cell apart
_ZOOMS = (0.85, 1.0, 1.18)
_PARALLAX_PX = (-4, -2, 0, 2, 4)  # of the thumbnail


def layout(image: Image) -> Bytes:
    """Where the light and the colours are in a picture, as `LAYOUT_BYTES` signed bytes."""
    cells = _cells(_relief(image), 0, 0, 1)
    return np.array(np.round(cells * (127 / max(np.abs(cells).max(), 1e-6))), np.int8)


def moved_layouts(image: Image) -> Floats:
    """The layouts that the picture would have had from a little aside, nearer or farther, as rows of unit length."""
    relief = _relief(image)
    return unit_rows(np.array([_cells(relief, *move) for move in product(_SHIFTS, _SHIFTS, _ZOOMS)]))


def unit_rows(rows: NDArray[Any]) -> Floats:
    floats = rows.astype(np.float32)
    return np.asarray(floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-6))


def layout_likeness(known: Floats, moved: Floats) -> Floats:
    """For each known unit layout, its best correlation with a moved one."""
    return np.asarray(row_products(known, moved).max(axis=1))


def texture(image: Image) -> Bytes:
    """For each bin of keypoints, which bits are set more often than in the whole picture (a binary VLAD)."""
    detector = cv2.ORB.create(1000, nlevels=5, fastThreshold=8)
    picture = grey(shrunk(image, TEXTURE_PX))
    has_room = min(picture.shape) > detector.getEdgeThreshold()  # OpenCV fails on a picture that is one pixel thin
    descriptors = detector.detectAndCompute(picture, np.empty(0, np.uint8))[1] if has_room else None
    if descriptors is None:
        return np.zeros(TEXTURE_BYTES, np.uint8)
    bits = np.unpackbits(np.asarray(descriptors, np.uint8), axis=1)
    bins = bits[:, BIN_BITS] @ (1 << np.arange(len(BIN_BITS)))
    members = (np.arange(2 ** len(BIN_BITS))[:, None] == bins).astype(np.float32)
    return np.packbits(row_products(members, (bits - bits.mean(axis=0, dtype=np.float32)).T) > 0)


def texture_likeness(known: Bytes, new: Bytes) -> Floats:
    """For each known texture, its correlation with the new one, bit for bit."""
    known_words, new_words = known.view(np.uint64), new.view(np.uint64)
    both, old, now = (
        np.bitwise_count(words).sum(axis=-1) / (8 * TEXTURE_BYTES)
        for words in (known_words & new_words, known_words, new_words)
    )
    return np.asarray((both - old * now) / np.sqrt(np.maximum(old * (1 - old) * now * (1 - now), 1e-9)))


def agreement(photo: Image, baseline: Image, photo_to_baseline: Floats) -> float:
    """The correlation of the two pictures' relief where they overlap, once aligned, with a little play for parallax.

    Matched points can all lie on one sign or one product that two places share. This looks at the rest too.
    """
    thumb = np.linalg.inv(to_fractions((THUMB_PX, THUMB_PX)))
    from_photo, from_baseline = (thumb @ to_fractions(size_of(image)) for image in (photo, baseline))
    warp = from_baseline @ photo_to_baseline @ np.linalg.inv(from_photo)
    new = cv2.warpPerspective(_relief(photo), warp, (THUMB_PX, THUMB_PX))
    shared = new[..., 0] != 0
    old = _relief(baseline) * shared[..., None]
    slides = product(_PARALLAX_PX, repeat=2)
    best = np.max([_local_product(np.roll(new, slide, (0, 1)), old) for slide in slides], axis=0)
    most = np.sqrt((_local_product(new, new) * _local_product(old, old)).clip(0))
    return float(best[shared].sum() / max(most[shared].sum(), 1e-6))


def _local_product(one: Floats, other: Floats) -> Floats:
    return np.asarray(cv2.blur(np.einsum("ijk,ijk->ij", one, other), (THUMB_PX // 4, THUMB_PX // 4)))


def _relief(image: Image) -> Floats:
    """A Lab thumbnail with local brightness and contrast divided out, so that light matters little."""
    lab = cv2.cvtColor(resized(image, (THUMB_PX, THUMB_PX)), cv2.COLOR_BGR2Lab).astype(np.float32)
    detail = cv2.GaussianBlur(lab, (0, 0), 1.5) - cv2.GaussianBlur(lab, (0, 0), 7)
    noise_floor, weights = np.array([[9, 2, 2], [1, 0.6, 0.6]], np.float32)  # colour is the less steady
    return np.asarray(detail / np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 7) + noise_floor) * weights)


def _cells(relief: Floats, shift_x: float, shift_y: float, zoom: float) -> Floats:
    """The layout of a relief under a shift and a zoom."""
    step_px = THUMB_PX * LAYOUT_SHARE * zoom / LAYOUT_CELLS
    first_px = (THUMB_PX - 1 - step_px * (LAYOUT_CELLS - 1)) / 2
    to_thumb = np.array([[step_px, 0, first_px + shift_x * THUMB_PX], [0, step_px, first_px + shift_y * THUMB_PX]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(relief, to_thumb, (LAYOUT_CELLS, LAYOUT_CELLS), flags=flags).ravel()
