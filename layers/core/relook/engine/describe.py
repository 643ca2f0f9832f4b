"""Says what a changed patch is: its outline, kind and severity."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from relook.engine.settings import Settings
from relook.policy import kinds as rules
from relook.policy.kinds import Extent, judge_severity
from relook.policy.ledger import Ledger
from relook.results import Kind, Role, Severity
from relook.vision.appearance import kind_odds, length_px
from relook.vision.arrays import Mask, size_of
from relook.vision.closeup import closeup_of, join_pieces, trace, traced_share
from relook.vision.coverage import unmatched_share
from relook.vision.registration import Registered


@dataclass(frozen=True)
class Description:
    mask: Mask  # on the pair's grid, never empty
    kind: Kind
    severity: Severity


def describe(pair: Registered, rough: Mask, role: Role, settings: Settings, ledger: Ledger) -> Description:
    """The outline, kind and severity of a change.

    `rough` is the scorer's mask on the pair's grid: 0 or 1, not empty.
    """
    policy, closeup = settings.policy.kinds, closeup_of(pair, rough)
    logits = trace(closeup)
    traced = (logits > 0).view(np.uint8)
    mask = closeup.on_pair(logits, size_of(rough))
    if rules.is_traced(traced_share(traced, closeup.rough) if mask.any() else 0, policy, ledger):
        mask[closeup.place] = join_pieces(mask[closeup.place])
    else:
        traced, mask = closeup.rough, rough
    if rules.can_be_named(unmatched_share(pair, rough), policy, ledger):
        naming = rules.name_change(kind_odds(closeup, traced), policy, ledger)
    else:
        naming = rules.UNNAMED
    return with_severity(mask, naming, role, settings, ledger)


def describe_doubt(rough: Mask, role: Role, settings: Settings, ledger: Ledger) -> Description:
    """The description of a doubtful region. It gets no kind, so it is never slight enough to be only logged."""
    return with_severity(rough, rules.UNNAMED, role, settings, ledger)


def with_severity(mask: Mask, naming: rules.Naming, role: Role, settings: Settings, ledger: Ledger) -> Description:
    """The description of a named change, as severe as its kind, its size and its zone make it."""
    extent = Extent(cv2.countNonZero(mask) / mask.size, length_px(mask) / math.hypot(*mask.shape))
    return Description(mask, naming.kind, judge_severity(naming, extent, role, settings.policy.severity, ledger))
