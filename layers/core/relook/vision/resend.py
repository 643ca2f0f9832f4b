"""Finding the earlier photo that a photo may be a copy of, and whether it has any grain of its own."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from relook.vision.affine import Placement, on_one_grid
from relook.vision.arrays import Floats, Grey, Image, grey, shrunk, square

SIDE_PX = 11
_CROP_SIZES = (1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6)  # as shares of the side
_CROP_STEP = 0.035
_BRIGHTENED_PENALTY = 1.3  # equal brightness is evidence in itself: it differs from one visit to the next


def thumbnail(image: Image) -> Grey:
    """Of what lies inside any blank bars, such as a screenshot has."""
    picture = shrunk(grey(image), 512)
    rows, columns = (np.flatnonzero(np.ptp(picture, axis=axis) > 12) for axis in (1, 0))
    if len(rows) and len(columns):
        picture = picture[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return cv2.resize(picture, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)


def thumbnail_distances(new: Grey, earlier: Grey) -> Floats:
    """From a flat thumbnail to each row of `earlier`, under the crop and the brightness that fit best."""
    picture = new.reshape(SIDE_PX, SIDE_PX).astype(np.float32)
    crops = [_uncroppings(size) for size in _CROP_SIZES]
    laid = np.concatenate([((each @ picture)[:, None] @ each.mT).reshape(-1, new.size) for each, _ in crops])
    weights = np.concatenate([np.einsum("ai,bj->abij", shown, shown).reshape(-1, new.size) for _, shown in crops])

    def distance(known: Floats) -> float:
        gains = (weights @ known) / (levels + 1e-3)
        # Square roots, so that the few cells under a drawing count for little.
        as_it_is, brightened = (
            np.vecdot(np.sqrt(np.abs(each - known)), weights).min() for each in (laid, laid * gains[:, None])
        )
        return float(min(as_it_is, _BRIGHTENED_PENALTY * brightened))

    levels = np.vecdot(laid, weights)
    return np.array([distance(known) for known in earlier.astype(np.float32)])


@lru_cache
def _uncroppings(size: float) -> tuple[Floats, Floats]:
    """For each start of a crop along one axis: the matrix from its cells to the whole's, and those cells' weights.

    A cell is a mean over a stretch of the picture. The matrix is the best linear guess of one set of means from the
    other, for a picture whose likeness to itself falls off with distance.
    """
    starts = np.linspace(0, 1 - size, round((1 - size) / _CROP_STEP) + 1)
    points = (np.arange(SIDE_PX * 8) + 0.5) / (SIDE_PX * 8)

    def covariance(first: Floats, second: Floats) -> Floats:
        near = np.exp(-np.abs(first[:, None] - second))
        return np.asarray(near.reshape(SIDE_PX, 8, SIDE_PX, 8).mean(axis=(1, 3)))

    within = np.linalg.inv(covariance(points * size, points * size))
    matrices = np.array([covariance(points, start + points * size) @ within for start in starts], np.float32)
    centres = (np.arange(SIDE_PX) + 0.5) / SIDE_PX
    shown = np.abs(centres - starts[:, None] - size / 2) < size / 2 - 0.4 / SIDE_PX
    return matrices, (shown / shown.sum(axis=1, keepdims=True)).astype(np.float32)


_TILE_PX = 32  # judged tile by tile, so that a drawing spoils only the tiles that it touches
_MAX_TILES = 600
_CLEAR_WAVE = 3.5  # a DCT coefficient well above the 0.4 that rounding to whole levels leaves
_MIN_WAVES = 24  # in a tile, for the absence of new ones to mean something


@dataclass(frozen=True)
class Grain:
    """Shares of the tiles that both pictures show."""

    fresh_share: float  # noise in the photo that the earlier picture does not explain
    likeness: float  # correlation of the fine detail, in the best-matched quarter of the tiles that have any


def sample_waves(picture: Grey) -> Floats:
    """The DCT of JPEG's 8 by 8 blocks, without their means, for tiles spread over the picture: one row a tile."""
    tiles = _tiles(picture)
    picked = np.linspace(0, len(tiles) - 1, min(len(tiles), _MAX_TILES)).astype(int)
    side = _TILE_PX // 8
    blocks = tiles[picked].reshape(-1, side, 8, side, 8).swapaxes(2, 3).reshape(-1, 64).astype(np.float32)
    basis = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS)
    waves: Floats = (blocks @ np.kron(basis, basis)[:, 1:]).reshape(len(picked), side * side * 63)
    return waves


def inherited_share(photo_waves: Floats, earlier_waves: Floats) -> float:
    """Of the tiles with detail, those in which every wave of the photo was already in the earlier picture.

    Saving again rounds each wave to a step, or to nothing. It never makes one from nothing or turns one over,
    whatever the quality and however often it is done. Fresh noise does both, in nearly every tile.
    """
    clear = np.abs(photo_waves) >= _CLEAR_WAVE
    new = clear & (earlier_waves * photo_waves < 0.15 * photo_waves**2)
    # Only weak waves can tell: noise could not have made or turned a strong one.
    telling = np.count_nonzero(clear & (np.abs(photo_waves) < 25), axis=1) >= _MIN_WAVES
    return float((~new.any(axis=1))[telling].mean()) if telling.any() else 0.0


def measure_grain(photo: Grey, earlier: Grey, placed: Placement) -> Grain:
    after, before, reach = on_one_grid(photo, earlier, placed.photo_to_earlier)
    shown = _tiles(cv2.erode(reach, square(9))).all(axis=1)
    after, before = (_tiles(each - cv2.GaussianBlur(each, (0, 0), 1))[shown] for each in (after, before))
    grain_after, grain_before = (np.sqrt((each**2).mean(axis=1)) for each in (after, before))
    correlation = (after * before).mean(axis=1) / (grain_after * grain_before + 1e-3)
    detailed = np.minimum(grain_after, grain_before) > 0.3
    if not detailed.any():
        return Grain(0.0, 0.0)
    # Weaker than this is a codec's blocking. A pen stroke is no noise either: its energy lies in a few pixels.
    noise_like = (grain_after > 0.7) & (np.abs(after).mean(axis=1) > 0.7 * grain_after)
    return Grain(float((noise_like & (correlation < 0.4)).mean()), float(np.percentile(correlation[detailed], 75)))


def _tiles(picture: Floats) -> Floats:
    rows, columns = (side // _TILE_PX for side in picture.shape)
    whole = picture[: rows * _TILE_PX, : columns * _TILE_PX]
    return whole.reshape(rows, _TILE_PX, columns, _TILE_PX).swapaxes(1, 2).reshape(-1, _TILE_PX**2)
