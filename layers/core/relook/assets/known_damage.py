"""What a view's open findings mean for its next photo: where they lie, and how severe they are by now."""

from collections.abc import Sequence

from relook.assets.next_baseline import between
from relook.assets.records import Finding
from relook.checks.geometry import Outline, transform_outline
from relook.checks.lookup import baseline_of
from relook.checks.records.baselines import Baseline, Mark
from relook.checks.records.damage import KnownDamage
from relook.checks.records.subjects import View
from relook.platform.backends.store import Store
from relook.platform.records import scan, with_field


def known_damage(store: Store, view: View) -> tuple[KnownDamage, ...]:
    """The view's open findings, with the boxes of the reported ones on its present baseline."""
    findings = scan(store, Finding, Finding.at(view.subject_id), holding=[with_field("view_id", view.id)])
    return tuple(
        KnownDamage(finding_id=each.id, severity=each.severity, reported_at=_reported_at(store, each, view))
        for each in findings
        if not each.closure
    )


def _reported_at(store: Store, finding: Finding, view: View) -> Outline:
    if (place := finding.reported_place) is None:
        return ()
    matrix = between(baseline_of(store, view, place.baseline), baseline_of(store, view, view.baseline))
    return transform_outline(place.outline, matrix) if matrix else ()


def marks_with(baseline: Baseline, known: Sequence[KnownDamage]) -> list[Mark]:
    """The baseline's marks at their findings' present severities, and a mark for each reported box."""
    severities = {each.finding_id: each.severity for each in known}
    marks = [mark.but(severity=severities.get(mark.finding_id, mark.severity)) for mark in baseline.marks]
    boxed = (each for each in known if each.reported_at)
    return marks + [
        Mark(outline=each.reported_at, finding_id=each.finding_id, severity=each.severity) for each in boxed
    ]
