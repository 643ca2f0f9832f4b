"""What each part of a picture shows, as DINOv2 tokens, and how far apart two pictures' tokens are.

A token is a unit vector for one square of the picture. Light moves it little, and another thing moves it far.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, pixel_grid, sample, size_of
from relook.vision.features import Matches
from relook.vision.networks import BACKBONE, run_network

if TYPE_CHECKING:
    from relook.vision.frame import Frame

Tokens = Floats  # rows by columns by WIDTH

WIDTH = 384
TOKEN_PX = 14
FRAME_TOKENS = 520  # for a whole picture
_MEAN_RGB, _SPREAD_RGB = np.array([123.675, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])
_TO_INPUT = np.column_stack([np.fliplr(np.diag(1 / _SPREAD_RGB)), -_MEAN_RGB / _SPREAD_RGB])

MATCH_ERROR_TOKENS = 0.45
SEARCH_TOKENS = 2.5  # how far from its place a thing is looked for, since near things slide
USUAL_QUANTILE = 0.25  # low, so that a change may fill most of the frame
_SHARPNESS = 25  # how strongly a match is drawn to the likest of its neighbours


def tokens_of(picture: Image, count: int = FRAME_TOKENS) -> Tokens:
    """About `count` tokens, on a grid with the picture's proportions."""
    return np.ascontiguousarray(layered_tokens(picture, count)[..., WIDTH:])


def layered_tokens(picture: Image, count: int) -> Floats:
    """Tokens of twice the width: an earlier layer's, which holds more of the fine detail, and then the last one's."""
    width, height = size_of(picture)
    columns, rows = (max(2, round(side * np.sqrt(count / (width * height)))) for side in (width, height))
    shrinking = columns * TOKEN_PX < width
    size = (columns * TOKEN_PX, rows * TOKEN_PX)
    scaled = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
    planes = cv2.transform(scaled.astype(np.float32), _TO_INPUT).transpose(2, 0, 1)
    return run_network(BACKBONE, planes).reshape(rows, columns, -1)


def distances(first: Tokens, second: Tokens) -> Floats:
    """The cosine distance from each token of the first to each of the second, both counted row by row."""
    # Not a matrix product: NumPy's would wake a thread on every core, and leave them spinning.
    rows, columns = (each.reshape(-1, each.shape[-1]) for each in (first, second))
    return np.asarray(np.vecdot(rows[:, None], -columns[None]) + 1)


def middles(tokens: Tokens, size: tuple[int, int]) -> Floats:
    """The middle of each token's square, in pixels of a picture of the given size."""
    grid = size_of(tokens)
    return ((pixel_grid(grid).reshape(-1, 2) + 0.5) * np.divide(size, grid) - 0.5).astype(np.float32)


def outdoor_odds(tokens: Tokens) -> Floats:
    """For each token, from 0 to 1: whether it shows sky, foliage or water. eval/training holds the recipe."""
    return np.asarray(0.5 + 0.5 * np.tanh(run_network("outdoors", tokens)[..., 0] / 2))


@dataclass(frozen=True)
class TokenDifference:
    """How far each of a photo's tokens is from the baseline's there, as cosine distances on the tokens' grid."""

    distance: Floats
    excess: Floats  # smoothed, and less the usual distance; 0 off the baseline
    usual: float  # what light and the point of view alone do


def usual_distance(found: Floats) -> float:
    return float(np.quantile(found, USUAL_QUANTILE)) if found.size else np.inf


class TokenPair:
    """The tokens of a whole photo against those of its baseline."""

    def __init__(self, photo: "Frame", baseline: "Frame") -> None:
        self._grid = size_of(photo.tokens)
        self._apart = distances(photo.tokens, baseline.tokens)
        self._photo_xy, self._baseline_xy = middles(photo.tokens, photo.size), middles(baseline.tokens, baseline.size)
        self._token_px: float = baseline.size[0] / baseline.tokens.shape[1]

    @property
    def match_error_px(self) -> float:
        return MATCH_ERROR_TOKENS * self._token_px

    def mutual_matches(self) -> Matches:
        """The tokens that are each other's nearest, with the baseline's place refined between its tokens."""
        nearest = self._apart.argmin(axis=1)
        mutual = np.flatnonzero(self._apart.argmin(axis=0)[nearest] == np.arange(len(nearest)))
        steps = self._baseline_xy[None] - self._baseline_xy[nearest[mutual], None]
        weights = np.exp(-_SHARPNESS * self._apart[mutual]) * (np.abs(steps).max(axis=2) < 1.5 * self._token_px)
        refined = (weights[..., None] * self._baseline_xy).sum(axis=1) / weights.sum(axis=1, keepdims=True)
        return Matches(self._photo_xy[mutual], refined.astype(np.float32))

    def difference(self, positions_xy: Floats) -> TokenDifference:
        """The distance of each token to the likest one near its place. It looks both ways, so a removal counts too."""
        lands = sample(positions_xy, self._photo_xy[None])[0]
        gaps = cv2.magnitude(*cv2.split(lands[:, None] - self._baseline_xy[None])) / self._token_px
        nearby = np.where(gaps <= SEARCH_TOKENS, self._apart, 1)
        found = np.maximum(nearby.min(axis=1), nearby.min(axis=0)[gaps.argmin(axis=1)]).astype(np.float32)
        inside = gaps.min(axis=1) < 0.72  # half a token's diagonal
        usual = usual_distance(found[inside])
        excess = np.where(inside, found - usual, 0).astype(np.float32).reshape(self._grid[::-1])
        return TokenDifference(found.reshape(excess.shape), cv2.GaussianBlur(excess, (0, 0), 0.7), usual)
