"""The stages that turn to a person: Recapture, AskAgain and AskPerson."""

from collections.abc import Iterator
from datetime import timedelta

from relook.checks.lookup import policy_for, view_if_any, view_of
from relook.checks.progress import advance, pause
from relook.checks.records.checks import Check, Status
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import View
from relook.checks.review_mail import mail_review
from relook.checks.reviewing import new_review
from relook.checks.routes import Branch
from relook.checks.rules import FirstMail, ReviewRequest, rules_for
from relook.checks.wording import message_of
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.records import save
from relook.policy.ledger import Ledger
from relook.policy.review import may_send_back
from relook.results import Role, Severity


def recapture(backend: Backend, check: Check) -> Branch:
    """Sends the photo back with its instruction. After too many refusals in a row it goes to a reviewer instead."""
    # With no view or no picture a reviewer could do nothing with it, and nobody can take an old photo again.
    if check.loaded or not (check.view_id and check.photo):
        save(backend.store, advance(backend, check, Branch.SENT_BACK))
        return Branch.SENT_BACK
    view, ledger = view_of(backend.store, check), Ledger()
    send_back = may_send_back(view.refusals + 1, policy_for(backend.store, check, view).review, ledger)
    branch = Branch.SENT_BACK if send_back else Branch.REVIEW
    view = view.but(refusals=view.refusals + 1 if send_back else 0)
    save(backend.store, advance(backend, check, branch, ledger.decisions), view)
    return branch


def ask_again(backend: Backend, check: Check) -> Branch:
    """Waits for one more shot. That shot's check, or the sweep, moves this one on."""
    if check.faults_to_review:  # they must not wait, and the reviewer can settle the doubt too
        save(backend.store, advance(backend, check, Branch.REVIEW, facts={"why": "its readings need a reviewer"}))
        return Branch.REVIEW
    if check.status is not Status.AWAITING_SHOT:
        until = backend.now() + timedelta(hours=policy_for(backend.store, check).review.second_shot_hours)
        waiting = pause(backend, check, Status.AWAITING_SHOT, {"until": until.isoformat()})
        save(backend.store, waiting.but(wake_at=until))
    return Branch.WAIT


def stop_waiting(backend: Backend, check: Check, why: str) -> None:
    """Sends a check that waits for its second shot to a reviewer."""
    save(backend.store, advance(backend, check, Branch.REVIEW, facts={"why": why}))
    backend.runner.start(check.id)


def ask_person(backend: Backend, check: Check) -> Branch:
    """Opens a review and mails the reviewers, unless the photo joins an open one. Only a decision ends the wait."""
    if check.status is not Status.IN_REVIEW:
        view = view_if_any(backend.store, check)
        request = rules_for(view).question(backend, check, view)
        if request.joins:
            return _join(backend, request.check, request.joins)
        review = _review_for(backend, request, view)
        facts = {"question": review.question.value, "severity": review.severity.value}
        save(backend.store, pause(backend, request.check, Status.IN_REVIEW, facts), review, *request.records)
    mail_review(backend, check.id)
    return Branch.WAIT


def _join(backend: Backend, check: Check, review: Review) -> Branch:
    """Adds the check's photo to an open review. A decision that comes first makes this write fail and run again."""
    joined = advance(backend, check.but(joined_to=review.check_id), Branch.JOINED, facts={"review": review.check_id})
    save(backend.store, joined, review.but(joined=(*review.joined, check.id)))
    return Branch.JOINED


def _review_for(backend: Backend, request: ReviewRequest, view: View | None) -> Review:
    """A new review of the request, with its mails scheduled."""
    check = request.check
    review = new_review(
        backend,
        policy_for(backend.store, check, view).review,
        check_id=check.id,
        subject_id=check.subject_id,
        site=check.site,
        title=request.title,
        question=request.question,
        severity=request.severity,
        critical=request.severity is Severity.CRITICAL or _in_critical_zone(check, view),
        picture_key=check.evidence.picture_key if check.evidence else request.picture_key,
        reported=(*request.reported, *_mail_lines(check)),
    )
    if request.first_mail is FirstMail.AT_REMINDER:
        return review.but(untold=(), wake_at=review.schedule[0])
    if request.first_mail is FirstMail.ONLY_IF_CRITICAL and not review.critical:
        return review.but(untold=(), wake_at=None)
    return review


def _mail_lines(check: Check) -> Iterator[str]:
    """What the check found, what a model said of it, and who sent the photo."""
    if found := message_of(check.but(status=Status.IN_REVIEW)):
        yield found
    if zones := dict.fromkeys(region.zone for region in check.regions if region.role is Role.CRITICAL and region.zone):
        yield Message("In a critical zone: {zones}", zones=", ".join(zones))
    if check.opinion and check.opinion.verdict:
        yield Message("The model {model} said: “{words}”", model=check.opinion.model, words=check.opinion.reason)
    if check.photo and check.sender:
        yield Message("Photo sent by {person}.", person=check.sender)


def _in_critical_zone(check: Check, view: View | None) -> bool:
    if check.regions:
        return any(region.role is Role.CRITICAL for region in check.regions)
    # With no region to go by, the question is about the whole view.
    return view is not None and any(zone.role is Role.CRITICAL for zone in view.zones)
