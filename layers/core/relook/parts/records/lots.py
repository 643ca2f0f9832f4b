"""A lot: the parts of one type that share a name, with their tallies, and whether it is on hold."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Self

from relook.checks.records.subjects import in_subject
from relook.checks.records.traces import Event, Facts, Seal, Trace
from relook.parts.records.results import PartOutcome, PartResult
from relook.platform.backends.store import Key
from relook.platform.inputs import search_form
from relook.platform.records import OwnedKey, Record, Stored, Value, sortable_time
from relook.platform.records.events import Topic, WebhookEvent
from relook.policy.station import Drift
from relook.results import Kind


def lot_id_of(subject_id: str, name: str) -> str:
    """The id of a part type's lot. A name that is typed in another case gives the same id."""
    return hashlib.sha256(f"{subject_id}\n{search_form(name)}".encode()).hexdigest()[:24]


class HoldChange(Value):
    """A person's holding or releasing of a lot."""

    held: bool
    reason: str
    person_id: str
    person: str
    at: datetime

    @property
    def facts(self) -> Facts:
        """The change as the lot's trace holds it."""
        return self.model_dump(exclude={"at"})


class Reading(Value):
    """The light and focus of a part's first picture, as ratios to the references'."""

    station: str
    light: float | None
    focus: float | None


class DriftWarning(Value):
    station: str
    drift: Drift
    since: datetime
    until: datetime | None = None  # None while it lasts


class LotEntry(Stored):
    id: str
    subject_id: str
    opened_at: datetime

    @staticmethod
    def all(subject_id: str) -> Key:
        return in_subject(subject_id, "lot#")

    @property
    def key(self) -> Key:
        return in_subject(self.subject_id, f"lot#{sortable_time(self.opened_at)}#{self.id}")


class HeldEntry(Stored):
    id: str
    subject_id: str
    name: str

    @staticmethod
    def all(subject_id: str) -> Key:
        return in_subject(subject_id, "held#")

    @property
    def key(self) -> Key:
        return in_subject(self.subject_id, f"held#{self.id}")


class Lot(Record):
    id: str
    subject_id: str
    name: str
    opened_at: datetime
    last_at: datetime
    counts: dict[PartOutcome, int] = {}  # noqa: RUF012 (pydantic copies defaults)
    defects: dict[Kind, int] = {}  # noqa: RUF012
    readings: tuple[Reading, ...] = ()  # the latest, oldest first
    warnings: tuple[DriftWarning, ...] = ()
    holds: tuple[HoldChange, ...] = ()
    events: tuple[Event, ...] = ()  # of the holds and releases
    seal: Seal | None = None
    last_trace: str = ""  # the result that was sealed last, and its head: the next seal names both
    last_trace_head: str = ""

    @staticmethod
    def at(lot_id: str) -> Key:
        return Key(f"lot#{lot_id}", "lot")

    @property
    def key(self) -> Key:
        return self.at(self.id)

    @property
    def held(self) -> bool:
        return bool(self.holds) and self.holds[-1].held

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def trace(self) -> Trace:
        return Trace(check_id=self.id, events=self.events, seal=self.seal)

    def with_counted(self, result: PartResult, change: int = 1) -> Self:
        """The lot with the result added to its tallies, or with -1 taken out of them."""
        counts, defects = Counter(self.counts), Counter(self.defects)
        counts[result.fate] += change
        if result.kind:
            defects[result.kind] += change
        return self.but(counts=dict(+counts), defects=dict(+defects))

    def listings(self) -> Iterator[Stored]:
        yield OwnedKey(owner=in_subject(self.subject_id, "").partition, partition=self.key.partition)
        yield LotEntry(id=self.id, subject_id=self.subject_id, opened_at=self.opened_at)
        if self.held:
            yield HeldEntry(id=self.id, subject_id=self.subject_id, name=self.name)
        for change in self.holds:
            topic = Topic.LOT_HELD if change.held else Topic.LOT_RELEASED
            facts = {"lot": self.name, "person": change.person, "reason": change.reason}
            yield WebhookEvent.of(topic, change.at, self.id, self.subject_id, **facts)
