"""Asking the guide about an asset or a job. It acts with the role and the site of whoever asks."""

from typing import Annotated

from pydantic import Field, StringConstraints

from relook.agents.guide.assets import AssetToolbox, context_on_blobs
from relook.agents.guide.jobs import JobToolbox
from relook.agents.guide.turn import is_alarming, reply_to
from relook.agents.records import Turn
from relook.checks.lookup import get_subject
from relook.checks.records.subjects import Subject, Use
from relook.jobs import gate
from relook.jobs.steps import get_job, refuse
from relook.model.settings import has_model
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.inputs import RequestId
from relook.platform.limits import MAX_BYTES
from relook.platform.paging import Window, list_page
from relook.platform.records import ListPage, Value, load, save
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

REMEMBERED_TURNS = 6  # each is paid for again in every round
TOOLBOXES = {Use.ASSET: AssetToolbox, Use.JOB: JobToolbox}


class NewTurn(Value):
    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    with_photo: bool = Field(default=False, description="The task then waits for the photo.")
    request_id: RequestId | None = Field(default=None, description="Sent again, it gives the same task.")


class TurnRequest(NewTurn):
    subject_id: str


def guided_subject(backend: Backend, caller: Caller, subject_id: str) -> Subject:
    """The subject, if the guide has tools for its kind."""
    subject = get_subject(backend, caller, subject_id)
    if subject.use not in TOOLBOXES:
        raise Invalid("The guide knows only assets and jobs.")
    return subject


def begin_turn(backend: Backend, caller: Caller, subject_id: str, new: NewTurn) -> Task:
    subject = guided_subject(backend, caller, subject_id)
    if subject.use is Use.JOB and (job := get_job(backend, caller, subject.id)).state.over:
        refuse(gate.why_cannot_advance(job))  # above all, work that needs a professional is not talked through
    asked = TurnRequest(subject_id=subject_id, **new.model_dump())
    if not has_model(backend):
        raise Invalid("No model is set up.")
    once = f"{subject_id} {new.request_id}" if new.request_id else ""
    return start_task(backend, caller, take_turn, asked, upload=MAX_BYTES if new.with_photo else 0, once=once)


def list_turns(backend: Backend, caller: Caller, subject_id: str, window: Window) -> ListPage[Turn]:
    """The caller's own turns about the subject, newest first."""
    subject = guided_subject(backend, caller, subject_id)
    return list_page(backend, Turn, Turn.all(subject.id, caller.person.id), window, reverse=True)


@task(Needs.MODEL, tries=1)  # a second run would act on a job that the first has moved
def take_turn(work: Work, asked: TurnRequest) -> Turn:
    """Answers one question, and saves the turn."""
    backend, caller, began = work.backend, work.caller, work.backend.now()
    subject = guided_subject(backend, caller, asked.subject_id)
    photo_key = load(backend.store, Task, Task.at(work.id)).input_key if asked.with_photo else ""
    toolbox = TOOLBOXES[subject.use](context_on_blobs(backend, caller), subject.id, work.id, photo_key)
    earlier = list_turns(backend, caller, subject.id, Window(limit=REMEMBERED_TURNS)).items[::-1]
    reply = reply_to(asked.question, toolbox, earlier)
    turn = Turn(
        id=work.id,
        subject_id=subject.id,
        person_id=caller.person.id,
        at=began,
        question=asked.question,
        with_photo=asked.with_photo,
        photo_checked=toolbox.photo_checked,
        calls=tuple(toolbox.calls),
        ending=reply.ending,
        answer=reply.text,
        result=reply.result,
        warned=is_alarming(asked.question),
        usage=reply.usage,
    )
    save(backend.store, turn, unchanged=[get_subject(backend, caller, subject.id)])  # or it would outlive its subject
    return turn
