"""The tokens of one place in the photo and in the baseline, and what they say about a region in it.

Parallax and reflections only move things, and light hardly moves a token, so both crops hold the same tokens
somewhere. A change adds or removes some.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask
from relook.vision.networks import run_network
from relook.vision.tokens import WIDTH, distances, layered_tokens, outdoor_odds

SIDE_TOKENS = 10
TOUCHED_SHARE = 0.12  # of a token's square, for the token to belong to a region
FARTHEST_TOKENS = 4
USUAL_QUANTILE = 0.4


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
            float(np.sort(nearest[inside])[-FARTHEST_TOKENS:].mean() - np.quantile(nearest, USUAL_QUANTILE))
            for nearest in (apart.min(axis=1), apart.min(axis=0))
        )

    def outdoor_share(self, region: Mask) -> float:
        """How much of the region is sky, foliage or water in both crops."""
        return float(outdoor_odds(self.tokens[..., WIDTH:]).min(axis=0)[_tokens_in(region)].mean())


def _tokens_in(region: Mask) -> Floats:
    shares = cv2.resize((region > 0).astype(np.float32), (SIDE_TOKENS,) * 2, interpolation=cv2.INTER_AREA).ravel()
    return np.asarray(shares >= min(TOUCHED_SHARE, shares.max() / 2))
