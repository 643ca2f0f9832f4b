"""An enlarged window on a pair, cut from sharper pictures than the frames and aligned afresh."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, resized, size_of
from relook.vision.fields import pixel_grid, sample, sample_mask
from relook.vision.overlay import within
from relook.vision.patches import Patch
from relook.vision.scorer import SCORE_PX

WINDOW_PX = 192
NARROWEST_FRAMING_PX = 88
USUAL_ZOOM = 1.5
LEAST_ZOOM = 0.8
LARGE_PATCH_PX = 130  # a large patch is kept to this, so that the window holds its surroundings too
MOST_ZOOM = 4.0
PATCH_PX = 48  # the size at which the scorer is surest


def zoom_for(patch: Patch, original_zoom: float) -> float:
    """`original_zoom` is how many times larger the originals are than the frame."""
    extent_px = SCORE_PX * max(cv2.boundingRect(patch.mask)[2:])
    usual = max(LEAST_ZOOM, min(LARGE_PATCH_PX / extent_px, USUAL_ZOOM))
    return max(usual, min(PATCH_PX / extent_px, original_zoom, MOST_ZOOM))


def zoom_from_afar(patch: Patch) -> float:
    """The zoom that gives a patch, by its area, the size at which the scorer is surest."""
    return float(PATCH_PX / (SCORE_PX * np.sqrt(cv2.countNonZero(patch.mask))))


@dataclass(frozen=True)
class Window:
    frame_xy: Floats  # each of its pixels on the photo's frame
    zoom: float

    @classmethod
    def at(cls, middle_xy: Floats, zoom: float, degrees: float = 0) -> "Window":
        to_frame: Floats = cv2.getRotationMatrix2D((WINDOW_PX / 2, WINDOW_PX / 2), degrees, 1 / zoom)
        to_frame[:, 2] += middle_xy - WINDOW_PX / 2
        return cls(cv2.transform(pixel_grid((WINDOW_PX, WINDOW_PX)), to_frame), zoom)

    @classmethod
    def around(cls, patch: Patch, zoom: float, frame_size: tuple[int, int], degrees: float = 0) -> "Window":
        reach = np.minimum(WINDOW_PX / 2 / zoom, np.divide(frame_size, 2))
        middle_xy = np.clip(np.add(patch.peak_xy, 0.5) * SCORE_PX, reach, frame_size - reach)
        return cls.at(middle_xy.round(), zoom, degrees)

    @classmethod
    def framing(cls, patch: Patch, frame_size: tuple[int, int]) -> "Window":
        """Twice as wide as the patch, and wide enough to show what a small one lies on."""
        left, top, width, height = SCORE_PX * np.array(cv2.boundingRect(patch.mask))
        side_px = float(np.clip(2 * max(width, height), NARROWEST_FRAMING_PX, max(frame_size)))
        reach = np.minimum(side_px / 2, np.divide(frame_size, 2))
        middle_xy = np.clip((left + width / 2, top + height / 2), reach, frame_size - reach)
        return cls.at(middle_xy, WINDOW_PX / side_px)

    def read_squares(self, mask: Mask) -> Mask:
        """A mask on the frame's score squares, on the window's."""
        middles_xy = resized(self.frame_xy, (WINDOW_PX // SCORE_PX,) * 2)
        return sample_mask(mask, (middles_xy + 0.5) / SCORE_PX - 0.5)

    def cut(
        self, photo: Image, baseline: Image, positions_xy: Floats, baseline_frame_size: tuple[int, int]
    ) -> tuple[Image, Image, Mask, Floats]:
        """The parts of an overlay. `positions_xy` is the coarse fit between the two frames."""
        frame_size = size_of(positions_xy)
        baseline_xy = sample(positions_xy, self.frame_xy)
        covered = within(self.frame_xy, frame_size) & within(baseline_xy, baseline_frame_size)
        new = self._read(photo, self.frame_xy, frame_size)
        old = self._read(baseline, baseline_xy, baseline_frame_size)
        return new, old, covered, baseline_xy * np.float32(self.zoom)

    def _read(self, picture: Image, frame_xy: Floats, frame_size: tuple[int, int]) -> Image:
        width, height = (
            min(round(side * self.zoom), whole) for side, whole in zip(frame_size, size_of(picture), strict=True)
        )
        scale = np.divide((width, height), frame_size)
        at_xy = cv2.transform(frame_xy, np.column_stack([np.diag(scale), scale / 2 - 0.5]))
        return sample(resized(picture, (width, height)), at_xy, cv2.INTER_CUBIC)
