"""What the verifier sees: a window around one region, and the tokens of both pictures in it."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, pixel_grid, resized, sample, sample_mask, size_of
from relook.vision.networks import run_network
from relook.vision.overlay import within
from relook.vision.patches import Patch
from relook.vision.scorer import SCORE_PX
from relook.vision.tokens import WIDTH, distances, layered_tokens, outdoor_odds

WINDOW_PX = 192
NARROWEST_FRAMING_PX = 88  # of the frame: enough to show what a small patch lies on
FRAMING_WIDTHS = 2.3  # of a square with the patch's area
SIDE_TOKENS = 10
TOUCHED_SHARE = 0.12  # of a token's square, for the token to belong to a region
FARTHEST_TOKENS = 4
USUAL_QUANTILE_IN_CROP = 0.4


@dataclass(frozen=True)
class Window:
    """A square around a region, which the verifier sees enlarged to `WINDOW_PX`."""

    frame_xy: Floats  # each of its pixels on the photo's frame
    zoom: float

    @classmethod
    def at(cls, middle_xy: Floats, zoom: float, degrees: float = 0) -> "Window":
        to_frame: Floats = cv2.getRotationMatrix2D((WINDOW_PX / 2, WINDOW_PX / 2), degrees, 1 / zoom)
        to_frame[:, 2] += middle_xy - WINDOW_PX / 2
        return cls(cv2.transform(pixel_grid((WINDOW_PX, WINDOW_PX)), to_frame), zoom)

    @classmethod
    def framing(cls, patch: Patch, frame_size: tuple[int, int]) -> "Window":
        """The window for a patch. It is sized by area, so a thin mark is seen from close by, around its peak."""
        left, top, *extent = SCORE_PX * np.array(cv2.boundingRect(patch.mask))
        width_px = SCORE_PX * np.sqrt(cv2.countNonZero(patch.mask))
        side_px = float(np.clip(FRAMING_WIDTHS * width_px, NARROWEST_FRAMING_PX, max(frame_size)))
        peak_xy, leeway = np.add(patch.peak_xy, 0.5) * SCORE_PX, side_px / 4
        middle_xy = np.clip(np.add((left, top), np.divide(extent, 2)), peak_xy - leeway, peak_xy + leeway)
        reach = np.minimum(side_px / 2, np.divide(frame_size, 2))
        return cls.at(np.clip(middle_xy, reach, frame_size - reach), WINDOW_PX / side_px)

    def flattened(self, positions_xy: Floats) -> Floats:
        """The positions under the affine map nearest to them in this window. A fit that bends would tear a shape."""
        points_xy = self.frame_xy[8::16, 8::16].clip(0, np.subtract(size_of(positions_xy), 1)).astype(np.float32)
        moved_xy = sample(positions_xy, points_xy).reshape(-1, 2)
        rows = np.column_stack([points_xy.reshape(-1, 2), np.ones(len(moved_xy))])
        return cv2.transform(pixel_grid(size_of(positions_xy)), np.linalg.lstsq(rows, moved_xy)[0].T)

    def read_squares(self, mask: Mask) -> Mask:
        """A mask on the frame's score squares, moved onto the window's."""
        middles_xy = resized(self.frame_xy, (WINDOW_PX // SCORE_PX,) * 2)
        return sample_mask(mask, (middles_xy + 0.5) / SCORE_PX - 0.5)

    def cut(
        self, photo: Image, baseline: Image, positions_xy: Floats, baseline_frame_size: tuple[int, int]
    ) -> tuple[Image, Image, Mask, Floats]:
        """The window's crop of the photo and of the baseline, where both reach, and its positions on the baseline.

        `positions_xy` is the coarse fit between the two frames.
        """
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


@dataclass(frozen=True)
class CropPair:
    """The tokens of one window in the photo and in the baseline.

    A region is a mask of any size that spans the window.
    """

    tokens: Floats  # the photo's and the baseline's, each row by row

    @classmethod
    def of(cls, photo: Image, baseline: Image, covered: Mask, photo_tokens: Floats | None = None) -> "CropPair":
        """The tokens of two aligned crops. Where the baseline does not reach, the photo stands in for it."""
        if photo_tokens is None:
            photo_tokens = crop_tokens(photo)
        return cls(np.stack([photo_tokens, crop_tokens(cv2.copyTo(baseline, covered, photo.copy()))]))

    def change_logit(self, region: Mask) -> float:
        """The verifier network's log-odds that the region changed. eval/training holds its recipe."""
        return float(run_network("verifier", self.tokens).ravel()[_tokens_in(region)].max())

    def novelty(self, region: Mask) -> float:
        """How much farther than the rest of their crop the region's tokens are from all in the other crop.

        It is the greater of both ways, so a thing that went counts like one that came.
        """
        apart, inside = distances(*self.tokens[..., WIDTH:]), _tokens_in(region)
        return max(
            float(np.sort(nearest[inside])[-FARTHEST_TOKENS:].mean() - np.quantile(nearest, USUAL_QUANTILE_IN_CROP))
            for nearest in (apart.min(axis=1), apart.min(axis=0))
        )

    def outdoor_share(self, region: Mask) -> float:
        """How much of the region is sky, foliage or water in both crops."""
        return float(outdoor_odds(self.tokens[..., WIDTH:]).min(axis=0)[_tokens_in(region)].mean())


def crop_tokens(crop: Image) -> Floats:
    """The tokens of a square crop, row by row."""
    return layered_tokens(crop, SIDE_TOKENS**2).reshape(SIDE_TOKENS**2, -1)


def _tokens_in(region: Mask) -> Floats:
    """Which of a crop's tokens a region touches."""
    shares = cv2.resize((region > 0).astype(np.float32), (SIDE_TOKENS,) * 2, interpolation=cv2.INTER_AREA).ravel()
    return np.asarray(shares >= min(TOUCHED_SHARE, shares.max() / 2))
