"""Mails people about a review: at once, then a reminder, then to the stand-in, then that it is overdue."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from relook.checks.records.reviews import Review, Urgency, with_current_title
from relook.checks.wording import QUESTIONS
from relook.platform.backends import MAX_SUBJECT_LENGTH, Backend, Mail
from relook.platform.backends.store import Conflict
from relook.platform.i18n import _, translate, use_language
from relook.platform.records import find, load, retrying, save, scan
from relook.platform.records.people import PEOPLE, Access, Credential, MailCount, Person, language_of, mint
from relook.policy.review import ReviewPolicy

log = logging.getLogger(__name__)

LINK_LIFE = timedelta(days=14)  # outlasts a holiday; the review itself never expires
TRY_AGAIN_AFTER = timedelta(minutes=5)
TRY_CRITICAL_AGAIN_AFTER = timedelta(minutes=1)
# A round of inspections can open dozens of reviews in a minute, and SNS suspends an address at 10 mails a second.
# Critical reviews do not count towards this limit, and never wait for it.
MAILS_AT_ONCE = 3
BURST_WINDOW = timedelta(minutes=5)
MOST_IN_ONE_MAIL = 50


def schedule_from(opened_at: datetime, policy: ReviewPolicy) -> tuple[datetime, datetime, datetime]:
    """When the reminder goes, when the stand-in is asked, and when the review is overdue."""
    waits = sorted((policy.reminder_hours, policy.stand_in_hours, policy.overdue_hours))
    reminder, stand_in, overdue = (opened_at + timedelta(hours=hours) for hours in waits)
    return reminder, stand_in, overdue


def recipients(backend: Backend, site: str, urgency: Urgency) -> tuple[str, ...]:
    """The ids of the reviewers to mail at this urgency. If there are none, those of the administrators."""
    now = backend.now()
    people = [person for person in scan(backend.store, Person, PEOPLE) if person.active(now) and person.covers(site)]
    reviewers = [person for person in people if person.gets_reviews]
    if urgency is not Urgency.OVERDUE:
        reviewers = [person for person in reviewers if person.stand_in == (urgency is Urgency.STAND_IN)]
    admins = [person for person in people if person.role is Access.ADMIN]
    return tuple(person.id for person in reviewers or [admin for admin in admins if admin.email] or admins)


def was_mailed(backend: Backend, review: Review) -> bool:
    """Whether the review's mail has left for at least one reviewer's address."""
    mailed = set(recipients(backend, review.site, review.urgency)) - set(review.untold)
    people = (load(backend.store, Person, Person.at(person_id)) for person_id in mailed)
    return backend.notifier.sends_mail() and any(person.email for person in people)


def mail_review(backend: Backend, *check_ids: str) -> None:
    """Sends the mail that is due about reviews that have just opened.

    The critical ones go at once, in one mail. Each other one has a mail of its own, but past a person's first few in a
    burst the sweep sends them later.
    """
    due = [review for check_id in check_ids if (review := claim_due_review(backend, check_id))]
    mail_reviews(backend, (review for review in due if review.critical))
    for review in (review for review in due if not review.critical):
        for person_id in review.untold:
            if _may_mail_at_once(backend, person_id):
                _send(backend, person_id, [review])


def mail_reviews(backend: Backend, reviews: Iterable[Review]) -> None:
    """Sends each person one mail about all of these that are theirs. The reviews come from `claim_due_review`."""
    by_person: defaultdict[str, list[Review]] = defaultdict(list)
    for review in sorted(reviews, key=lambda review: (review.critical, review.severity.rank), reverse=True):
        for person_id in review.untold:
            by_person[person_id].append(review)
    for person_id, batch in by_person.items():
        _send(backend, person_id, batch[:MOST_IN_ONE_MAIL])


def claim_due_review(backend: Backend, check_id: str) -> Review | None:
    """The review, if its mail is due and this caller is the one to send it.

    Whoever moves the review's timer on does the sending, so two callers send one mail. What is not sent is due again
    shortly. A crash between sending a mail and noting it repeats the mail, which is better than losing it.
    """
    review, now = load(backend.store, Review, Review.at(check_id)), backend.now()
    if review.answer or review.wake_at is None or now < review.wake_at:
        return None
    urgency = list(Urgency)[sum(moment <= now for moment in review.schedule)]
    if urgency is not review.urgency:
        review = review.but(urgency=urgency, untold=recipients(backend, review.site, urgency))
    retry_at = now + (TRY_CRITICAL_AGAIN_AFTER if review.critical else TRY_AGAIN_AFTER)
    try:
        save(backend.store, review.but(wake_at=retry_at if review.untold else _next_mail_at(review)))
    except Conflict:
        return None
    return review


def _may_mail_at_once(backend: Backend, person_id: str) -> bool:
    """Counts one mail against the person's limit for a burst. False if the limit is reached."""

    def attempt() -> bool:
        now = backend.now()
        fresh = MailCount(person_id=person_id, since=now)
        count = find(backend.store, MailCount, fresh.key) or fresh
        if now - count.since >= BURST_WINDOW:
            count = count.but(since=now, mails=0)
        if count.mails >= MAILS_AT_ONCE:
            return False
        save(backend.store, count.but(mails=count.mails + 1))
        return True

    return retrying(attempt)


def _send(backend: Backend, person_id: str, reviews: Sequence[Review]) -> None:
    try:
        person = load(backend.store, Person, Person.at(person_id))
        if person.active(backend.now()):
            if person.email and not backend.notifier.enrol(person.email):
                return  # until they confirm their address
            _mail(backend, person, reviews)
        for review in reviews:
            _mark_mailed(backend, review.check_id, person_id)
    except Exception:
        log.exception("The mail about %d reviews to %s failed; it will be tried again", len(reviews), person_id)


def _mail(backend: Backend, person: Person, reviews: Sequence[Review]) -> None:
    minted = [mint(person, backend.now(), LINK_LIFE, review.check_id) for review in reviews]
    for _secret, credential in minted:
        save(backend.store, credential)
    links = [f"{backend.public_url}/enter/{credential.review_id}#{secret}" for secret, credential in minted]
    try:
        with use_language(language_of(backend.store, person.id)):
            titled = [with_current_title(backend.store, review) for review in reviews]
            backend.notifier.notify(_compose(person, titled, links))
    except Exception:
        for _secret, credential in minted:
            save(backend.store, delete=[load(backend.store, Credential, credential.key)])
        raise


def _compose(person: Person, reviews: Sequence[Review], links: Sequence[str]) -> Mail:
    first, *others = reviews
    more = _("{count} reviews.", count=len(reviews)) if others else ""
    subject = " ".join(f"{more} {_heading(first)}".split())
    paragraphs = []
    for review, link in zip(reviews, links, strict=True):
        invitation = _("See the photo and decide:") if review.picture_key else _("Look at the evidence and decide:")
        paragraphs += [
            _heading(review) if others else review.title,
            "\n".join(" ".join(translate(line).split()) for line in review.reported),
            translate(QUESTIONS[review.question]),
            f"{invitation}\n{link}",
            _("This one is critical, so you must be signed in to decide it.") if review.critical else "",
        ]
    paragraphs.append(
        _(
            "Each link here is for {name} alone and lasts {days} days. Opening it decides nothing.",
            name=person.name,
            days=LINK_LIFE.days,
        )
    )
    return Mail(person.email, subject[:MAX_SUBJECT_LENGTH], "\n\n".join(filter(None, paragraphs)) + "\n")


def _heading(review: Review) -> str:
    severity = translate(review.severity)
    headings = {
        Urgency.ASKED: _("Review ({severity})", severity=severity),
        Urgency.REMINDED: _("Reminder ({severity})", severity=severity),
        Urgency.STAND_IN: _("Stand-in review ({severity})", severity=severity),
        Urgency.OVERDUE: _("Overdue ({severity})", severity=severity),
    }
    return f"{headings[review.urgency]}: {review.title}"


def _mark_mailed(backend: Backend, check_id: str, person_id: str) -> None:
    def attempt() -> None:
        review = load(backend.store, Review, Review.at(check_id))
        untold = tuple(other for other in review.untold if other != person_id)
        save(backend.store, review.but(untold=untold, wake_at=review.wake_at if untold else _next_mail_at(review)))

    retrying(attempt)


def _next_mail_at(review: Review) -> datetime | None:
    """When the review's next mail is due, or None after the last."""
    return (*review.schedule, None)[list(Urgency).index(review.urgency)]
