"""The tokens of a photo against those of its baseline: over the whole frame, and in a crop around one region."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, sample, size_of
from relook.vision.features import Matches
from relook.vision.frame import Frame
from relook.vision.networks import run_network
from relook.vision.tokens import WIDTH, distances, layered_tokens, middles, outdoor_odds

MATCH_ERROR_TOKENS = 0.45
SEARCH_TOKENS = 2.5  # how far from its place a thing is looked for, since near things slide
USUAL_QUANTILE = 0.25  # low, so that a change may fill most of the frame
_SHARPNESS = 25  # how strongly a match is drawn to the likest of its neighbours


@dataclass(frozen=True)
class TokenDifference:
    """Cosine distances, on the grid of the photo's tokens."""

    distance: Floats
    excess: Floats  # smoothed, and less the usual distance; 0 off the baseline
    usual: float  # what light and the point of view alone do


def usual_distance(found: Floats) -> float:
    return float(np.quantile(found, USUAL_QUANTILE)) if found.size else np.inf


class TokenPair:
    def __init__(self, photo: Frame, baseline: Frame) -> None:
        self._grid = size_of(photo.tokens)
        self._apart = distances(photo.tokens, baseline.tokens)
        self._photo_xy, self._baseline_xy = middles(photo.tokens, photo.size), middles(baseline.tokens, baseline.size)
        self._token_px: float = baseline.size[0] / baseline.tokens.shape[1]

    @property
    def match_error_px(self) -> float:
        return MATCH_ERROR_TOKENS * self._token_px

    def mutual_matches(self) -> Matches:
        """The tokens that are each other's nearest, with the baseline's place refined between its tokens."""
        nearest = self._apart.argmin(axis=1)
        mutual = np.flatnonzero(self._apart.argmin(axis=0)[nearest] == np.arange(len(nearest)))
        steps = self._baseline_xy[None] - self._baseline_xy[nearest[mutual], None]
        weights = np.exp(-_SHARPNESS * self._apart[mutual]) * (np.abs(steps).max(axis=2) < 1.5 * self._token_px)
        refined = (weights[..., None] * self._baseline_xy).sum(axis=1) / weights.sum(axis=1, keepdims=True)
        return Matches(self._photo_xy[mutual], refined.astype(np.float32))

    def difference(self, positions_xy: Floats) -> TokenDifference:
        """Each token is looked for near its place in the other picture, both ways, so a removal counts too."""
        lands = sample(positions_xy, self._photo_xy[None])[0]
        gaps = cv2.magnitude(*cv2.split(lands[:, None] - self._baseline_xy[None])) / self._token_px
        nearby = np.where(gaps <= SEARCH_TOKENS, self._apart, 1)
        found = np.maximum(nearby.min(axis=1), nearby.min(axis=0)[gaps.argmin(axis=1)]).astype(np.float32)
        inside = gaps.min(axis=1) < 0.72  # half a token's diagonal
        usual = usual_distance(found[inside])
        excess = np.where(inside, found - usual, 0).astype(np.float32).reshape(self._grid[::-1])
        return TokenDifference(found.reshape(excess.shape), cv2.GaussianBlur(excess, (0, 0), 0.7), usual)


SIDE_TOKENS = 10
TOUCHED_SHARE = 0.12  # of a token's square, for the token to belong to a region
FARTHEST_TOKENS = 4
USUAL_QUANTILE_IN_CROP = 0.4


@dataclass(frozen=True)
class CropPair:
    """A region is a mask of any size that spans the crop."""

    tokens: Floats  # the photo's and the baseline's, each row by row

    @classmethod
    def of(cls, photo: Image, baseline: Image, covered: Mask) -> "CropPair":
        """Where the baseline does not reach, the photo stands in for it."""
        crops = (photo, cv2.copyTo(baseline, covered, photo.copy()))
        return cls(np.stack([layered_tokens(each, SIDE_TOKENS**2).reshape(SIDE_TOKENS**2, -1) for each in crops]))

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


def _tokens_in(region: Mask) -> Floats:
    shares = cv2.resize((region > 0).astype(np.float32), (SIDE_TOKENS,) * 2, interpolation=cv2.INTER_AREA).ravel()
    return np.asarray(shares >= min(TOUCHED_SHARE, shares.max() / 2))
