"""Looks closer at a region: both photos are cut to it, and their tokens say whether another thing shows there."""

from dataclasses import asdict, dataclass, field

import numpy as np

from relook.engine.reference_match import ReferenceMatch
from relook.engine.settings import Settings
from relook.photos import Photo
from relook.policy.change import VerifierPolicy
from relook.vision.arrays import size_of
from relook.vision.closeup import Window
from relook.vision.patches import Patch
from relook.vision.token_pair import CropPair


@dataclass(frozen=True)
class RegionFeatures:
    """`policy.verifier` says what each means, and has its weight."""

    scorer_logit: float
    easy_scorer_logit: float
    verifier_logit: float
    novelty: float
    token_excess: float
    outdoor_share: float

    def logit(self, weights: VerifierPolicy) -> float:
        return float(weights.bias + sum(value * getattr(weights, name) for name, value in asdict(self).items()))


@dataclass
class RegionVerifier:
    photo: Photo
    settings: Settings
    _logits: dict[tuple[int, bytes], float] = field(default_factory=dict)

    def logit(self, match: ReferenceMatch, patch: Patch) -> float:
        """The log-odds that the patch differs from this reference."""
        if (key := (id(match), patch.mask.tobytes())) not in self._logits:
            measured = float(match.shifts.least_logits[patch.core > 0].max())
            self._logits[key] = max(self.features(match, patch).logit(self.settings.policy.verifier), measured)
        return self._logits[key]

    def features(self, match: ReferenceMatch, patch: Patch) -> RegionFeatures:
        window, inside = Window.framing(patch, size_of(match.pair.photo)), patch.mask > 0
        positions_xy = window.flattened(match.alignment.overlay.positions_xy)
        pictures = self.photo.working, match.reference.photo.working
        new, old, covered, _ = window.cut(*pictures, positions_xy, match.reference.frame.size)
        crops, region = CropPair.of(new, old, covered), window.read_squares(patch.mask)
        scored = float(np.maximum(match.scorer_logits[inside].max(), self.settings.policy.verifier.least_logit))
        return RegionFeatures(
            scorer_logit=scored,
            easy_scorer_logit=scored if match.easy else 0,
            verifier_logit=crops.change_logit(region),
            novelty=crops.novelty(region),
            token_excess=float(match.token_excess[inside].max()),
            outdoor_share=0 if self.settings.zoned else crops.outdoor_share(region),
        )
