"""Puts directly measured differences, such as even dust, on the scorer's scale of logits."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from relook.engine.settings import Settings
from relook.policy import change as rules
from relook.policy.change import ChangeLevel
from relook.policy.framing import nothing_large_unlike
from relook.policy.ledger import Ledger
from relook.results import Decision
from relook.vision.arrays import Floats, Mask, resized, size_of
from relook.vision.registration import Registered
from relook.vision.scorer import CERTAIN, logit_of
from relook.vision.surface import surface_shift

EXTENT_SHARE = 0.5  # of its peak: where a shift ends


@dataclass(frozen=True)
class Shift:
    """One measured difference that is too large to clear."""

    where: Mask
    logit: float
    decision: Decision | None


@dataclass(frozen=True)
class Shifts:
    """All that was measured directly in one pair."""

    found: tuple[Shift, ...]
    least_logits: Floats  # what a measured difference demands of each square, whatever the networks say
    faded: bool  # the whole view has lost contrast or colour
    foggy: bool  # it has lost most of its contrast

    def cause_of(self, area: Mask, logit: float) -> Decision | None:
        """The decision of the shift that gave an area this logit. None if the networks gave it."""
        shifts_here = (shift for shift in self.found if shift.where[area > 0].any())
        return next((shift.decision for shift in shifts_here if math.isclose(shift.logit, logit, abs_tol=1e-4)), None)


def measure_shifts(pair: Registered, watched: Mask, unlike: Mask, settings: Settings, ledger: Ledger) -> Shifts:
    """Measures and judges the shifts.

    `unlike` is the largest area with another texture than the baseline's. Tokens miss that on a wall of one pattern.
    """
    policy, squares, surface = settings.policy.change, size_of(watched), surface_shift(pair, watched)
    faded = not rules.is_as_vivid(surface.contrast_loss, surface.colour_loss, policy, ledger)
    foggy = faded and not rules.is_free_of_fog(surface.contrast_loss, policy, ledger)
    shifts = [
        ("contrast_shift", resized(surface.contrast, squares), policy.changed_contrast_shift),
        ("colour_shift", resized(surface.colour, squares), policy.changed_colour_shift),
    ]
    found = []
    if not nothing_large_unlike(float(unlike.mean()), settings.policy.framing, ledger):
        found.append(Shift(unlike, logit_of(policy.doubtful_score), ledger.latest))
    doubtful_share = policy.doubtful_surface_share
    for metric, shift, limit in shifts:
        shift = shift * (watched > 0)
        peak = float(shift.max())
        level = rules.judge_shift(metric, peak, limit, doubtful_share, ledger)
        if level is ChangeLevel.CLEAR:
            continue
        sure = level is ChangeLevel.CHANGED
        bar = limit if sure else limit * doubtful_share
        pieces = cv2.connectedComponents((shift >= min(bar, EXTENT_SHARE * peak)).view(np.uint8))[1]
        logit = CERTAIN if sure else logit_of(policy.doubtful_score)
        found.append(Shift(np.isin(pieces, pieces[shift >= bar]), logit, ledger.latest))
    least = np.full(watched.shape, -CERTAIN, np.float32)
    for each in found:
        np.maximum(least, each.logit, out=least, where=each.where)
    return Shifts(tuple(found), least, faded, foggy)
