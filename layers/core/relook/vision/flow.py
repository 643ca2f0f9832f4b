"""The parallax that a coarse fit leaves, as a dense flow from the photo to the warped baseline."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import (
    NOTHING,
    Floats,
    Grey,
    Mask,
    filled,
    lengths,
    pixel_grid,
    resized,
    sample,
    sample_mask,
    size_of,
)

TEXTURE_LEVELS = 3.0  # local contrast below this is noise


@dataclass(frozen=True)
class Flow:
    """Moves are in pixels of the pair. `free` is at half size, and the rest at an eighth."""

    free: Floats  # follows every edge, and so can warp a real change away
    stiff: Floats  # follows only what was matched with confidence
    round_trip_px: Floats  # how far the flow there and back misses its start
    likeness: Floats  # local correlation of the two pictures under the free flow, from -1 to 1
    trust: Floats  # from 0 to 1: alike, and found both ways
    textured: Floats  # true where either picture has something to match


def relief(picture: Grey) -> tuple[Floats, Floats]:
    """The picture with local brightness and contrast divided out, and that contrast."""
    level = picture.astype(np.float32)
    detail = level - cv2.blur(level, (13, 13))
    contrast = cv2.blur(np.abs(detail), (13, 13))
    return detail / (contrast + TEXTURE_LEVELS), contrast


def count_textured_cells(picture: Grey) -> int:
    width, height = size_of(picture)
    contrast = relief(resized(picture, (width // 2, height // 2)))[1]
    return int((resized(contrast, (width // 8, height // 8)) > TEXTURE_LEVELS).sum())


def measure_flow(baseline: Grey, photo: Grey, covered: Mask) -> Flow:
    """Both pictures are on one grid, whose sides are multiples of 16."""
    width, height = size_of(photo)
    half, cells = (width // 2, height // 2), (width // 8, height // 8)
    (old, old_contrast), (new, new_contrast) = (relief(resized(each, half)) for each in (baseline, photo))
    inside = resized(covered, half) == 255
    # Where the baseline ends, the photo stands in for it, so that the flow there rests.
    old_bytes, new_bytes = (cv2.addWeighted(each, 48, each, 0, 128, dtype=cv2.CV_8U) for each in (old, new))
    np.copyto(old_bytes, new_bytes, where=~inside)
    forward = _dis(finest_scale=0).calc(new_bytes, old_bytes, NOTHING)
    backward = _dis(finest_scale=1).calc(old_bytes, new_bytes, NOTHING)
    landing = pixel_grid(half) + forward
    round_trip_px = 2 * resized(lengths(forward + sample(backward, landing)), cells)
    likeness = local_correlation(sample(old, landing), new, cells)
    contrast = resized(np.maximum(sample(old_contrast, landing), new_contrast), cells)
    landed = resized(sample_mask(inside.view(np.uint8), landing), cells) > 0
    trust = np.exp(-np.square(round_trip_px / 2)) * np.clip(2 * likeness - 0.8, 0, 1) ** 2 * landed
    stiff = filled(2 * resized(forward, cells), trust, fallback_weight=0.05)
    return Flow(2 * forward, stiff, round_trip_px, likeness, trust, (contrast > TEXTURE_LEVELS) & landed)


def local_correlation(first: Floats, second: Floats, cells: tuple[int, int]) -> Floats:
    """Of two reliefs, over three cells by three."""
    shared, own, other = (
        cv2.blur(resized(a * b, cells), (3, 3)) for a, b in ((first, second), (first, first), (second, second))
    )
    return np.asarray(shared / np.sqrt(np.maximum(own * other, 1e-4)))


def _dis(finest_scale: int) -> cv2.DISOpticalFlow:
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(finest_scale)
    dis.setGradientDescentIterations(12)
    dis.setVariationalRefinementIterations(0)
    return dis
