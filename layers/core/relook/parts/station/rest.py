"""Telling when something has come to rest in view."""

import cv2
import numpy as np

from relook.policy.station import StationPolicy
from relook.vision.arrays import Floats, Image, grey, shrunk

_SIDE_PX = 160
_NOISE_LEVELS = 12  # far above what is left of sensor noise at that size


class Rest:
    """Each frame is held against the one at which stillness began, so that slow creep counts as motion."""

    def __init__(self) -> None:
        self._anchor: Floats | None = None
        self._since_s, self._told = 0.0, False

    def has_come(self, frame: Image, now_s: float, policy: StationPolicy) -> bool:
        """True once for each time that the view moves and then stays still."""
        small = _small(frame)
        if self._anchor is None or _moved_share(self._anchor, small) > policy.moving_share:
            self._anchor, self._since_s, self._told = small, now_s, False
        elif not self._told and now_s - self._since_s >= policy.rest_s:
            self._told = True
            return True
        return False

    def has_been_taken(self, frame: Image) -> None:
        self._anchor, self._told = _small(frame), True


def _small(frame: Image) -> Floats:
    return cv2.blur(grey(shrunk(frame, _SIDE_PX)), (3, 3)).astype(np.float32)


def _moved_share(before: Floats, after: Floats) -> float:
    """A lamp's flicker or a change of exposure alone is no motion."""
    if before.shape != after.shape:
        return 1.0
    gain = (before.mean() + 1) / (after.mean() + 1)
    return float(np.mean(np.abs(before - gain * after) > _NOISE_LEVELS))
