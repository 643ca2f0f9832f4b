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
from relook.checks.records.checks import CLOCK_SLACK, Check
from relook.checks.records.photos import StoredPhoto
from relook.checks.records.subjects import View
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.errors import Invalid, TooLate
from relook.platform.inputs import Reason
from relook.platform.records import Record, Value, find, retrying, save, scan
from relook.platform.records.people import Access
from relook.zones import Zone


@dataclass(frozen=True)
class NextBaseline:
    """A new baseline, with the records that are saved together with it."""

    view: View
    baseline: Baseline
    descriptor: Descriptor | None

    @property
    def records(self) -> tuple[Record, ...]:
        """What is saved besides the view."""
        return (self.baseline, self.descriptor) if self.descriptor else (self.baseline,)


_NOT_LINED_UP = Message("the photo could not be lined up with the baseline")
_REPLACED = Message("the baseline was replaced after this photo was compared")


def why_cannot_join(store: Store, check: Check, view: View) -> str:
    """Why the check's photo cannot be added to the references of the view's baseline; empty if it can."""
    if not is_lined_up(check):
        return _NOT_LINED_UP
    return "" if _has_same_photo(store, check, baseline_of(store, view, view.baseline)) else _REPLACED


def why_cannot_follow(store: Store, check: Check, view: View) -> str:
    """Why the check's confirmed photo cannot become the view's next baseline; empty if it can."""
    if not is_lined_up(check):
        return _NOT_LINED_UP
    present = baseline_of(store, view, view.baseline)
    if onto_photo(store, present, check) is None:
        return _REPLACED
    # A photo may be dated by a camera's wrong clock, so its age alone does not keep it from following.
    overtaken = present.origin is Origin.REPAIRED or not _has_same_photo(store, check, present)
    if overtaken and is_older_than(store, check, present):
        return Message("a later photo is the baseline already")
    return ""


def is_lined_up(check: Check) -> bool:
    """Whether the check's photo was aligned with a baseline."""
    aligned = check.usable and check.comparison and check.comparison.photo_to_baseline
    return bool(aligned and check.basis and check.basis.baseline)


def is_older_than(store: Store, check: Check, baseline: Baseline) -> bool:
    """Whether the check's photo was taken before the baseline's."""
    source = find(store, Check, Check.at(baseline.references[0].check_id))
    return source is not None and check.captured_at < source.captured_at


def _has_same_photo(store: Store, check: Check, present: Baseline) -> bool:
    """Whether the baseline still has the first photo that the check was compared with."""
    assert check.basis
    return baseline_of(store, check, check.basis.baseline).references[0] == present.references[0]


def placement(check: Check) -> Homography:
    """The homography from the check's photo to the baseline that it was compared with."""
    return (check.comparison.photo_to_baseline if check.comparison else None) or IDENTITY


def between(one: Baseline, other: Baseline) -> Homography | None:
    """The homography from one baseline of a view to another. None if they were never lined up."""
    if one.references[0] == other.references[0]:
        return IDENTITY
    return compose(one.to_root, inverse(other.to_root)) if one.root == other.root else None


def onto_photo(store: Store, baseline: Baseline, check: Check) -> Homography | None:
    """The homography from any baseline of the check's view to its photo. None if they cannot be lined up."""
    if not (check.basis and check.basis.baseline and check.comparison and check.comparison.photo_to_baseline):
        return None
    to_compared = between(baseline, baseline_of(store, check, check.basis.baseline))
    return to_compared and compose(to_compared, inverse(placement(check)))


def with_finding(backend: Backend, check: Check, view: View, found: Iterable[Mark]) -> NextBaseline:
    """The next baseline after a confirmation: the photo alone, with what was confirmed marked on it."""
    old = baseline_of(backend.store, view, view.baseline)
    to_new = onto_photo(backend.store, old, check)
    assert to_new
    to_old = inverse(to_new)
    baseline = _from_photo(backend, check, view, Origin.CONFIRMED).but(
        marks=(*_carried_marks(old.marks, to_new), *found)[-MAX_MARKS:],
        anchor=old.anchor,
        to_anchor=compose(to_old, old.to_anchor),
        root=old.root,
        to_root=compose(to_old, old.to_root),
    )
    view = view.but(zones=transform_zones(view.zones, to_new))
    return _put_in_use(backend, view, _with_anchor_renewed(baseline, check), check.description)


def with_reference(backend: Backend, check: Check, view: View) -> NextBaseline:
    """The next baseline with the photo added to its references. Past the limit, the oldest addition goes."""
    old = baseline_of(backend.store, view, view.baseline)
    first, *added = (*old.references, _evidence_of(check))
    dismissed = _carried_marks((Mark(outline=region.outline) for region in check.regions), placement(check))
    baseline = _from_photo(backend, check, view, Origin.REFERENCE_ADDED).but(
        references=(first, *added[-(MAX_REFERENCES - 1) :]),
        marks=(*old.marks, *dismissed)[-MAX_MARKS:],
        **_lineage_of(old),
    )
    baseline = _with_anchor_renewed(baseline, check)
    return NextBaseline(view.but(baseline=baseline.number, anchor=baseline.anchor), baseline, None)


def lost_the_anchor(check: Check) -> bool:
    """Whether the check went to a person only because its photo could not be compared with the anchor."""
    return check.reason == "drift" and not check.regions


def _with_anchor_renewed(baseline: Baseline, check: Check) -> Baseline:
    """The baseline as its own anchor if the old one was lost. Otherwise every later photo would need a review."""
    return baseline.but(anchor=baseline.number, to_anchor=IDENTITY) if lost_the_anchor(check) else baseline


def with_new_anchor(
    backend: Backend, check: Check, view: View, origin: Origin, found: Iterable[Mark] = ()
) -> NextBaseline:
    """The next baseline as the photo alone, which is also the new anchor. Open findings stay marked."""
    baseline = _from_photo(backend, check, view, origin)
    if view.baseline:
        old = baseline_of(backend.store, view, view.baseline)
        if is_lined_up(check) and (to_new := onto_photo(backend.store, old, check)):
            still_open = (mark for mark in open_marks(backend.store, old) if mark.finding_id != check.closes)
            marks = (*_carried_marks(still_open, to_new), *found)[-MAX_MARKS:]
            baseline = baseline.but(marks=marks, root=old.root, to_root=compose(inverse(to_new), old.to_root))
            view = view.but(zones=transform_zones(view.zones, to_new))
        else:  # there is no telling where the zones lie, and with none the whole frame is watched
            baseline, view = baseline.but(zones_left=view.zones), view.but(zones=())
    return _put_in_use(backend, view, baseline, check.description)


def as_restored(backend: Backend, view: View, why: Restoration) -> NextBaseline:
    """The next baseline as a copy of an earlier one, with that one's anchor."""
    old, present = (baseline_of(backend.store, view, number) for number in (why.number, view.baseline))
    marks, zones_left = old.marks, view.zones
    if to_old := between(present, old):
        # A defect found since then alerts again, and its mark keeps it from being logged as a minor change.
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
        **_lineage_of(old),
    )
    view = view.but(zones=zones, provisional=False, accepted_by=why.person)
    return _put_in_use(backend, view, baseline, description=None)


def open_marks(store: Store, baseline: Baseline) -> list[Mark]:
    """The baseline's marks of findings that are still open."""
    ids = {mark.finding_id for mark in baseline.marks if mark.finding_id}
    findings = (find(store, Finding, Finding.at(baseline.subject_id, each)) for each in ids)
    still_open = {finding.id for finding in findings if finding and not finding.closure}
    return [mark for mark in baseline.marks if mark.finding_id in still_open]


def _last_zones_in_line(store: Store, view: View, old: Baseline) -> tuple[Zone, ...]:
    """The zones that were dropped when the view last moved to a baseline that could not be lined up with `old`."""
    newest_first = scan(store, Baseline, Baseline.all(view.subject_id, view.id), reverse=True)
    after, last = next(pair for pair in pairwise(newest_first) if pair[1].root == old.root)
    return transform_zones(after.zones_left, between(last, old) or IDENTITY)


def _lineage_of(baseline: Baseline) -> dict[str, Any]:
    """The fields that tie a baseline to its anchor and its root."""
    return baseline.model_dump(include={"anchor", "to_anchor", "root", "to_root"})


def _from_photo(backend: Backend, check: Check, view: View, origin: Origin) -> Baseline:
    """The view's next baseline with the check's photo alone, as its own anchor and root."""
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


def _put_in_use(backend: Backend, view: View, baseline: Baseline, description: Description | None) -> NextBaseline:
    """The baseline, with the view and its descriptor changed to use it."""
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
        successor = as_restored(backend, view, why)
        save(backend.store, successor.view, *successor.records)
        return successor.view

    return retrying(attempt)


def _require_photos(store: Store, view: View, number: int) -> None:
    """Raises TooLate if a photo of this baseline, or of its anchor, was erased."""
    baseline = baseline_of(store, view, number)
    for photo in (*baseline.references, *baseline_of(store, view, baseline.anchor).references):
        if (check := find(store, Check, Check.at(photo.check_id))) and check.photos_expired:
            raise TooLate("A photo that this baseline needs was erased. Choose another, or send a new one.")


def wear_of(backend: Backend, view: View) -> list[Wear]:
    """The latest inspections since the anchor, oldest first, without any that are dated in the future."""
    newest_first = scan(backend.store, Wear, Wear.since(view.subject_id, view.id, view.anchor), reverse=True)
    latest = backend.now() + CLOCK_SLACK
    past = (point for point in newest_first if point.captured_at <= latest)
    return list(islice(past, MAX_WEAR_POINTS))[::-1]
