"""What a change is called, and how much it matters."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import Field

from relook.policy.ledger import Ledger, Thresholds
from relook.results import Kind, Role, Severity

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


LOW, MEDIUM, HIGH, CRITICAL = Severity
BySize = tuple[Severity, Severity, Severity]  # when small, sizeable and large


class SeverityPolicy(Thresholds):
    # What can start a fire or part a structure matters at any size.
    hot_spot: BySize = (HIGH, HIGH, CRITICAL)
    crack: BySize = (HIGH, HIGH, HIGH)
    missing_part: BySize = (HIGH, HIGH, HIGH)
    # Decay matters as it spreads.
    rust: BySize = (MEDIUM, HIGH, HIGH)
    delamination: BySize = (MEDIUM, HIGH, HIGH)
    # A stain may be a leak, and a spot a pit, so a person sees even a small one.
    foreign_object: BySize = (MEDIUM, MEDIUM, HIGH)
    stain: BySize = (MEDIUM, MEDIUM, HIGH)
    spot: BySize = (MEDIUM, MEDIUM, HIGH)
    other: BySize = (MEDIUM, MEDIUM, HIGH)
    scratch: BySize = (MEDIUM, MEDIUM, MEDIUM)
    # Only dirt washes off.
    soiling: BySize = (LOW, MEDIUM, MEDIUM)

    # Areas are shares of the frame. Lengths, which size a crack, are shares of its diagonal.
    small_area_share: float = Field(0.005, gt=0, le=1)  # a square 7% of the frame wide
    small_length_share: float = Field(0.1, gt=0, le=1)
    large_area_share: float = Field(0.04, gt=0, le=1)  # a square a fifth of the frame wide
    large_length_share: float = Field(0.4, gt=0, le=1)
    # A low change may reach no person. On drawn defects, one in 15 called soiling at 0.95 was something else.
    min_low_confidence: float = Field(0.98, gt=0, le=1)
    # A change in a work zone is expected, but that does not make it harmless.
    work_zone_at_most: Severity = MEDIUM
    keep_zone_at_least: Severity = HIGH


@dataclass(frozen=True)
class Extent:
    area_share: float
    length_share: float


def judge_severity(naming: Naming, extent: Extent, role: Role, policy: SeverityPolicy, ledger: Ledger) -> Severity:
    if role is Role.CRITICAL:
        return CRITICAL
    by_size: BySize = getattr(policy, naming.kind.name.lower())
    severity = by_size[_size(extent, policy, ledger)]
    if role is Role.KEEP:
        severity = max(severity, policy.keep_zone_at_least, key=lambda each: each.rank)
    elif role is Role.WORK:
        severity = min(severity, policy.work_zone_at_most, key=lambda each: each.rank)
    if severity is not LOW:
        return severity
    sure = ledger.at_least("low_confidence", naming.confidence, policy.min_low_confidence, "harmless", "in_doubt")
    return LOW if sure else MEDIUM


def _size(extent: Extent, policy: SeverityPolicy, ledger: Ledger) -> int:
    """The column of the table."""
    limits = (
        ("small", policy.small_area_share, policy.small_length_share),
        ("sizeable", policy.large_area_share, policy.large_length_share),
    )
    for column, (name, area_share, length_share) in enumerate(limits):
        compact = ledger.at_most("area_share", extent.area_share, area_share, name, "larger")
        if compact and ledger.at_most("length_share", extent.length_share, length_share, name, "larger"):
            return column
    return len(limits)
