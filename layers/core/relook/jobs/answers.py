"""What a person can say in a job: answer a checklist, report a hazard, or abandon the job."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, StringConstraints

from relook.checks.progress import add_event, advance
from relook.checks.records.checks import Check
from relook.checks.records.reviews import Review
from relook.checks.reviewing import answer_from, ensure_may_decide
from relook.checks.routes import Branch
from relook.jobs import gate
from relook.jobs.gate import Assurance, checklist, role_to_answer
from relook.jobs.hazards import Reporter, stop_for_hazard
from relook.jobs.plans import MAX_HINTS
from relook.jobs.qualification import forbid, why_not_qualified
from relook.jobs.records.jobs import Job, JobEvent
from relook.jobs.sign_off import closing_check, send_closing_photo
from relook.jobs.steps import Details, change_job, get_job, refuse
from relook.model.records import Hazard
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Forbidden, Invalid, NotFound
from relook.platform.inputs import Reason
from relook.platform.records import Record, Value, find, load, retrying, save
from relook.platform.records.people import Access

Tick = Annotated[str, StringConstraints(max_length=100)]


class StepAnswer(Value):
    confirmed: bool = Field(description="True passes the photo, and needs every item ticked. False sends it back.")
    ticked: tuple[Tick, ...] = Field(
        default=(), max_length=MAX_HINTS + len(Assurance), description="Keys of its checklist."
    )
    reason: Details = Field(default="", description="Needed to clear a hazard, and to refuse a sign-off.")


class Alarm(Value):
    what: Reason = Field(description="What is wrong, such as a burnt smell.")
    hazards: tuple[Hazard, ...] = Field(default=(), max_length=len(Hazard))


class Abandonment(Value):
    reason: Details = ""


def get_question(backend: Backend, caller: Caller, check_id: str) -> tuple[Review, Check, Job]:
    """A job's review with its check and its job, for anyone on the job's site or with the mailed link."""
    if caller.review_id != check_id:
        caller.require(Access.CAPTURE)
    review = load(backend.store, Review, Review.at(check_id))
    caller.require_site(review.site, "review")
    check = find(backend.store, Check, Check.at(check_id))
    if check is None or check.proof is None:
        raise NotFound("There is no such review.")
    return review, check, load(backend.store, Job, Job.at(check.subject_id))


def may_answer(caller: Caller, review: Review, check: Check, *, passing: bool) -> bool:
    if review.critical and caller.review_id:
        return False
    return caller.person.role.includes(role_to_answer(check, passing=passing))


def answer(backend: Backend, caller: Caller, check_id: str, new: StepAnswer) -> None:
    """Saves the first answer to a checklist, and resumes the check so that it takes effect."""

    def attempt() -> tuple[Check, Check | None]:
        review, check, job = get_question(backend, caller, check_id)
        _ensure_allowed(caller, review, check, new)
        if new.confirmed and (job.abandoned or set(job.hazards) - {check.id}):
            refuse(gate.why_cannot_advance(job))
        if not caller.person.role.includes(Access.REVIEW):  # a reviewer judges the work, and need not be able to do it
            forbid(why_not_qualified(job, caller.person))
        signs_off = new.confirmed and gate.is_sign_off(check)
        closing = closing_check(backend, job, check, caller.person) if signs_off else None
        records = (*_answer_records(backend, caller, review, check, new), closing)
        save(backend.store, *filter(None, records), unchanged=[job])
        return check, closing

    check, closing = retrying(attempt)
    backend.runner.resume(check_id)
    if closing:
        send_closing_photo(backend, closing, check)


def _ensure_allowed(caller: Caller, review: Review, check: Check, new: StepAnswer) -> None:
    ensure_may_decide(caller, review)
    if not may_answer(caller, review, check, passing=new.confirmed):
        if gate.is_sign_off(check):
            raise Forbidden("Only a reviewer can sign a job off.")
        raise Forbidden("Only a reviewer can clear a hazard, or pass a photo that was refused.")
    items = checklist(check)
    if set(new.ticked) - {item.key for item in items}:
        raise Invalid("Something was ticked that is not on this checklist.")
    if any(item.stops and item.key not in new.ticked for item in items):
        raise Invalid("The job stays stopped until you say that you have checked what stopped it.")
    if gate.is_hazard(check) and not new.reason:
        raise Invalid("Say why it is safe to go on.", field="reason")
    if gate.is_sign_off(check) and not (new.confirmed or new.reason):
        raise Invalid("Say what is still to be done.", field="reason")
    if new.confirmed and not check.photo:
        raise Invalid("This cannot prove the step. Take a new photo.")
    if new.confirmed and any(item.key not in new.ticked for item in items):
        raise Invalid("Tick every line to confirm it, or take another photo.")


def _answer_records(backend: Backend, caller: Caller, review: Review, check: Check, new: StepAnswer) -> list[Record]:
    """The review with its answer, and the check moved on by it."""
    assert check.proof
    ticked = tuple(dict.fromkeys(new.ticked))
    given = answer_from(backend, caller, confirmed=new.confirmed, reason=new.reason)
    check = add_event(
        backend, check.but(proof=check.proof.but(ticked=ticked)), Branch.TICKED, facts=dict.fromkeys(ticked, True)
    )
    return [review.but(answer=given), advance(backend, check, Branch.DECIDED, facts=given.facts)]


def raise_alarm(backend: Backend, caller: Caller, job_id: str, alarm: Alarm) -> Job:
    reporter = Reporter(person_id=caller.person.id, person=caller.person.name)
    return stop_for_hazard(backend, get_job(backend, caller, job_id).id, alarm.what, alarm.hazards, reporter)


def abandon(backend: Backend, caller: Caller, job_id: str, why: Abandonment) -> Job:
    """Gives the job up, and withdraws its open question. A hazard or a disturbed keep zone stays in the queue."""

    def move(job: Job) -> tuple[Job, Sequence[Record]]:
        review = find(backend.store, Review, Review.at(job.open_check)) if job.open_check else None
        if job.finished or (job.at_sign_off and review and review.answer and review.answer.confirmed):
            refuse(gate.FINISHED)
        if job.abandoned:
            refuse(gate.why_cannot_advance(job))
        job, entry = job.but(abandoned=True, planning=False).with_log_entry(
            backend.now(), JobEvent.ABANDONED, person=caller.person.name, text=why.reason
        )
        if review is None or review.answer:
            return job, [entry]
        check = load(backend.store, Check, Check.at(job.open_check))
        if any(item.stops for item in checklist(check)):
            return job, [entry]
        return job, [
            entry,
            *_answer_records(backend, caller, review, check, StepAnswer(confirmed=False, reason=why.reason)),
        ]

    job = change_job(backend, caller, job_id, move, is_work=False)
    if job.open_check and (review := find(backend.store, Review, Review.at(job.open_check))) and review.answer:
        backend.runner.resume(job.open_check)
    return job
