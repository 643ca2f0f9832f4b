"""The trial: one photo through a stack's whole pipeline, as the first of an asset that is erased afterwards.

Each step runs in a worker, so whoever starts it needs no right on the records or the photos.
"""

from relook.admin.erasure import erase
from relook.admin.records import TRIAL_SUBJECT_ID
from relook.assets.register import NewView, new_view
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.subjects import Subject
from relook.checks.starting import NewCheck, begin_check
from relook.platform.access import Caller
from relook.platform.backends import Backend, Needs, Routine
from relook.platform.backends.blobs import UploadForm
from relook.platform.errors import TooLate
from relook.platform.records import Value, load, new_id, save
from relook.platform.records.data_format import require_readable
from relook.platform.records.people import Access, Person
from relook.platform.tasks import vision_call


class Started(Value):
    check_id: str
    form: UploadForm


class Progress(Value):
    has_begun: bool
    has_ended: bool
    stage: str
    outcome: Outcome | None
    reason: str
    error: str


@vision_call
def begin_trial(backend: Backend, name: str) -> Started:
    """Adds the trial's asset under this name, and begins its first check."""
    if require_readable(backend.store).importing:
        raise TooLate("An import into this installation has not ended. Run the same `relook import` again.")
    subject = Subject(id=TRIAL_SUBJECT_ID, name=name, created_at=backend.now())
    save(backend.store, subject, new_view(backend, subject, NewView(), new_id()))
    sender = Caller(Person(id="doctor", name=name, role=Access.CAPTURE, created_at=backend.now()))
    check, form = begin_check(backend, sender, NewCheck(subject_id=subject.id))
    assert form
    return Started(check_id=check.id, form=form)


@vision_call
def trial_progress(backend: Backend, check_id: str) -> Progress:
    check = load(backend.store, Check, Check.at(check_id))
    return Progress(
        has_begun=bool(check.events),
        has_ended=check.status is not Status.RUNNING,
        stage=check.stage,
        outcome=check.outcome,
        reason=check.reason,
        error=check.error,
    )


def _erase_trial(backend: Backend, _payload: str) -> str:
    if backend.store.get(Subject.at(TRIAL_SUBJECT_ID)):
        erase(backend, TRIAL_SUBJECT_ID)
    return ""


ERASE_TRIAL = Routine(f"{__name__}:ERASE_TRIAL", Needs.PLAIN, _erase_trial)
