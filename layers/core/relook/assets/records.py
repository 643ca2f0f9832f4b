"""What is stored about assets beyond their checks: findings, wear, lapses, and how far the digest has come."""

from collections.abc import Iterator
from datetime import date, datetime
from enum import StrEnum

from pydantic import BaseModel, Field

from relook.checks.geometry import Outline
from relook.checks.records.subjects import in_subject
from relook.platform.backends.store import Key, Store
from relook.platform.records import OwnedKey, Record, Stored, Timer, Value, find, sortable_time
from relook.platform.records.events import Fact, Topic, WebhookEvent
from relook.results import Heat, Kind, Severity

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


class ReportedPlace(Value):
    """Where the box that a person drew lies on a baseline."""

    baseline: int
    outline: Outline


class FindingTerms(Value):
    """What people decide about a finding, besides its status and its owner."""

    kind: Kind
    severity: Severity
    due_on: date | None = None
    work_order: str = ""


class FindingUpdate(Value):
    """The finding as someone left it."""

    at: datetime
    person: str
    status: FindingStatus
    owner: str
    note: str = ""
    check_id: str = ""  # if it is a confirmed or closing photo that made the update
    terms: FindingTerms | None = Field(default=None, description="Null in an update that an older relook made.")
    before: dict[str, str] = Field(default={}, description="The earlier value of each field that the update changed.")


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
    due_on: date | None = None
    work_order: str = ""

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
    due_on: date | None = Field(default=None, description="The last day for its repair, at its site.")
    work_order: str = Field(default="", description="Its number in a maintenance system.")
    reported_by: str = Field(default="", description="Who marked it on a photo. Empty if a comparison found it.")
    heat: Heat | None = Field(default=None, description="On its latest confirmed photo, if that holds temperatures.")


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
    reported_place: ReportedPlace | None = None
    opened_as: FindingTerms = Field(
        default_factory=lambda own: FindingTerms(kind=own["kind"], severity=own["severity"])
    )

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

    @property
    def terms(self) -> FindingTerms:
        return FindingTerms.model_validate(self, from_attributes=True)

    def updated(
        self, status: FindingStatus, person: str, at: datetime, note: str = "", check_id: str = "", **fields: object
    ) -> "Finding":
        """The finding with this status and these other `fields`, and with an update in its history that says so."""
        closure = Closure(check_id=check_id, person=person, at=at) if status.is_ended else None
        after = self.but(status=status, closure=closure, **fields)
        changed = (name for name in _TRACKED if getattr(self, name) != getattr(after, name))
        update = FindingUpdate(
            at=at,
            person=person,
            status=status,
            owner=after.owner,
            note=note,
            check_id=check_id,
            terms=after.terms,
            before={name: str(getattr(self, name) or "") for name in changed},
        )
        return after.but(updates=(*self.updates, update)[-MAX_KEPT:])

    def updates_and_reopenings(self) -> Iterator[tuple[FindingUpdate, bool]]:
        """Each update, oldest first, with whether it reopened the finding."""
        status = FindingStatus.OPEN
        for update in self.updates:
            yield update, FindingStatus(update.before.get("status", status)).is_ended and not update.status.is_ended
            status = update.status

    def listings(self) -> Iterator[Stored]:
        yield FindingEntry.model_validate(self, from_attributes=True)
        if self.mail_owner_at:
            yield Timer(clock="owners", at=self.mail_owner_at, check_id=self.id)
        opening = FindingUpdate(
            at=self.opened_at, person=self.opened_by, status=FindingStatus.OPEN, owner="", note=self.note
        )
        yield self._event(Topic.FINDING_OPENED, opening)
        for update, reopens in self.updates_and_reopenings():
            if update.status.is_ended:
                yield self._event(Topic.FINDING_CLOSED, update)
            elif reopens:
                yield self._event(Topic.FINDING_OPENED, update, reopened=True)
            elif update.terms:
                changed = [*update.before, *(["photo"] if update.check_id else []), *(["note"] if update.note else [])]
                yield self._event(Topic.FINDING_CHANGED, update, changed=changed)

    def _event(self, topic: Topic, update: FindingUpdate, **facts: Fact) -> WebhookEvent:
        """An event with the finding as the update left it, so that later updates do not change it."""
        state = update.model_dump(mode="json", include={"person", "status", "owner", "note"})
        state |= (update.terms or self.opened_as).model_dump(mode="json")
        return WebhookEvent.of(topic, update.at, self.id, self.subject_id, view_id=self.view_id, **state, **facts)


_TRACKED = ("status", "owner", *FindingTerms.model_fields)

LAPSES = Key("lapses", "")
LAPSE_CLOCK = Key("service", "lapses")


class Lapse(Record):
    """The last time that a view was announced as overdue."""

    subject_id: str
    view_id: str
    view_name: str
    due_at: datetime
    inspected_at: datetime | None
    told_at: datetime

    @property
    def key(self) -> Key:
        return Key(LAPSES.partition, f"{self.subject_id}#{self.view_id}")

    def listings(self) -> Iterator[Stored]:
        yield OwnedKey(owner=in_subject(self.subject_id, "").partition, partition=LAPSES.partition, sort=self.key.sort)
        facts = self.model_dump(mode="json", include={"view_id", "view_name", "due_at", "inspected_at"})
        yield WebhookEvent.of(Topic.VIEW_OVERDUE, self.told_at, self.view_id, self.subject_id, **facts)


class LapseClock(Record):
    """When the sweep last went through the overdue views."""

    looked_at: datetime

    @property
    def key(self) -> Key:
        return LAPSE_CLOCK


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
