"""Connected patches of a map of logits."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Mask, square

JOINED_SQUARES = 3  # pieces of one crack lie this close
CORE_DEPTH = 1.0  # a patch's core is what lies this near its peak; a faint patch is all core
# A strong patch extends down to this far above nearly all of the map, within these limits.
RIM_RISE = 2.0
RIM_LOGITS = (-1.5, 0.7)


@dataclass(frozen=True)
class Patch:
    """One connected area of high logits: a candidate for a change."""

    mask: Mask  # on the map's grid
    core: Mask
    peak: float
    peak_xy: tuple[int, int]

    @classmethod
    def within(cls, logits: Floats, mask: Mask) -> "Patch":
        """The patch that a mask cuts from a map of logits."""
        _, peak, _, (x, y) = cv2.minMaxLoc(logits, mask)
        return cls(mask, mask & (logits >= peak - CORE_DEPTH), peak, (x, y))

    def is_shoulder_of(self, stronger: "Patch") -> bool:
        """Whether it is only the slope at the rim of a larger and much stronger patch."""
        smaller = cv2.countNonZero(self.mask) < cv2.countNonZero(stronger.mask)
        if not smaller or self.peak > stronger.peak - 2 * CORE_DEPTH:
            return False
        return bool((cv2.dilate(self.mask, square(JOINED_SQUARES + 2)) & stronger.mask).any())


def find_patches(logits: Floats, floor: float, most: int) -> list[Patch]:
    """At most `most` patches whose peak reaches the floor, strongest first."""
    unclaimed = np.ones(logits.shape, bool)
    summits = (logits >= floor) & (logits == cv2.dilate(logits, square(5)))
    rim = np.clip(np.quantile(logits[::3, ::3], 0.85) + RIM_RISE, *RIM_LOGITS)
    patches: list[Patch] = []
    while len(patches) < most and (left := summits & unclaimed).any():
        _, peak, _, (x, y) = cv2.minMaxLoc(logits, left.view(np.uint8))
        above = ((logits >= min(peak - CORE_DEPTH, rim)) & unclaimed).view(np.uint8)
        groups = cv2.connectedComponents(cv2.dilate(above, square(JOINED_SQUARES)))[1]
        group = groups == groups[y, x]
        patch = Patch.within(logits, above & group)
        if not any(patch.is_shoulder_of(stronger) for stronger in patches):
            patches.append(patch)
        unclaimed &= ~group
    return patches


def outline_of(mask: Mask, most_points: int = 64) -> Floats:
    """One closed line round all of the mask, through the middles of its outermost pixels."""
    left, top, width, height = cv2.boundingRect(mask)
    crop = mask[top : top + height, left : left + width]
    for gap_px in (1, 9, 25):
        padded = cv2.copyMakeBorder(crop, gap_px, gap_px, gap_px, gap_px, cv2.BORDER_CONSTANT)
        closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, square(gap_px))
        offset = (left - gap_px, top - gap_px)
        lines = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=offset)[0]
        if len(lines) == 1:
            break
    line = lines[0] if len(lines) == 1 else cv2.convexHull(np.concatenate(lines))
    tolerance_px = 0.7
    while len(simple := cv2.approxPolyDP(line, tolerance_px, closed=True)) > most_points:
        tolerance_px *= 1.4
    if len(simple) < 3:
        return np.asarray(cv2.boxPoints(cv2.minAreaRect(line)), np.float32)
    return np.asarray(simple, np.float32).reshape(-1, 2)
