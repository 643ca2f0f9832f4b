"""Measures a doubtful place again on a picture with more pixels to the millimetre."""

import cv2
import numpy as np

from relook.engine.parts.model import PartModel
from relook.photos import DETAIL_PX, Photo, open_photo
from relook.policy.ledger import Ledger, Refusal
from relook.results import Box, Region
from relook.vision.arrays import Image, Mask, grey, resized, size_of, square

SPAN_SHARE = 0.2  # of the frame: enough round a flaw to know the grain there
MOST_ZOOM = 3
SLACK_PX = 6  # how far a camera's close-up may lie from the box that it was asked for
MIN_LIKENESS = 0.6


def close_up_box(*regions: Region) -> Box:
    """The box round these regions that a camera is asked to show closer."""
    boxes = np.array([region.box for region in regions])
    low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    span = np.clip(high - low + SPAN_SHARE / 2, SPAN_SHARE, 1)
    corner = np.clip((low + high - span) / 2, 0, 1 - span)
    x0, y0, x1, y1 = np.concatenate([corner, corner + span]).tolist()
    return x0, y0, x1, y1


def scores_from_close(
    model: PartModel, photo: Photo, close_up: Image, box: Box, regions: list[Region]
) -> list[float] | None:
    """Each region's score with the close-up set into the picture, or None if the close-up does not show that box."""
    picture = photo.detail(DETAIL_PX).copy()
    left, top, right, bottom = np.round(np.multiply(box, size_of(picture) * 2)).astype(int)
    window = np.s_[top:bottom, left:right]
    if (fitted := _fitted(close_up, picture[window])) is None:
        return None
    picture[window] = _as_wide(fitted, size_of(picture[window]))
    if isinstance(reading := model.read(open_photo(picture), Ledger()), Refusal):
        return None
    scores, placement = model.scores(reading), reading.placement
    on_canvas = resized(scores.maps.max(axis=0), placement.size)
    on_photo = cv2.warpPerspective(on_canvas, placement.canvas_to_photo, placement.figure.size)
    on_photo = np.maximum(on_photo, scores.stray * scores.stray_piece)
    return [float(on_photo[_near(region, placement.figure.size) > 0].max()) for region in regions]


def _as_wide(close_up: Image, size: tuple[int, int]) -> Image:
    """The close-up at the whole view's scale. It is softened, since shrinking makes grain look stronger."""
    return cv2.GaussianBlur(cv2.resize(close_up, size, interpolation=cv2.INTER_AREA), (0, 0), 0.45)


def _fitted(close_up: Image, wide: Image) -> Image | None:
    """The close-up, shifted and lit as the whole view shows that box. None if it shows something else."""
    size = size_of(wide)
    zoom = float(np.clip(size_of(close_up)[0] / size[0], 1, MOST_ZOOM))
    close_up = resized(close_up, (round(size[0] * zoom), round(size[1] * zoom)))
    small, known = (cv2.GaussianBlur(grey(each), (0, 0), 1) for each in (resized(close_up, size), wide))
    inner = small[SLACK_PX:-SLACK_PX, SLACK_PX:-SLACK_PX]
    if not inner.size or not inner.std():
        return None
    _, likeness, _, at_xy = cv2.minMaxLoc(cv2.matchTemplate(known, inner, cv2.TM_CCOEFF_NORMED))
    if likeness < MIN_LIKENESS:
        return None
    shift = np.column_stack([np.eye(2), np.subtract(at_xy, SLACK_PX) * zoom])
    moved = cv2.warpAffine(close_up, shift, size_of(close_up), borderMode=cv2.BORDER_REFLECT)
    return cv2.convertScaleAbs(moved, alpha=float(known.mean() / small.mean()))


def _near(region: Region, size: tuple[int, int]) -> Mask:
    outline_px = np.multiply(region.outline, size).round().astype(np.int32)
    return cv2.dilate(cv2.fillPoly(np.zeros(size[::-1], np.uint8), [outline_px], (1,)), square(2 * SLACK_PX + 1))
