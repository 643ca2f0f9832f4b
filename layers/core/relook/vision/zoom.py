"""A square window on a pair, cut from sharper pictures than the frames."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, resized, size_of
from relook.vision.fields import pixel_grid, sample, sample_mask
from relook.vision.overlay import within
from relook.vision.patches import Patch
from relook.vision.scorer import SCORE_PX

WINDOW_PX = 192
NARROWEST_FRAMING_PX = 88  # of the frame: enough to show what a small patch lies on
FRAMING_WIDTHS = 2.3  # of a square with the patch's area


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
    def framing(cls, patch: Patch, frame_size: tuple[int, int]) -> "Window":
        """Sized by the patch's area, so that a thin mark is seen from close by, if only around its peak."""
        left, top, *extent = SCORE_PX * np.array(cv2.boundingRect(patch.mask))
        width_px = SCORE_PX * np.sqrt(cv2.countNonZero(patch.mask))
        side_px = float(np.clip(FRAMING_WIDTHS * width_px, NARROWEST_FRAMING_PX, max(frame_size)))
        peak_xy, leeway = np.add(patch.peak_xy, 0.5) * SCORE_PX, side_px / 4
        middle_xy = np.clip(np.add((left, top), np.divide(extent, 2)), peak_xy - leeway, peak_xy + leeway)
        reach = np.minimum(side_px / 2, np.divide(frame_size, 2))
        return cls.at(np.clip(middle_xy, reach, frame_size - reach), WINDOW_PX / side_px)

    def flattened(self, positions_xy: Floats) -> Floats:
        """The affine map nearest to the fit inside this window. A fit that bends round a near thing tears its shape."""
        points_xy = self.frame_xy[8::16, 8::16].clip(0, np.subtract(size_of(positions_xy), 1)).astype(np.float32)
        moved_xy = sample(positions_xy, points_xy).reshape(-1, 2)
        rows = np.column_stack([points_xy.reshape(-1, 2), np.ones(len(moved_xy))])
        return cv2.transform(pixel_grid(size_of(positions_xy)), np.linalg.lstsq(rows, moved_xy)[0].T)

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
