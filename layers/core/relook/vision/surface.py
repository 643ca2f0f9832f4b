"""Even shifts of contrast and colour. They are measured directly, since correcting for light would erase them."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Mask, resized, size_of
from relook.vision.registration import Registered

BLACK_LEVEL = 12  # keeps ratios of dark pixels calm
SURFACE_CELLS = 13  # the median's window: a smaller patch is the scorer's to find
FEWEST_SURROUNDING_CELLS = 60
RIM_SHARE = 0.12
_STEPS = 80  # to one unit of a logarithm, as bytes, since only bytes have a wide median filter


@dataclass(frozen=True)
class SurfaceShift:
    """How far each cell's contrast and colour have shifted, more than its surroundings' have, as logarithms of ratios.

    Light scales a surface's levels, which leaves both at 0; dust or fading does not. What covers the whole frame has no
    surroundings, and shows as a loss.
    """

    contrast: Floats
    colour: Floats
    contrast_loss: float  # the same logarithm for the whole watched area, and positive where the photo has less
    colour_loss: float  # likewise, of how much colours differ from place to place


def surface_shift(pair: Registered, watched: Mask) -> SurfaceShift:
    """Measures the shifts. The surroundings are what is not watched, or the frame's rim if nearly everything is."""
    cells = size_of(pair.cells_xy)
    (new_colour, new_contrast, new_open), (old_colour, old_contrast, old_open) = (
        _cell_measures(each, cells) for each in (pair.photo, pair.unlit)
    )
    usable = (resized(pair.seen, cells) == 255) & new_open & old_open
    usable &= pair.flow.trust > 0.55
    patterned = usable & (np.maximum(new_contrast, old_contrast) > 0.03)
    inside = resized(watched, cells) > 0
    outside = ~inside
    if (outside & usable).sum() < FEWEST_SURROUNDING_CELLS:
        outside = np.ones_like(outside)
        rows, columns = (round(RIM_SHARE * side) for side in outside.shape)
        outside[rows:-rows, columns:-columns] = False
    contrast_ratio = np.log((new_contrast + 0.004) / (old_contrast + 0.004))
    contrast = _relative_shift(contrast_ratio, patterned, outside)
    red, blue = (_relative_shift(shift, usable, outside) for shift in cv2.split(new_colour - old_colour))
    contrast_loss = colour_loss = 0.0
    if (patterned & inside).sum() >= FEWEST_SURROUNDING_CELLS:
        contrast_loss = -float(np.median(contrast_ratio[patterned & inside]))
        colour_loss = float(np.log(_spread(old_colour[usable & inside]) / _spread(new_colour[usable & inside])))
    return SurfaceShift(np.abs(contrast), np.hypot(red, blue), contrast_loss, colour_loss)


def _cell_measures(picture: Floats, cells: tuple[int, int]) -> tuple[Floats, Floats, Floats]:
    """For each cell: red and blue against green, contrast against brightness, and whether it is unclipped."""
    quarter = resized(picture, (2 * cells[0], 2 * cells[1])).astype(np.float32) + BLACK_LEVEL
    level = cv2.cvtColor(quarter, cv2.COLOR_BGR2GRAY)
    around = cv2.blur(level, (5, 5))
    contrast = cv2.blur(resized(np.abs(level - around) / around, cells), (3, 3))
    means = resized(quarter, cells)
    colour = cv2.transform(np.log(means), np.array([[0, -1, 1], [1, -1, 0]], np.float32))
    unclipped = cv2.inRange(means, np.full(3, 8.0 + BLACK_LEVEL), np.full(3, 240.0 + BLACK_LEVEL)) > 0
    return colour, contrast, unclipped


def _spread(colours: Floats) -> float:
    """How much the colours vary. It has a floor, so that two grey pictures cannot differ in it."""
    return float(np.linalg.norm(colours - colours.mean(axis=0), axis=1).mean()) + 0.03


def _relative_shift(shift: Floats, known: Floats, outside: Floats) -> Floats:
    """The local median of a shift, less its median in the surroundings. Zero if too little of those is known."""
    if (known & outside).sum() < FEWEST_SURROUNDING_CELLS:
        return np.zeros_like(shift)
    relative = np.where(known, shift - np.median(shift[known & outside]), 0)
    steps = np.clip(relative * _STEPS + 128.5, 0, 255).astype(np.uint8)
    margin = SURFACE_CELLS // 2
    padded = cv2.copyMakeBorder(steps, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=(128,))
    medians = cv2.medianBlur(padded, SURFACE_CELLS)[margin:-margin, margin:-margin]
    return np.asarray((medians.astype(np.float32) - 128) / _STEPS)
