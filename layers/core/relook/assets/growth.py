"""Telling the growth of a known defect from a new one, and what confirming either does to the findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from relook.assets.next_baseline import onto_photo
from relook.assets.records import MAX_KEPT, Finding, FindingSize, FindingStatus
from relook.checks.geometry import Homography, Outline, joint_area, near, transform_outline
from relook.checks.lookup import baseline_of, policy_for
from relook.checks.records.baselines import Mark
from relook.checks.records.checks import Check
from relook.checks.records.reviews import Answer, Review
from relook.checks.records.subjects import View
from relook.platform.backends import Backend
from relook.platform.records import find
from relook.results import Kind, Region, Severity


@dataclass(frozen=True)
class Growth:
    """The regions of a photo that touch one open finding."""

    finding: Finding
    regions: tuple[Region, ...]
    factor: float  # of its area, with both measured on this photo, so that the camera's distance drops out


@dataclass(frozen=True)
class Confirmation:
    opened: Finding | None
    grown: tuple[Finding, ...]
    marks: tuple[Mark, ...]  # on the photo


def growth_in(backend: Backend, check: Check, view: View) -> list[Growth]:
    if not (check.regions and view.baseline):
        return []
    baseline = baseline_of(backend.store, view, view.baseline)
    if not baseline.marks or (to_photo := onto_photo(backend.store, baseline, check)) is None:
        return []
    margin = policy_for(backend.store, check, view).review.known_margin
    left, found = list(check.regions), []
    for finding_id in dict.fromkeys(mark.finding_id for mark in baseline.marks if mark.finding_id):
        known = [transform_outline(mark.outline, to_photo) for mark in baseline.marks if mark.finding_id == finding_id]
        touching = tuple(each for each in left if any(near(each.outline, outline, margin) for outline in known))
        finding = find(backend.store, Finding, Finding.at(view.subject_id, finding_id)) if touching else None
        if finding and not finding.closure:
            found.append(Growth(finding, touching, _factor(known, touching)))
            left = [each for each in left if each not in touching]
    return found


def severity_with_growth(backend: Backend, check: Check, view: View | None) -> Severity | None:
    """The new tip of a crack is small, and may be named a stain, yet it matters as much as the crack."""
    known = [growth.finding.severity for growth in growth_in(backend, check, view)] if view else []
    return max(filter(None, [check.severity, *known]), key=lambda each: each.rank, default=None)


def regraded(regions: Sequence[Region], marks: Sequence[Mark], to_photo: Homography, margin: float) -> list[Region]:
    """Each at least as severe as the marks that it touches. Unlike a finding, a mark is the same in a replay."""
    known = [(transform_outline(mark.outline, to_photo), mark.severity) for mark in marks]

    def worst_at(region: Region) -> Severity:
        touched = (severity for outline, severity in known if near(region.outline, outline, margin))
        return max([region.severity, *touched], key=lambda each: each.rank)

    return [replace(region, severity=worst_at(region)) for region in regions]


def confirmation(backend: Backend, check: Check, view: View, review: Review, *, marking: bool) -> Confirmation:
    """Without `marking` the baseline will not hold this growth, so a later photo shows it again and counts it then."""
    answer = review.answer
    assert answer
    growths = [] if answer.separate else growth_in(backend, check, view)
    grown = tuple(_grown(growth, check, answer, measured=marking) for growth in growths)
    owners = {region: finding for growth, finding in zip(growths, grown, strict=True) for region in growth.regions}
    new, opened = [region for region in check.regions if region not in owners], None
    if new or not growths:
        opened = _opened(check, review, answer, new)
        owners |= dict.fromkeys(new, opened)
    marks = (Mark(outline=each.outline, finding_id=of.id, severity=of.severity) for each, of in owners.items())
    return Confirmation(opened, grown, tuple(marks))


def _factor(known: list[Outline], regions: Sequence[Region]) -> float:
    before = joint_area(known)
    return max(1.0, joint_area([*known, *(region.outline for region in regions)]) / before) if before else 1.0


def _size(check: Check, area_share: float) -> FindingSize:
    return FindingSize(check_id=check.id, captured_at=check.captured_at, area_share=round(area_share, 6))


def _opened(check: Check, review: Review, answer: Answer, regions: Sequence[Region]) -> Finding:
    return Finding(
        id=check.id,
        subject_id=check.subject_id,
        view_id=check.view_id,
        site=check.site,
        kind=regions[0].kind if regions else Kind.OTHER,
        severity=max((region.severity for region in regions), key=lambda each: each.rank, default=review.severity),
        note=answer.reason,
        opened_by=answer.person,
        opened_at=answer.at,
        sizes=(_size(check, joint_area(region.outline for region in regions)),) if regions else (),
    )


def _grown(growth: Growth, check: Check, answer: Answer, *, measured: bool) -> Finding:
    finding = growth.finding
    if measured and finding.sizes:
        first, *later = (*finding.sizes, _size(check, finding.sizes[-1].area_share * growth.factor))
        finding = finding.but(sizes=(first, *later[1 - MAX_KEPT :]))
    severity = max(finding.severity, *(region.severity for region in growth.regions), key=lambda each: each.rank)
    status = FindingStatus.OPEN if finding.status is FindingStatus.ACCEPTED else finding.status
    return finding.but(severity=severity).updated(status, answer.person, answer.at, answer.reason, check.id)
