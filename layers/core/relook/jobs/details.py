"""Gathers what a job's page and API answer show: its open questions, its log, and what the caller may do."""

from dataclasses import dataclass

from relook.checks.details import CheckDetails, check_details
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.reviews import Review
from relook.checks.review_mail import was_mailed
from relook.jobs import gate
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
    mailed: bool
    job_picture_key: str  # the job's newest photo, for a hazard that was reported without one


def question_details(backend: Backend, caller: Caller, review: Review, check: Check) -> QuestionDetails:
    return QuestionDetails(
        review,
        check=check_details(backend, check),
        may_pass=bool(check.photo) and may_answer(caller, review, check, passing=True),
        may_answer=may_answer(caller, review, check, passing=False),
        mailed=was_mailed(backend, review),
        job_picture_key="" if check.photo else review.picture_key,
    )


@dataclass(frozen=True)
class Progress:
    """What can change on a job's page while the job's own record does not."""

    busy: bool  # the planner or a check is at work
    unsent_mails: int


@dataclass(frozen=True)
class JobDetails:
    job: Job
    progress: Progress
    questions: list[QuestionDetails]  # those without an answer, hazards first
    sent_back: Check | None  # the present step's last photo, if it was sent back
    log: list[LogEntry]


def job_details(backend: Backend, caller: Caller, job: Job) -> JobDetails:
    checks = _open_checks(backend, job)
    reviews = _open_reviews(backend, checks)
    questions = [question_details(backend, caller, reviews[check.id], check) for check in checks if check.id in reviews]
    return JobDetails(job, _progress(job, checks, reviews), questions, _sent_back(backend, job), log_of(backend, job))


def progress_of(backend: Backend, job: Job) -> Progress:
    checks = _open_checks(backend, job)
    return _progress(job, checks, _open_reviews(backend, checks))


def _progress(job: Job, checks: list[Check], reviews: dict[str, Review]) -> Progress:
    busy = job.state is State.PLANNING or any(check.status is Status.RUNNING for check in checks)
    return Progress(busy, unsent_mails=sum(len(review.untold) for review in reviews.values()))


def _sent_back(backend: Backend, job: Job) -> Check | None:
    last = load(backend.store, Check, Check.at(job.last_check)) if job.last_check else None
    if last and last.outcome is Outcome.SENT_BACK:
        return last.but(refusal=gate.refusal_to_show(job, last))
    return None


def _open_reviews(backend: Backend, checks: list[Check]) -> dict[str, Review]:
    """The checks' reviews that have no answer yet, by check id."""
    found = (find(backend.store, Review, Review.at(check.id)) for check in checks)
    return {review.check_id: review for review in found if review and not review.answer}


def _open_checks(backend: Backend, job: Job) -> list[Check]:
    """The checks of the job's open hazards, and then its open check."""
    ids = dict.fromkeys(filter(None, (*job.hazards, job.open_check)))
    return [load(backend.store, Check, Check.at(check_id)) for check_id in ids]
