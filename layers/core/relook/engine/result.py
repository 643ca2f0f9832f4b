"""What `relook.compare` returns: a comparison that can also show itself."""

from collections.abc import Sequence
from dataclasses import fields

import cv2
import numpy as np
from numpy.typing import NDArray

from relook.photos import Photo, open_photo
from relook.photos.marks import draw_marked
from relook.results import Comparison
from relook.vision.arrays import Image, shrunk
from relook.zones import Zone

_NOTEBOOK_PX = 1280


class Result(Comparison):
    """A comparison, with a small copy of both photos to draw it on."""

    # JPEGs, since a program may keep thousands of results. Not a field, so that equality and `asdict` leave it out.
    _shown: tuple[bytes, bytes, Sequence[Zone]] | None = None

    @classmethod
    def of(cls, comparison: Comparison, baseline: Photo, photo: Photo, zones: Sequence[Zone] = ()) -> "Result":
        result = cls(**{each.name: getattr(comparison, each.name) for each in fields(comparison)})
        result._shown = baseline.working_jpeg, photo.working_jpeg, zones
        return result

    def mask(self, *, doubtful: bool = True) -> NDArray[np.bool_]:
        """True inside the regions, at the upright photo's full size. `doubtful=False` leaves only the sure ones."""
        width, height = self.photo_size
        mask = np.zeros((height, width), np.uint8)
        for region in self.regions:
            if doubtful or not region.doubtful:
                outline_px = np.multiply(region.outline, self.photo_size) - 0.5
                cv2.fillPoly(mask, [outline_px.round().astype(np.int32)], 1)
        return mask.view(np.bool_)

    def draw(self) -> Image:
        """The marked picture, in BGR order: before and after side by side, under the verdict."""
        if self._shown is None:
            raise ValueError("This result has no photos to draw on. Only one that `compare` returned has them.")
        baseline, photo, zones = self._shown
        return draw_marked(open_photo(baseline).working, open_photo(photo).working, self, zones)

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        return cv2.imencode(".png", shrunk(self.draw(), _NOTEBOOK_PX))[1].tobytes()
