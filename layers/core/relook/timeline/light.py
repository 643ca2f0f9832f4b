"""Remembers a view in the different lights that it has been seen in."""

import cv2
import numpy as np

from relook.engine.prepared import Prepared, Reference
from relook.photos import Photo
from relook.vision.arrays import resized

_GLANCE = (16, 12)  # cells across and down: enough to tell where the sun and the shadows lie


class LightMemory:
    """The first photo of a view, and the later ones whose light differs most."""

    def __init__(self, first: Reference, most: int) -> None:
        self._first, self._most = first, most
        self._later: list[Reference] = []

    @property
    def prepared(self) -> Prepared | None:
        """All the photos as one baseline. None while there is only the first."""
        return Prepared((self._first, *self._later)) if self._later else None

    def learn(self, photo: Photo) -> None:
        """Adds a photo. If that makes too many, the one whose light is most like another's goes."""
        if len(self._later) == self._most:
            redundant = _most_redundant([each.photo for each in (self._first, *self._later)] + [photo])
            if redundant > len(self._later):
                return
            del self._later[redundant - 1]
        self._later.append(Reference.of(photo, self._first))


def _most_redundant(photos: list[Photo]) -> int:
    """The index of the later photo in the pair that looks most alike."""
    glances = np.array([cv2.cvtColor(resized(each.working, _GLANCE), cv2.COLOR_BGR2LAB) for each in photos], np.float32)
    to_nearest_earlier = [np.abs(glances[:at] - glances[at]).mean(axis=(1, 2, 3)).min() for at in range(1, len(photos))]
    return int(np.argmin(to_nearest_earlier)) + 1
