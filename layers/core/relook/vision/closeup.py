"""Cutting a pair of photos down to the part around one region."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, pixel_grid, resized, sample, sample_mask, size_of, square
from relook.vision.overlay import within
from relook.vision.patches import Patch
from relook.vision.registration import BLACK_LEVEL, Registered
from relook.vision.scorer import SCORE_PX

MARGIN_PX = 12  # of the close-up, as are the next three
THICKEST_PX = 20  # from a region's edge to its middle. A thicker one is shrunk, while a crack keeps all its pixels
MOST_PIXELS = 256 * 256
SIDE_STEP_PX = 8  # the tracing network halves a picture three times


@dataclass(frozen=True)
class Closeup:
    photo: Image
    fitted: Image
    before: Image  # the steady baseline, as bright as the photo is around the region
    rough: Mask  # 0 or 1, like every mask of a close-up
    place: tuple[slice, slice]  # rows and columns on the pair's grid

    @property
    def span(self) -> tuple[int, int]:
        """Its width and height in pixels of the pair."""
        rows, columns = self.place
        return columns.stop - columns.start, rows.stop - rows.start

    @property
    def scale(self) -> float:
        return math.sqrt(self.rough.size / math.prod(self.span))

    def on_pair(self, logits: Floats, size: tuple[int, int]) -> Mask:
        """Where the close-up's logits are positive, on the pair's grid."""
        mask = np.zeros(size[::-1], np.uint8)
        mask[self.place] = cv2.resize(logits, self.span) > 0
        return mask


def closeup_of(pair: Registered, rough: Mask) -> Closeup:
    left, top, width, height = cv2.boundingRect(rough)
    scale = _scale(rough[top : top + height, left : left + width])
    rows, columns = _stretch(top, height, rough.shape[0], scale), _stretch(left, width, rough.shape[1], scale)
    size = (_whole_steps((columns.stop - columns.start) * scale), _whole_steps((rows.stop - rows.start) * scale))
    photo, fitted, steady, seen = (
        resized(each[rows, columns], size) for each in (pair.photo, pair.fitted, pair.steady, pair.seen)
    )
    marked = resized(rough[rows, columns] * np.uint8(255), size)
    inside = (marked >= min(64, marked.max())).view(np.uint8)  # never empty, however sparse the region
    around = cv2.subtract(seen & 1, cv2.dilate(inside, square(5)))
    new, old = (np.add(cv2.mean(each, around)[:3], BLACK_LEVEL) for each in (photo, steady))
    lit = cv2.transform(steady, np.diag(new / old))
    fitted, before = (cv2.copyTo(photo, cv2.bitwise_not(seen), each.copy()) for each in (fitted, lit))
    return Closeup(photo.copy(), fitted, before, inside, (rows, columns))


def _scale(rough: Mask) -> float:
    coarse = cv2.copyMakeBorder(rough[::2, ::2], 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    thickness_px = 2 * float(cv2.distanceTransform(coarse, cv2.DIST_L2, 3).max())
    return min(1.0, THICKEST_PX / max(thickness_px, 1), math.sqrt(MOST_PIXELS / rough.size))


def _stretch(start_px: int, length_px: int, limit_px: int, scale: float) -> slice:
    """With a margin at both ends, and such that a close-up at full scale needs no resampling."""
    wanted_px = min(limit_px, round(_whole_steps(length_px * scale + 2 * MARGIN_PX) / scale))
    first_px = min(max(0, start_px - (wanted_px - length_px) // 2), limit_px - wanted_px)
    return slice(first_px, first_px + wanted_px)


def _whole_steps(side_px: float) -> int:
    return SIDE_STEP_PX * max(1, round(side_px / SIDE_STEP_PX))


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
