"""Turning each stored event into one delivery for every webhook that wants it."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from pydantic import BaseModel, JsonValue

from relook.admin.delivery import deliver, next_due
from relook.admin.records import TRIAL_SUBJECT_ID, WEBHOOKS, Delivery, Webhook
from relook.checks.records.subjects import Subject
from relook.platform.backends import Backend
from relook.platform.backends.store import MAX_WRITES, Conflict, Delete, Write
from relook.platform.records import find, scan, writes_for
from relook.platform.records.events import WEBHOOK_EVENTS, WebhookEvent

# The page of what an event is about, by the first word of its topic.
_PAGES = {
    "check": "checks/{id}",
    "review": "reviews/{id}",
    "finding": "findings/{id}",
    "view": "subjects/{subject_id}/views/{id}",
    "job": "jobs/{id}",
    "lot": "lots/{id}",
}
_SUBJECT_FIELDS = {"id", "name", "tag", "site", "use"}


class EventBody(BaseModel):
    """The JSON that a webhook is sent."""

    type: str
    timestamp: datetime
    data: dict[str, JsonValue]


def event_body(backend: Backend, event: WebhookEvent, subject: Subject | None) -> EventBody:
    """An event's JSON. Its links need a key, since a signed address would outlive a revocation and end up in logs."""
    noun = event.topic.partition(".")[0]
    page = _PAGES[noun].format(id=event.about, subject_id=event.subject_id)
    about: dict[str, JsonValue] = {
        "id": event.about,
        "url": f"{backend.public_url}/{page}",
        "subject": subject.model_dump(mode="json", include=_SUBJECT_FIELDS) if subject else None,
    }
    if noun == "finding":
        about["picture_url"] = f"{backend.public_url}/api/findings/{event.about}/picture"
    facts = event.model_dump(mode="json")["facts"]
    return EventBody(type=event.topic, timestamp=event.at, data=about | facts)


EVENTS_PER_SWEEP = 1000  # the rest waits for the next, so that a backlog holds up no reminder


def fan_out_events(backend: Backend) -> None:
    """Makes the deliveries of stored events, and starts sending those that are due.

    An event is deleted in the transaction that writes its deliveries, so none is lost or doubled.
    """
    backlog = list(islice(scan(backend.store, WebhookEvent, WEBHOOK_EVENTS), EVENTS_PER_SWEEP))
    webhooks = list(scan(backend.store, Webhook, WEBHOOKS))  # second, so that none older than the event is missed
    try:
        writes: list[Write] = []
        for event in backlog:
            own = [*writes_for(*_deliveries(backend, event, webhooks)), Delete(event.key, expected=1)]
            if len(writes) + len(own) > MAX_WRITES:
                backend.store.transact(writes)
                writes = []
            writes += own
        backend.store.transact(writes)
    except Conflict:
        return  # another sweep is at it
    for webhook in webhooks:
        if webhook.deleted or next_due(backend, webhook.id):
            backend.workers.start(deliver, webhook.id)


def _deliveries(backend: Backend, event: WebhookEvent, webhooks: Sequence[Webhook]) -> list[Delivery]:
    wanting = [
        each for each in webhooks if event.topic in each.topics and each.created_at <= event.at and not each.deleted
    ]
    if not wanting or event.subject_id == TRIAL_SUBJECT_ID:
        return []
    subject = find(backend.store, Subject, Subject.at(event.subject_id))
    body = event_body(backend, event, subject).model_dump_json()
    deliveries = [
        Delivery(webhook_id=each.id, id=event.id, subject_id=subject.id if subject else "", body=body, wake_at=event.at)
        for each in wanting
        if each.site in ("", subject.site if subject else "")
    ]
    return [each for each in deliveries if backend.store.get(each.key) is None]
