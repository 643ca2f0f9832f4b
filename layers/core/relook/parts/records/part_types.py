"""What a part type is inspected against, what was learnt from that, and how it did on labelled parts."""

import hashlib
import json
from datetime import datetime
from enum import StrEnum

from pydantic import Field

from relook.checks.records.subjects import Overrides, in_subject, policy_of
from relook.messages import MessageStr
from relook.platform.backends.store import Key
from relook.platform.rates import Rate
from relook.platform.records import Record, Value
from relook.zones import Zone

MAX_GOOD_PARTS = 200
MAX_KNOWN_DEFECTS = 50  # each is inspected whenever a station learns
MAX_SAMPLES = 300  # good ones, and as many bad ones: with the above, their scores fit one record
MAX_SAMPLE_NAME_BYTES = 60
MAX_DIRECT_PICTURE_BYTES = 1_000_000  # one request to the API; a larger picture goes by a signed upload


def picture_key(subject_id: str, sha256: str) -> str:
    """The blob's key. A picture is named by its content, so it is stored once, and a trace can vouch for it.

    The ending is always .jpg, though a picture to learn from may be a PNG. Readers go by its content.
    """
    return f"parts/{subject_id}/{sha256}.jpg"


def with_limit(policy: Overrides, limit: float) -> Overrides:
    """The overrides, changed so that `limit` is the highest score that passes."""
    return policy | {"parts": {**policy.get("parts", {}), **policy_of(policy).parts.thresholds_for(limit)}}


class Reference(Value):
    """A picture of a good part, at the camera's resolution."""

    sha256: str
    shown: str  # a small copy with faces blurred, for pages
    variant_of: str = ""  # the result that a reviewer accepted as a good variant


class KnownDefect(Value):
    """A picture of a bad part. The limit is lowered until it is rejected."""

    sha256: str
    shown: str
    result_id: str = ""  # the result in which a station passed it


class Setup(Record):
    """A part type's baseline: numbered, and superseded but never overwritten. Number 0 is empty and is not stored."""

    subject_id: str
    number: int = 0
    references: tuple[Reference, ...] = ()
    known_defects: tuple[KnownDefect, ...] = ()
    zones: tuple[Zone, ...] = ()  # in fractions of the first reference
    view_width_mm: float | None = None  # unlike a size of pixel, it holds for a picture of any resolution
    person: str = ""
    created_at: datetime | None = None

    @staticmethod
    def all(subject_id: str) -> Key:
        return in_subject(subject_id, "setup#")

    @property
    def key(self) -> Key:
        return in_subject(self.subject_id, f"setup#{self.number:06}")

    def revision(self, policy: Overrides) -> str:
        """A name for this setup under these thresholds. It differs whenever a station has to learn again."""
        return f"{self.number}-{hashlib.sha256(json.dumps(policy, sort_keys=True).encode()).hexdigest()[:12]}"


class Fault(Value):
    """Why one reference looks wrong."""

    index: int  # of the reference, from 0
    reason: str
    message: MessageStr
    used: bool


class DefectScore(Value):
    """How a known defect is judged now."""

    score: float | None = Field(description="Null if its picture is refused, which is no pass either.")
    passes: bool


class Calibration(Value):
    """What was learnt from the references and the known defects."""

    references: int  # that were used
    false_reject_rate: float | None  # None with too few references to tell
    faults: tuple[Fault, ...]
    message: MessageStr
    limit: float | None = None  # the highest score that passes; None if an earlier method calibrated it
    known_defects: tuple[DefectScore, ...] = ()


class Calibrated(Record):
    """The latest calibration. It is out of date once the revision has moved on."""

    subject_id: str
    revision: str
    calibration: Calibration

    @staticmethod
    def at(subject_id: str) -> Key:
        return in_subject(subject_id, "calibration")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id)


class Sample(Value):
    """A part that a person has labelled good or bad. It is only tested, and nothing is learnt from it."""

    sha256: str
    name: str
    good: bool


class Samples(Record):
    """A part type's test parts."""

    subject_id: str
    items: tuple[Sample, ...] = ()

    @staticmethod
    def at(subject_id: str) -> Key:
        return in_subject(subject_id, "samples")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id)

    @property
    def revision(self) -> str:
        return hashlib.sha256(self.stored_json().encode()).hexdigest()[:12]


class PartSource(StrEnum):
    """Where a labelled part comes from."""

    REFERENCE = "reference"
    KNOWN_DEFECT = "known_defect"
    SAMPLE = "sample"


class ScoredPart(Value):
    """A labelled part, as judged by a model and a limit that it had no part in."""

    name: str
    origin: PartSource
    good: bool
    score: float | None = Field(description="Null if its picture was refused.")
    passed: bool
    reason: str
    fingerprint: str = Field(description="Equal for two copies of one picture.")
    sha256: str = Field(default="", description="Its picture on the server.")
    marked: str = Field(default="", description="For a mistake, the SHA-256 of its marked picture.")

    @property
    def mistaken(self) -> bool:
        return self.passed != self.good


class ErrorRates(Value):
    """Both error rates at one limit. A rate is null if there was no such part to count."""

    limit: float
    false_reject: Rate | None = Field(description="Good parts that did not pass, those left in doubt included.")
    false_accept: Rate | None = Field(description="Bad parts that passed.")


class Qualification(Value):
    """How a part type does on labelled parts."""

    present: ErrorRates
    suggested: ErrorRates | None = Field(
        description="Each part is counted against the limit that the others suggest. Null without bad parts."
    )
    parts: tuple[ScoredPart, ...]

    @property
    def mistakes(self) -> list[ScoredPart]:
        """Bad parts that passed, and then good parts that did not."""
        return sorted((part for part in self.parts if part.mistaken), key=lambda part: part.good)


class Qualified(Record):
    """The latest qualification. It is out of date once the part type or its test parts have changed."""

    subject_id: str
    revision: str
    qualification: Qualification

    @staticmethod
    def at(subject_id: str) -> Key:
        return in_subject(subject_id, "qualification")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id)
