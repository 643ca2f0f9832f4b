"""A part's marked picture: the whole view, and beside it the worst place enlarged, over the same on a good part."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from relook.photos.faces import FOR_PAGES, NoDetector, blur_faces, without_faces
from relook.results import Box, Region
from relook.vision.arrays import Floats, Image, size_of

_SURE, _DOUBTFUL, _WHITE, _GOOD = (60, 40, 225), (20, 190, 255), (255, 255, 255), (90, 180, 60)
_LEAST_SPAN = 0.16  # of the height: enough round a spot to see where it lies
# A station's camera is an arm's length from its part, so a face in view is large. Looking for small ones as well would
# take longer than the inspection.
_CLOSE_FACES = replace(FOR_PAGES, side_px=192)


def fit_to_show(frame: Image) -> Image:
    try:
        return without_faces(frame, _CLOSE_FACES)
    except NoDetector:
        return blur_faces(frame)  # which says so, once


def draw_part(good: Image, frame: Image, regions: Sequence[Region], frame_to_good: Sequence[float] | None) -> Image:
    """It holds no words, so it serves every language. The good part's panel has a green border."""
    side_px, line_px = len(frame) // 2, max(2, len(frame) // 240)
    panel_to_frame = _window(regions[0].box if regions else (0, 0, 1, 1), size_of(frame), side_px)
    in_fractions = np.eye(3) if frame_to_good is None else np.reshape(frame_to_good, (3, 3))
    to_good = np.diag([*size_of(good), 1]) @ in_fractions / [*size_of(frame), 1]
    panels = []
    for image, mapping, colour in ((frame, panel_to_frame, _WHITE), (good, to_good @ panel_to_frame, _GOOD)):
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        panels.append(cv2.warpPerspective(image, mapping, (side_px, side_px), flags=flags))
        cv2.rectangle(panels[-1], (0, 0), (side_px - 1, side_px - 1), colour, 2 * line_px)
    whole = frame[: 2 * side_px].copy()
    for number, region in enumerate(regions, 1):
        _ring(whole, region, number, line_px)
    return np.hstack([whole, np.vstack(panels)])


def _window(box: Box, size: tuple[int, int], side_px: int) -> Floats:
    low, high = np.reshape(box, (2, 2)) * size
    span_px = float(np.clip(1.6 * (high - low).max(), _LEAST_SPAN * size[1], min(size)))
    left, top = np.clip((low + high - span_px) / 2, 0, np.subtract(size, span_px))
    return np.array([[span_px / side_px, 0, left], [0, span_px / side_px, top], [0, 0, 1]])


def _ring(image: Image, region: Region, number: int, line_px: int) -> None:
    """Around the place and not over it."""
    low, high = np.reshape(region.box, (2, 2)) * size_of(image)
    (left, top), (right, bottom) = (low - 4 * line_px).astype(int).tolist(), (high + 4 * line_px).astype(int).tolist()
    colour, type_px = _DOUBTFUL if region.doubtful else _SURE, 9 * line_px
    cv2.rectangle(image, (left, top), (right, bottom), _WHITE, line_px + 2)
    cv2.rectangle(image, (left, top), (right, bottom), colour, line_px)
    x, y = max(0, left - line_px), max(0, top - type_px - line_px)
    cv2.rectangle(image, (x, y), (x + type_px, y + type_px), colour, cv2.FILLED)
    ink = (16, 16, 16) if region.doubtful else _WHITE
    cv2.putText(
        image, str(number), (x + type_px // 4, y + type_px * 5 // 6), ink, cv2.FontFace("sans"), type_px * 5 // 6, 700
    )
