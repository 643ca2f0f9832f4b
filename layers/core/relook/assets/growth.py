"""Telling the growth of a known defect from a new one, and what confirming either does to the findings.

A photo is measured against all that is confirmed of a finding, and not against the baseline. So the same damage
counts once, in whatever order its reviews are decided, and also after a rollback.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from relook.assets.next_baseline import is_lined_up, onto_photo, placement
from relook.assets.records import MAX_KEPT, Finding, FindingSize, FindingStatus, ReportedPlace
from relook.checks.geometry import Homography, Outline, joint_area, lies_within, near, transform_outline
from relook.checks.lookup import baseline_of, policy_for
from relook.checks.records.baselines import Baseline, Mark
from relook.checks.records.checks import Check, greatest_heat
from relook.checks.records.reviews import Answer
from relook.checks.records.subjects import View
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.records import find, load, scan
from relook.results import Kind, Region, Severity

Outlines = list[Outline]


@dataclass(frozen=True)
class Growth:
    """The regions of a photo that touch one finding. All areas are measured on that photo, whatever its distance."""

    finding: Finding
    regions: tuple[Region, ...]
    outlines: Outlines  # of the whole finding, once this photo is confirmed
    ratio: float  # its area on this photo over its latest confirmed area; below 1 for an earlier, smaller state

    @property
    def factor(self) -> float:
        """How much confirming the photo makes the finding grow."""
        return max(1.0, self.ratio)


@dataclass(frozen=True)
class Confirmation:
    """What confirming a photo does to the findings."""

    opened: Finding | None
    grown: tuple[Finding, ...]
    marks: tuple[Mark, ...]  # on the photo

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (self.opened, *self.grown) if self.opened else self.grown


def growth_in(backend: Backend, check: Check, view: View) -> list[Growth]:
    """The findings that the check's regions touch. A region counts towards one finding at most.

    A reported box counts only towards a finding of its own kind.
    """
    if not (check.regions and check.basis and is_lined_up(check)):
        return []
    store, margin = backend.store, policy_for(backend.store, check, view).review.known_margin
    compared = _original_of(store, baseline_of(store, check, check.basis.baseline))
    left, found = list(check.regions), []
    for finding in _findings_in_sight(store, check):
        shown = [*_reported_outlines(store, finding, check), *_marked_outlines(store, compared, finding, check)]
        known = _confirmed_outlines(store, finding, check, view) or shown
        if touching := tuple(region for region in left if touches(region, [*known, *shown], margin)):
            found.append(_measure(finding, check, touching, known, shown, margin))
            left = [region for region in left if region not in touching]
    return found


def touches(region: Region, outlines: Iterable[Outline], margin: float) -> bool:
    return any(near(region.outline, outline, margin) for outline in outlines)


def most_severe(severities: Iterable[Severity]) -> Severity | None:
    return max(severities, key=lambda severity: severity.rank, default=None)


def regraded(regions: Sequence[Region], marks: Sequence[Mark], to_photo: Homography, margin: float) -> list[Region]:
    """The regions, each at least as severe as the marks that it touches. Marks, unlike findings, replay the same."""
    known = [(transform_outline(mark.outline, to_photo), mark.severity) for mark in marks]

    def worst_at(region: Region) -> Severity:
        touched = (severity for outline, severity in known if near(region.outline, outline, margin))
        return most_severe([region.severity, *touched]) or region.severity

    return [replace(region, severity=worst_at(region)) for region in regions]


def confirmation(
    check: Check, answer: Answer, regions: Sequence[Region], growths: Sequence[Growth], ungraded: Severity
) -> Confirmation:
    """Counts the `growths` towards their findings, and opens one for the rest of the confirmed `regions`.

    `ungraded` is the severity of a finding that has no region.
    """
    grown = tuple(_grow(growth, check, answer) for growth in growths)
    owners = {region: finding for growth, finding in zip(growths, grown, strict=True) for region in growth.regions}
    new = [region for region in regions if region not in owners]
    opened = _open(check, answer, new, ungraded) if new or not growths else None
    if opened:
        owners |= dict.fromkeys(new, opened)
    marks = (
        Mark(outline=region.outline, finding_id=finding.id, severity=finding.severity)
        for region, finding in owners.items()
        if not finding.closure
    )
    return Confirmation(opened, grown, tuple(marks))


def _findings_in_sight(store: Store, check: Check) -> list[Finding]:
    """The findings that the photo may show, oldest first: its view's open ones, and those repaired since."""
    of_view = (each for each in scan(store, Finding, Finding.at(check.subject_id)) if each.view_id == check.view_id)
    in_sight = (each for each in of_view if not each.closure or _was_repaired_after(store, each, check))
    if check.report:
        in_sight = (each for each in in_sight if each.kind is check.report.kind)
    return sorted(in_sight, key=lambda finding: (finding.id != check.closes, finding.opened_at))


def _was_repaired_after(store: Store, finding: Finding, check: Check) -> bool:
    if not (finding.closure and finding.status is FindingStatus.CLOSED):
        return False
    closing = find(store, Check, Check.at(finding.closure.check_id)) if finding.closure.check_id else None
    return check.captured_at < (closing.captured_at if closing else finding.closure.at)


def _original_of(store: Store, baseline: Baseline) -> Baseline:
    """The baseline that a restored one is a copy of. A copy also has marks of damage that its photo does not show."""
    while baseline.restores:
        baseline = load(store, Baseline, Baseline.at(baseline.subject_id, baseline.view_id, baseline.restores.number))
    return baseline


def _marked_outlines(store: Store, baseline: Baseline, finding: Finding, check: Check) -> Outlines:
    """The finding's marks in a baseline, on the check's photo."""
    outlines = [mark.outline for mark in baseline.marks if mark.finding_id == finding.id]
    return _moved(outlines, onto_photo(store, baseline, check)) if outlines else []


def _reported_outlines(store: Store, finding: Finding, check: Check) -> Outlines:
    """The box that a person drew around the finding, on the check's photo. Every baseline may show that damage."""
    if (place := finding.reported_place) is None:
        return []
    return _moved([place.outline], onto_photo(store, baseline_of(store, check, place.baseline), check))


def _confirmed_outlines(store: Store, finding: Finding, check: Check, view: View) -> Outlines:
    """All that is confirmed of a finding, on the check's photo."""
    if not finding.outlines:
        return _marked_outlines(store, baseline_of(store, view, view.baseline), finding, check)
    return _moved(finding.outlines, onto_photo(store, baseline_of(store, view, finding.outlines_baseline), check))


def _moved(outlines: Iterable[Outline], matrix: Homography | None) -> Outlines:
    """The parts of the outlines that lie on the other picture."""
    moved = (transform_outline(outline, matrix) for outline in outlines) if matrix else ()
    return [outline for outline in moved if outline]


def _measure(
    finding: Finding, check: Check, regions: tuple[Region, ...], known: Outlines, shown: Outlines, margin: float
) -> Growth:
    """`known` is all that is confirmed of the finding, and `shown` the part that the compared baseline shows too."""
    if check.report:  # a box that is drawn by hand measures no growth
        return Growth(finding, regions, known, 1.0)
    new, known_area = [region.outline for region in regions], joint_area(known)
    tolerance = margin / 2  # by which two outlines of the same damage may differ
    if finding.sizes and check.captured_at < finding.sizes[-1].captured_at:
        seen = [*shown, *new]
        smaller = known_area and not all(lies_within(outline, seen, tolerance) for outline in known)
        return Growth(finding, regions, known, min(1.0, joint_area(seen) / known_area) if smaller else 1.0)
    # What the baseline does not show is found again in every photo, and is no growth.
    found_again = [outline for outline in known if not lies_within(outline, shown, tolerance)]
    if found_again and all(lies_within(outline, known, tolerance) for outline in new):
        return Growth(finding, regions, known, 1.0)
    outlined_anew = [outline for outline in found_again if lies_within(outline, new, tolerance)]
    whole = [*(outline for outline in known if outline not in outlined_anew), *new]
    return Growth(finding, regions, whole, max(1.0, joint_area(whole) / known_area) if known_area else 1.0)


def _open(check: Check, answer: Answer, regions: Sequence[Region], ungraded: Severity) -> Finding:
    outlines, report = [region.outline for region in regions], check.report
    described = report or next(iter(regions), None)
    finding = Finding(
        id=check.id,
        subject_id=check.subject_id,
        view_id=check.view_id,
        site=check.site,
        kind=described.kind if described else Kind.OTHER,
        severity=report.severity if report else most_severe(region.severity for region in regions) or ungraded,
        heat=greatest_heat(regions),
        note=_note(check, answer),
        opened_by=answer.person,
        opened_at=answer.at,
        reported_by=check.sender if report else "",
        sizes=(_size(check, joint_area(outlines)),) if regions else (),
    )
    finding = _with_outlines(finding, check, outlines)
    if report and finding.outlines:
        return finding.but(
            reported_place=ReportedPlace(baseline=finding.outlines_baseline, outline=finding.outlines[0])
        )
    return finding


def _note(check: Check, answer: Answer) -> str:
    """What the person who reported the damage wrote, and then the reason that it was confirmed for."""
    return " · ".join(filter(None, (check.report.note if check.report else "", answer.reason)))


def _grow(growth: Growth, check: Check, answer: Answer) -> Finding:
    finding = growth.finding
    if not finding.sizes or check.captured_at >= finding.sizes[-1].captured_at:
        finding = finding.but(heat=greatest_heat(growth.regions) or finding.heat)
    if finding.sizes and growth.ratio != 1:
        finding = finding.but(sizes=_sizes_with(finding.sizes, check, finding.sizes[-1].area_share * growth.ratio))
    if growth.ratio > 1:
        finding = _with_outlines(finding, check, growth.outlines)
    if finding.closure:  # the photo is from before the repair
        return finding
    severity = most_severe([finding.severity, *(region.severity for region in growth.regions)])
    status = FindingStatus.OPEN if finding.status is FindingStatus.ACCEPTED else finding.status
    return finding.updated(status, answer.person, answer.at, _note(check, answer), check.id, severity=severity)


def _sizes_with(sizes: Sequence[FindingSize], check: Check, area_share: float) -> tuple[FindingSize, ...]:
    """The sizes with the check's put in by its time, and held between its neighbours. The first size always stays."""
    earlier = [size for size in sizes if size.captured_at <= check.captured_at]
    later = sizes[len(earlier) :]
    least = earlier[-1].area_share if earlier else 0.0
    most = later[0].area_share if later else area_share
    merged = [*earlier, _size(check, max(least, min(area_share, most))), *later]
    if len(merged) > MAX_KEPT:
        del merged[1]
    return tuple(merged)


def _size(check: Check, area_share: float) -> FindingSize:
    return FindingSize(check_id=check.id, captured_at=check.captured_at, area_share=round(area_share, 6))


def _with_outlines(finding: Finding, check: Check, outlines: Outlines) -> Finding:
    """The finding with outlines from the check's photo, moved onto the baseline that it was compared with."""
    if not (check.basis and is_lined_up(check)):
        return finding
    on_baseline = _moved(outlines[-MAX_KEPT:], placement(check))
    return finding.but(outlines=on_baseline, outlines_baseline=check.basis.baseline)
