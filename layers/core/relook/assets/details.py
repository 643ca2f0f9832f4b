"""Assets, findings and reviews with what their pages and API answers show beside them, and what the caller may do."""

from dataclasses import dataclass
from datetime import datetime

from relook.assets import findings, next_baseline, repairs, reviews, sample_walks, search
from relook.assets.growth import Growth, growth_in
from relook.assets.records import Finding, Wear
from relook.assets.round import DueState, due_state
from relook.checks import lookup, reviewing
from relook.checks.details import CheckDetails, check_details
from relook.checks.geometry import Homography
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, Note
from relook.checks.records.photos import StoredPhoto
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import Subject, View
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records import load
from relook.platform.records.people import Access, Person
from relook.samples import SampleShot


@dataclass(frozen=True)
class Backlog:
    """How much waits at the caller's sites: the lengths of the lists of reviews, open findings and due views."""

    reviews: int | None  # None for someone who may not review
    findings: int
    due: int


def backlog_of(backend: Backend, caller: Caller) -> Backlog:
    return Backlog(
        reviews=reviewing.count_queue(backend, caller) if caller.has(Access.REVIEW) else None,
        findings=findings.count_open_findings(backend, caller),
        due=search.count_due(backend, caller),
    )


@dataclass(frozen=True)
class SubjectDetails:
    subject: Subject
    views: list[View]
    due_states: dict[str, DueState]  # by the view's id
    findings: list[Finding]
    overdue_ids: set[str]  # of its findings


def subject_details(backend: Backend, subject: Subject) -> SubjectDetails:
    views = lookup.views_of(backend, subject)
    due_states = {view.id: due_state(backend.store, view, backend.now()) for view in views}
    found = findings.findings_of(backend.store, subject.id)
    overdue_ids = {finding.id for finding in filter(findings.overdue_test(backend), found)}
    return SubjectDetails(subject, views, due_states, found, overdue_ids)


@dataclass(frozen=True)
class PhotoPair:
    """A check's photo and an earlier baseline, to be shown one on the other."""

    check: Check
    before: Baseline
    before_is_anchor: bool
    before_to_now: Homography | None


def photo_pair(backend: Backend, check: Check, *, anchor: bool = False) -> PhotoPair | None:
    """The check's photo with the baseline that its regions were found against or, with `anchor`, the anchor.

    None if the photo was never compared, or has been deleted. Damage that was reported on a baseline has no before.
    """
    if not (check.basis and check.basis.baseline and check.evidence) or check.photos_expired:
        return None
    before = lookup.baseline_of(backend.store, check, check.basis.anchor if anchor else check.found_against)
    if check.report and before.references[0].check_id == check.report.check_id:
        return None
    before_to_now = next_baseline.onto_photo(backend.store, before, check)
    return PhotoPair(check, before, anchor or check.reason == "drift", before_to_now)


@dataclass(frozen=True)
class WearDetails:
    anchor: int
    since: datetime | None
    points: list[Wear]
    pair: PhotoPair | None  # the anchor and the latest photo


def wear_details(backend: Backend, view: View) -> WearDetails:
    if not view.baseline:
        return WearDetails(anchor=0, since=None, points=[], pair=None)
    points = next_baseline.wear_of(backend, view)
    pair = photo_pair(backend, _load_check(backend, points[-1].check_id), anchor=True) if points else None
    return WearDetails(
        view.anchor, lookup.taken_at(backend.store, lookup.baseline_of(backend.store, view, view.anchor)), points, pair
    )


@dataclass(frozen=True)
class FindingDetails:
    finding: Finding
    subject: Subject
    view: View
    pair: PhotoPair | None  # from when it was found, or when it last grew
    picture_key: str
    overdue: bool
    closing_photo: StoredPhoto | None
    notes: list[Note]  # on its photos
    possible_owners: list[Person]  # empty unless the caller may assign it


def finding_details(backend: Backend, caller: Caller, finding: Finding) -> FindingDetails:
    closing_id = finding.closure.check_id if finding.closure else ""
    return FindingDetails(
        finding,
        subject=load(backend.store, Subject, Subject.at(finding.subject_id)),
        view=findings.view_with(backend.store, finding),
        pair=photo_pair(backend, _load_check(backend, finding.latest_check_id)),
        picture_key=findings.evidence_key(backend.store, finding),
        overdue=findings.overdue_test(backend)(finding),
        closing_photo=_load_check(backend, closing_id).photo if closing_id else None,
        notes=findings.notes_of(backend.store, finding),
        possible_owners=findings.possible_owners(backend, finding) if caller.has(Access.REVIEW) else [],
    )


JOINED_SHOWN = 10


@dataclass(frozen=True)
class ReviewDetails:
    review: Review
    check: CheckDetails
    joined: list[CheckDetails]
    pair: PhotoPair | None
    growth: list[Growth]  # the findings that confirming it would count towards
    changes_elsewhere: int  # how many regions of a closing photo lie away from its finding
    may_decide: bool
    may_add_reference: bool
    next_id: str


def review_details(backend: Backend, caller: Caller, review: Review, check: Check) -> ReviewDetails:
    may_decide = review.answer is None and (caller.has(Access.REVIEW) or not review.critical)
    view = None if review.answer else lookup.view_if_any(backend.store, check)
    growth = growth_in(backend, check, view) if view else []
    return ReviewDetails(
        review,
        check=check_details(backend, check),
        joined=[
            check_details(backend, load(backend.store, Check, Check.at(each))) for each in review.joined[-JOINED_SHOWN:]
        ],
        pair=photo_pair(backend, check),
        growth=[each for each in growth if each.finding.id != check.closes],
        changes_elsewhere=len(repairs.changes_elsewhere(backend, check, view)) if view and check.closes else 0,
        may_decide=may_decide,
        may_add_reference=may_decide and not reviews.reference_obstacle(backend, review, check),
        next_id=reviewing.next_after(backend, caller, review),
    )


@dataclass(frozen=True)
class WalkStep:
    shot: SampleShot
    picture_key: str | None  # None until the shot is drawn
    check: Check | None  # None until it is sent


@dataclass(frozen=True)
class WalkDetails:
    """The present walk through a drawn sample's shots."""

    view: View
    steps: list[WalkStep]


def walk_details(backend: Backend, subject: Subject) -> WalkDetails:
    sample, view = sample_walks.sample_of(subject), sample_walks.present_walk(backend, subject)
    steps = []
    for step in sample_walks.steps_of(backend, subject, view):
        key = sample_walks.shot_key(sample, step.shot)
        steps.append(WalkStep(step.shot, key if backend.blobs.exists(key) else None, step.check))
    return WalkDetails(view, steps)


def _load_check(backend: Backend, check_id: str) -> Check:
    return load(backend.store, Check, Check.at(check_id))
