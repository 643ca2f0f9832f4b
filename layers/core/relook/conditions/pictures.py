"""A condition report's pictures, with faces blurred: each pair marked, each change close up, and lone photos."""

from collections.abc import Sequence

import numpy as np

from relook.conditions.results import Pair, Side, picture_name
from relook.photos import Photo, encode_jpeg
from relook.photos.faces import blur_faces
from relook.photos.marks import draw_panels
from relook.results import Point
from relook.vision.arrays import Image, resized, shrunk, size_of

MARKED_PX = 1600  # the long side of a pair that has regions
PLAIN_PX = 720  # of any other pair, and of an unpaired photo
CLOSE_UP_PX = 320
_SURROUNDINGS = 1.6  # a close-up's side, in sides of its region
_LEAST_SHARE = 0.18  # of the picture's short side: enough round a spot to see where it lies
_QUALITY = 80


def of_pair(pair: Pair, before: Photo, after: Photo) -> dict[str, bytes]:
    """The JPEGs of a pair, by name: the two photos side by side, and the same for each region."""
    old, new, regions = blur_faces(before.working), blur_faces(after.working), pair.comparison.regions
    drawn = [shrunk(draw_panels(old, new, pair.comparison), MARKED_PX if regions else PLAIN_PX)]
    gap = np.full((CLOSE_UP_PX, 8, 3), 255, np.uint8)
    drawn += [np.hstack([_close_up(old, each.baseline_outline), gap, _close_up(new, each.outline)]) for each in regions]
    return {picture_name("after", pair.after, at): encode_jpeg(image, _QUALITY) for at, image in enumerate(drawn)}


def of_unpaired(side: Side, name: str, photo: Photo) -> dict[str, bytes]:
    return {picture_name(side, name): encode_jpeg(shrunk(blur_faces(photo.working), PLAIN_PX), _QUALITY)}


def _close_up(image: Image, outline: Sequence[Point]) -> Image:
    """An unmarked square around an outline."""
    size = size_of(image)
    points = np.reshape(outline, (-1, 2)) * size
    low, high = points.min(axis=0), points.max(axis=0)
    side = int(np.clip(_SURROUNDINGS * (high - low).max(), max(1, _LEAST_SHARE * min(size)), min(size)))
    left, top = np.clip((low + high - side) / 2, 0, np.subtract(size, side)).astype(int)
    return resized(image[top : top + side, left : left + side], (CLOSE_UP_PX, CLOSE_UP_PX))
