"""Reading a job, and moving between its steps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated

from pydantic import Field, StringConstraints

from relook.checks.geometry import inverse, transform_zones
from relook.checks.progress import advance as advance_check
from relook.checks.records.checks import Check
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.checks.starting import NewCheck, draft_check
from relook.jobs import gate
from relook.jobs.hazards import check_without_photo
from relook.jobs.plans import MAX_HINTS
from relook.jobs.qualification import forbid, why_not_qualified
from relook.jobs.records.jobs import (
    JOBS,
    JOBS_UNDER_WAY,
    Job,
    JobEntry,
    JobEvent,
    LogEntry,
    Scene,
    State,
    StepProof,
    StepStart,
)
from relook.messages import Message
from relook.model.settings import has_model
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, TooLate
from relook.platform.paging import Window, list_page
from relook.platform.records import (
    ListPage,
    Record,
    Value,
    find,
    load,
    retrying,
    save,
    scan,
    with_field,
)
from relook.platform.records.people import Access
from relook.policy.ledger import Refusal
from relook.zones import Zone

Details = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]


class AtStep(Value):
    step: int = Field(ge=1, description="The step that the caller sees, so that a repeated request does nothing.")


class Marks(AtStep):
    zones: tuple[Zone, ...] = Field(max_length=2 * MAX_HINTS, description="The step's places that are drawn, by name.")


def require_model(backend: Backend) -> None:
    if not has_model(backend):
        raise Invalid("No model is set up to write a plan, so choose a template.", field="template_id")


def get_job(backend: Backend, caller: Caller, job_id: str) -> Job:
    caller.require(Access.CAPTURE)
    job = load(backend.store, Job, Job.at(job_id))
    caller.require_site(job.site, "job")
    return job


def list_jobs(backend: Backend, caller: Caller, window: Window) -> ListPage[JobEntry]:
    caller.require(Access.CAPTURE)
    return list_page(backend, JobEntry, JOBS, window, lambda entry: caller.person.covers(entry.site), reverse=True)


def jobs_under_way(backend: Backend, caller: Caller) -> Iterator[JobEntry]:
    """The caller's own jobs that are not over, newest first."""
    caller.require(Access.CAPTURE)
    own = [with_field("person_id", caller.person.id)]
    entries = scan(backend.store, JobEntry, JOBS_UNDER_WAY, reverse=True, holding=own)
    return (entry for entry in entries if caller.person.covers(entry.site))


def log_of(backend: Backend, job: Job) -> list[LogEntry]:
    return list(scan(backend.store, LogEntry, LogEntry.all(job.id)))


def draft_proof(backend: Backend, caller: Caller, job_id: str, check_id: str) -> Check:
    """An unsaved check for a photo of the job's present step, to hand to `starting.submit`."""
    return draft_check(backend, caller, NewCheck(subject_id=get_job(backend, caller, job_id).id), check_id)


def advance(backend: Backend, caller: Caller, job_id: str, step: int) -> Job:
    """Goes on to the next step if the present one is proved. Nothing that a caller says can prove it."""

    def move(job: Job) -> tuple[Job, Sequence[Record]]:
        refuse(gate.why_cannot_advance(job))
        assert job.scene
        start = StepStart(job_id=job.id, step=job.step, scene=job.scene)
        start = (find(backend.store, StepStart, start.key) or start).but(scene=job.scene)
        job = _open_step(backend, job, job.step + 1, _next_scene(job.scene, job.passage))
        if job.present:
            return job, [start]
        job, finished = job.with_log_entry(backend.now(), JobEvent.FINISHED, person=caller.person.name)
        return job, [finished]

    return change_job(backend, caller, job_id, move, step)


def _next_scene(scene: Scene, passage: StepProof | None) -> Scene:
    """The scene that the next step starts from. If the photos could not be aligned, its places must be drawn again."""
    if not (passage and passage.photo):
        return scene
    places = transform_zones(scene.places, inverse(passage.photo_to_scene)) if passage.photo_to_scene else ()
    return Scene(baseline=passage.baseline, photo=passage.photo, places=places, written_on=passage.written_on)


def go_back(backend: Backend, caller: Caller, job_id: str, step: int) -> Job:
    """Returns to the start of the step before, or of this one if it is proved. That step must be proved again."""

    def move(job: Job) -> tuple[Job, Sequence[Record]]:
        refuse(gate.refusal_unless_in(job, State.WORKING, State.PROVED))
        if job.passage:
            job = _open_step(backend, job, job.step, job.scene)
        elif job.step == 1:
            raise Invalid("This is the first step.")
        else:
            job = _open_step(
                backend, job, job.step - 1, load(backend.store, StepStart, StepStart.at(job.id, job.step - 1)).scene
            )
        title = job.steps[job.step - 1].title
        job, entry = job.with_log_entry(
            backend.now(), JobEvent.WENT_BACK, person=caller.person.name, step=job.step, title=title
        )
        return job, [entry]

    return change_job(backend, caller, job_id, move, step)


def _open_step(backend: Backend, job: Job, step: int, scene: Scene | None) -> Job:
    """The job at the start of this step."""
    return job.but(step=step, scene=scene, passage=None, last_check="", plan_fault="", since=backend.now())


def mark(backend: Backend, caller: Caller, job_id: str, marks: Marks) -> Job:
    """Replaces the outlines of the present step's places. A person must vouch for any that is left undrawn."""

    def move(job: Job) -> tuple[Job, Sequence[Record]]:
        refuse(gate.refusal_unless_in(job, State.WORKING))
        assert job.scene
        assert job.present
        names = {hint.name for hint in (*job.present.work, *job.present.keep)}
        drawn = [zone.name for zone in marks.zones]
        if len(set(drawn) & names) < len(drawn):
            raise Invalid("Each zone must have the name of one of this step's places, and no two the same.")
        places = (*(place for place in job.scene.places if place.name not in names), *marks.zones)
        job = job.but(scene=job.scene.but(places=places))
        job, entry = job.with_log_entry(
            backend.now(), JobEvent.MARKED, person=caller.person.name, step=job.step, places=drawn
        )
        return job, [entry]

    return change_job(backend, caller, job_id, move, marks.step)


def attest(backend: Backend, caller: Caller, job_id: str, step: int) -> Job:
    """Closes a step that no photo can show, on the person's word."""

    def move(job: Job) -> tuple[Job, Sequence[Record]]:
        refuse(gate.refusal_unless_in(job, State.WORKING))
        if not (job.present and job.present.attested):
            raise Invalid("This step needs a photo.")
        person = caller.person
        job, check = gate.admit(job, check_without_photo(backend, job, person.id, person.name))
        facts: Facts = {"sender": person.name, "sender_id": person.id, "attested": job.steps[step - 1].claim}
        return job, [advance_check(backend, check, Branch.PROVED, facts=facts)]

    job = change_job(backend, caller, job_id, move, step)
    backend.runner.start(job.open_check)
    return job


def change_job(
    backend: Backend,
    caller: Caller,
    job_id: str,
    move: Callable[[Job], tuple[Job, Sequence[Record]]],
    step: int | None = None,
    *,
    is_work: bool = True,
) -> Job:
    """Saves the job and the records that `move` returns, in one write. Refused if the job is no longer at `step`.

    A change that `is_work` needs someone who is qualified for the job's trades.
    """

    def attempt() -> Job:
        job = get_job(backend, caller, job_id)
        if is_work:
            forbid(why_not_qualified(job, caller.person))
        if step not in (None, job.step) and not job.state.over:
            raise TooLate(Message("The job is at step {step} now. Look at it again.", step=job.step))
        job, records = move(job)
        save(backend.store, job, *records)
        return job

    return retrying(attempt)


def refuse(refusal: Refusal | None) -> None:
    """Raises the refusal, if there is one."""
    if refusal:
        raise TooLate(refusal.instruction)


def confirmed_steps(log: Iterable[LogEntry]) -> list[LogEntry]:
    """The log's confirmed steps, under every plan, less those that the job went back over."""
    earlier, present = list[LogEntry](), list[LogEntry]()
    for entry in log:
        if entry.what in (JobEvent.PROVED, JobEvent.ATTESTED, JobEvent.SIGNED_OFF):
            present.append(entry)
        elif entry.what is JobEvent.WENT_BACK:
            present = [proved for proved in present if proved.step < entry.step]
        elif entry.what is JobEvent.PLANNED:
            earlier, present = earlier + present, []
    return earlier + present
