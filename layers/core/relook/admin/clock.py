"""Putting stored times right after a local server's clock has run ahead, and has been set back.

Otherwise views would not fall due, and mail and webhooks would wait, until the clock had caught up. Times in signed
traces, and in the history that repeats them, stay as they were recorded.
"""

import logging
from collections.abc import Iterator
from datetime import datetime, timedelta

from relook.admin.records import BOOKMARKS, WEBHOOKS, Bookmark, ClockReading, Delivery, DeliveryStatus, Webhook
from relook.assets.records import DIGEST_CLOCK, DigestClock, Finding, subscription_of
from relook.assets.reports.digest import DigestDays
from relook.checks.records.checks import CLOCK_SLACK, Check, CheckEntry, Outcome
from relook.checks.records.questions import ReadingState
from relook.checks.records.reviews import QUEUE, QueueEntry, Review
from relook.checks.records.subjects import SubjectEntry, SubjectList, View
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.records import Record, Timer, find, load, save, scan
from relook.platform.records.people import CREDENTIAL_EXPIRIES, PEOPLE, Credential, CredentialExpiry, MailCount, Person
from relook.platform.records.tasks import TASK_TIMERS, Task, TaskTimer

log = logging.getLogger(__name__)

DAY = timedelta(days=1)
_INSPECTIONS = (Outcome.BASELINE, Outcome.UNCHANGED, Outcome.LOGGED, Outcome.CONFIRMED, Outcome.DISMISSED)


def watch_clock(backend: Backend) -> None:
    """Notes the time. If the last note is later than that, or there is none, it first corrects future times."""
    store, now = backend.store, backend.now()
    last = find(store, ClockReading, ClockReading(at=now).key)
    if last and abs(now - last.at) < CLOCK_SLACK:
        return
    if last and last.at > now:
        log.warning("The clock was set back from %s. Stored times that lie ahead are being corrected.", last.at)
    if last is None or last.at > now:
        for corrections in (_views, _people, _credentials, _timers, _reviews, _webhooks, _daily_work):
            for record in list(corrections(store, now)):
                save(store, record)
    save(store, last.but(at=now) if last else ClockReading(at=now))


# Each of these gives the records of one kind that hold a future time, corrected.


def _views(store: Store, now: datetime) -> Iterator[Record]:
    """An inspection in the future is disregarded: the one before it counts."""
    for which in (SubjectList.ASSET, SubjectList.RETIRED):
        for subject in scan(store, SubjectEntry, SubjectEntry.all(which)):
            for view in scan(store, View, View.at(subject.id)):
                corrected = view.but(created_at=min(view.created_at, now))
                if view.inspected_at and view.inspected_at > now + CLOCK_SLACK:
                    corrected = corrected.but(inspected_at=_last_inspection(store, view, now))
                if corrected != view:
                    yield corrected


def _last_inspection(store: Store, view: View, now: datetime) -> datetime | None:
    newest_first = scan(store, CheckEntry, CheckEntry.all(view.subject_id, view.id), reverse=True)
    times = (entry.captured_at for entry in newest_first if _is_inspection(entry))
    return next((time for time in times if time <= now), None)


def _is_inspection(entry: CheckEntry) -> bool:
    is_answered = entry.outcome in _INSPECTIONS and entry.readings_state is not ReadingState.MISSING
    return entry.usable and (is_answered or entry.outcome is Outcome.READING_CONFIRMED)


def _people(store: Store, now: datetime) -> Iterator[Record]:
    """Someone who was invited in the future has as many days as they were given, from now."""
    days = DigestDays.of(store)
    for person in scan(store, Person, PEOPLE):
        if (ahead := person.created_at - now) > CLOCK_SLACK:
            yield person.but(created_at=now, expires_at=person.expires_at and person.expires_at - ahead)
        count = find(store, MailCount, MailCount(person_id=person.id, since=now).key)
        if count and count.since > now:
            yield count.but(since=now, mails=0)
        today = days.today(person.site, now)
        if (subscription := subscription_of(store, person.id)).tried_on > today:
            yield subscription.but(tried_on=today, told_through=today - DAY)


def _credentials(store: Store, now: datetime) -> Iterator[Record]:
    for entry in scan(store, CredentialExpiry, CREDENTIAL_EXPIRIES):
        credential = load(store, Credential, Credential.at_hash(entry.sha256))
        if (ahead := credential.minted_at - now) > CLOCK_SLACK:
            yield credential.but(minted_at=now, expires_at=entry.at - ahead)


def _timers(store: Store, now: datetime) -> Iterator[Record]:
    """A timer that is over a day away runs out now. Its owner sets it again, if that was too early."""
    far = now + DAY + CLOCK_SLACK
    for timer in scan(store, Timer, Timer.all("checks")):
        if timer.at > far:
            check = load(store, Check, Check.at(timer.check_id))
            yield check.but(wake_at=now, upload_until=min(check.upload_until, far))
    for timer in scan(store, Timer, Timer.all("owners")):
        if timer.at > far:
            subject_id = load(store, Check, Check.at(timer.check_id)).subject_id
            yield load(store, Finding, Finding.at(subject_id, timer.check_id)).but(mail_owner_at=now)
    for task_timer in scan(store, TaskTimer, TASK_TIMERS):
        if task_timer.at > far:
            yield load(store, Task, Task.at(task_timer.task_id)).but(wake_at=now)


def _reviews(store: Store, now: datetime) -> Iterator[Record]:
    """A review that was opened in the future gets its reminders as if it had been opened now."""
    for entry in scan(store, QueueEntry, QUEUE):
        review = load(store, Review, Review.at(entry.check_id))
        if now + CLOCK_SLACK < review.opened_at <= review.schedule[0]:
            schedule = tuple(now + (moment - review.opened_at) for moment in review.schedule)
            yield review.but(schedule=schedule, wake_at=review.wake_at and now)
        elif review.wake_at and review.wake_at > max(now + DAY, *review.schedule):
            yield review.but(wake_at=now)


def _webhooks(store: Store, now: datetime) -> Iterator[Record]:
    for webhook in scan(store, Webhook, WEBHOOKS):
        if webhook.created_at > now:  # it gets only the events that follow this time
            yield webhook.but(created_at=now)
        for delivery in scan(store, Delivery, Delivery.at(webhook.id)):
            if delivery.status is DeliveryStatus.PENDING and delivery.wake_at > now + DAY:
                yield delivery.but(wake_at=now)


def _daily_work(store: Store, now: datetime) -> Iterator[Record]:
    """The digest's timer, and retention's bookmarks."""
    if (clock := find(store, DigestClock, DIGEST_CLOCK)) and clock.wake_at > now + DAY + CLOCK_SLACK:
        yield clock.but(wake_at=now)
    for key in BOOKMARKS:
        if (bookmark := find(store, Bookmark, key)) and bookmark.day > now.date():
            yield bookmark.but(day=now.date(), after=None)
