"""Looks closer at a region: both photos are cut to it, and their tokens say whether another thing shows there."""

from dataclasses import asdict, dataclass, field

import numpy as np

from relook.engine.reference_match import ReferenceMatch
from relook.engine.settings import Settings
from relook.photos import Photo
from relook.policy.change import VerifierPolicy
from relook.vision.arrays import Floats, Image, size_of
from relook.vision.crops import CropPair, Window, crop_tokens
from relook.vision.patches import Patch


@dataclass(frozen=True)
class RegionFeatures:
    """The measurements of one region. `VerifierPolicy` says what each means, and has its weight."""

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
    """Verifies the patches of one photo, and remembers what it has computed."""

    photo: Photo
    settings: Settings
    _logits: dict[tuple[int, bytes], float] = field(default_factory=dict)
    _photo_tokens: dict[bytes, Floats] = field(default_factory=dict)  # by the crop's pixels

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
        crops = CropPair.of(new, old, covered, self._tokens_of(new))
        region = window.read_squares(patch.mask)
        scored = float(np.maximum(match.scorer_logits[inside].max(), self.settings.policy.verifier.least_logit))
        return RegionFeatures(
            scorer_logit=scored,
            easy_scorer_logit=scored if match.easy else 0,
            verifier_logit=crops.change_logit(region),
            novelty=crops.novelty(region),
            token_excess=float(match.token_excess[inside].max()),
            outdoor_share=0 if self.settings.zoned else crops.outdoor_share(region),
        )

    def _tokens_of(self, crop: Image) -> Floats:
        """The tokens of a crop of the photo. They are kept, since the next reference mostly needs the same crop."""
        if (pixels := crop.tobytes()) not in self._photo_tokens:
            self._photo_tokens[pixels] = crop_tokens(crop)
        return self._photo_tokens[pixels]
