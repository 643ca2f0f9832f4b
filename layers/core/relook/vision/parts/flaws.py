"""Outlines and measures a place where a part differs from the good ones."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, grey, resized, square

JOINED_CELLS = 3  # pieces of one scratch lie this close
CORE_SHARE = 0.4  # of a place's peak
ROUND_PX = 21  # how far round a place its surroundings reach
PLAY_PX = 3


@dataclass(frozen=True)
class Place:
    score: float
    mask: Mask  # on the canvas


@dataclass(frozen=True)
class Trace:
    """The pixels of a place that differ most from what is expected there."""

    mask: Mask
    levels: float  # by which they differ
    contrast: float  # that, over the differences round the place


def places_over(scores: Floats, floor: float, size: tuple[int, int], most: int) -> list[Place]:
    """The places that score over the floor, strongest first. Each spreads to where its score has fallen well off."""
    left = scores.copy()
    places: list[Place] = []
    while len(places) < most and (found := cv2.minMaxLoc(left))[1] > floor:
        peak, (x, y) = found[1], found[3]
        low, above = ((left >= level).view(np.uint8) for level in (0.7 * floor, max(0.7 * floor, CORE_SHARE * peak)))
        whole, core = (cv2.connectedComponents(cv2.dilate(each, square(JOINED_CELLS)))[1] for each in (low, above))
        places.append(Place(peak, (resized(255 * (above & (core == core[y, x])), size) > 100).view(np.uint8)))
        left[whole == whole[y, x]] = 0
    return places


def surroundings(place: Mask) -> tuple[slice, slice]:
    """The rows and columns of the canvas that hold a place and what lies round it."""
    left, top, width, height = cv2.boundingRect(place)
    rows = slice(max(top - ROUND_PX, 0), top + height + ROUND_PX)
    return rows, slice(max(left - ROUND_PX, 0), left + width + ROUND_PX)


def traced(place: Mask, image: Image, expected: Image) -> Trace:
    """The pixels that lie outside the colours expected near them, by at least half as much as the worst does."""
    image, expected = (cv2.GaussianBlur(each, (0, 0), 0.7) for each in (image, expected))
    over = cv2.subtract(image, cv2.dilate(expected, square(PLAY_PX)))
    under = cv2.subtract(cv2.erode(expected, square(PLAY_PX)), image)
    apart, near = cv2.max(over, under).max(axis=2), cv2.dilate(place, square(7))
    levels = float(apart[near > 0].max())
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(near & (apart >= 0.45 * levels))
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    mask = (areas >= max(0.2 * areas.max(), 1))[pieces].view(np.uint8)
    beside = apart[near == 0]
    return Trace(mask, levels, levels / (float(np.quantile(beside, 0.98)) + 2) if beside.size else 0)


def elongation(mask: Mask) -> float:
    """The length over the width of the smallest rectangle round the mask."""
    narrow, long = sorted(side + 1 for side in cv2.minAreaRect(cv2.findNonZero(mask))[1])
    return long / narrow


def cover(mark: Mask, place: Mask, reach_px: float) -> float:
    """The share of the place that lies within reach of the mark."""
    return float(np.mean(cv2.distanceTransform(1 - mark, cv2.DIST_L2, 3)[place > 0] <= reach_px))


def edges_kept(place: Mask, image: Image, good: Image) -> float:
    """The share of the good part's strong edges at the place that the image has too. 1 where it has none."""
    new, old = (cv2.morphologyEx(grey(each), cv2.MORPH_GRADIENT, square(3)) for each in (image, good))
    strong = (old > 40) & (place > 0)
    if strong.sum() < max(40, 0.04 * cv2.countNonZero(place)):
        return 1.0
    return float(np.mean(cv2.dilate(new, square(7))[strong] > 0.4 * old[strong]))


def filled_holes(solid: Mask, good_solid: Mask, good_silhouette: Mask) -> Mask:
    """The good part's holes that are wholly filled with material."""
    holes = cv2.erode(cv2.subtract(good_silhouette, good_solid), square(2 * PLAY_PX + 1))
    pieces = cv2.connectedComponents(holes)[1]
    return cv2.dilate(np.where(np.isin(pieces, pieces[solid == 0]), 0, holes), square(2 * PLAY_PX + 1))


def pieces_touching(mask: Mask, place: Mask) -> Mask:
    pieces = cv2.connectedComponents(mask)[1]
    return np.asarray(mask & np.isin(pieces, pieces[place > 0]))


def largest_piece(mask: Mask) -> Mask:
    if not mask.any():
        return mask
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask)
    return np.asarray(pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax(), np.uint8)
