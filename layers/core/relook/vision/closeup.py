"""A close-up of one changed region, and the tracing of which pixels in it changed."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import (
    Floats,
    Grey,
    Image,
    Mask,
    grey,
    resized,
    square,
)
from relook.vision.networks import run_network
from relook.vision.registration import BLACK_LEVEL, Registered
from relook.vision.scorer import Planes, excess

MARGIN_PX = 12  # this and the next three are in pixels of the close-up
# From a region's edge to its middle. A thicker region is shrunk, while a crack keeps all its pixels.
THICKEST_PX = 20
MOST_PIXELS = 256 * 256
SIDE_STEP_PX = 8  # the tracing network halves a picture three times

MOST_PIECES = 12  # more are a scatter, which an outline does better to enclose
POINTS_PER_PIECE = 40

PLANE_COUNT = 12
REACH_PX = 8  # a rough edge lies within two of the scorer's squares of the true one
STRAY_SHARE = 0.15  # of the strongest piece's evidence
OUTSIDE_LOGIT = -4
_THIRDS = np.full((1, 3), 1 / 3, np.float32)


@dataclass(frozen=True)
class Closeup:
    """An aligned pair, cut down to one region and its margin."""

    photo: Image
    fitted: Image
    before: Image  # the steady baseline, as bright as the photo is around the region
    rough: Mask  # 0 or 1, like every mask of a close-up
    place: tuple[slice, slice]  # rows and columns on the pair's grid

    @property
    def span(self) -> tuple[int, int]:
        """Its width and height in pixels of the pair."""
        rows, columns = self.place
        return columns.stop - columns.start, rows.stop - rows.start

    @property
    def scale(self) -> float:
        return math.sqrt(self.rough.size / math.prod(self.span))

    def on_pair(self, logits: Floats, size: tuple[int, int]) -> Mask:
        """Where the close-up's logits are positive, on the pair's grid."""
        mask = np.zeros(size[::-1], np.uint8)
        mask[self.place] = cv2.resize(logits, self.span) > 0
        return mask


def closeup_of(pair: Registered, rough: Mask) -> Closeup:
    left, top, width, height = cv2.boundingRect(rough)
    scale = _scale(rough[top : top + height, left : left + width])
    rows, columns = _cut_range(top, height, rough.shape[0], scale), _cut_range(left, width, rough.shape[1], scale)
    size = (_whole_steps((columns.stop - columns.start) * scale), _whole_steps((rows.stop - rows.start) * scale))
    photo, fitted, steady, seen = (
        resized(each[rows, columns], size) for each in (pair.photo, pair.fitted, pair.steady, pair.seen)
    )
    marked = resized(rough[rows, columns] * np.uint8(255), size)
    inside = (marked >= min(64, marked.max())).view(np.uint8)  # never empty, however sparse the region
    around = cv2.subtract(seen & 1, cv2.dilate(inside, square(5)))
    new, old = (np.add(cv2.mean(each, around)[:3], BLACK_LEVEL) for each in (photo, steady))
    lit = cv2.transform(steady, np.diag(new / old))
    fitted, before = (cv2.copyTo(photo, cv2.bitwise_not(seen), each.copy()) for each in (fitted, lit))
    return Closeup(photo.copy(), fitted, before, inside, (rows, columns))


def _scale(rough: Mask) -> float:
    """The factor, up to 1, by which the close-up of this region is shrunk."""
    coarse = cv2.copyMakeBorder(rough[::2, ::2], 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    thickness_px = 2 * float(cv2.distanceTransform(coarse, cv2.DIST_L2, 3).max())
    return min(1.0, THICKEST_PX / max(thickness_px, 1), math.sqrt(MOST_PIXELS / rough.size))


def _cut_range(start_px: int, length_px: int, limit_px: int, scale: float) -> slice:
    """The rows or columns to cut: the region's and a margin, so many that full scale needs no resampling."""
    wanted_px = min(limit_px, round(_whole_steps(length_px * scale + 2 * MARGIN_PX) / scale))
    first_px = min(max(0, start_px - (wanted_px - length_px) // 2), limit_px - wanted_px)
    return slice(first_px, first_px + wanted_px)


def _whole_steps(side_px: float) -> int:
    return SIDE_STEP_PX * max(1, round(side_px / SIDE_STEP_PX))


def join_pieces(mask: Mask) -> Mask:
    """The mask, with the shortest lines that join its pieces into one."""
    edges = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not 1 < len(edges) <= MOST_PIECES:
        return mask
    pieces = [edge[:: 1 + len(edge) // POINTS_PER_PIECE, 0] for edge in edges]
    points = np.concatenate(pieces)
    owners = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    places = (points[:, 0] + 1j * points[:, 1]).astype(np.complex64)
    gaps_px = np.abs(places[:, None] - places)
    joined, reached = mask.copy(), owners == 0
    while not reached.all():
        crossing = gaps_px[reached][:, ~reached]
        start, end = np.unravel_index(crossing.argmin(), crossing.shape)
        cv2.line(joined, points[reached][start].tolist(), points[~reached][end].tolist(), (1,))
        reached |= owners == owners[~reached][end]
    return joined


def difference(picture: Image, other: Image) -> Grey:
    """How much each pixel differs, as the mean over the colours."""
    return cv2.transform(cv2.absdiff(picture, other), _THIRDS)


def tracing_planes(closeup: Closeup) -> Planes:
    """The planes that the tracer reads. Differences are scaled to the region's own, so faint and strong look alike."""
    photo, before = closeup.photo, closeup.before
    strength = difference(photo, before)
    gain = 40 / (sum(each.item() for each in cv2.meanStdDev(strength, mask=closeup.rough)) + 4)
    plain = (strength, difference(photo, closeup.fitted), cv2.max(excess(photo, before, 3), excess(before, photo, 3)))
    planes = [
        *(cv2.addWeighted(photo, gain, each, -gain, 0, dtype=cv2.CV_8S) for each in (before, closeup.fitted)),
        cv2.addWeighted(merged := cv2.merge(plain), gain, merged, 0, -16, dtype=cv2.CV_8S),
        *((grey(each) >> 1).view(np.int8) - 60 for each in (photo, before)),
        closeup.rough.view(np.int8) * 64 - 24,
    ]
    return np.dstack(planes).transpose(2, 0, 1)


def trace(closeup: Closeup) -> Floats:
    """The log-odds that each pixel belongs to the change, by a small network that eval/training trains.

    Pixels far from the rough region never do.
    """
    logits = run_network("tracer", tracing_planes(closeup))[0]
    return _without_strays(np.where(_within_reach(closeup.rough), logits, np.minimum(logits, OUTSIDE_LOGIT)))


def traced_share(mask: Mask, rough: Mask) -> float:
    """How much of the rough region lies near the mask."""
    return cv2.mean(_within_reach(mask), rough)[0]


def _without_strays(logits: Floats) -> Floats:
    """The logits without faint pieces far from the rest, which would stretch the one outline round them all."""
    inside = logits > 0
    count, pieces = cv2.connectedComponents(cv2.dilate(inside.view(np.uint8), square(REACH_PX + 1)))
    if count <= 2:
        return logits
    evidence = np.bincount(pieces[inside], logits[inside], count)
    return np.where(inside & (evidence < STRAY_SHARE * evidence.max())[pieces], OUTSIDE_LOGIT, logits)


def _within_reach(mask: Mask) -> Mask:
    return cv2.dilate(mask, square(2 * REACH_PX + 1))
