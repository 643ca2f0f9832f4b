"""What a change is called, and how much it matters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from pydantic import Field

from relook.policy.ledger import Ledger, Thresholds
from relook.results import Kind, Role, Severity


class KindsPolicy(Thresholds):
    # The least share of the scorer's region that must lie near the traced outline. With less, the outline is a fragment
    # and the scorer's shape is kept.
    min_traced_share: float = Field(0.5, gt=0, le=1)
    # The least probability for a change to be given a kind; with less it is `other`. A wrong name misleads more than
    # none.
    min_confidence: float = Field(0.8, gt=0, le=1)
    # The largest share of a region's surroundings that may fail to line up. With more, what it looked like before is
    # not known, and it is `other`.
    max_unmatched_share: float = Field(0.4, ge=0, le=1)

    retired: ClassVar = ("hot_spot_levels",)


@dataclass(frozen=True)
class Naming:
    """The kind that a change was given, and how surely."""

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


LOW, MEDIUM, HIGH, CRITICAL = Severity
BySize = tuple[Severity, Severity, Severity]  # when small, sizeable and large


class SeverityPolicy(Thresholds):
    # The severity of a hot spot when small, sizeable and large. It can start a fire at any size. Where temperatures
    # are known, the `thermal` group decides.
    hot_spot: BySize = (HIGH, HIGH, CRITICAL)
    # The severity of a crack when small, sizeable and large. It can part a structure at any size.
    crack: BySize = (HIGH, HIGH, HIGH)
    # The severity of a missing part when small, sizeable and large.
    missing_part: BySize = (HIGH, HIGH, HIGH)
    # The severity of rust when small, sizeable and large. It matters as it spreads.
    rust: BySize = (MEDIUM, HIGH, HIGH)
    # The severity of delamination when small, sizeable and large. It matters as it spreads.
    delamination: BySize = (MEDIUM, HIGH, HIGH)
    # The severity of a foreign object when small, sizeable and large.
    foreign_object: BySize = (MEDIUM, MEDIUM, HIGH)
    # The severity of a stain when small, sizeable and large. Even a small one may be a leak.
    stain: BySize = (MEDIUM, MEDIUM, HIGH)
    # The severity of a spot when small, sizeable and large. Even a small one may be a pit.
    spot: BySize = (MEDIUM, MEDIUM, HIGH)
    # The severity of a change of unknown kind when small, sizeable and large.
    other: BySize = (MEDIUM, MEDIUM, HIGH)
    # The severity of a scratch when small, sizeable and large.
    scratch: BySize = (MEDIUM, MEDIUM, MEDIUM)
    # The severity of soiling when small, sizeable and large. It alone can be low, since dirt washes off.
    soiling: BySize = (LOW, MEDIUM, MEDIUM)

    # The largest area of a small change, as a share of the frame: a square 7% of the frame wide.
    small_area_share: float = Field(0.005, gt=0, le=1)
    # The greatest length of a small change, as a share of the frame's diagonal.
    small_length_share: float = Field(0.1, gt=0, le=1)
    # A change with more area than this share of the frame is large: a square a fifth of the frame wide.
    large_area_share: float = Field(0.04, gt=0, le=1)
    # A change that is longer than this share of the frame's diagonal is large.
    large_length_share: float = Field(0.4, gt=0, le=1)
    # The least probability of its kind for a change to be low, since a low one may reach no person. On drawn defects,
    # one in 15 called soiling at 0.95 was something else.
    min_low_confidence: float = Field(0.98, gt=0, le=1)
    # The highest severity of a change in a work zone, where change is expected.
    work_zone_at_most: Severity = MEDIUM
    # The lowest severity of a change in a keep zone.
    keep_zone_at_least: Severity = HIGH


@dataclass(frozen=True)
class Extent:
    """The size of a change: its area as a share of the frame, and its length as a share of the diagonal."""

    area_share: float
    length_share: float


def judge_severity(naming: Naming, extent: Extent, role: Role, policy: SeverityPolicy, ledger: Ledger) -> Severity:
    if role is Role.CRITICAL:
        return CRITICAL
    by_size: BySize = getattr(policy, naming.kind.name.lower())
    severity = in_zone(by_size[_size(extent, policy, ledger)], role, policy)
    if severity is not LOW:
        return severity
    sure = ledger.at_least("low_confidence", naming.confidence, policy.min_low_confidence, "harmless", "in_doubt")
    return LOW if sure else MEDIUM


def in_zone(severity: Severity, role: Role, policy: SeverityPolicy) -> Severity:
    """A change's severity in a zone with this role."""
    if role is Role.KEEP:
        return max(severity, policy.keep_zone_at_least, key=lambda each: each.rank)
    if role is Role.WORK:
        return min(severity, policy.work_zone_at_most, key=lambda each: each.rank)
    return CRITICAL if role is Role.CRITICAL else severity


def _size(extent: Extent, policy: SeverityPolicy, ledger: Ledger) -> int:
    """0 for small, 1 for sizeable and 2 for large."""
    limits = (
        ("small", policy.small_area_share, policy.small_length_share),
        ("sizeable", policy.large_area_share, policy.large_length_share),
    )
    for column, (name, area_share, length_share) in enumerate(limits):
        compact = ledger.at_most("area_share", extent.area_share, area_share, name, "larger")
        if compact and ledger.at_most("length_share", extent.length_share, length_share, name, "larger"):
            return column
    return len(limits)
