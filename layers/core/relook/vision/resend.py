"""Measures whether a photo is a copy of an earlier one: by thumbnail, by geometry, and by its noise."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from relook.vision.arrays import Floats, Grey, Image, Mask, grey, pixel_grid, sample, shrunk, size_of, square
from relook.vision.features import detect, match

_SEARCH_PX = 288
_MIN_MATCHES = 6
_MAX_CORNERS = 40
_PATCH_PX = 41  # room for the tracking window, and for the keypoints' error of a few pixels
_EXACT_PX = 0.25  # tracking a copy is good to about a tenth of a pixel
_NEAR_PX = 0.8  # a turn without smoothing rounds each pixel's place, by up to 0.7

SIDE_PX = 11
_CROP_SIZES = (1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6)  # as shares of the side
_CROP_STEP = 0.035
_BRIGHTENED_PENALTY = 1.3  # equal brightness is evidence in itself: it differs from one visit to the next

_TILE_PX = 32  # judged tile by tile, so that a drawing spoils only the tiles that it touches
_MAX_TILES = 600
_MIN_UNBROKEN_TILES = 12  # fewer could all lack new waves by chance
_CLEAR_WAVE = 3.5  # a DCT coefficient well above the 0.4 that rounding to whole levels leaves
_MIN_WAVES = 24  # in a tile, for the absence of new ones to mean something


@dataclass(frozen=True)
class Placement:
    """The affine map from a photo to an earlier one, and how exactly the photo follows it."""

    photo_to_earlier: Floats  # 2 by 3
    exact_share: float  # of the corners that both show, those that follow the map; 1 where there are none
    near_share: float  # those that follow it to within a pixel
    warp: float  # how far the map is from a plain shift: 0.01 is a zoom of 1% or a turn of 0.6 degrees
    corners_xy: Floats | None  # those that were tracked, on the earlier picture


def fit_placement(photo: Grey, earlier: Grey) -> Placement:
    """Fits the map by keypoints, then refines it by tracking corners.

    A copy follows it exactly; a hand-held shot does not.
    """
    small_photo, small_earlier = shrunk(photo, _SEARCH_PX), shrunk(earlier, _SEARCH_PX)
    photo_scale, earlier_scale = (
        max(photo.shape) / max(small_photo.shape),
        max(earlier.shape) / max(small_earlier.shape),
    )
    rough = _rough_map(small_photo, small_earlier)
    # Corners of the earlier picture, since those of the photo would gather on what was drawn on it.
    shown = cv2.erode(_reach(small_photo, rough, small_earlier), square(11), borderValue=0)
    corners = cv2.goodFeaturesToTrack(small_earlier, _MAX_CORNERS, 0.005, 16, mask=shown)
    photo_to_earlier = rough * [1 / photo_scale, 1 / photo_scale, 1] * earlier_scale
    exact_share, near_share, corners_xy = 1.0, 1.0, None
    if corners is not None and len(corners) >= _MIN_MATCHES:
        corners_xy = corners.reshape(-1, 2) * earlier_scale
        moves = _track(photo, earlier, photo_to_earlier, corners_xy)
        near_share = _refit(photo_to_earlier, corners_xy, moves, _NEAR_PX)[1]
        photo_to_earlier, exact_share = _refit(photo_to_earlier, corners_xy, moves, _EXACT_PX)
    warp = float(np.abs(photo_to_earlier[:, :2] - np.eye(2)).max())
    return Placement(photo_to_earlier, exact_share, max(near_share, exact_share), warp, corners_xy)


def on_one_grid(photo: Grey, earlier: Grey, photo_to_earlier: Floats) -> tuple[Floats, Floats, Mask]:
    """The photo and the earlier picture on the grid of the coarser one, and the mask of where both reach."""
    if _scale_of(photo_to_earlier) < 1:
        laid, reach = _warp_onto(earlier, photo, photo_to_earlier)
        return laid, earlier.astype(np.float32), reach
    laid, reach = _warp_onto(photo, earlier, cv2.invertAffineTransform(photo_to_earlier))
    return photo.astype(np.float32), laid, reach


def _rough_map(photo: Grey, earlier: Grey) -> Floats:
    """The affine map by keypoint matches, or frame onto frame if there are too few."""
    frame_to_frame: Floats = np.diag(np.divide(size_of(earlier), size_of(photo))) @ np.eye(2, 3)
    if min(*photo.shape, *earlier.shape) < 32:
        return frame_to_frame
    detector = cv2.ORB.create(
        250, 1.25, 4, edgeThreshold=12, scoreType=cv2.ORB_FAST_SCORE, patchSize=21, fastThreshold=14
    )
    matches = match(detect(detector, photo), detect(detector, earlier))
    if len(matches) < _MIN_MATCHES:
        return frame_to_frame
    found, inliers = cv2.estimateAffinePartial2D(matches.photo_xy, matches.baseline_xy, ransacReprojThreshold=2.5)
    return (
        found if found is not None and inliers.sum() >= _MIN_MATCHES and 0.2 < _scale_of(found) < 5 else frame_to_frame
    )


def _track(photo: Grey, earlier: Grey, photo_to_earlier: Floats, corners_xy: Floats) -> Floats:
    """How far each corner lies from where the map puts it, in pixels of the coarser picture."""
    scale = _scale_of(photo_to_earlier)
    step_px = max(1.0, scale)  # one pixel of the coarser picture, in pixels of the earlier one
    offsets = (pixel_grid((_PATCH_PX, _PATCH_PX)) - _PATCH_PX // 2) * step_px
    in_earlier = (corners_xy[:, None, None] + offsets).reshape(-1, _PATCH_PX, 2).astype(np.float32)
    earlier_to_photo = cv2.invertAffineTransform(photo_to_earlier)
    before = _patches(_blur_for_resize(earlier, scale), in_earlier)
    after = _patches(_blur_for_resize(photo, 1 / scale), cv2.transform(in_earlier, earlier_to_photo))

    centres = np.full((len(corners_xy), 2), _PATCH_PX // 2, np.float32)
    centres[:, 1] += np.arange(len(centres)) * _PATCH_PX
    found = cv2.calcOpticalFlowPyrLK(before, after, centres, centres.copy(), winSize=(17, 17), maxLevel=1)[0]
    return np.asarray(found - centres)


def _refit(photo_to_earlier: Floats, corners_xy: Floats, moves: Floats, tolerance_px: float) -> tuple[Floats, float]:
    """The map corrected by the corners' moves, and the share of the corners that follow it within the tolerance."""
    step_px = max(1.0, _scale_of(photo_to_earlier))
    correction, inliers = cv2.estimateAffine2D(
        corners_xy + moves * step_px, corners_xy, ransacReprojThreshold=tolerance_px * step_px, maxIters=200
    )
    if correction is None or not 0.7 < _scale_of(correction) < 1.4:
        return photo_to_earlier, 0.0
    return correction @ np.vstack([photo_to_earlier, (0, 0, 1)]), float(inliers.mean())


def _patches(picture: Grey, positions: Floats) -> Grey:
    """A strip of patches read at these positions, less their brightness, which tracking would take for movement."""
    strip = sample(picture, positions)
    return cv2.addWeighted(strip, 1.5, cv2.blur(strip, (15, 15)), -1.5, 128)


def _warp_onto(coarse: Grey, fine: Grey, fine_to_coarse: Floats) -> tuple[Floats, Mask]:
    """The fine picture warped onto the coarse one's grid, and the mask of where it reaches."""
    source = _blur_for_resize(fine.astype(np.float32), 1 / _scale_of(fine_to_coarse))
    laid = cv2.warpAffine(source, fine_to_coarse, size_of(coarse), flags=cv2.INTER_CUBIC)
    return laid, _reach(fine, fine_to_coarse, coarse)


def _reach(source: Grey, source_to_target: Floats, target: Grey) -> Mask:
    return cv2.warpAffine(np.ones_like(source), source_to_target, size_of(target), flags=cv2.INTER_NEAREST)


def _blur_for_resize(picture: Grey, reduction: float) -> Grey:
    """The picture, blurred as a resize by that factor would blur it."""
    return cv2.GaussianBlur(picture, (0, 0), 0.35 * np.sqrt(reduction**2 - 1)) if reduction > 1.2 else picture


def _scale_of(affine: Floats) -> float:
    return float(np.sqrt(abs(np.linalg.det(affine[:, :2]))))


def thumbnail(image: Image) -> Grey:
    """A tiny grey copy of the picture, without any blank bars such as a screenshot has."""
    picture = shrunk(grey(image), 512)
    rows, columns = (np.flatnonzero(np.ptp(picture, axis=axis) > 12) for axis in (1, 0))
    if len(rows) and len(columns):
        picture = picture[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return cv2.resize(picture, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)


def thumbnail_distances(new: Grey, earlier: Grey) -> Floats:
    """The distance from a flattened thumbnail to each row of `earlier`, under the crop and brightness that fit best."""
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


@dataclass(frozen=True)
class Grain:
    """How the finest detail of a photo compares with that of an earlier picture, tile by tile."""

    fresh_share: float  # noise in the photo that the earlier picture does not explain
    likeness: float  # correlation of the fine detail, in the best-matched quarter of the tiles that have any


def sample_waves(picture: Grey) -> Floats:
    """The DCT of JPEG's 8 by 8 blocks, without their means, for tiles spread over the picture: one row a tile."""
    tiles = _tiles(picture)
    picked = _sampled_tiles(len(tiles))
    side = _TILE_PX // 8
    blocks = tiles[picked].reshape(-1, side, 8, side, 8).swapaxes(2, 3).reshape(-1, 64).astype(np.float32)
    basis = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS)
    waves: Floats = (blocks @ np.kron(basis, basis)[:, 1:]).reshape(len(picked), side * side * 63)
    return waves


def largest_move_px(photo_to_earlier: Floats, size: tuple[int, int]) -> float:
    """How far the map moves the corner of the photo that it moves most."""
    corners = np.array([[(0, 0), (size[0], 0), size, (0, size[1])]], np.float32)
    return float(np.abs(cv2.transform(corners, photo_to_earlier) - corners).max())


def at_full_size(placement: Placement, scale: float, photo: Grey, earlier: Grey) -> Floats:
    """The placement's map for the originals, which are `scale` times as large. It is tracked again on their pixels."""
    enlarged: Floats = placement.photo_to_earlier * [1, 1, scale]
    if placement.corners_xy is None:
        return enlarged
    corners_xy = placement.corners_xy * scale
    return _refit(enlarged, corners_xy, _track(photo, earlier, enlarged, corners_xy), _NEAR_PX)[0]


def moved_inherited_share(photo_waves: Floats, earlier: Grey, photo_to_earlier: Floats) -> float:
    """`inherited_share` against the earlier picture moved onto the photo, by the resampling that explains most.

    Resampling without smoothing jumps by a pixel here and there. The map is not exact enough to say just where, so
    for that kind only tiles without a jump count.
    """
    rows, columns = (side // _TILE_PX for side in earlier.shape)
    tile_rows, tile_columns = np.divmod(_sampled_tiles(rows * columns), columns)
    origins_xy = np.column_stack([tile_columns, tile_rows]) * _TILE_PX
    strip_xy = (origins_xy[:, None, None] + pixel_grid((_TILE_PX, _TILE_PX))).reshape(-1, _TILE_PX, 2)
    in_earlier = cv2.transform(strip_xy, photo_to_earlier).astype(np.float32)
    linear, cubic, nearest = (
        sample_waves(sample(earlier, in_earlier, resampling))
        for resampling in (cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_NEAREST)
    )
    whole_moves = (np.rint(in_earlier) - strip_xy).reshape(len(photo_waves), -1, 2)
    unbroken = (whole_moves == whole_moves[:, :1]).all(axis=(1, 2))
    return max(
        inherited_share(photo_waves, linear),
        inherited_share(photo_waves, cubic),
        inherited_share(photo_waves[unbroken], nearest[unbroken], _MIN_UNBROKEN_TILES),
    )


def _sampled_tiles(count: int) -> Floats:
    """The indexes of at most `_MAX_TILES` tiles, spread evenly."""
    return np.linspace(0, count - 1, min(count, _MAX_TILES)).astype(int)


def inherited_share(photo_waves: Floats, earlier_waves: Floats, min_tiles: int = 1) -> float:
    """Of the tiles with detail, those in which every wave of the photo was already in the earlier picture.

    Saving again rounds each wave to a step, or to nothing. It never makes one from nothing or turns one over,
    whatever the quality and however often it is done. Fresh noise does both, in nearly every tile.
    """
    clear = np.abs(photo_waves) >= _CLEAR_WAVE
    new = clear & (earlier_waves * photo_waves < 0.15 * photo_waves**2)
    # Only weak waves can tell: noise could not have made or turned a strong one.
    telling = np.count_nonzero(clear & (np.abs(photo_waves) < 25), axis=1) >= _MIN_WAVES
    return float((~new.any(axis=1))[telling].mean()) if telling.sum() >= min_tiles else 0.0


def measure_grain(photo: Grey, earlier: Grey, placement: Placement) -> Grain:
    after, before, reach = on_one_grid(photo, earlier, placement.photo_to_earlier)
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
    """The picture's whole tiles, one row for each."""
    rows, columns = (side // _TILE_PX for side in picture.shape)
    whole = picture[: rows * _TILE_PX, : columns * _TILE_PX]
    return whole.reshape(rows, _TILE_PX, columns, _TILE_PX).swapaxes(1, 2).reshape(-1, _TILE_PX**2)
