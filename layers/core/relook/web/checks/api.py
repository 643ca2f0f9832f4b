"""The API for checks: beginning one, reading its result and its trace, and deciding its review."""

from datetime import date
from functools import partial

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from relook.assets import reviews, sample_walks
from relook.assets.details import photo_pair, review_details
from relook.assets.reviews import NewAnswer
from relook.checks import lookup, notes, reviewing, starting
from relook.checks.details import check_details, signature_fault
from relook.checks.notes import NewNote
from relook.checks.records.checks import Check, LogEntry
from relook.checks.records.traces import Trace, public_pem
from relook.checks.starting import NewCheck, ViewChoice
from relook.platform.backends import Backend
from relook.platform.records.people import Access
from relook.web import roles
from relook.web.checks.shapes import CheckOut, QueueEntryOut, ReplayOut, ReviewOut, StartedOut
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId, ReviewerDep
from relook.web.shapes import PageOut, TaskOut, paged

router = APIRouter(tags=["checks"])
reviews_router = APIRouter(tags=["reviews"])
history_router = APIRouter(tags=["history"])
samples_router = APIRouter(tags=["samples"])
ROUTERS = [router, reviews_router, history_router, samples_router]


def check_out(backend: Backend, check: Check) -> CheckOut:
    return CheckOut.of(backend.blobs, check_details(backend, check))


def replay_out(backend: Backend, check: Check) -> ReplayOut:
    details, pair = check_details(backend, check), photo_pair(backend, check)
    return ReplayOut.of(backend.blobs, details, pair, signature_fault(backend, check))


# Checks


@router.post("/checks", status_code=201, openapi_extra=roles.CAPTURE)
def begin_check(backend: BackendDep, caller: CallerDep, new: NewCheck) -> StartedOut:
    """Begin a check, and get a signed upload form. The check runs when the photo arrives."""
    check, form = starting.begin_check(backend, caller, new)
    return StartedOut(id=check.id, upload=form)


@router.post("/checks/{check_id}/upload", openapi_extra=roles.CAPTURE)
def sign_again(backend: BackendDep, caller: CallerDep, check_id: PathId) -> StartedOut:
    """Get a fresh upload form, for a photo that waited until its first form expired."""
    check, form = starting.sign_again(backend, caller, check_id)
    return StartedOut(id=check.id, upload=form)


@router.get("/checks/{check_id}", openapi_extra=roles.CAPTURE)
def get_check(backend: BackendDep, caller: CallerDep, check_id: PathId) -> CheckOut:
    """Read a check. Poll it while `status` is `running`."""
    return check_out(backend, lookup.get_check(backend, caller, check_id))


@router.post("/checks/{check_id}/retry", status_code=201, openapi_extra=roles.CAPTURE)
def retry_check(backend: BackendDep, caller: CallerDep, check_id: PathId) -> CheckOut:
    """Run a failed check's photo again, as a new check."""
    return check_out(backend, starting.retry_check(backend, caller, check_id))


@router.post("/checks/{check_id}/view", status_code=201, openapi_extra=roles.CAPTURE)
def choose_view(backend: BackendDep, caller: CallerDep, check_id: PathId, choice: ViewChoice) -> CheckOut:
    """Name the view of a photo that was not recognised. The photo is checked again, as a new check."""
    return check_out(backend, starting.choose_view(backend, caller, check_id, choice))


@router.post("/checks/{check_id}/skip-second-shot", openapi_extra=roles.CAPTURE)
def skip_second_shot(backend: BackendDep, caller: CallerDep, check_id: PathId) -> CheckOut:
    """Send a check that waits for a second shot to a reviewer now."""
    return check_out(backend, starting.skip_second_shot(backend, caller, check_id))


@router.post("/checks/{check_id}/notes", status_code=201, openapi_extra=roles.CAPTURE)
def add_note(backend: BackendDep, caller: CallerDep, check_id: PathId, new: NewNote) -> CheckOut:
    """Add a note to a check, or dispute its verdict with one."""
    notes.add_note(backend, caller, check_id, new)
    return get_check(backend, caller, check_id)


@router.post("/checks/{check_id}/unblurred", status_code=202, openapi_extra=roles.REVIEW)
def unblur(backend: BackendDep, caller: CallerDep, check_id: PathId) -> TaskOut:
    """Get the photo without blurred faces, as a task's file. A note on the check records who asked."""
    return TaskOut.of(backend.blobs, notes.start_unblurring(backend, caller, check_id))


@router.get("/checks/{check_id}/trace", openapi_extra=roles.CAPTURE)
def get_trace(backend: BackendDep, caller: CallerDep, check_id: PathId) -> Trace:
    """Get a check's signed trace, which `relook trace verify` reads."""
    return starting.signed_trace(lookup.get_check(backend, caller, check_id))


@router.get("/trace-key", response_class=PlainTextResponse, openapi_extra=roles.CAPTURE)
def get_trace_key(backend: BackendDep, caller: CallerDep) -> str:
    """Get the public key that traces are signed with, as PEM."""
    caller.require(Access.CAPTURE)
    return public_pem(backend.signer.public_key())


@router.get("/log/{day}", openapi_extra=roles.REVIEW)
def list_log(backend: BackendDep, caller: CallerDep, day: date, window: PagingDep) -> PageOut[LogEntry]:
    """List the checks that finished on a day (UTC), in order.

    A change too small for a review has the outcome `logged`.
    """
    return paged(starting.list_log(backend, caller, day, window), lambda entry: entry)


@history_router.get("/checks/{check_id}/replay", openapi_extra=roles.CAPTURE)
def get_replay(backend: BackendDep, caller: CallerDep, check_id: PathId) -> ReplayOut:
    """Read a check's trace step by step, with its pictures, and whether its signature holds."""
    return replay_out(backend, lookup.get_check(backend, caller, check_id))


@samples_router.post("/subjects/{subject_id}/walk/{slug}", status_code=201, openapi_extra=roles.CAPTURE)
def send_shot(backend: BackendDep, caller: CallerDep, subject_id: PathId, slug: PathId) -> CheckOut:
    """Send one of a drawn sample's shots as a check."""
    return check_out(backend, sample_walks.send_next(backend, caller, subject_id, slug))


# Reviews


@reviews_router.get("/reviews", openapi_extra=roles.REVIEW)
def list_queue(backend: BackendDep, caller: CallerDep, window: PagingDep) -> PageOut[QueueEntryOut]:
    """List open reviews, most severe first."""
    return paged(reviewing.list_queue(backend, caller, window), partial(QueueEntryOut.of_entry, backend.blobs))


@reviews_router.get("/reviews/{check_id}", openapi_extra=roles.REVIEW | roles.MAILED_LINK)
def get_review(backend: BackendDep, caller: ReviewerDep, check_id: PathId) -> ReviewOut:
    """Read a review, with its check and its pictures."""
    review, check = reviews.get_review(backend, caller, check_id)
    return ReviewOut.of(backend.blobs, review_details(backend, caller, review, check))


@reviews_router.post("/reviews/{check_id}/decision", openapi_extra=roles.REVIEW | roles.MAILED_LINK)
def decide(backend: BackendDep, caller: ReviewerDep, check_id: PathId, answer: NewAnswer) -> ReviewOut:
    """Decide a review.

    The first decision stands, and a second gets 409. It has taken effect once the check is `finished`.
    """
    reviews.decide(backend, caller, check_id, answer)
    return get_review(backend, caller, check_id)


@reviews_router.get(
    "/reviews/{check_id}/replay", operation_id="get_review_replay", openapi_extra=roles.REVIEW | roles.MAILED_LINK
)
def get_review_replay(backend: BackendDep, caller: ReviewerDep, check_id: PathId) -> ReplayOut:
    """Read the trace of a review's check step by step. The link in the review's mail may ask for it."""
    _, check = reviews.get_review(backend, caller, check_id)
    return replay_out(backend, check)
