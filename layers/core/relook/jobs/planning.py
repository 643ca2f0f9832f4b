"""Giving a job its plan, or a new one for what is left. Every plan passes the licensed-work rules here."""

from collections.abc import Iterable

from relook.checks.records.photos import StoredPhoto
from relook.jobs.hazards import Reporter, stop_for_hazard
from relook.jobs.licensed import screened
from relook.jobs.plans import Hint, Plan
from relook.jobs.records.jobs import Entry, Happened, Job
from relook.jobs.steps import get_job, log_of
from relook.messages import shortened
from relook.model.records import Hazard, Usage
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records import Value, load, retrying, save
from relook.platform.tasks import vision_call
from relook.zones import Zone


class Hinted(Value):
    photo: StoredPhoto
    hints: tuple[Hint, ...]


def set_plan(backend: Backend, job_id: str, plan: Plan, usage: Usage | None = None) -> Job:
    """For the planner. A plan that is no longer waited for is dropped."""
    asked = load(backend.store, Job, Job.at(job_id))
    boxed = {hint.name: hint for hint in reversed(screened(plan).hints) if hint.box}
    hinted = Hinted(photo=asked.scene.photo, hints=tuple(boxed.values())) if asked.scene and boxed else None
    places = outline_places(backend, hinted) if hinted else ()

    def attempt() -> Job:
        job = load(backend.store, Job, asked.key)
        if job.planning and job.scene == asked.scene:
            job, entry = _with_plan(backend, job, plan, places, model=plan.author)
            save(backend.store, job, entry.but(usage=usage))
        return job

    return retrying(attempt)


def hazard_seen(backend: Backend, job_id: str, hazards: Iterable[str], why: str, model: str) -> Job:
    """For whatever shows a model one of the job's photos outside a check. It counts in every state."""
    seen = tuple(map(Hazard, hazards))
    return stop_for_hazard(backend, job_id, why, seen, Reporter(model=model or "relook"))


def plan_failed(backend: Backend, job_id: str, message: str) -> Job:
    """For the planner. An earlier plan stays as it was."""

    def attempt() -> Job:
        job = load(backend.store, Job, Job.at(job_id))
        if job.planning:
            job = job.but(planning=False, plan_fault=shortened(message, 600))
            save(backend.store, job)
        return job

    return retrying(attempt)


def stop_planning(backend: Backend, caller: Caller, job_id: str) -> Job:
    return plan_failed(backend, get_job(backend, caller, job_id).id, "")


def standing_proofs(log: Iterable[Entry]) -> list[Entry]:
    """The log's proved and attested steps, under every plan, less those that the job went back over."""
    earlier, present = list[Entry](), list[Entry]()
    for entry in log:
        if entry.what in (Happened.PROVED, Happened.ATTESTED):
            present.append(entry)
        elif entry.what is Happened.WENT_BACK:
            present = [proved for proved in present if proved.step < entry.step]
        elif entry.what is Happened.PLANNED:
            earlier, present = earlier + present, []
    return earlier + present


def steps_done(backend: Backend, job: Job) -> list[str]:
    return [entry.claim for entry in standing_proofs(log_of(backend, job))]


def _with_plan(
    backend: Backend, job: Job, plan: Plan, places: tuple[Zone, ...], person: str = "", model: str = ""
) -> tuple[Job, Entry]:
    """A place that is drawn already, under the same name, keeps its outline."""
    assert job.scene
    plan, now = screened(plan, job.title, job.details), backend.now()
    names, by_name = {hint.name for hint in plan.hints}, {zone.name: zone for zone in (*places, *job.scene.places)}
    scene = job.scene.but(places=tuple(zone for name, zone in by_name.items() if name in names))
    job = job.but(plan=plan, scene=scene, step=1, planning=False, plan_fault="", last_check="", since=now)
    return job.logged(now, Happened.PLANNED, person=person, model=model, title=plan.author, text=plan.professional)


@vision_call
def outline_places(backend: Backend, hinted: Hinted) -> tuple[Zone, ...]:
    """The hints' boxes as places, each refined to an outline where OpenCV finds one."""
    from relook.checks.photo_library import PhotoLibrary
    from relook.jobs.places import place_of

    image = PhotoLibrary(backend.blobs).photo(hinted.photo).working
    return tuple(place_of(image, hint.name, hint.box) for hint in hinted.hints if hint.box)
