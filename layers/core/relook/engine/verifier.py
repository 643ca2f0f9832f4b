"""Looks closer at a region: both photos are cut to it, and their tokens say whether another thing shows there."""

import math
from dataclasses import asdict, dataclass, field

import cv2
import numpy as np

from relook.engine.reference_match import ReferenceMatch
from relook.engine.settings import Settings
from relook.photos import Photo
from relook.policy.verifier import VerifierPolicy
from relook.vision import coverage
from relook.vision.arrays import size_of, square
from relook.vision.crop_pair import CropPair
from relook.vision.evidence import evidence
from relook.vision.overlay import Overlay
from relook.vision.patches import Patch
from relook.vision.registration import register
from relook.vision.scorer import change_logits
from relook.vision.zoom import Window, zoom_for, zoom_from_afar


@dataclass(frozen=True)
class RegionFeatures:
    """`policy.verifier` says what each means, and has its weight."""

    scorer_logit: float
    verifier_logit: float
    came: float
    went: float
    token_excess: float
    log_area: float
    at_edge: float
    outdoor_share: float
    unmatched_share: float
    enlarged: float
    agreement: float
    resting: float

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
        size, inside = size_of(match.pair.photo), patch.mask > 0
        window = Window.framing(patch, size)
        pictures = self.photo.working, match.reference.photo.working
        new, old, covered, _ = window.cut(*pictures, match.alignment.overlay.positions_xy, match.reference.frame.size)
        crops, region = CropPair.of(new, old, covered), window.read_squares(patch.mask)
        came, went = crops.novelty(region)
        afar = zoom_from_afar(patch)
        window = Window.around(patch, max(afar, 0.35) if afar < 0.9 else zoom_for(patch, 1.6), size)
        cut = window.cut(*pictures, match.alignment.overlay.positions_xy, match.reference.frame.size)
        place = window.read_squares(cv2.dilate(patch.mask, square(3))) > 0
        return RegionFeatures(
            scorer_logit=float(np.clip(match.scorer_logits[inside].max(), -3, 8)),
            verifier_logit=crops.change_logit(region),
            came=came,
            went=went,
            token_excess=float(match.token_excess[inside].max()),
            log_area=math.log(inside.sum()),
            at_edge=coverage.edge_share(match.pair, patch.mask),
            outdoor_share=0 if self.settings.zoned else crops.outdoor_share(region),
            unmatched_share=coverage.unmatched_share(match.pair, patch.mask),
            enlarged=float(np.clip(change_logits(evidence(register(Overlay.of(*cut))))[place].max(initial=-3), -3, 8)),
            agreement=match.alignment.overlay.agreement,
            resting=match.alignment.overlay.resting_share,
        )
