"""Gathers what a job's page and API answer show: its open questions, its log, and what the caller may do."""

from dataclasses import dataclass

from relook.checks.details import CheckDetails, check_details
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.reviews import Review
from relook.checks.review_mail import was_mailed
from relook.jobs import gate
from relook.jobs.answers import may_answer
from relook.jobs.qualification import why_not_qualified
from relook.jobs.records.jobs import Job, LogEntry, State
from relook.jobs.sign_off import AssetLink, Closing, link_of
from relook.jobs.steps import log_of
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records import find, load
from relook.policy.ledger import Refusal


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
    link: AssetLink | None
    not_qualified: Refusal | None  # why the caller may not work on it

    @property
    def ghost_key(self) -> str:
        """The picture to line the next photo up with. One that is to close a finding must show the finding's view."""
        job, baseline_key = self.job, self.link.baseline_key if self.link else ""
        if job.scene:
            return baseline_key if job.at_sign_off and baseline_key else job.scene.photo.picture_key
        return job.reference.picture_key if job.reference else baseline_key


def job_details(backend: Backend, caller: Caller, job: Job) -> JobDetails:
    checks = _open_checks(backend, job)
    reviews = _open_reviews(backend, checks)
    questions = [question_details(backend, caller, reviews[check.id], check) for check in checks if check.id in reviews]
    link = link_of(backend.store, job)
    progress, not_qualified = _progress(job, link, checks, reviews), why_not_qualified(job, caller.person)
    return JobDetails(job, progress, questions, sent_back(backend, job), log_of(backend, job), link, not_qualified)


def progress_of(backend: Backend, job: Job) -> Progress:
    checks = _open_checks(backend, job)
    return _progress(job, link_of(backend.store, job), checks, _open_reviews(backend, checks))


def _progress(job: Job, link: AssetLink | None, checks: list[Check], reviews: dict[str, Review]) -> Progress:
    busy = job.state is State.PLANNING or any(check.status is Status.RUNNING for check in checks)
    busy = busy or (link is not None and link.closing is Closing.CHECKING)
    return Progress(busy, unsent_mails=sum(len(review.untold) for review in reviews.values()))


def sent_back(backend: Backend, job: Job) -> Check | None:
    """The present step's last photo if it was sent back, with the refusal to show for it."""
    last = load(backend.store, Check, Check.at(job.last_check)) if job.last_check else None
    if not (last and last.outcome is Outcome.SENT_BACK):
        return None
    review = find(backend.store, Review, Review.at(last.id)) if gate.is_sign_off(last) else None
    if review and (answer := review.answer):
        why = Message("{person} did not sign it off: “{reason}”", person=answer.person, reason=answer.reason)
        return last.but(refusal=Refusal("rejected", why))
    return last.but(refusal=gate.refusal_to_show(job, last))


def _open_reviews(backend: Backend, checks: list[Check]) -> dict[str, Review]:
    """The checks' reviews that have no answer yet, by check id."""
    found = (find(backend.store, Review, Review.at(check.id)) for check in checks)
    return {review.check_id: review for review in found if review and not review.answer}


def _open_checks(backend: Backend, job: Job) -> list[Check]:
    """The checks of the job's open hazards, and then its open check."""
    ids = dict.fromkeys(filter(None, (*job.hazards, job.open_check)))
    return [load(backend.store, Check, Check.at(check_id)) for check_id in ids]
