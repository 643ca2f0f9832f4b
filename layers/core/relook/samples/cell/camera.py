"""The simulated camera over its belt, with the faults that it is given."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.photos.cameras import Control
from relook.results import Box, Point
from relook.samples.cell.parts import PX_PER_MM, SIDE_PX, Part, noise
from relook.vision.arrays import Floats, Image, pixel_grid, resized

SIZE = (640, 480)
MM_PER_PX = 0.2
CLOSE_UP_ZOOM = 2
_FINE = (SIZE[0] * CLOSE_UP_ZOOM, SIZE[1] * CLOSE_UP_ZOOM)
_BELT_BGR = (40, 46, 38)
_LENS_BLUR_PX = 0.55
_DEFOCUS_PX = 1.7  # for each step
_SENSOR_NOISE_LEVELS = 2


@dataclass(frozen=True)
class Faults:
    """What is wrong with the camera for one part. Exposure and focus are undone by as many steps the other way."""

    exposure_stops: int = 0
    focus_steps: int = 0
    glare: bool = False


class SimulatedCamera:
    controls = frozenset(Control)

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        from_middle = (pixel_grid(_FINE) / _FINE - rng.normal(0.5, 0.03, 2)).astype(np.float32)
        self._light = 1 - 0.25 * (from_middle**2).sum(axis=2)
        weave = 1 + 0.06 * noise(rng, (300, 400), _FINE) + 0.02 * noise(rng, (6, 8), _FINE)
        self._belt = cv2.merge([weave * each for each in _BELT_BGR])
        self._sensor = rng.standard_normal((SIZE[1] * 2, SIZE[0] * 2, 3), np.float32) * _SENSOR_NOISE_LEVELS
        self._scene, self._faults, self._glare_xy = self._belt, Faults(), (0.0, 0.0)
        self.reset()

    def place(self, part: Part, faults: Faults) -> None:
        """Lays a part under the camera, at any angle and somewhere near the middle."""
        rng = self._rng
        middle_xy = np.divide(_FINE, 2) + rng.uniform(-1, 1, 2) * (140, 60)
        placing = cv2.getRotationMatrix2D((SIDE_PX / 2, SIDE_PX / 2), rng.uniform(0, 360), 1)
        placing = placing + np.column_stack([np.zeros((2, 2)), middle_xy - SIDE_PX / 2])
        cover = cv2.warpAffine(part.cover, placing, _FINE).astype(np.float32) / 255
        light = self._light * np.float32(2 ** rng.uniform(-0.12, 0.12))
        scene = cv2.blendLinear(cv2.warpAffine(part.colours, placing, _FINE), self._belt, cover, 1 - cover)
        self._scene, self._faults = cv2.multiply(scene, cv2.merge([light] * 3)), faults
        face = np.argwhere(cover[::8, ::8] == 1)
        self._glare_xy = tuple(8.0 * face[rng.integers(len(face))][::-1])
        self._cover = cover
        self.reset()

    def capture(self) -> Image:
        return self._exposed(resized(self._lit(), SIZE), zoom=1)

    def close_up(self, box: Box) -> Image:
        left, top, right, bottom = np.round(np.multiply(box, _FINE * 2)).astype(int)
        return self._exposed(self._lit()[top:bottom, left:right], zoom=CLOSE_UP_ZOOM)

    def adjust(self, control: Control, direction: int) -> None:
        self._steps[control] += direction

    def reset(self) -> None:
        self._steps = dict.fromkeys(Control, 0)

    def _lit(self) -> Floats:
        if not self._faults.glare or self._steps[Control.POLARIZER] > 0:
            return self._scene
        return np.asarray(self._scene + (self._cover * _sheen(self._glare_xy))[..., None])

    def _exposed(self, scene: Floats, zoom: int) -> Image:
        defocus_px = _DEFOCUS_PX * zoom * (self._faults.focus_steps + self._steps[Control.FOCUS])
        blurred = cv2.GaussianBlur(scene, (0, 0), float(np.hypot(_LENS_BLUR_PX, defocus_px)))
        height, width = blurred.shape[:2]
        top, left = self._rng.integers(np.subtract(self._sensor.shape[:2], (height, width)) + 1)
        gain = 2.0 ** (self._faults.exposure_stops + self._steps[Control.EXPOSURE])
        grain = self._sensor[top : top + height, left : left + width]
        return cv2.addWeighted(blurred, gain, grain, 1, 0, dtype=cv2.CV_8U)


def _sheen(middle_xy: Point) -> Floats:
    across, down = (np.arange(side, dtype=np.float32) - at for side, at in zip(_FINE, middle_xy, strict=True))
    radius_px = 6 * PX_PER_MM
    return np.asarray(330 * np.outer(np.exp(-0.5 * (down / radius_px) ** 2), np.exp(-0.5 * (across / radius_px) ** 2)))
