"""Gathers what a job's page and API answer show: its open questions, its log, and what the caller may do."""

from dataclasses import dataclass

from relook.checks.details import CheckDetails, check_details
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.reviews import Review
from relook.jobs.answers import may_answer
from relook.jobs.records.jobs import Job, LogEntry, State
from relook.jobs.steps import log_of
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records import find, load


@dataclass(frozen=True)
class QuestionDetails:
    review: Review
    check: CheckDetails
    may_pass: bool
    may_answer: bool


def question_details(backend: Backend, caller: Caller, review: Review, check: Check) -> QuestionDetails:
    return QuestionDetails(
        review,
        check=check_details(backend, check),
        may_pass=bool(check.photo) and may_answer(caller, review, check, passing=True),
        may_answer=may_answer(caller, review, check, passing=False),
    )


@dataclass(frozen=True)
class JobDetails:
    job: Job
    busy: bool
    questions: list[QuestionDetails]  # those without an answer, hazards first
    sent_back: Check | None  # the present step's last photo, if it was sent back
    log: list[LogEntry]


def job_details(backend: Backend, caller: Caller, job: Job) -> JobDetails:
    open_checks = _open_checks(backend, job)
    questions = []
    for check in open_checks:
        review = find(backend.store, Review, Review.at(check.id))
        if review and not review.answer:
            questions.append(question_details(backend, caller, review, check))
    last = load(backend.store, Check, Check.at(job.last_check)) if job.last_check else None
    sent_back = last if last and last.outcome is Outcome.SENT_BACK else None
    return JobDetails(job, _is_busy(job, open_checks), questions, sent_back, log_of(backend, job))


def is_busy(backend: Backend, job: Job) -> bool:
    """Whether the planner or a check is at work on the job."""
    return _is_busy(job, _open_checks(backend, job))


def _is_busy(job: Job, open_checks: list[Check]) -> bool:
    return job.state is State.PLANNING or any(check.status is Status.RUNNING for check in open_checks)


def _open_checks(backend: Backend, job: Job) -> list[Check]:
    """The checks of the job's open hazards, and then its open check."""
    ids = dict.fromkeys(filter(None, (*job.hazards, job.open_check)))
    return [load(backend.store, Check, Check.at(check_id)) for check_id in ids]
