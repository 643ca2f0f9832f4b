"""Follows what moves as a whole between good parts, such as a soft limb or a label stuck on a little aside.

The moves are far too stiff to grow back a missing piece, or to hide a mark.
"""

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, lengths, pixel_grid, sample, size_of

SIDE_PX = 112  # of a square of the same area
REACH_SHARE = 0.055  # of the long side: how far a place drags its neighbours along
NODE_PX = 4
SCHEDULE = ((2.6, 3), (1.5, 2), (0.9, 2))  # blur, and rounds at that blur
_SUM = np.ones((1, 3), np.float32)


def bend_between(stencil: Image, laid: Image, most_px: float) -> tuple[Floats, float]:
    """A small field of moves from the stencil's pixels into the other's, and how far edges move at the most."""
    width, height = size_of(stencil)
    nodes = tuple(max(2, round(SIDE_PX * side / (width * height) ** 0.5 / NODE_PX)) for side in (width, height))
    size = (nodes[0] * NODE_PX, nodes[1] * NODE_PX)
    to_px = np.array([width / size[0], height / size[1]], np.float32)
    pair = [cv2.resize(each, size, interpolation=cv2.INTER_AREA).astype(np.float32) for each in (stencil, laid)]
    moves, reach = np.zeros((size[1], size[0], 2), np.float32), REACH_SHARE * max(nodes)
    for blur, rounds in SCHEDULE:
        fixed, moving = (cv2.GaussianBlur(each, (0, 0), blur) for each in pair)
        for _ in range(rounds):
            terms = _terms(fixed, sample(moving, pixel_grid(size) + moves), moves)
            sums = cv2.GaussianBlur(
                cv2.resize(terms, size_of(terms[::NODE_PX, ::NODE_PX]), interpolation=cv2.INTER_AREA), (0, 0), reach
            )
            moves = cv2.resize(cv2.GaussianBlur(_solved(sums), (0, 0), reach / 2), size)
            moves *= np.minimum(1, most_px / (lengths(moves * to_px) + 1e-6))[..., None]
    return moves * to_px, _across_edges_px(moves * to_px, terms)


def _across_edges_px(moves: Floats, terms: Floats) -> float:
    """A slide along a straight edge changes nothing, and grain alone can cause one, so it is left out."""
    on_edges = terms[..., 0] + terms[..., 2] > 0.5
    (right, down), (xx, xy, yy) = moves[on_edges].T, terms[on_edges].T[:3]
    squares = (xx * right**2 + 2 * xy * right * down + yy * down**2) / (xx + yy)
    return float(np.sqrt(np.quantile(squares.clip(0), 0.95))) if squares.size else 0.0


def _terms(fixed: Floats, moved: Floats, moves: Floats) -> Floats:
    """Each pixel's say in a least-squares move: the same for any clear edge, and little where the two disagree."""
    across, down = (cv2.Sobel(fixed + moved, -1, dx, 1 - dx, scale=1 / 16) for dx in (1, 0))
    error = fixed - moved
    products = (across * across, across * down, down * down, across * error, down * error, error * error)
    xx, xy, yy, xe, ye, ee = (cv2.transform(each, _SUM) for each in products)
    weight, (right, below) = 1 / (xx + yy + ee / 4 + 150), cv2.split(moves)
    terms = (xx, xy, yy, xe + xx * right + xy * below, ye + xy * right + yy * below)
    return np.asarray(cv2.merge([each * weight for each in terms]))


def _solved(sums: Floats) -> Floats:
    xx, xy, yy, xe, ye = cv2.split(sums)
    xx, yy = xx + 0.002, yy + 0.002  # with no edge near, no move
    return np.asarray(cv2.merge([yy * xe - xy * ye, xx * ye - xy * xe]) / (xx * yy - xy * xy)[..., None])
