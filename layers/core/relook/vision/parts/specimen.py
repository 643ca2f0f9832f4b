"""What is measured of one part on its canvas: DINOv2 tokens, and small marks and colour on a finer grid of cells."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, grey, resized, size_of, square
from relook.vision.tokens import layered_tokens

TOKENS = 400
CELLS_PER_TOKEN = 4  # along each side
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))


@dataclass(frozen=True)
class Specimen:
    """One part's measurements. The last three hold a row of channels for each cell."""

    tokens: Floats  # rows by columns by the early and the late layer
    seen: Mask  # the cells that lie in the photo
    on_part: Mask  # those of them that lie on the part
    aligned: bool  # whether it lies so closely on the good parts that each place has a look of its own
    spots: Floats  # how sharply the levels peak and dip in every direction, at each scale
    marks: Floats  # how far anything narrow stands above and below its surroundings, at each scale
    colours: Floats  # CIELAB's a and b, and their negatives, so that an upper bound holds both ways

    @classmethod
    def of(cls, canvas: Image, seen: Mask, on_part: Mask, gain: float, *, aligned: bool) -> "Specimen":
        """`gain` brings the canvas to the light of the good parts. The masks may have any size."""
        tokens = layered_tokens(canvas, TOKENS).astype(np.float16)
        cells = (CELLS_PER_TOKEN * tokens.shape[1], CELLS_PER_TOKEN * tokens.shape[0])
        spots, marks = [], []
        for levels in _pyramid(grey(canvas).astype(np.float32) * np.float32(gain), cells):
            spots += [_strongest_in(cells, each) for each in _spots(levels)]
            marks += [_strongest_in(cells, each) for each in _marks(levels)]
        small = cv2.GaussianBlur(resized(canvas, cells).astype(np.float32) * np.float32(gain / 255), (0, 0), 0.8)
        chroma = cv2.cvtColor(small.clip(0, 1), cv2.COLOR_BGR2Lab)[..., 1:]
        seen, on_part = (cv2.resize(each, cells, interpolation=cv2.INTER_NEAREST_EXACT) for each in (seen, on_part))
        colours = np.dstack([chroma, -chroma])
        return cls(tokens, seen, cv2.bitwise_and(on_part, seen), aligned, np.dstack(spots), np.dstack(marks), colours)


def _pyramid(levels: Floats, cells: tuple[int, int]) -> Iterator[Floats]:
    """The levels at full size, and then halved for as long as a pixel is no larger than a cell."""
    yield levels
    while levels.shape[1] // 2 >= 0.9 * cells[0]:
        width, height = size_of(levels)
        levels = cv2.resize(levels, (width // 2, max(1, height // 2)), interpolation=cv2.INTER_LINEAR)
        yield levels


def _spots(levels: Floats) -> tuple[Floats, Floats]:
    """The lesser curvature, up and down, in about the levels of a spot's contrast. Edges and lines have none."""
    smooth = cv2.GaussianBlur(levels, (9, 9), 1.4)
    xx, yy, xy = (cv2.Sobel(smooth, -1, dx, dy) for dx, dy in ((2, 0), (0, 2), (1, 1)))
    mean, spread = cv2.add(xx, yy), cv2.magnitude(cv2.subtract(xx, yy), cv2.add(xy, xy))
    return cv2.subtract(mean, spread), cv2.addWeighted(mean, -1, spread, -1, 0)


def _marks(levels: Floats) -> tuple[Floats, Floats]:
    """The white and the black top-hat, in levels."""
    smooth = cv2.GaussianBlur(levels, (5, 5), 0.8).astype(np.int16)
    return cv2.morphologyEx(smooth, cv2.MORPH_TOPHAT, _DISC), cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, _DISC)


def _strongest_in(cells: tuple[int, int], values: Floats) -> Floats:
    """The highest value in each cell, so that a mark of a few pixels is not averaged away."""
    side_px = math.ceil(max(np.divide(size_of(values), cells)))
    pooled = cv2.resize(cv2.dilate(values, square(side_px)), cells, interpolation=cv2.INTER_NEAREST_EXACT)
    return np.asarray(pooled.clip(0).astype(np.float32))
