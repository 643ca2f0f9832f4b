"""A check with what its page and its API answer show beside it, read from the store."""

from dataclasses import dataclass

from relook.checks.lookup import baseline_of
from relook.checks.notes import notes_about, why_not_disputed
from relook.checks.progress import was_decided
from relook.checks.records.checks import Check, Note, Outcome, Status
from relook.checks.records.photos import StoredPhoto, upload_key
from relook.checks.records.reviews import Answer, Review
from relook.checks.records.subjects import Subject
from relook.checks.records.trace_keys import key_for
from relook.checks.records.traces import trace_fault
from relook.platform.backends import Backend
from relook.platform.records import find


@dataclass(frozen=True)
class CheckDetails:
    check: Check
    awaiting_upload: bool
    baseline_photo: StoredPhoto | None  # of the baseline that it was compared with
    notes: list[Note]
    disputable: bool
    answer: Answer | None  # to its own review, or to that of the dispute which overruled it
    look_alike: Subject | None  # another asset that this first photo matches


def check_details(backend: Backend, check: Check) -> CheckDetails:
    number = check.basis.baseline if check.basis else 0
    decided_in = check.id if was_decided(check) else check.overruled_by
    review = find(backend.store, Review, Review.at(decided_in)) if decided_in else None
    return CheckDetails(
        check,
        awaiting_upload=not check.events and not backend.blobs.exists(upload_key(check.id)),
        baseline_photo=baseline_of(backend.store, check, number).references[0] if number else None,
        notes=notes_about(backend.store, check) if check.seal else [],
        disputable=why_not_disputed(check) is None,
        answer=review.answer if review else None,
        look_alike=look_alike_subject(backend, check),
    )


def look_alike_subject(backend: Backend, check: Check) -> Subject | None:
    """The other asset that a new baseline looks like, unless that has been deleted or has left the site."""
    if not (check.looks_like and Outcome.BASELINE in (check.outcome, check.photo_outcome)):
        return None
    subject = find(backend.store, Subject, Subject.at(check.looks_like))
    return subject if subject and subject.site == check.site else None


def signature_fault(backend: Backend, check: Check) -> str | None:
    """What is wrong with the signed part of a check's trace. None if nothing is, or if nothing is signed yet."""
    if check.seal is None:
        return None
    trace = check.trace
    if check.status is Status.RUNNING:  # it has moved on from a signed wait, so it has events past its seal
        trace = trace.but(events=check.events[: check.seal.events])
    return trace_fault(trace, key_for(backend.store, trace, backend.signer.public_key()))
