"""A baseline warped onto a photo by a coarse fit, with the flow that is left and how well the two then agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, filled, grey, lengths, pixel_grid, resized, sample, size_of
from relook.vision.flow import Flow, measure_flow

RIM_PX = 3  # a frame's outermost pixels hold resampling and coding faults
UNMATCHED_PRICE = 0.2
HEAD_START = 0.15  # in trust, for the best overlay: on a repeating pattern the others fit as well by chance
RESTING_PX = 2.0
ALIKE = 0.6  # the local correlation above which a cell shows the same thing


@dataclass(frozen=True)
class Overlay:
    """Every array is on the photo's grid, whose sides are multiples of 16."""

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
        """For choosing among overlays: the cells matched with confidence, less a price for those that are not.

        A fit that slips by one tile matches the tiles as well as the true one, and loses on what surrounds them.
        """
        return float((self.flow.trust[self.flow.textured] - UNMATCHED_PRICE).sum() / self.flow.trust.size)

    def cell_positions(self, moves: Floats) -> Floats:
        """Where the middle of each cell lies on the baseline, after the given flow."""
        cells = size_of(self.flow.stiff)
        return sample(self.positions_xy, 8 * pixel_grid(cells) + 3.5 + resized(moves, cells))


def lay(photo: Image, baseline: Image, positions_xy: Floats) -> Overlay:
    covered = within(positions_xy, size_of(baseline))
    covered[:RIM_PX] = covered[-RIM_PX:] = covered[:, :RIM_PX] = covered[:, -RIM_PX:] = 0
    return Overlay.of(photo, sample(baseline, positions_xy, cv2.INTER_CUBIC), covered, positions_xy)


def within(positions_xy: Floats, size: tuple[int, int]) -> Mask:
    """Which positions lie on a picture of that size, and off its rim."""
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
    bend = filled(targets - start, np.take_along_axis(trusts, winners, axis=0)[0] ** 2, fallback_weight=0.01)
    return np.asarray(first.positions_xy + cv2.resize(cv2.blur(bend, (3, 3)), size_of(first.photo)))
