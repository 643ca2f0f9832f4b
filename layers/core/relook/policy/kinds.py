"""What a change is called, and when its traced outline is believed."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import Field

from relook.policy.ledger import Ledger, Thresholds
from relook.results import Kind

# A thermal picture's colours are a palette, so only the kinds that are told by shape mean anything in it.
TOLD_BY_SHAPE = (Kind.CRACK, Kind.FOREIGN_OBJECT, Kind.MISSING_PART)


class KindsPolicy(Thresholds):
    # An outline that passes near less of what the scorer marked is a fragment, and the scorer's own shape stands.
    min_traced_share: float = Field(0.5, gt=0, le=1)
    # A wrong name misleads more than none, and real defects are named less surely than drawn ones.
    min_confidence: float = Field(0.8, gt=0, le=1)
    # Of a region's surroundings. With more of them out of line, what it looked like before is not known.
    max_unmatched_share: float = Field(0.4, ge=0, le=1)
    # Of 255 levels: well above a thermal camera's noise, and half of what makes a change by itself.
    hot_spot_levels: float = Field(12, gt=0)


@dataclass(frozen=True)
class Naming:
    kind: Kind
    confidence: float  # from 0 to 1, and 0 for `other`


UNNAMED = Naming(Kind.OTHER, 0)


def is_traced(traced_share: float, policy: KindsPolicy, ledger: Ledger) -> bool:
    return ledger.at_least("traced_share", traced_share, policy.min_traced_share, "traced", "rough")


def can_be_named(unmatched_share: float, policy: KindsPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("unmatched_share", unmatched_share, policy.max_unmatched_share, "lined_up", Kind.OTHER.value)


def name_change(odds: Mapping[Kind, float], policy: KindsPolicy, ledger: Ledger) -> Naming:
    kind = max((each for each in odds if each is not Kind.OTHER), key=odds.__getitem__)
    sure = ledger.at_least("kind_confidence", odds[kind], policy.min_confidence, kind.value, Kind.OTHER.value)
    return Naming(kind, odds[kind]) if sure else UNNAMED


def name_thermal_change(
    warming_levels: float, odds: Mapping[Kind, float], policy: KindsPolicy, ledger: Ledger
) -> Naming:
    if ledger.at_least("warming_levels", warming_levels, policy.hot_spot_levels, Kind.HOT_SPOT.value, "not_warmer"):
        return Naming(Kind.HOT_SPOT, 1)
    return name_change({kind: odds[kind] for kind in TOLD_BY_SHAPE}, policy, ledger)
