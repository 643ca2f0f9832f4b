from datetime import date
from functools import partial

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from relook.checks import lookup, notes, starting
from relook.checks.notes import NewNote
from relook.checks.records.checks import LogEntry
from relook.checks.records.traces import Trace, public_pem
from relook.checks.starting import NewCheck
from relook.platform.records.people import Access
from relook.web.api.subjects import VIEW
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.shapes import PageOut, paged
from relook.web.shapes.checks import CheckOut, CheckSummaryOut, StartedOut
from relook.web.shapes.tasks import TaskOut

router = APIRouter(tags=["checks"])


@router.post("/checks", status_code=201)
def begin_check(backend: BackendDep, caller: CallerDep, new: NewCheck) -> StartedOut:
    """Gives a signed upload form. The check starts when the photo arrives."""
    check, form = starting.begin_check(backend, caller, new)
    return StartedOut(id=check.id, upload=form)


@router.post("/checks/{check_id}/upload")
def sign_again(backend: BackendDep, caller: CallerDep, check_id: PathId) -> StartedOut:
    """A fresh form, for a photo that waited longer than the first was good for."""
    check, form = starting.sign_again(backend, caller, check_id)
    return StartedOut(id=check.id, upload=form)


@router.get("/checks/{check_id}")
def get_check(backend: BackendDep, caller: CallerDep, check_id: PathId) -> CheckOut:
    """Poll this while `status` is `running`."""
    return CheckOut.of(backend, lookup.get_check(backend, caller, check_id))


@router.post("/checks/{check_id}/retry", status_code=201)
def retry_check(backend: BackendDep, caller: CallerDep, check_id: PathId) -> CheckOut:
    """Run a failed check's photo again, as a new check."""
    return CheckOut.of(backend, starting.retry_check(backend, caller, check_id))


@router.post("/checks/{check_id}/skip-second-shot")
def skip_second_shot(backend: BackendDep, caller: CallerDep, check_id: PathId) -> CheckOut:
    """Send a check that waits for a second shot to a person now."""
    return CheckOut.of(backend, starting.skip_second_shot(backend, caller, check_id))


@router.post("/checks/{check_id}/notes", status_code=201)
def add_note(backend: BackendDep, caller: CallerDep, check_id: PathId, new: NewNote) -> CheckOut:
    """Add a note, or dispute the verdict with one."""
    notes.add_note(backend, caller, check_id, new)
    return get_check(backend, caller, check_id)


@router.post("/checks/{check_id}/unblurred", status_code=202)
def unblur(backend: BackendDep, caller: CallerDep, check_id: PathId) -> TaskOut:
    """For a reviewer who must see under a blur. The task's file is the photo. A note on the check says who asked."""
    return TaskOut.of(backend, notes.start_unblurring(backend, caller, check_id))


@router.get("/checks/{check_id}/trace")
def get_trace(backend: BackendDep, caller: CallerDep, check_id: PathId) -> Trace:
    """The file that `relook trace verify` reads."""
    return starting.signed_trace(lookup.get_check(backend, caller, check_id))


@router.get("/trace-key", response_class=PlainTextResponse)
def get_trace_key(backend: BackendDep, caller: CallerDep) -> str:
    """The public key that traces are signed with, as PEM."""
    caller.require(Access.CAPTURE)
    return public_pem(backend.signer.public_key())


@router.get(VIEW + "/checks")
def list_history(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, window: Paging
) -> PageOut[CheckSummaryOut]:
    """A view's history, newest capture first."""
    history = starting.list_history(backend, caller, subject_id, view_id, window)
    return paged(history, partial(CheckSummaryOut.of_entry, backend))


@router.get("/log/{day}")
def list_log(backend: BackendDep, caller: CallerDep, day: date, window: Paging) -> PageOut[LogEntry]:
    """The checks that finished on a day (UTC), in order. Changes too small for a review have the outcome `logged`."""
    return paged(starting.list_log(backend, caller, day, window), lambda entry: entry)
