"""Measures of focus. Each is a ratio of fine to coarse structure, so a plain or dim surface does not read as blur.

Each is taken in several directions and the worst is kept, since a shake smears only one.
A picture with nothing to measure reads as sharp.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Grey, Mask, resized, size_of, square

_DIRECTIONS = 6
_CELL_PX = 8  # of the half-size picture; each cell gives its strongest edge
_REACH_PX = 10  # to each side of an edge, so widths level off near 20 px
_MIN_EDGE_CONTRAST = 16  # grey levels; fainter steps are shading or noise
_MAX_EDGE_PX = 14  # a wider slope runs on past the reach: it is a soft shadow
_MIN_EDGE_SLOPE = 3  # grey levels a pixel; so is a gentler one
_NOISE_SLOPE = 2
_MIN_EDGES = 12  # in one direction, for that direction to count
_FRAME_PX = 12  # left out all round: a border or black bar is sharp whatever the picture is
_MIN_CURVATURE = 2  # grey levels; a tile with less is plain
_MIN_TILES = 4
_GRAIN_SIDE_PX = 360


@dataclass(frozen=True)
class EdgeWidths:
    """How wide a picture's edges are: contrast over steepest slope. A perfect step is 2 px, and a shake its length."""

    sharp_px: float = 0  # of the sharpest tenth, in the worst direction
    sharpest_px: float = 0  # the least that two directions at right angles both reach, anywhere


def edge_widths(picture: Grey, watched: Mask | None = None) -> EdgeWidths:
    x, y, normal_x, normal_y = _steepest_points(picture, watched)
    if len(x) < _MIN_EDGES:
        return EdgeWidths()
    across = np.arange(-_REACH_PX, _REACH_PX + 1, dtype=np.float32)[:, None]
    columns, rows = x + normal_x * across, y + normal_y * across
    profiles = np.zeros(columns.shape, np.float32)
    for along in (-1.5, 0, 1.5):  # three side by side, so that noise does not pass for a steep slope
        maps = columns - along * normal_y, rows + along * normal_x
        profiles += cv2.remap(picture, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    contrast = np.ptp(profiles, axis=0) / 3
    slope = np.abs(profiles[2:] - profiles[:-2]).max(axis=0) / 6
    width_px = contrast / (slope + 1e-3)
    direction = np.rint(np.arctan2(normal_y, normal_x) / np.pi * _DIRECTIONS) % _DIRECTIONS
    is_edge = (contrast >= _MIN_EDGE_CONTRAST) & (slope >= _MIN_EDGE_SLOPE) & (width_px <= _MAX_EDGE_PX)
    groups = [is_edge & (direction == each) for each in range(_DIRECTIONS)]
    sharp = [_quantile(width_px[group], contrast[group], 0.1) for group in groups if group.sum() >= _MIN_EDGES]
    # Noise steepens a faint edge, so the single sharpest one is judged as if it had a little less slope.
    sure_width_px = contrast / np.maximum(slope - _NOISE_SLOPE, 1e-3)
    sharpest = np.array([sure_width_px[group].min(initial=2 * _REACH_PX) for group in groups])
    return EdgeWidths(max(sharp), float(sharpest.reshape(2, -1).max(axis=0).min())) if sharp else EdgeWidths()


def softness(picture: Grey, watched: Mask | None = None) -> float:
    """Structure at a quarter size over structure at full size, in the crispest quarter of the tiles that have any.

    About 1 for a sharp photo and 3 under a blur of 2 px. It sees the mild blur of a texture, which edge widths
    miss. Noise lowers it, so it says little about a heavy blur.
    """
    tile_px = 36
    window = _whole_tiles(picture, tile_px)
    if window is None:
        return 0.0
    fine = _curvature(picture[window], tile_px, row_step=3)
    coarse = _curvature(cv2.pyrDown(cv2.pyrDown(picture[window])), tile_px // 4)
    if watched is not None:
        coarse *= _tile_means(watched[window] > 0, tile_px) > 0.5
    ratios = [0.0]
    for fine_tiles, coarse_tiles in zip(fine, coarse, strict=True):
        busy = coarse_tiles > max(_MIN_CURVATURE, np.sort(coarse_tiles)[int(0.95 * len(coarse_tiles))] / 4)
        if busy.sum() >= _MIN_TILES:
            ratios.append(float(np.sort(coarse_tiles[busy] / (fine_tiles[busy] + 0.1))[busy.sum() // 4]))
    return max(ratios)


def grain_coherence(picture: Grey) -> float:
    """How far the finest detail in the middle of the picture runs one way, in the median tile, from 0 to 1.

    The grain of a smooth surface in focus does, and a sensor's noise does not.
    """
    tile_px = 24
    top, left = (max(0, side - _GRAIN_SIDE_PX) // 2 for side in picture.shape)
    middle = picture[top : top + _GRAIN_SIDE_PX, left : left + _GRAIN_SIDE_PX].astype(np.float32)
    window = _whole_tiles(middle, tile_px)
    if window is None:
        return 0.0
    fine = (middle - cv2.GaussianBlur(middle, (0, 0), 1.5))[window]
    across, down = cv2.Sobel(fine, -1, 1, 0), cv2.Sobel(fine, -1, 0, 1)
    along_rows, along_columns, aslant = (_tile_means(each, tile_px) for each in (across**2, down**2, across * down))
    return float(np.median(np.hypot(along_rows - along_columns, 2 * aslant) / (along_rows + along_columns + 1e-3)))


def detail_kept(baseline_half: Grey, photo_half: Grey, watched_half: Mask) -> float:
    """The share of the baseline's fine contrast that the photo keeps, in the median tile. Pictures come at half size.

    Tiles are set against their own coarse contrast, which cancels the light. One whose coarse pattern differs holds
    a change, and is left out.
    """
    tile_px = 12
    window = _whole_tiles(baseline_half, tile_px, frame_px=_FRAME_PX // 2)
    if window is None:
        return 1.0
    before, after = baseline_half[window], photo_half[window]
    coarse_before, coarse_after = (_coarse_pattern(picture) for picture in (before, after))
    energy_before, energy_after, shared = (
        _tile_means(product, tile_px // 2) + 1e-3
        for product in (coarse_before**2, coarse_after**2, coarse_before * coarse_after)
    )
    alike = (shared > 0.6 * np.sqrt(energy_before * energy_after)) & (
        _tile_means(watched_half[window] > 0, tile_px) > 0.75
    )
    gain = np.sqrt(energy_after / energy_before)
    kept = [1.0]
    for fine_before, fine_after in zip(_curvature(before, tile_px), _curvature(after, tile_px), strict=True):
        busy = alike & (fine_before > 2 * _MIN_CURVATURE)
        if busy.sum() >= _MIN_TILES:
            kept.append(_quantile((fine_after / gain)[busy] / fine_before[busy], fine_before[busy], 0.5))
    return min(kept)


def frame_sharpness(picture: Grey) -> float:
    """The fine contrast in the direction that has least. It ranks the frames of one clip."""
    window = _whole_tiles(picture, 12)
    return 0.0 if window is None else float(_curvature(cv2.pyrDown(picture[window]), 6).mean(axis=1).min())


def _steepest_points(picture: Grey, watched: Mask | None) -> tuple[Floats, ...]:
    """Where each cell is steepest, as x and y in the picture, and the unit vector up that slope."""
    half = cv2.pyrDown(picture)
    window = _whole_tiles(half, _CELL_PX, frame_px=(_FRAME_PX + _REACH_PX) // 2)
    if window is None:
        return (np.empty(0),) * 4
    along_x, along_y = cv2.Sobel(half[window], cv2.CV_32F, 1, 0), cv2.Sobel(half[window], cv2.CV_32F, 0, 1)
    steepness = cv2.magnitude(along_x, along_y)
    if watched is not None:
        inner = cv2.erode(resized(watched, size_of(half)), square(_REACH_PX + 1))  # an edge is measured to both sides
        steepness *= inner[window] > 0
    columns = steepness.shape[1] // _CELL_PX
    cells = steepness.reshape(-1, _CELL_PX, columns, _CELL_PX).swapaxes(1, 2).reshape(-1, _CELL_PX**2)
    y, x = np.multiply(np.divmod(np.arange(len(cells)), columns), _CELL_PX) + np.divmod(cells.argmax(axis=1), _CELL_PX)
    steep = steepness[y, x] > _MIN_EDGE_CONTRAST
    at = y[steep], x[steep]
    x, y = (2 * (at[axis] + window[axis].start).astype(np.float32) for axis in (1, 0))
    return x, y, along_x[at] / steepness[at], along_y[at] / steepness[at]


def _whole_tiles(picture: Grey, tile_px: int, frame_px: int = _FRAME_PX) -> tuple[slice, slice] | None:
    """The rows and columns that whole tiles cover inside the frame's rim. None if not one tile fits."""
    rows, columns = ((side - 2 * frame_px) // tile_px * tile_px for side in picture.shape)
    return (slice(frame_px, frame_px + rows), slice(frame_px, frame_px + columns)) if min(rows, columns) > 0 else None


def _curvature(picture: Grey, tile_px: int, row_step: int = 1) -> Floats:
    """The root mean square of the second difference: across, down and along both diagonals, by tile."""
    height, width = picture.shape
    padded = cv2.copyMakeBorder(picture, 1, 1, 1, 1, cv2.BORDER_REFLECT_101)

    def shifted(down: int, right: int) -> Grey:
        return padded[1 + down : 1 + down + height : row_step, 1 + right : 1 + right + width]

    twice = shifted(0, 0).astype(np.int16) * 2
    by_direction = []
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        second = (shifted(down, right) - twice + shifted(-down, -right)).astype(np.float32)
        energy = _tile_means(np.square(second, out=second), tile_px, tile_px // row_step)
        by_direction.append(np.sqrt(energy) / (down**2 + right**2))
    return np.array(by_direction)


def _coarse_pattern(half: Grey) -> Floats:
    quarter = cv2.pyrDown(half).astype(np.float32)
    return cv2.blur(quarter, (3, 3)) - cv2.blur(quarter, (11, 11))


def _tile_means(values: Floats, tile_px: int, tile_rows: int | None = None) -> Floats:
    tile_rows = tile_rows or tile_px
    bands = values.reshape(-1, tile_rows, values.shape[1]).sum(axis=1, dtype=np.float32)
    means: Floats = bands.reshape(-1, tile_px) @ np.full(tile_px, 1 / (tile_px * tile_rows), np.float32)
    return means


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(running, share * running[-1])]])
