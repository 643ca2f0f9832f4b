"""What is stored about assets beyond their checks: findings, wear, and how far the daily digest has come."""

from collections.abc import Iterator
from datetime import date, datetime
from enum import StrEnum

from pydantic import BaseModel, Field

from relook.checks.geometry import Outline
from relook.checks.records.subjects import in_subject
from relook.platform.backends.store import Key, Store
from relook.platform.records import Record, Stored, Timer, Value, find, sortable_time
from relook.platform.records.events import Topic, WebhookEvent
from relook.results import Kind, Severity

OPEN_FINDINGS = Key("findings", "")
ENDED_FINDINGS = Key("findings#ended", "")
MAX_KEPT = 100  # of a finding's sizes and of its updates; the first size always stays


class FindingStatus(StrEnum):
    OPEN = "open"
    PLANNED = "planned"  # a repair is planned
    ACCEPTED = "accepted"  # it may stay, as long as it does not grow
    CLOSED = "closed"  # it was repaired
    WITHDRAWN = "withdrawn"  # it was a mistake

    @property
    def is_ended(self) -> bool:
        return self in (FindingStatus.CLOSED, FindingStatus.WITHDRAWN)


class Closure(Value):
    """Who closed or withdrew a finding, and when."""

    check_id: str  # of the closing photo; empty if there is none
    person: str
    at: datetime


class FindingSize(Value):
    """How large a finding was on one confirmed photo."""

    check_id: str
    captured_at: datetime
    area_share: float  # of the photo that it was first seen on


class FindingUpdate(Value):
    """The finding as someone left it."""

    at: datetime
    person: str
    status: FindingStatus
    owner: str
    note: str = ""
    check_id: str = ""  # if it is a confirmed or closing photo that made the update


class FindingEntry(Stored):
    """A finding in the list of open ones, most severe first, or in that of ended ones, by time."""

    id: str
    subject_id: str
    site: str
    status: FindingStatus
    owner_id: str
    severity: Severity
    opened_at: datetime
    closure: Closure | None

    @property
    def key(self) -> Key:
        if self.closure:
            return Key(ENDED_FINDINGS.partition, f"{sortable_time(self.closure.at)}#{self.id}")
        rank = Severity.CRITICAL.rank - self.severity.rank
        return Key(OPEN_FINDINGS.partition, f"{rank}#{sortable_time(self.opened_at)}#{self.id}")


class FindingFields(BaseModel):
    """The fields that a stored finding and the API's answer about it share."""

    id: str = Field(description="Also the id of the check that holds the evidence.")
    subject_id: str
    view_id: str
    kind: Kind
    severity: Severity
    note: str
    status: FindingStatus = FindingStatus.OPEN
    owner_id: str = ""
    owner: str = ""
    opened_by: str
    opened_at: datetime
    closure: Closure | None = None


class Finding(Record, FindingFields):
    """Damage that a reviewer has confirmed."""

    site: str
    mail_owner_at: datetime | None = None  # None once the owner has been mailed
    sizes: tuple[FindingSize, ...] = ()  # by the time of the photo; none if the first gave no outline
    updates: tuple[FindingUpdate, ...] = ()
    # All of the damage that has been confirmed, in fractions of the baseline with this number. A baseline's marks say
    # only what that baseline shows, which is less after a rollback. In format 1 there are only the marks.
    outlines: tuple[Outline, ...] = ()
    outlines_baseline: int = 0

    @staticmethod
    def at(subject_id: str, finding_id: str = "") -> Key:
        return in_subject(subject_id, f"finding#{finding_id}")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id, self.id)

    @property
    def growth(self) -> float:
        """Its latest area over its first."""
        areas = [size.area_share for size in self.sizes if size.area_share]
        return round(areas[-1] / areas[0], 3) if areas else 1.0

    @property
    def latest_check_id(self) -> str:
        """The check that shows it at its largest."""
        return self.sizes[-1].check_id if self.sizes else self.id

    def updated(
        self, status: FindingStatus, person: str, at: datetime, note: str = "", check_id: str = ""
    ) -> "Finding":
        """The finding with this status, and with an update in its history that says so."""
        update = FindingUpdate(at=at, person=person, status=status, owner=self.owner, note=note, check_id=check_id)
        closure = Closure(check_id=check_id, person=person, at=at) if status.is_ended else None
        return self.but(status=status, closure=closure, updates=(*self.updates, update)[-MAX_KEPT:])

    def listings(self) -> Iterator[Stored]:
        yield FindingEntry.model_validate(self, from_attributes=True)
        if self.mail_owner_at:
            yield Timer(clock="owners", at=self.mail_owner_at, check_id=self.id)
        yield self._event(Topic.FINDING_OPENED, self.opened_at, self.opened_by, kind=self.kind)
        was_ended = False
        for update in self.updates:
            if update.status.is_ended:
                yield self._event(Topic.FINDING_CLOSED, update.at, update.person, status=update.status)
            elif was_ended:
                yield self._event(Topic.FINDING_OPENED, update.at, update.person, kind=self.kind, reopened=True)
            was_ended = update.status.is_ended

    def _event(self, topic: Topic, at: datetime, person: str, **facts: str | bool) -> WebhookEvent:
        return WebhookEvent.of(topic, at, self.id, self.subject_id, view_id=self.view_id, person=person, **facts)


class Wear(Record):
    """How far one inspection was from the view's anchor: a point in the plots of slow decay."""

    subject_id: str
    view_id: str
    anchor: int
    check_id: str
    captured_at: datetime
    changed_share: float  # of the picture: confirmed since the anchor, or logged by this check
    # The largest even shift in contrast, colour or heat, where 1 is the least that raises a doubt. None if this
    # photo was not held against the anchor.
    fading: float | None

    @staticmethod
    def since(subject_id: str, view_id: str, anchor: int) -> Key:
        return in_subject(subject_id, f"wear#{view_id}#{anchor:06}#")

    @property
    def key(self) -> Key:
        under = self.since(self.subject_id, self.view_id, self.anchor)
        return Key(under.partition, f"{under.sort}{sortable_time(self.captured_at)}#{self.check_id}")


DIGEST_CLOCK = Key("service", "digest")


class DigestClock(Record):
    """When digests are next due, so that the day's other sweeps need not read every person."""

    wake_at: datetime

    @property
    def key(self) -> Key:
        return DIGEST_CLOCK


class Subscription(Record):
    """Whether a person wants the daily digest, and which days they have had."""

    person_id: str
    wanted: bool = True
    tried_on: date = date.min  # written before the mail is sent, so that no day has two
    told_through: date | None = None  # written after, so that a day that was lost is in the next digest

    @property
    def key(self) -> Key:
        return Key(f"mailed#{self.person_id}", "digest")


def subscription_of(store: Store, person_id: str) -> Subscription:
    blank = Subscription(person_id=person_id)
    return find(store, Subscription, blank.key) or blank


class CreatedSamples(Record):
    """The drawn samples that were ever created here, so that a deleted one stays deleted."""

    slugs: tuple[str, ...] = ()

    @property
    def key(self) -> Key:
        return Key("service", "samples")
