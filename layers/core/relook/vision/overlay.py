"""A baseline warped onto a photo by a coarse fit, with the flow that is left and how well the two then agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import (
    NOTHING,
    Floats,
    Grey,
    Image,
    Mask,
    fill_gaps,
    grey,
    lengths,
    pixel_grid,
    resized,
    sample,
    sample_mask,
    size_of,
)

TEXTURE_LEVELS = 3.0  # local contrast below this is noise

RIM_PX = 3  # a frame's outermost pixels hold resampling and coding faults
UNMATCHED_PRICE = 0.2
HEAD_START = 0.15  # in trust, for the best overlay: on a repeating pattern the others fit as well by chance
RESTING_PX = 2.0
ALIKE = 0.6  # the local correlation above which a cell shows the same thing


@dataclass(frozen=True)
class Flow:
    """The parallax that a coarse fit leaves, as a dense flow from the photo to the warped baseline.

    Moves are in pixels of the pair. `free` is at half size, and the rest at an eighth: one value for each cell.
    """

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
    """The flow between two pictures on one grid, whose sides are multiples of 16."""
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
    stiff = fill_gaps(2 * resized(forward, cells), trust, fallback_weight=0.05)
    return Flow(2 * forward, stiff, round_trip_px, likeness, trust, (contrast > TEXTURE_LEVELS) & landed)


def local_correlation(first: Floats, second: Floats, cells: tuple[int, int]) -> Floats:
    """For each cell, the correlation of two reliefs over three cells by three."""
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


@dataclass(frozen=True)
class Overlay:
    """A baseline warped onto a photo. Every array is on the photo's grid, whose sides are multiples of 16."""

    photo: Image
    baseline: Image
    covered: Mask  # 255 where the baseline reaches
    positions_xy: Floats  # where each pixel was read from the baseline
    flow: Flow

    @classmethod
    def of(cls, photo: Image, baseline: Image, covered: Mask, positions_xy: Floats) -> "Overlay":
        return cls(photo, baseline, covered, positions_xy, measure_flow(grey(baseline), grey(photo), covered))

    @property
    def textured_cells(self) -> int:
        return int(self.flow.textured.sum())

    @property
    def agreement(self) -> float:
        """The share of textured cells that look alike. Unrelated pictures reach about 0.2."""
        return float((self.flow.likeness[self.flow.textured] > ALIKE).sum() / max(self.textured_cells, 1))

    @property
    def resting_share(self) -> float:
        """The share of the cells that look alike and needed no flow to do so: high where the fit leaves no parallax."""
        alike = self.flow.textured & (self.flow.likeness > ALIKE)
        moves_px = lengths(resized(self.flow.free, size_of(alike)))
        return float((alike & (moves_px < RESTING_PX)).sum() / max(alike.sum(), 1))

    @property
    def merit(self) -> float:
        """A score for choosing among overlays: the cells matched with confidence, less a price for the others.

        A fit that slips by one tile matches the tiles as well as the true one, and loses on what surrounds them.
        """
        return float((self.flow.trust[self.flow.textured] - UNMATCHED_PRICE).sum() / self.flow.trust.size)

    def cell_positions(self, moves: Floats) -> Floats:
        """Where the middle of each cell lies on the baseline, after the given flow."""
        cells = size_of(self.flow.stiff)
        return sample(self.positions_xy, 8 * pixel_grid(cells) + 3.5 + resized(moves, cells))


def lay(photo: Image, baseline: Image, positions_xy: Floats) -> Overlay:
    """Warps the baseline onto the photo. `positions_xy` says where each of the photo's pixels lies on the baseline."""
    covered = within(positions_xy, size_of(baseline))
    covered[:RIM_PX] = covered[-RIM_PX:] = covered[:, :RIM_PX] = covered[:, -RIM_PX:] = 0
    return Overlay.of(photo, sample(baseline, positions_xy, cv2.INTER_CUBIC), covered, positions_xy)


def within(positions_xy: Floats, size: tuple[int, int]) -> Mask:
    """A mask of the positions that lie on a picture of that size, and off its rim."""
    return cv2.inRange(positions_xy, np.full(2, RIM_PX - 0.5), np.subtract(size, RIM_PX + 0.5))


def merged_positions(overlays: Sequence[Overlay]) -> Floats:
    """The first overlay's positions, bent in each place to those of the overlay that fits best there."""
    first = overlays[0]
    trusts = np.stack([each.flow.trust for each in overlays])
    nearby = np.stack([cv2.blur(trust, (5, 5)) for trust in trusts])
    nearby[0] += HEAD_START
    winners = nearby.argmax(axis=0)[None]
    found = np.stack([each.cell_positions(each.flow.free) for each in overlays])
    targets = np.take_along_axis(found, winners[..., None], axis=0)[0]
    start = first.cell_positions(np.zeros_like(first.flow.stiff))
    bend = fill_gaps(targets - start, np.take_along_axis(trusts, winners, axis=0)[0] ** 2, fallback_weight=0.01)
    return np.asarray(first.positions_xy + cv2.resize(cv2.blur(bend, (3, 3)), size_of(first.photo)))
