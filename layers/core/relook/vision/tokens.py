"""What each part of a picture shows, as DINOv2 tokens, and how far apart two pictures' tokens are.

A token is a unit vector for one square of the picture. Light moves it little, and another thing moves it far.
"""

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, pixel_grid, size_of
from relook.vision.networks import BACKBONE, run_network

Tokens = Floats  # rows by columns by WIDTH

WIDTH = 384
TOKEN_PX = 14
FRAME_TOKENS = 520  # for a whole picture
_MEAN_RGB, _SPREAD_RGB = np.array([123.675, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])
_TO_INPUT = np.column_stack([np.fliplr(np.diag(1 / _SPREAD_RGB)), -_MEAN_RGB / _SPREAD_RGB])


def tokens_of(picture: Image, count: int = FRAME_TOKENS) -> Tokens:
    """About `count` tokens, on a grid with the picture's proportions."""
    return np.ascontiguousarray(layered_tokens(picture, count)[..., WIDTH:])


def layered_tokens(picture: Image, count: int) -> Floats:
    """Twice as wide: in front of each token stands an earlier layer's, which holds more of the fine detail."""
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
