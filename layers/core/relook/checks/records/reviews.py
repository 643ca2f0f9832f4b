"""A review: the question that a check puts to a person, and the answer."""

import json
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import TypeVar

from relook.checks.records.checks import Check
from relook.checks.records.subjects import Subject, View
from relook.checks.records.traces import Facts
from relook.messages import MessageStr
from relook.platform.backends.store import Key, Store
from relook.platform.i18n import _
from relook.platform.records import Record, Stored, Timer, Value, find, sortable_time
from relook.platform.records.events import Topic, WebhookEvent
from relook.results import Box, Severity

QUEUE = Key("reviews", "")


class Question(StrEnum):
    """What a review asks. `wording.QUESTIONS` has each one's sentence."""

    CHANGE = "change"
    DOUBT = "doubt"
    UNMATCHED = "unmatched"  # the label is right and the picture is not: it may be wrecked or gone
    REFUSED = "refused"  # too many refusals in a row
    BASELINE = "baseline"  # sent to be the baseline, but it could not be taken as one
    FAILED = "failed"
    DISPUTED = "disputed"  # the photographer does not accept the verdict
    REPORTED = "reported"  # a person marked damage on the photo
    REPAIR = "repair"  # sent to close a finding
    READING = "reading"  # the photo needed nobody, but an answer is out of limits or was left blank
    STEP = "step"  # this and the next two are about a job
    SIGN_OFF = "sign_off"
    HAZARD = "hazard"
    LOT = "lot"  # this and the next are about a station's result, and have no check behind them
    PART = "part"

    @property
    def has_check(self) -> bool:
        return self not in (Question.LOT, Question.PART)


# Jobs and parts have review pages of their own. This is the last part of their address, after `/reviews/{id}/`.
DECIDED_AT = {
    Question.STEP: "job",
    Question.SIGN_OFF: "job",
    Question.HAZARD: "job",
    Question.LOT: "part",
    Question.PART: "part",
}


class Urgency(StrEnum):
    """How far an unanswered review has escalated, in the order in which it does."""

    ASKED = "asked"
    REMINDED = "reminded"
    STAND_IN = "stand_in"
    OVERDUE = "overdue"


class Answer(Value):
    """A person's decision on a review."""

    confirmed: bool
    reason: str
    add_reference: bool = False
    ignore: tuple[Box, ...] = ()  # on the photo; they became ignore zones with the decision
    separate: bool = False  # a defect of its own, though it touches a known one
    harmless: bool = False  # what a closing photo shows beside the repair opens no finding
    readings_confirmed: bool | None = None  # the decision on faults in the readings, beside that on the photo
    settled_by: str = ""  # the closing photo that answered this review, by showing its damage repaired
    person_id: str
    person: str
    signed_in: bool  # False by the link in a mail
    at: datetime

    @property
    def facts(self) -> Facts:
        """The answer as the trace holds it. Later fields are left out unless set, so that old traces still match."""
        optional = self.model_dump(include={"separate", "harmless", "settled_by"})
        optional["ignore"] = json.dumps(self.ignore) if self.ignore else ""
        unasked = ["readings_confirmed"] if self.readings_confirmed is None else []
        facts = self.model_dump(exclude={"at", *optional, *unasked})
        return facts | {name: value for name, value in optional.items() if value}


class QueueEntry(Stored):
    """An unanswered review in the queue."""

    check_id: str
    subject_id: str
    site: str
    title: str
    question: Question
    severity: Severity
    critical: bool
    urgency: Urgency
    picture_key: str
    opened_at: datetime
    detail: str | None = None

    @property
    def key(self) -> Key:
        """Sorts the most severe first, and the oldest first among equals."""
        return Key(
            QUEUE.partition,
            f"{Severity.CRITICAL.rank - self.severity.rank}#{sortable_time(self.opened_at)}#{self.check_id}",
        )


class Review(Record):
    """A question to a person about a check, a part or a lot, and its answer once there is one."""

    check_id: str
    subject_id: str
    site: str
    title: str  # as it was at the opening; `with_current_title` follows a renaming
    detail: str | None = None  # what follows the subject's name in the title, where that is not a view's name
    question: Question
    severity: Severity
    critical: bool  # only someone signed in may decide it
    picture_key: str
    opened_at: datetime
    reported: tuple[MessageStr, ...] = ()  # lines for its mail: what was found or reported, and by whom
    urgency: Urgency = Urgency.ASKED
    schedule: tuple[datetime, datetime, datetime]  # of the reminder, the stand-in, and falling overdue
    untold: tuple[str, ...] = ()  # people who are yet to be mailed about the present urgency
    wake_at: datetime | None
    answer: Answer | None = None
    joined: tuple[str, ...] = ()  # later checks of the view that show the same, and opened no review of their own

    @staticmethod
    def at(check_id: str) -> Key:
        return Key(f"check#{check_id}", "review")

    @property
    def key(self) -> Key:
        return self.at(self.check_id)

    def listings(self) -> Iterator[Stored]:
        about = (self.check_id, self.subject_id)
        yield WebhookEvent.of(
            Topic.REVIEW_OPENED,
            self.opened_at,
            *about,
            question=self.question,
            severity=self.severity,
            critical=self.critical,
        )
        if answer := self.answer:
            yield WebhookEvent.of(
                Topic.REVIEW_DECIDED,
                answer.at,
                *about,
                confirmed=answer.confirmed,
                reason=answer.reason,
                person=answer.person,
            )
        else:
            yield QueueEntry.model_validate(self, from_attributes=True)
            if self.wake_at:
                yield Timer(clock="reviews", at=self.wake_at, check_id=self.check_id)


Titled = TypeVar("Titled", Review, QueueEntry)


def with_current_title(store: Store, review: Titled) -> Titled:
    """The review under the names that its subject and its view have now. Whatever shows a title reads it here."""
    if not review.subject_id:
        return review.but(title=_("Unidentified photo"))
    subject = find(store, Subject, Subject.at(review.subject_id))
    detail = review.detail if review.question in DECIDED_AT else _view_name(store, review.check_id)
    if subject is None or detail is None:
        return review
    return review.but(title=f"{subject.name} · {detail}" if detail else subject.name)


def _view_name(store: Store, check_id: str) -> str:
    check = find(store, Check, Check.at(check_id))
    view = find(store, View, View.at(check.subject_id, check.view_id)) if check and check.view_id else None
    return view.name if view else ""
