"""Outlines and measures a place where a part differs from the good ones."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.appearance import length_px
from relook.vision.arrays import Floats, Image, Mask, grey, resized, square

JOINED_PX = 7  # of the map: pieces of one scratch lie this close


@dataclass(frozen=True)
class Place:
    ratio: float
    mask: Mask  # on the canvas


def places_over(ratios: Floats, floor: float, size: tuple[int, int], most: int) -> list[Place]:
    """Strongest first. Each spreads down to where the ratio is well under the floor, or a quarter of its peak."""
    left = ratios.copy()
    places: list[Place] = []
    while len(places) < most and (found := cv2.minMaxLoc(left))[1] > floor:
        peak, (x, y) = found[1], found[3]
        low, above = ((left >= level).view(np.uint8) for level in (0.8 * floor, max(0.8 * floor, peak / 4)))
        whole, core = (cv2.connectedComponents(cv2.dilate(each, square(JOINED_PX)))[1] for each in (low, above))
        places.append(Place(peak, resized(255 * (above & (core == core[y, x])), size) // 128))
        left[whole == whole[y, x]] = 0
    return places


def traced(place: Mask, laid: Image, good: Image) -> Mask:
    """Where the two differ by at least half as much as they do at the most, if that is a fair part of the place."""
    step = cv2.GaussianBlur(cv2.subtract(laid, good, dtype=cv2.CV_32F), (0, 0), 0.9)
    apart, near = np.abs(step).max(axis=2), cv2.dilate(place, square(7))
    strong = near & (apart >= 0.55 * np.quantile(apart[place > 0], 0.95))
    count, parts, stats, _ = cv2.connectedComponentsWithStats(strong)
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    return (areas >= max(0.2 * areas.max(), 1))[parts].view(np.uint8) if count > 1 else place


def elongation(mask: Mask) -> float:
    """Length over mean width, which holds for a curved line too."""
    return length_px(mask) ** 2 / cv2.countNonZero(mask)


def edges_kept(place: Mask, laid: Image, good: Image) -> float:
    """Of the good part's strong edges at the place. 1 where it has none."""
    new, old = (cv2.morphologyEx(grey(each), cv2.MORPH_GRADIENT, square(3)) for each in (laid, good))
    strong = (old > 40) & (place > 0)
    if strong.sum() < max(40, 0.04 * cv2.countNonZero(place)):
        return 1.0
    return float(np.mean(cv2.dilate(new, square(5))[strong] > 0.4 * old[strong]))


def material_changes(place: Mask, solid: Mask, good: Mask, play_px: float) -> tuple[int, int, int]:
    """In pixels: material added, lost from an edge inward, and lost in the middle."""
    play, near = square(2 * round(play_px) + 1), cv2.dilate(place, square(9)) > 0
    added, lost = near & (solid > cv2.dilate(good, play)), near & (cv2.erode(good, play) > solid)
    gaps = cv2.connectedComponents(1 - solid, connectivity=4)[1]
    from_edge = np.isin(gaps, np.unique(gaps[(good == 0) & (solid == 0)]))
    return int(added.sum()), int((from_edge & lost).sum()), int((~from_edge & lost).sum())


def largest_piece(mask: Mask) -> Mask:
    count, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
    return (parts == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()).view(np.uint8) if count > 1 else mask
