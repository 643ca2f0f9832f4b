"""Gives a job its plan, or a new one for what is left: from a template at once, or from a model in a task."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from relook.checks.records.photos import StoredPhoto
from relook.jobs import gate
from relook.jobs.drafting import ManualText, Planner
from relook.jobs.hazards import Reporter, stop_for_hazard
from relook.jobs.licensed import referral_plan, screen_plan
from relook.jobs.manuals import get_manual
from relook.jobs.manuals.pages import pages_of
from relook.jobs.plans import Hint, Plan, Source
from relook.jobs.qualification import plan_for
from relook.jobs.records.jobs import Job, JobEvent, LogEntry, State
from relook.jobs.references import PlacesToCarry, places_on_photo
from relook.jobs.sign_off import with_sign_off
from relook.jobs.steps import Details, change_job, confirmed_steps, get_job, log_of, refuse, require_model
from relook.jobs.templates import template_in_use
from relook.messages import shortened
from relook.model.calls import Advisor
from relook.model.errors import NoAnswer
from relook.model.pictures import Picture, load_pictures, save_pictures
from relook.model.records import Hazard, Usage
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import REFUSALS, SERVER_FAILED, Invalid
from relook.platform.inputs import Id
from relook.platform.records import Record, Value, load, retrying, save
from relook.platform.tasks import Needs, Work, start_task, task, vision_call
from relook.platform.trades import in_order
from relook.zones import Zone

LEAST_TIMEOUT_S = 90  # a plan is some twenty times as long as a step's verdict


class Replan(Value):
    template_id: Id | None = Field(default=None, description="Left out, a model plans what is left.")
    details: Details | None = Field(default=None, description="What the planner should know. Left out, as before.")
    manual_id: Id | Literal[""] | None = Field(default=None, description="Empty drops the manual. Left out, as before.")


def replan(backend: Backend, caller: Caller, job_id: str, new: Replan) -> Job:
    """Plans what is left of the job. With a model, the job is `planning` until that task ends."""

    if new.manual_id:
        get_manual(backend, caller, new.manual_id)

    def move(job: Job) -> tuple[Job, Sequence[Record]]:
        refuse(gate.refusal_unless_in(job, State.NEEDS_PLAN, State.WORKING))
        job = job.but(**new.model_dump(include={"details", "manual_id"}, exclude_none=True))
        places: tuple[Zone, ...] = ()
        if new.template_id:
            template = template_in_use(backend, new.template_id)
            template = template.model_copy(update={"trades": in_order((*job.trades, *template.trades))})
            plan = plan_for(caller.person, template, job.language, *job.own_words)
            job = job.but(trades=template.trades) if plan.steps else job
            if job.scene and (reference := template.reference_for(plan)) and reference.places:
                places = places_on_photo(backend, PlacesToCarry(reference=reference, photo=job.scene.photo))
        elif job.trades:
            raise Invalid("A model does not plan licensed work, so choose a template.", field="template_id")
        elif referral := referral_plan(job.title, job.details):
            plan = referral
        else:
            require_model(backend)
            return job.but(planning=True, plan_fault=""), []
        job, entry = _with_plan(backend, job, plan, places, person=caller.person.name)
        return job, [entry]

    job = change_job(backend, caller, job_id, move)
    if job.planning:
        try:
            start_task(backend, caller, plan_job, PlanOrder(job_id=job.id))
        except Exception:
            end_planning(backend, job.id, "")
            raise
    return job


class PlanOrder(Value):
    job_id: str


class PhotoForModel(Value):
    photo: StoredPhoto
    key: str


@task(Needs.MODEL, tries=2)
def plan_job(work: Work, order: PlanOrder) -> Usage:
    """Has a model plan the job. Whatever happens, the job stops waiting for its plan."""
    try:
        job = get_job(work.backend, work.caller, order.job_id)
        return _plan(work, job) if job.planning else Usage()
    except (NoAnswer, *REFUSALS) as fault:
        end_planning(work.backend, order.job_id, str(fault))
        raise Invalid(str(fault)) from fault
    except Exception:
        end_planning(work.backend, order.job_id, SERVER_FAILED)
        raise


def _plan(work: Work, job: Job) -> Usage:
    backend, advisor, manual_text = work.backend, Advisor.of(work.backend), _manual_text(work, job)
    with_longer_timeout = advisor.settings.model_copy(
        update={"timeout_s": max(advisor.settings.timeout_s, LEAST_TIMEOUT_S)}
    )
    planner = Planner(replace(advisor, settings=with_longer_timeout), job, _pictures(work, job))
    triage = planner.triage()
    if triage.hazards:  # now, since the plan takes a while and may fail
        report_seen_hazard(backend, job.id, triage.hazards, triage.seen, planner.usage.model)
    if triage.who == "professional":
        plan = Plan(title=job.title, steps=(), professional=triage.reason, author=planner.usage.model)
    else:
        plan = planner.draft(steps_done(backend, job), manual_text, triage.keywords)
    set_plan(backend, job.id, plan, usage=planner.usage)
    return planner.usage


def _manual_text(work: Work, job: Job) -> ManualText | None:
    if not job.manual_id:
        return None
    manual = get_manual(work.backend, work.caller, job.manual_id)
    title = f"{manual.title} ({manual.host})" if manual.url else manual.title
    return ManualText(Source(title=title[:200], url=manual.url, manual_id=manual.id), pages_of(work.backend, manual))


def _pictures(work: Work, job: Job) -> tuple[Picture, ...]:
    """The job's photo with its faces blurred, for the model."""
    assert job.scene
    request = PhotoForModel(photo=job.scene.photo, key=f"exhibits/{job.id}-plan-{work.id}")
    if not save_blurred_photo(work.backend, request):
        raise NoAnswer("faces")
    try:
        return load_pictures(work.backend.blobs, request.key)
    finally:
        work.backend.blobs.delete(request.key)


@vision_call
def save_blurred_photo(backend: Backend, request: PhotoForModel) -> bool:
    """Stores the photo with its faces blurred. False if there is no face detector."""
    from relook.checks.photo_library import PhotoLibrary
    from relook.model.crops import photo_pictures

    try:
        save_pictures(
            backend.blobs, request.key, photo_pictures(PhotoLibrary(backend.blobs).photo(request.photo).working)
        )
    except NoAnswer:
        return False
    return True


class HintedPhoto(Value):
    """A photo, and the boxes that a model drew on it."""

    photo: StoredPhoto
    hints: tuple[Hint, ...]


def set_plan(backend: Backend, job_id: str, plan: Plan, usage: Usage | None = None) -> Job:
    """Gives the job the model's plan, unless the job no longer waits for one."""
    asked = load(backend.store, Job, Job.at(job_id))
    boxed = {hint.name: hint for hint in reversed(screen_plan(plan).hints) if hint.box}
    hinted = HintedPhoto(photo=asked.scene.photo, hints=tuple(boxed.values())) if asked.scene and boxed else None
    places = outline_places(backend, hinted) if hinted else ()

    def attempt() -> Job:
        job = load(backend.store, Job, asked.key)
        if job.planning and job.scene == asked.scene:
            job, entry = _with_plan(backend, job, plan, places, model=plan.author)
            save(backend.store, job, entry.but(usage=usage))
        return job

    return retrying(attempt)


def report_seen_hazard(backend: Backend, job_id: str, hazards: Iterable[str], why: str, model: str) -> Job:
    """Stops the job for a hazard that a model saw outside a check."""
    seen = tuple(map(Hazard, hazards))
    return stop_for_hazard(backend, job_id, why, seen, Reporter(model=model or "relook"))


def end_planning(backend: Backend, job_id: str, message: str) -> Job:
    """Ends the wait for a plan, and records why. An earlier plan stays as it was."""

    def attempt() -> Job:
        job = load(backend.store, Job, Job.at(job_id))
        if job.planning:
            job = job.but(planning=False, plan_fault=shortened(message, 600))
            save(backend.store, job)
        return job

    return retrying(attempt)


def stop_planning(backend: Backend, caller: Caller, job_id: str) -> Job:
    return end_planning(backend, get_job(backend, caller, job_id).id, "")


def steps_done(backend: Backend, job: Job) -> list[str]:
    """The claims of the steps that are confirmed."""
    return [entry.claim for entry in confirmed_steps(log_of(backend, job))]


def _with_plan(
    backend: Backend, job: Job, plan: Plan, places: tuple[Zone, ...], person: str = "", model: str = ""
) -> tuple[Job, LogEntry]:
    """The job at step 1 of this plan, once screened for licensed work, and its log entry.

    A place that is already drawn under the same name keeps its outline.
    """
    assert job.scene
    plan, now = screen_plan(plan, *job.own_words, allowed=job.trades), backend.now()
    if job.simple or job.finding_id:
        plan = with_sign_off(plan, job.language)
    names = {hint.name for hint in plan.hints}
    by_name = {zone.name: zone for zone in (*places, *job.scene.places)}
    scene = job.scene.but(places=tuple(zone for name, zone in by_name.items() if name in names))
    job = job.but(plan=plan, scene=scene, step=1, planning=False, plan_fault="", last_check="", since=now)
    return job.with_log_entry(
        now, JobEvent.PLANNED, person=person, model=model, title=plan.author, text=plan.professional
    )


@vision_call
def outline_places(backend: Backend, hinted: HintedPhoto) -> tuple[Zone, ...]:
    """The hints' boxes as places, each refined to an outline where OpenCV finds one."""
    from relook.checks.photo_library import PhotoLibrary
    from relook.jobs.verify_step import outline_of_box

    image = PhotoLibrary(backend.blobs).photo(hinted.photo).working
    return tuple(outline_of_box(image, hint.name, hint.box) for hint in hinted.hints if hint.box)
