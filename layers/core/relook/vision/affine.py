"""The one affine map that best lays a photo on an earlier one, and how exactly the photo follows it.

Resizing, cropping and turning move every pixel by one such map. A camera in the hand never does.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Grey, Mask, pixel_grid, sample, shrunk, size_of, square
from relook.vision.features import detect, match

_SEARCH_PX = 288
_MIN_MATCHES = 6
_MAX_CORNERS = 40
_PATCH_PX = 41  # room for the tracking window, and for the keypoints' error of a few pixels
_EXACT_PX = 0.25  # tracking a copy is good to about a tenth of a pixel


@dataclass(frozen=True)
class Placement:
    photo_to_earlier: Floats  # 2 by 3
    exact_share: float  # of the corners that both show, those that follow the map; 1 where there are none
    warp: float  # how far the map is from a plain shift: 0.01 is a zoom of 1% or a turn of 0.6 degrees


def place(photo: Grey, earlier: Grey) -> Placement:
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
    exact_share = 1.0
    if corners is not None and len(corners) >= _MIN_MATCHES:
        photo_to_earlier, exact_share = _tracked(
            photo, earlier, photo_to_earlier, corners.reshape(-1, 2) * earlier_scale
        )
    return Placement(photo_to_earlier, exact_share, float(np.abs(photo_to_earlier[:, :2] - np.eye(2)).max()))


def on_one_grid(photo: Grey, earlier: Grey, photo_to_earlier: Floats) -> tuple[Floats, Floats, Mask]:
    """Both on the coarser one's grid, and where both reach."""
    if _scale(photo_to_earlier) < 1:
        laid, reach = _laid_on(earlier, photo, photo_to_earlier)
        return laid, earlier.astype(np.float32), reach
    laid, reach = _laid_on(photo, earlier, cv2.invertAffineTransform(photo_to_earlier))
    return photo.astype(np.float32), laid, reach


def _rough_map(photo: Grey, earlier: Grey) -> Floats:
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
    return found if found is not None and inliers.sum() >= _MIN_MATCHES and 0.2 < _scale(found) < 5 else frame_to_frame


def _tracked(photo: Grey, earlier: Grey, photo_to_earlier: Floats, corners_xy: Floats) -> tuple[Floats, float]:
    """Follows each corner from one picture to the other, in a strip of small patches."""
    scale = _scale(photo_to_earlier)
    step_px = max(1.0, scale)  # one pixel of the coarser picture, in pixels of the earlier one
    offsets = (pixel_grid((_PATCH_PX, _PATCH_PX)) - _PATCH_PX // 2) * step_px
    in_earlier = (corners_xy[:, None, None] + offsets).reshape(-1, _PATCH_PX, 2).astype(np.float32)
    earlier_to_photo = cv2.invertAffineTransform(photo_to_earlier)
    before = _patches(_smoothed(earlier, scale), in_earlier)
    after = _patches(_smoothed(photo, 1 / scale), cv2.transform(in_earlier, earlier_to_photo))

    centres = np.full((len(corners_xy), 2), _PATCH_PX // 2, np.float32)
    centres[:, 1] += np.arange(len(centres)) * _PATCH_PX
    moves = cv2.calcOpticalFlowPyrLK(before, after, centres, centres.copy(), winSize=(17, 17), maxLevel=1)[0] - centres
    correction, exact = cv2.estimateAffine2D(
        corners_xy + moves * step_px, corners_xy, ransacReprojThreshold=_EXACT_PX * step_px, maxIters=200
    )
    if correction is None or not 0.7 < _scale(correction) < 1.4:
        return photo_to_earlier, 0.0
    return correction @ np.vstack([photo_to_earlier, (0, 0, 1)]), float(exact.mean())


def _patches(picture: Grey, positions: Floats) -> Grey:
    """Without their brightness, which tracking would take for movement."""
    strip = sample(picture, positions)
    return cv2.addWeighted(strip, 1.5, cv2.blur(strip, (15, 15)), -1.5, 128)


def _laid_on(coarse: Grey, fine: Grey, fine_to_coarse: Floats) -> tuple[Floats, Mask]:
    source = _smoothed(fine.astype(np.float32), 1 / _scale(fine_to_coarse))
    laid = cv2.warpAffine(source, fine_to_coarse, size_of(coarse), flags=cv2.INTER_CUBIC)
    return laid, _reach(fine, fine_to_coarse, coarse)


def _reach(source: Grey, source_to_target: Floats, target: Grey) -> Mask:
    return cv2.warpAffine(np.ones_like(source), source_to_target, size_of(target), flags=cv2.INTER_NEAREST)


def _smoothed(picture: Grey, reduction: float) -> Grey:
    """As a resize by that factor would smooth it."""
    return cv2.GaussianBlur(picture, (0, 0), 0.35 * np.sqrt(reduction**2 - 1)) if reduction > 1.2 else picture


def _scale(affine: Floats) -> float:
    return float(np.sqrt(abs(np.linalg.det(affine[:, :2]))))
