"""Baselines, which are written once and then only superseded, and the descriptors that find their views."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum

from relook.checks.geometry import IDENTITY, Homography, Outline
from relook.checks.records.photos import Binary, StoredPhoto
from relook.checks.records.subjects import in_subject
from relook.platform.backends.store import Key
from relook.platform.records import Record, Stored, Value, sortable_time
from relook.results import Severity
from relook.zones import Zone

MAX_REFERENCES = 10  # each costs an alignment in every check
MAX_MARKS = 100  # keeps the record small; a mark that drops off can only cause one more review


class Origin(StrEnum):
    """Why a baseline was made."""

    FIRST_PHOTO = "first_photo"
    CONFIRMED = "confirmed"
    REFERENCE_ADDED = "reference_added"
    REPLACED = "replaced"
    REPAIRED = "repaired"
    RESTORED = "restored"
    STEP = "step"  # of a job


class Mark(Value):
    """A difference from the anchor that a person has seen: a finding's, or a dismissed one."""

    outline: Outline
    finding_id: str = ""
    severity: Severity = Severity.LOW  # its finding's, when it was made


class Restoration(Value):
    """Who rolled a view back to which baseline, and why."""

    number: int  # of the baseline that was gone back to
    person: str
    reason: str


class Baseline(Record):
    """The photos with which a view's later photos are compared."""

    subject_id: str
    view_id: str
    number: int
    references: tuple[StoredPhoto, ...]  # outlines and zones are in fractions of the first
    marks: tuple[Mark, ...] = ()
    anchor: int = 1
    to_anchor: Homography = IDENTITY
    # The first in an unbroken line of baselines that were lined up with each other. Outlines can be carried along it.
    root: int = 1
    to_root: Homography = IDENTITY
    zones_left: tuple[Zone, ...] = ()  # on the baseline before, where the line broke, for a rollback to bring back
    restores: Restoration | None = None
    origin: Origin
    check_id: str
    created_at: datetime

    @staticmethod
    def all(subject_id: str, view_id: str) -> Key:
        return in_subject(subject_id, f"baseline#{view_id}#")

    @staticmethod
    def at(subject_id: str, view_id: str, number: int) -> Key:
        return in_subject(subject_id, f"baseline#{view_id}#{number:06}")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id, self.view_id, self.number)


DESCRIPTORS = Key("descriptors", "")
DESCRIPTOR_CHANGES = Key("descriptor-changes", "")


class Description(Binary):
    """A photo's features, by which its view is recognised."""

    version: str
    data: bytes


class DescriptorChange(Stored):
    """A list entry for each write of a descriptor, so that an index in memory can fetch only what changed."""

    written_at: datetime
    subject_id: str
    view_id: str

    @property
    def key(self) -> Key:
        return Key(DESCRIPTOR_CHANGES.partition, f"{sortable_time(self.written_at)}#{self.subject_id}#{self.view_id}")


class Descriptor(Record):
    """What identification knows of one view: its baseline's photo and that photo's features."""

    subject_id: str
    view_id: str
    photo: StoredPhoto | None  # None once the view is retired
    description: Description | None  # None until a vision stage has made it
    written_at: datetime

    @staticmethod
    def at(subject_id: str, view_id: str) -> Key:
        return Key(DESCRIPTORS.partition, f"{subject_id}#{view_id}")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id, self.view_id)

    def listings(self) -> Iterator[Stored]:
        yield DescriptorChange(written_at=self.written_at, subject_id=self.subject_id, view_id=self.view_id)
