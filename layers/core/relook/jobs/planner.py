"""The long work of planning one job."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from relook.checks.records.photos import StoredPhoto
from relook.jobs import gate, planning
from relook.jobs.drafting import Book, Planner
from relook.jobs.licensed import referred
from relook.jobs.manuals import get_manual
from relook.jobs.manuals.pages import pages_of
from relook.jobs.planning import _with_plan, plan_failed
from relook.jobs.plans import Plan, Source
from relook.jobs.records.jobs import Job, State
from relook.jobs.steps import Details, change_job, get_job, refuse, require_model
from relook.jobs.templates import template_in_use
from relook.model.calls import Advisor
from relook.model.errors import NoAnswer
from relook.model.pictures import Picture, load_pictures, save_pictures
from relook.model.records import Usage
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import REFUSALS, SERVER_FAILED, Invalid
from relook.platform.inputs import Id
from relook.platform.records import Record, Value
from relook.platform.tasks import Needs, Work, start_task, task, vision_call

LEAST_TIMEOUT_S = 90  # a plan is some twenty times as long as a step's verdict


class PlanOrder(Value):
    job_id: str


class PhotoForModel(Value):
    photo: StoredPhoto
    key: str


@task(Needs.MODEL, tries=2)
def plan_job(work: Work, order: PlanOrder) -> Usage:
    """However it ends, the job does not go on waiting."""
    try:
        job = get_job(work.backend, work.caller, order.job_id)
        return _plan(work, job) if job.planning else Usage()
    except (NoAnswer, *REFUSALS) as fault:
        planning.plan_failed(work.backend, order.job_id, str(fault))
        raise Invalid(str(fault)) from fault
    except Exception:
        planning.plan_failed(work.backend, order.job_id, SERVER_FAILED)
        raise


def _plan(work: Work, job: Job) -> Usage:
    backend, advisor, book = work.backend, Advisor.of(work.backend), _book(work, job)
    patient = advisor.settings.model_copy(update={"timeout_s": max(advisor.settings.timeout_s, LEAST_TIMEOUT_S)})
    planner = Planner(replace(advisor, settings=patient), job, _pictures(work, job))
    triage = planner.triage()
    if triage.hazards:  # now, since the plan takes a while and may fail
        planning.hazard_seen(backend, job.id, triage.hazards, triage.seen, planner.usage.model)
    if triage.who == "professional":
        plan = Plan(title=job.title, steps=(), professional=triage.reason, author=planner.usage.model)
    else:
        plan = planner.draft(planning.steps_done(backend, job), book, triage.keywords)
    planning.set_plan(backend, job.id, plan, usage=planner.usage)
    return planner.usage


def _book(work: Work, job: Job) -> Book | None:
    if not job.manual_id:
        return None
    manual = get_manual(work.backend, work.caller, job.manual_id)
    title = f"{manual.title} ({manual.host})" if manual.url else manual.title
    return Book(Source(title=title[:200], url=manual.url, manual_id=manual.id), pages_of(work.backend, manual))


def _pictures(work: Work, job: Job) -> tuple[Picture, ...]:
    assert job.scene
    exhibit = PhotoForModel(photo=job.scene.photo, key=f"exhibits/{job.id}-plan-{work.id}")
    if not save_blurred_photo(work.backend, exhibit):
        raise NoAnswer("faces")
    try:
        return load_pictures(work.backend.blobs, exhibit.key)
    finally:
        work.backend.blobs.delete(exhibit.key)


@vision_call
def save_blurred_photo(backend: Backend, exhibit: PhotoForModel) -> bool:
    """False if there is no face detector."""
    from relook.checks.photo_library import PhotoLibrary
    from relook.model.crops import photo_pictures

    try:
        save_pictures(
            backend.blobs, exhibit.key, photo_pictures(PhotoLibrary(backend.blobs).photo(exhibit.photo).working)
        )
    except NoAnswer:
        return False
    return True


__all__ = ["PlanOrder", "plan_job"]


class Replan(Value):
    template_id: Id | None = Field(default=None, description="Left out, a model plans what is left.")
    details: Details | None = Field(default=None, description="What the planner should know. Left out, as before.")
    manual_id: Id | Literal[""] | None = Field(default=None, description="Empty drops the manual. Left out, as before.")


def replan(backend: Backend, caller: Caller, job_id: str, new: Replan) -> Job:
    """With a model, the job is `planning` until the planner's task ends."""

    if new.manual_id:
        get_manual(backend, caller, new.manual_id)

    def move(job: Job) -> tuple[Job, Sequence[Record]]:
        refuse(gate.unless_in_state(job, State.NEEDS_PLAN, State.WORKING))
        job = job.but(**new.model_dump(include={"details", "manual_id"}, exclude_none=True))
        if new.template_id:
            plan = template_in_use(backend, new.template_id).plan_in(job.language)
        elif referral := referred(job.title, job.details):
            plan = referral
        else:
            require_model(backend)
            return job.but(planning=True, plan_fault=""), []
        job, entry = _with_plan(backend, job, plan, (), person=caller.person.name)
        return job, [entry]

    job = change_job(backend, caller, job_id, move)
    if job.planning:
        try:
            start_task(backend, caller, plan_job, PlanOrder(job_id=job.id))
        except Exception:
            plan_failed(backend, job.id, "")
            raise
    return job
