"""Which pixels of a close-up changed, by a small network. eval/kinds holds its recipe."""

import cv2
import numpy as np

from relook.vision.arrays import Floats, Grey, Image, Mask, grey, square
from relook.vision.closeup import Closeup
from relook.vision.networks import run_network
from relook.vision.scorer import Planes, excess

MOST_PIECES = 12  # more are a scatter, which an outline does better to enclose
POINTS_PER_PIECE = 40


def bridged(mask: Mask) -> Mask:
    """With the shortest lines, one pixel wide, that make it one piece."""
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


PLANE_COUNT = 12
REACH_PX = 8  # a rough edge lies within two of the scorer's squares of the true one
STRAY_SHARE = 0.15  # of the strongest piece's evidence
OUTSIDE_LOGIT = -4
_THIRDS = np.full((1, 3), 1 / 3, np.float32)


def difference(picture: Image, other: Image) -> Grey:
    return cv2.transform(cv2.absdiff(picture, other), _THIRDS)


def tracing_planes(closeup: Closeup) -> Planes:
    """Differences are in parts of the region's own, so that a faint change and a strong one look alike."""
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
    """The log-odds that each pixel belongs to the change. Pixels far from the rough region never do."""
    logits = run_network("tracer", tracing_planes(closeup))[0]
    return _without_strays(np.where(_within_reach(closeup.rough), logits, np.minimum(logits, OUTSIDE_LOGIT)))


def traced_share(mask: Mask, rough: Mask) -> float:
    """How much of the rough region lies near the mask."""
    return cv2.mean(_within_reach(mask), rough)[0]


def _without_strays(logits: Floats) -> Floats:
    """One outline goes round all pieces, so a faint one far from the rest would stretch it."""
    inside = logits > 0
    count, pieces = cv2.connectedComponents(cv2.dilate(inside.view(np.uint8), square(REACH_PX + 1)))
    if count <= 2:
        return logits
    evidence = np.bincount(pieces[inside], logits[inside], count)
    return np.where(inside & (evidence < STRAY_SHARE * evidence.max())[pieces], OUTSIDE_LOGIT, logits)


def _within_reach(mask: Mask) -> Mask:
    return cv2.dilate(mask, square(2 * REACH_PX + 1))
