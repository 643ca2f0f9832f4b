from datetime import date

from fastapi import APIRouter

from relook.assets.reports import digest, start_report
from relook.assets.reports.digest import Digest
from relook.assets.reports.export import Export, start_export
from relook.assets.reports.scope import Scope
from relook.platform.records import Value
from relook.web.context import BackendDep, CallerDep
from relook.web.shapes.tasks import TaskOut

router = APIRouter(tags=["reports"])


class DigestMail(Value):
    wanted: bool


@router.post("/reports", status_code=202)
def make_report(backend: BackendDep, caller: CallerDep, scope: Scope) -> TaskOut:
    """A PDF with pictures, in the language of the request. Poll the task for the file."""
    return TaskOut.of(backend, start_report(backend, caller, scope))


@router.post("/exports", status_code=202)
def make_export(backend: BackendDep, caller: CallerDep, order: Export) -> TaskOut:
    """A table as CSV or xlsx. Poll the task for the file."""
    return TaskOut.of(backend, start_export(backend, caller, order))


@router.get("/digest")
def get_digest(backend: BackendDep, caller: CallerDep, day: date | None = None) -> Digest:
    """One day's checks (UTC; today unless given), with what is waiting and overdue now."""
    return digest.get_digest(backend, caller, day)


@router.get("/digest/mail")
def get_digest_mail(backend: BackendDep, caller: CallerDep) -> DigestMail:
    return DigestMail(wanted=digest.wants_digest(backend, caller))


@router.put("/digest/mail")
def choose_digest_mail(backend: BackendDep, caller: CallerDep, choice: DigestMail) -> DigestMail:
    """Whether you are mailed the digest each day."""
    digest.choose_digest(backend, caller, choice.wanted)
    return choice
