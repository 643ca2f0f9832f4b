"""A baseline laid over a photo pixel by pixel, and in the photo's light."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, pixel_grid, resized, sample, sample_mask, size_of
from relook.vision.overlay import Flow, Overlay

KNOTS = np.linspace(0.01, 0.99, 12)
AGREEING_SHARE = 0.75  # the curve is fitted again to these, so that a large change does not bend it
SHADE_CELLS = 11  # a change under half this width cannot move the median
GAIN_ONE = 100  # gains are bytes, since only bytes have a wide median filter
BLACK_LEVEL = 6  # keeps the ratio of two dark pixels calm


def tone_curve(baseline: Image, photo: Image, where: Mask) -> Image:
    """A look-up table that gives the baseline the photo's levels, from small aligned copies of both."""
    old, new = baseline[where > 0], photo[where > 0]
    if len(old) < len(KNOTS):
        return np.repeat(np.arange(256, dtype=np.uint8), 3).reshape(1, 256, 3)
    misfit = cv2.absdiff(cv2.LUT(old[None], _matching_levels(old, new)), new[None])[0].sum(axis=1)
    agreeing = misfit <= np.quantile(misfit, AGREEING_SHARE) + 12
    return _matching_levels(old[agreeing], new[agreeing])


def shade(baseline: Image, photo: Image, where: Mask) -> Image:
    """The smooth gain, in parts of GAIN_ONE, that is left between small aligned copies."""
    new, old = (each.astype(np.float32) + BLACK_LEVEL for each in (photo, baseline))
    gains = cv2.divide(new, old, scale=GAIN_ONE)
    gains[where == 0] = GAIN_ONE
    return cv2.blur(cv2.medianBlur(cv2.convertScaleAbs(gains), SHADE_CELLS), (3, 3))


def shaded(image: Image, gains: Image) -> Image:
    """The image under the gains that `shade` gives."""
    return cv2.multiply(image, cv2.resize(gains, size_of(image)), scale=1 / GAIN_ONE)


def _matching_levels(old: Floats, new: Floats) -> Image:
    """A look-up table that gives the old pixels the histogram of the new ones."""
    picks = (KNOTS * (len(old) - 1)).astype(int)
    old_levels, new_levels = (np.sort(each.T.astype(np.int32))[:, picks] for each in (old, new))
    curves = [_curve(*levels) for levels in zip(old_levels, new_levels, strict=True)]
    return np.dstack(curves).round().clip(0, 255).astype(np.uint8)


def _curve(old_levels: Floats, new_levels: Floats) -> Floats:
    """A tone curve through the pairs of levels.

    As a smooth gain, it is gentle where they crowd and sensible beyond them.
    """
    levels = np.arange(256.0)
    gains = (new_levels + BLACK_LEVEL) / (old_levels + BLACK_LEVEL)
    gain = np.interp(np.arange(-4, 260), old_levels + np.arange(len(gains)) * 1e-3, gains)
    return np.asarray((levels + BLACK_LEVEL) * np.convolve(gain, np.full(9, 1 / 9), "valid") - BLACK_LEVEL)


@dataclass(frozen=True)
class Registered:
    """A photo, and its baseline aligned and relit in three ways. Every picture is on the photo's grid."""

    photo: Image
    fitted: Image  # the baseline under the free flow, the tone curve and the shade
    steady: Image  # under the stiff flow and the tone curve alone: what fitting might have explained away shows here
    unlit: Image  # under the stiff flow, in its own light
    seen: Mask  # 255 where the baseline reaches
    cells_xy: Floats  # where the middle of each cell of 8 pixels lies on the baseline
    flow: Flow


def register(overlay: Overlay) -> Registered:
    """Moves the overlay's baseline by its flow, and gives it the photo's light."""
    photo, flow = overlay.photo, overlay.flow
    size, cells = size_of(photo), size_of(flow.stiff)
    free_xy, steady_xy = (pixel_grid(size) + cv2.resize(moves, size) for moves in (flow.free, flow.stiff))
    fitted, unlit = sample(overlay.baseline, free_xy), sample(overlay.baseline, steady_xy)
    seen = sample_mask(overlay.covered, steady_xy) & overlay.covered
    small_photo, small_baseline = resized(photo, cells), resized(unlit, cells)
    whole_cells = (resized(seen, cells) == 255).view(np.uint8)
    curve = tone_curve(small_baseline, small_photo, whole_cells)
    gains = shade(cv2.LUT(small_baseline, curve), small_photo, whole_cells)
    fitted = shaded(cv2.LUT(fitted, curve), gains)
    return Registered(photo, fitted, cv2.LUT(unlit, curve), unlit, seen, overlay.cell_positions(flow.stiff), flow)
