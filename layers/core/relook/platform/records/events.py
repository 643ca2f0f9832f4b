"""Events for webhooks. Each is stored until the sweep has passed it on.

An event is a list entry of the record that it is about, so the two are written in one transaction.
"""

import hashlib
import re
from datetime import datetime
from enum import StrEnum
from typing import Self

from pydantic import JsonValue

from relook.platform.backends.store import Key
from relook.platform.records import Stored, sortable_time

WEBHOOK_EVENTS = Key("news", "")

Fact = str | int | float | bool | list[str] | list[dict[str, JsonValue]] | None


class Topic(StrEnum):
    CHECK_FINISHED = "check.finished"
    CHECK_READINGS = "check.readings"
    REVIEW_OPENED = "review.opened"
    REVIEW_DECIDED = "review.decided"
    FINDING_OPENED = "finding.opened"
    FINDING_CHANGED = "finding.changed"
    FINDING_CLOSED = "finding.closed"
    VIEW_OVERDUE = "view.overdue"
    JOB_STOPPED = "job.stopped"
    JOB_FINISHED = "job.finished"
    LOT_HELD = "lot.held"
    LOT_RELEASED = "lot.released"


class WebhookEvent(Stored):
    topic: Topic
    at: datetime
    about: str  # the id of the check, review, finding, view, job or lot
    subject_id: str
    facts: dict[str, Fact]

    @classmethod
    def of(cls, topic: Topic, at: datetime, about: str, subject_id: str, **facts: Fact) -> Self:
        """An event. Give only facts that never change: an entry that changes is written, and so sent, again."""
        return cls(topic=topic, at=at, about=about, subject_id=subject_id, facts=facts)

    @property
    def key(self) -> Key:
        return Key(WEBHOOK_EVENTS.partition, f"{sortable_time(self.at)}#{self.topic}#{self.about}")

    @property
    def id(self) -> str:
        return event_id(self.at, self.key.sort)


def event_id(at: datetime, what: str) -> str:
    """An id that sorts by time. It has no full stop, since that separates the fields of a signature."""
    return f"{re.sub(r'[^0-9]', '', sortable_time(at))}-{hashlib.sha256(what.encode()).hexdigest()[:16]}"
