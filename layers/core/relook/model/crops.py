"""Cuts the pictures that a model sees. Faces are blurred in the whole photo first, since a crop may hold half of one.

A model charges for a picture by its area, so sizes are areas: a long thin crop keeps its detail.
"""

import math

from relook.model.errors import NoAnswer
from relook.model.pictures import BlurredJpeg, Picture
from relook.photos import encode_jpeg
from relook.photos.faces import NoDetector, without_faces
from relook.results import Box, Region
from relook.vision.arrays import Image, resized, size_of

_WHOLE: Box = (0, 0, 1, 1)
_LONE_PX = 768 * 576  # the only picture in a request
_PAIR_PX = 640 * 480  # each of two whole photos
_CROP_PX = 512 * 384
_CONTEXT_PX = 448 * 336  # the whole frame beside crops: where they lie, and any hazard outside them
_MAX_SIDE_PX = 1024
_MARGIN = 0.2  # of a box, on each side, so that its surroundings show
_MIN_CROP_SHARE = 0.15  # of the photo's long side: a speck alone cannot be told from anything
_JPEG_QUALITY = 85


def photo_pictures(photo: Image) -> tuple[Picture, ...]:
    return (_cut("The photo:", _blur_faces(photo), _WHOLE, _LONE_PX),)


def unaligned_pictures(before: Image, after: Image) -> tuple[Picture, ...]:
    return _cut("Before:", _blur_faces(before), _WHOLE, _PAIR_PX), _cut("Now:", _blur_faces(after), _WHOLE, _PAIR_PX)


def step_pictures(before: Image, after: Image, box: Box) -> tuple[Picture, ...]:
    """The pictures that show a step's work. `after` is already warped onto `before`, and `box` holds the work zones."""
    return region_pictures(before, after, box, box)


def region_pictures(baseline: Image, photo: Image, baseline_box: Box, photo_box: Box) -> tuple[Picture, ...]:
    """One area before and now, and then the whole new photo."""
    baseline, photo = _blur_faces(baseline), _blur_faces(photo)
    return (
        _cut("The area before:", baseline, _with_margin(baseline_box, baseline), _CROP_PX),
        _cut("The area now:", photo, _with_margin(photo_box, photo), _CROP_PX),
        _cut("The whole photo now:", photo, _WHOLE, _CONTEXT_PX),
    )


def doubt_pictures(baseline: Image, photo: Image, region: Region) -> tuple[Picture, ...]:
    """The pictures for a second opinion on one region."""
    xs, ys = zip(*region.baseline_outline, strict=True)
    return region_pictures(baseline, photo, (min(xs), min(ys), max(xs), max(ys)), region.box)


def _blur_faces(image: Image) -> Image:
    try:
        return without_faces(image)
    except NoDetector as error:
        raise NoAnswer("faces", str(error)) from error


def _with_margin(box: Box, image: Image) -> Box:
    width, height = size_of(image)
    least_px = _MIN_CROP_SHARE * max(width, height)
    x0, x1 = _span(box[0], box[2], least_px / width)
    y0, y1 = _span(box[1], box[3], least_px / height)
    return x0, y0, x1, y1


def _span(start: float, end: float, least: float) -> tuple[float, float]:
    """The interval with a margin, at least `least` long, and moved inside 0 to 1."""
    length = min(1.0, max(least, (end - start) * (1 + 2 * _MARGIN)))
    start = min(max(0.0, (start + end - length) / 2), 1 - length)
    return start, start + length


def _cut(caption: str, blurred: Image, box: Box, area_px: int) -> Picture:
    width, height = size_of(blurred)
    crop = blurred[int(box[1] * height) : math.ceil(box[3] * height), int(box[0] * width) : math.ceil(box[2] * width)]
    width, height = size_of(crop)
    scale = min(1.0, math.sqrt(area_px / (width * height)), _MAX_SIDE_PX / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    shown = resized(crop, size)
    if box != _WHOLE:  # a crop may show large a face that was too small to find in the whole photo
        shown = _blur_faces(shown)
    return Picture(caption, BlurredJpeg(encode_jpeg(shown, _JPEG_QUALITY)), size)
