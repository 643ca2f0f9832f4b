"""The ways in which one baseline follows another. Zones and marks are carried onto the new picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from pydantic import Field

from relook.assets.records import Finding, Wear
from relook.checks.geometry import IDENTITY, Homography, compose, inverse, transform_outline, transform_zones
from relook.checks.lookup import baseline_of, get_view
from relook.checks.records.baselines import (
    MAX_MARKS,
    MAX_REFERENCES,
    Baseline,
    Description,
    Descriptor,
    Mark,
    Origin,
    Restoration,
)
from relook.checks.records.checks import Check
from relook.checks.records.photos import StoredPhoto
from relook.checks.records.subjects import View
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.errors import Invalid, TooLate
from relook.platform.inputs import Reason
from relook.platform.records import Value, find, retrying, save, scan
from relook.platform.records.people import Access
from relook.zones import Zone


@dataclass(frozen=True)
class NextBaseline:
    view: View
    baseline: Baseline
    descriptor: Descriptor | None


def why_cannot_extend(backend: Backend, check: Check, view: View) -> str:
    """Why the check's photo cannot build on the view's present baseline; empty if it can."""
    placed = check.usable and check.comparison and check.comparison.photo_to_baseline
    if not (placed and check.basis and check.basis.baseline):
        return Message("the photo could not be lined up with the baseline")
    then, now = (baseline_of(backend.store, view, number) for number in (check.basis.baseline, view.baseline))
    return (
        ""
        if then.references[0] == now.references[0]
        else Message("the baseline was replaced after this photo was compared")
    )


def placement(check: Check) -> Homography:
    """From the check's photo to the baseline that it was compared with."""
    return (check.comparison.photo_to_baseline if check.comparison else None) or IDENTITY


def between(one: Baseline, other: Baseline) -> Homography | None:
    if one.references[0] == other.references[0]:
        return IDENTITY
    return compose(one.to_root, inverse(other.to_root)) if one.root == other.root else None


def onto_photo(store: Store, baseline: Baseline, check: Check) -> Homography | None:
    """From any baseline of the check's view to its photo, if both were lined up."""
    if not (check.basis and check.basis.baseline and check.comparison and check.comparison.photo_to_baseline):
        return None
    to_compared = between(baseline, baseline_of(store, check, check.basis.baseline))
    return to_compared and compose(to_compared, inverse(placement(check)))


def with_finding(backend: Backend, check: Check, view: View, found: Iterable[Mark]) -> NextBaseline:
    """The photo alone, with what was confirmed marked on it."""
    old, to_old = baseline_of(backend.store, view, view.baseline), placement(check)
    baseline = _next(backend, check, view, Origin.CONFIRMED).but(
        marks=(*_carried_marks(old.marks, inverse(to_old)), *found)[-MAX_MARKS:],
        anchor=old.anchor,
        to_anchor=compose(to_old, old.to_anchor),
        root=old.root,
        to_root=compose(to_old, old.to_root),
    )
    view = view.but(zones=transform_zones(view.zones, inverse(to_old)))
    return _moved_to(backend, view, _anchored(baseline, check), check.description)


def with_reference(backend: Backend, check: Check, view: View) -> NextBaseline:
    """The old references and the photo. The first always stays; past the limit the oldest addition goes."""
    old = baseline_of(backend.store, view, view.baseline)
    first, *added = (*old.references, _evidence_of(check))
    dismissed = _carried_marks((Mark(outline=region.outline) for region in check.regions), placement(check))
    baseline = _next(backend, check, view, Origin.REFERENCE_ADDED).but(
        references=(first, *added[1 - MAX_REFERENCES :]),
        marks=(*old.marks, *dismissed)[-MAX_MARKS:],
        **_place_of(old),
    )
    baseline = _anchored(baseline, check)
    return NextBaseline(view.but(baseline=baseline.number, anchor=baseline.anchor), baseline, None)


def lost_the_anchor(check: Check) -> bool:
    """It went to a person only because it could not be compared with the anchor."""
    return check.reason == "drift" and not check.regions


def _anchored(baseline: Baseline, check: Check) -> Baseline:
    """A person who takes in such a photo gives the old anchor up, or every later photo would come to them too."""
    return baseline.but(anchor=baseline.number, to_anchor=IDENTITY) if lost_the_anchor(check) else baseline


def with_new_anchor(backend: Backend, check: Check, view: View, origin: Origin) -> NextBaseline:
    """The photo alone, and as the new anchor. Findings that are still open stay marked."""
    baseline = _next(backend, check, view, origin)
    if view.baseline and why_cannot_extend(backend, check, view):
        # There is no telling where they lie, and with none the whole frame is watched.
        baseline, view = baseline.but(zones_left=view.zones), view.but(zones=())
    elif view.baseline:
        old, to_new = baseline_of(backend.store, view, view.baseline), inverse(placement(check))
        still_open = (mark for mark in open_marks(backend.store, old) if mark.finding_id != check.closes)
        to_root = compose(placement(check), old.to_root)
        baseline = baseline.but(marks=_carried_marks(still_open, to_new), root=old.root, to_root=to_root)
        view = view.but(zones=transform_zones(view.zones, to_new))
    return _moved_to(backend, view, baseline, check.description)


def restored(backend: Backend, view: View, why: Restoration) -> NextBaseline:
    """A copy of an earlier baseline under a new number, with that one's anchor. Nothing is overwritten."""
    old, present = (baseline_of(backend.store, view, number) for number in (why.number, view.baseline))
    marks, zones_left = old.marks, view.zones
    if to_old := between(present, old):
        # A defect found since then alerts again, and its mark makes that the same finding.
        known = {mark.finding_id for mark in marks}
        since = (mark for mark in open_marks(backend.store, present) if mark.finding_id not in known)
        marks, zones, zones_left = (*marks, *_carried_marks(since, to_old)), transform_zones(view.zones, to_old), ()
    else:
        zones = _last_zones_in_line(backend.store, view, old)
    baseline = Baseline(
        subject_id=view.subject_id,
        view_id=view.id,
        number=view.baseline + 1,
        references=old.references,
        marks=marks[-MAX_MARKS:],
        zones_left=zones_left,
        restores=why,
        origin=Origin.RESTORED,
        check_id=old.check_id,
        created_at=backend.now(),
        **_place_of(old),
    )
    view = view.but(zones=zones, provisional=False, accepted_by=why.person)
    return _moved_to(backend, view, baseline, description=None)


def open_marks(store: Store, baseline: Baseline) -> list[Mark]:
    ids = {mark.finding_id for mark in baseline.marks if mark.finding_id}
    findings = (find(store, Finding, Finding.at(baseline.subject_id, each)) for each in ids)
    still_open = {finding.id for finding in findings if finding and not finding.closure}
    return [mark for mark in baseline.marks if mark.finding_id in still_open]


def _last_zones_in_line(store: Store, view: View, old: Baseline) -> tuple[Zone, ...]:
    newest_first = scan(store, Baseline, Baseline.all(view.subject_id, view.id), reverse=True)
    after, last = next(pair for pair in pairwise(newest_first) if pair[1].root == old.root)
    return transform_zones(after.zones_left, between(last, old) or IDENTITY)


def _place_of(baseline: Baseline) -> dict[str, Any]:
    return baseline.model_dump(include={"anchor", "to_anchor", "root", "to_root"})


def _next(backend: Backend, check: Check, view: View, origin: Origin) -> Baseline:
    number = view.baseline + 1
    return Baseline(
        subject_id=view.subject_id,
        view_id=view.id,
        number=number,
        references=(_evidence_of(check),),
        anchor=number,
        root=number,
        origin=origin,
        check_id=check.id,
        created_at=backend.now(),
    )


def _moved_to(backend: Backend, view: View, baseline: Baseline, description: Description | None) -> NextBaseline:
    photo = baseline.references[0]
    view = view.but(baseline=baseline.number, anchor=baseline.anchor, picture_key=photo.picture_key)
    if not view.on_rounds:
        return NextBaseline(view, baseline, None)
    blank = Descriptor(
        subject_id=view.subject_id, view_id=view.id, photo=None, description=None, written_at=backend.now()
    )
    descriptor = (find(backend.store, Descriptor, blank.key) or blank).but(
        photo=photo, description=description, written_at=blank.written_at
    )
    return NextBaseline(view, baseline, descriptor)


def _evidence_of(check: Check) -> StoredPhoto:
    assert check.evidence
    return check.evidence


def _carried_marks(marks: Iterable[Mark], matrix: Homography) -> tuple[Mark, ...]:
    moved = (mark.but(outline=transform_outline(mark.outline, matrix)) for mark in marks)
    return tuple(mark for mark in moved if mark.outline)


MAX_WEAR_POINTS = 400  # years of weekly rounds, and as many as a plot has room for


class Rollback(Value):
    reason: Reason
    on_baseline: int = Field(description="The view's present baseline. If it has moved on, nothing is done.")


def restore_baseline(
    backend: Backend, caller: Caller, subject_id: str, view_id: str, number: int, rollback: Rollback
) -> View:
    caller.require(Access.REVIEW)

    def attempt() -> View:
        view = get_view(backend, caller, subject_id, view_id)
        if not view.on_rounds:
            raise Invalid("Only a view of an asset in use can go back to an earlier baseline.")
        if view.baseline != rollback.on_baseline:
            raise TooLate(
                Message(
                    "The view's baseline is number {present}, not {given}. Look at it again.",
                    present=view.baseline,
                    given=rollback.on_baseline,
                )
            )
        if not 1 <= number < view.baseline:
            raise Invalid("Choose a baseline from before the present one.")
        _require_photos(backend.store, view, number)
        why = Restoration(number=number, person=caller.person.name, reason=rollback.reason)
        successor = restored(backend, view, why)
        save(backend.store, successor.view, successor.baseline, *filter(None, [successor.descriptor]))
        return successor.view

    return retrying(attempt)


def _require_photos(store: Store, view: View, number: int) -> None:
    """Raises TooLate if a photo of this baseline, or of its anchor, was erased."""
    baseline = baseline_of(store, view, number)
    for photo in (*baseline.references, *baseline_of(store, view, baseline.anchor).references):
        if (check := find(store, Check, Check.at(photo.check_id))) and check.photos_expired:
            raise TooLate("A photo that this baseline needs was erased. Choose another, or send a new one.")


def wear_of(backend: Backend, view: View) -> list[Wear]:
    """The latest inspections since the anchor, oldest first."""
    newest_first = scan(backend.store, Wear, Wear.since(view.subject_id, view.id, view.anchor), reverse=True)
    return list(islice(newest_first, MAX_WEAR_POINTS))[::-1]
