"""Which parts of the baseline a photo really shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Mask, grey, resized, sample_mask, size_of, square
from relook.vision.geometry import transformed
from relook.vision.overlay import ALIKE
from relook.vision.registration import Registered
from relook.vision.scorer import excess

AREA_PX = 256  # areas of the baseline are masks of this side, whatever its proportions
UNLIKE_LEVELS = 12
UNMATCHED_TRUST = 0.2
CLIPPED_LEVELS = (5, 250)
FEWEST_JUDGED_CELLS = 20
AROUND_CELLS = 11

WHOLE = np.full((AREA_PX, AREA_PX), 255, np.uint8)

Polygon = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Framing:
    """Where an area of the baseline falls in the photo."""

    in_frame_share: float
    middle_xy: tuple[float, float]  # in fractions of the photo
    span: float  # the larger of its width and height, in fractions of the photo


def area_mask(polygons: Sequence[Polygon]) -> Mask:
    """A mask of the polygons, which are in fractions of the baseline."""
    mask = np.zeros((AREA_PX, AREA_PX), np.uint8)
    for polygon in polygons:  # one by one, or overlaps would cancel
        cv2.fillPoly(mask, [np.round(16 * (np.array(polygon) * AREA_PX - 0.5)).astype(np.int32)], (255,), shift=4)
    return mask


def on_photo(area: Mask, baseline_fractions_xy: Floats) -> Mask:
    """An area of the baseline, as a mask on the photo.

    `baseline_fractions_xy` maps the photo's grid to the baseline.
    """
    return sample_mask(area, baseline_fractions_xy * AREA_PX - 0.5)


def area_under(mask: Mask, baseline_fractions_xy: Floats) -> Mask:
    """The area of the baseline that a mask on the photo covers. It is the inverse of `on_photo`."""
    area = area_mask([])
    columns, rows = (baseline_fractions_xy[mask > 0] * AREA_PX).clip(0, AREA_PX - 1).astype(int).T
    area[rows, columns] = 1
    return cv2.morphologyEx(area, cv2.MORPH_CLOSE, square(5))  # the points lie apart


def framing(area: Mask, photo_to_baseline: Floats) -> Framing:
    """Where an area of the baseline falls in the photo. The homography is between fractions of the two."""
    step = 4 if cv2.countNonZero(area[2::4, 2::4]) > 200 else 1
    points = cv2.findNonZero(area[step // 2 :: step, step // 2 :: step]).reshape(-1, 2) * step + step / 2
    in_photo = transformed(points / AREA_PX, np.linalg.inv(photo_to_baseline))
    x, y = in_photo.T
    left, top, right, bottom = float(x.min()), float(y.min()), float(x.max()), float(y.max())
    share = float(((x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)).mean())
    return Framing(share, ((left + right) / 2, (top + bottom) / 2), max(right - left, bottom - top))


def agreement(pair: Registered, watched: Mask) -> float:
    """The share of the watched area's textured cells that look alike. A plain area has nothing to disagree about."""
    flow = pair.flow
    judged = flow.textured & (resized(watched, size_of(flow.stiff)) > 0)
    return float((flow.likeness[judged] > ALIKE).mean()) if judged.sum() >= FEWEST_JUDGED_CELLS else 1.0


def unlike(pair: Registered, size: tuple[int, int]) -> Mask:
    """A mask of where the photo has texture, and another one than the baseline has there."""
    differing = (pair.flow.textured & (pair.flow.likeness < ALIKE)).view(np.uint8)
    return np.asarray(cv2.resize(differing, size, interpolation=cv2.INTER_NEAREST) > 0)


def local_agreement(pair: Registered, size: tuple[int, int]) -> Floats:
    """Around each place, the share of the textured cells that look alike; 1 where there are few."""
    textured = pair.flow.textured.astype(np.float32)
    alike, judged = (
        cv2.blur(each, (AROUND_CELLS,) * 2) for each in (textured * (pair.flow.likeness > ALIKE), textured)
    )
    return cv2.resize(np.where(judged > 0.5, alike / np.maximum(judged, 0.5), 1).astype(np.float32), size)


def largest_piece(mask: Mask) -> Mask:
    """The largest solid piece of a mask on the scorer's squares; empty if there is none."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square(5))
    )
    return np.asarray(pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax() if len(stats) > 1 else pieces > 0)


def unmatched_share(pair: Registered, patch: Mask) -> float:
    """The share of a ring three cells wide round a patch that has texture, and yet no match on the baseline."""
    flow = pair.flow
    cells = (resized(patch * np.uint8(255), size_of(flow.trust)) > 0).view(np.uint8)
    ring = cv2.dilate(cells, square(9)) > cv2.dilate(cells, square(3))
    return float((ring & flow.textured & (flow.trust < UNMATCHED_TRUST)).sum() / max(ring.sum(), 1))


def lined_up(pair: Registered, size: tuple[int, int]) -> Mask:
    """A mask of where the pixels found their match on the baseline, or look like what is at their place."""
    photo, fitted = (resized(each, size) for each in (pair.photo, pair.fitted))
    unmatched = resized(pair.flow.trust, size) < 0.05
    unlike = resized(resized(excess(photo, fitted, 3), size_of(pair.cells_xy)), size) > UNLIKE_LEVELS
    return np.asarray(~(unmatched & unlike))


def newly_clipped(pair: Registered, size: tuple[int, int]) -> Mask:
    """A mask of where the photo is plain black or white, and the baseline was not."""
    level, level_before = (grey(resized(each, size)) for each in (pair.photo, pair.unlit))
    clipped = (level <= CLIPPED_LEVELS[0]) | (level >= CLIPPED_LEVELS[1])
    return np.asarray(clipped & (cv2.absdiff(level, level_before) > UNLIKE_LEVELS))
