"""Jobs."""

from datetime import datetime
from typing import Self

from pydantic import Field

from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.reviews import Answer, Review
from relook.jobs import answers, gate
from relook.jobs import steps as jobs
from relook.jobs.gate import checklist
from relook.jobs.plans import Plan
from relook.jobs.records.jobs import Entry, Happened, Job, JobEntry, State
from relook.jobs.wording import entry_text, hazard_names, item_text
from relook.model.records import Opinion
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records import find, load
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape, picture_url
from relook.web.shapes.checks import CheckOut
from relook.zones import Zone


class JobSummaryOut(Shape):
    id: str
    title: str
    site: str
    person: str
    state: State
    step: int = Field(description="The present one, counted from 1.")
    steps: int
    created_at: datetime
    picture_url: str | None = Field(description="The photo that the present step starts from.")

    @classmethod
    def of_entry(cls, backend: Backend, entry: JobEntry) -> Self:
        return cls.like(entry, picture_url=picture_url(backend, entry.picture_key))


class ItemOut(Shape):
    key: str
    text: str
    stops: bool = Field(description="It must be ticked even to send the photo back.")


class QuestionOut(Shape):
    check: CheckOut
    hazard: bool
    hazards: str
    refusal: TranslatedStr = Field(
        description="Why the photo would have been sent back, had that not happened too often."
    )
    checklist: list[ItemOut]
    can_pass: bool = Field(description="A yes would close the step, or take the first photo.")
    may_pass: bool = Field(description="The caller may say that yes.")
    may_answer: bool
    answer: Answer | None

    @classmethod
    def of(cls, backend: Backend, caller: Caller, review: Review, check: Check) -> Self:
        proof = check.proof
        assert proof
        return cls(
            check=CheckOut.of(backend, check),
            hazard=gate.is_hazard(check),
            hazards=hazard_names(check.opinion.hazards if check.opinion else proof.hazards),
            refusal=check.refusal.instruction if check.refusal else "",
            checklist=[ItemOut.like(item, text=item_text(item, proof)) for item in checklist(check)],
            can_pass=bool(check.photo),
            may_pass=bool(check.photo) and answers.may_answer(caller, review, check, passing=True),
            may_answer=answers.may_answer(caller, review, check, passing=False),
            answer=review.answer,
        )


class EntryOut(Shape):
    at: datetime
    what: Happened
    step: int
    summary: str
    person: str
    model: str
    measured: bool = Field(description="OpenCV found the work zone changed and every keep zone unchanged.")
    text: str = Field(description="The person's or the model's own words.")
    check_id: str
    picture_url: str | None

    @classmethod
    def of(cls, backend: Backend, entry: Entry) -> Self:
        return cls.like(entry, summary=entry_text(entry), picture_url=picture_url(backend, entry.picture_key))


class ProgressOut(Shape):
    """What a page needs to know when to look again."""

    state: State
    step: int
    busy: bool = Field(description="A check or the planner is at work. Poll until this is false.")
    mark: str = Field(description="Changes whenever the job moves.")

    @classmethod
    def of_job(cls, job: Job, waiting: list[Check]) -> Self:
        busy = job.state is State.PLANNING or any(check.status is Status.RUNNING for check in waiting)
        return cls(state=job.state, step=job.step, busy=busy, mark=f"{job.state} {job.entries} {job.last_check} {busy}")


class JobOut(JobSummaryOut, ProgressOut):
    details: str
    manual_id: str
    plan: Plan | None
    plan_fault: TranslatedStr = Field(description="Why the planner gave no plan.")
    obstacle: TranslatedStr = Field(description="Why `advance` would be refused. Empty once the step is proved.")
    zones: tuple[Zone, ...] = Field(description="The present step's places that are drawn, on `picture_url`.")
    questions: list[QuestionOut] = Field(description="Hazards first.")
    instruction: TranslatedStr = Field(description="What to do about this step's last photo, if it was sent back.")
    last_opinion: Opinion | None = Field(description="What a model said of that photo.")
    log: list[EntryOut]

    @classmethod
    def of(cls, backend: Backend, caller: Caller, job: Job) -> Self:
        store, waiting, obstacle = backend.store, waiting_checks(backend, job), gate.why_cannot_advance(job)
        asked = [(find(store, Review, Review.at(check.id)), check) for check in waiting]
        last = load(store, Check, Check.at(job.last_check)) if job.last_check else None
        last = last if last and last.outcome is Outcome.SENT_BACK else None
        return cls.like(
            job,
            **dict(ProgressOut.of_job(job, waiting)),
            steps=len(job.steps),
            picture_url=picture_url(backend, job.scene.photo if job.scene else None),
            obstacle=obstacle.instruction if obstacle else "",
            questions=[QuestionOut.of(backend, caller, r, check) for r, check in asked if r and not r.answer],
            instruction=last.refusal.instruction if last and last.refusal else "",
            last_opinion=last.opinion if last else None,
            log=[EntryOut.of(backend, entry) for entry in jobs.log_of(backend, job)],
        )


def waiting_checks(backend: Backend, job: Job) -> list[Check]:
    ids = dict.fromkeys(filter(None, (*job.hazards, job.open_check)))
    return [load(backend.store, Check, Check.at(check_id)) for check_id in ids]
