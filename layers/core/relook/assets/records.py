"""What is stored about assets beyond their checks: findings, wear, and how far the daily digest has come."""

from collections.abc import Iterator
from datetime import date, datetime
from enum import StrEnum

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
    PLANNED = "planned"  # a repair is
    ACCEPTED = "accepted"  # it may stay, as long as it does not grow
    CLOSED = "closed"  # by a photo of the repair
    WITHDRAWN = "withdrawn"  # without one: it was a mistake, or the asset is gone


class Closure(Value):
    check_id: str  # of the closing photo; empty for a finding that was withdrawn
    person: str
    at: datetime


class FindingSize(Value):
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


class Finding(Record):
    id: str  # that of the check which found it, and which holds the evidence
    subject_id: str
    view_id: str
    site: str
    kind: Kind
    severity: Severity
    note: str
    opened_by: str
    opened_at: datetime
    status: FindingStatus = FindingStatus.OPEN
    owner_id: str = ""
    owner: str = ""
    mail_owner_at: datetime | None = None  # until they have been told
    sizes: tuple[FindingSize, ...] = ()  # when it was found, and at each growth; none if the photo gave no outline
    updates: tuple[FindingUpdate, ...] = ()
    closure: Closure | None = None

    @staticmethod
    def at(subject_id: str, finding_id: str = "") -> Key:
        return in_subject(subject_id, f"finding#{finding_id}")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id, self.id)

    def updated(
        self, status: FindingStatus, person: str, at: datetime, note: str = "", check_id: str = ""
    ) -> "Finding":
        update = FindingUpdate(at=at, person=person, status=status, owner=self.owner, note=note, check_id=check_id)
        ended = status in (FindingStatus.CLOSED, FindingStatus.WITHDRAWN)
        closure = Closure(check_id=check_id, person=person, at=at) if ended else None
        return self.but(status=status, closure=closure, updates=(*self.updates, update)[-MAX_KEPT:])

    def listings(self) -> Iterator[Stored]:
        yield FindingEntry.model_validate(self, from_attributes=True)
        if self.mail_owner_at:
            yield Timer(clock="owners", at=self.mail_owner_at, check_id=self.id)
        about = (self.id, self.subject_id)
        yield WebhookEvent.of(
            Topic.FINDING_OPENED, self.opened_at, *about, view_id=self.view_id, kind=self.kind, person=self.opened_by
        )
        if self.closure:
            yield WebhookEvent.of(
                Topic.FINDING_CLOSED, self.closure.at, *about, view_id=self.view_id, person=self.closure.person
            )


class Wear(Record):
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
    """Spares every other sweep of the day a look at each person."""

    wake_at: datetime

    @property
    def key(self) -> Key:
        return DIGEST_CLOCK


class Subscription(Record):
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
