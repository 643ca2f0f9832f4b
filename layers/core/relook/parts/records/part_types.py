"""What a part type is inspected against: its references, zones and scale, and what was learnt from them."""

import hashlib
import json
from datetime import datetime

from relook.checks.records.subjects import Overrides, in_subject
from relook.messages import MessageStr
from relook.platform.backends.store import Key
from relook.platform.records import Record, Value
from relook.zones import Zone

MAX_PICTURE_BYTES = 1_000_000  # one request to the API


def picture_key(subject_id: str, sha256: str) -> str:
    """Named by content, so a picture that is sent twice is stored once, and a trace can vouch for it."""
    return f"parts/{subject_id}/{sha256}.jpg"


class Reference(Value):
    sha256: str
    shown: str  # the same with faces blurred, for pages
    variant_of: str = ""  # the result that a reviewer accepted as a good variant


class Setup(Record):
    """A part type's baseline: numbered, and superseded but never overwritten. Number 0 is empty and is not stored."""

    subject_id: str
    number: int = 0
    references: tuple[Reference, ...] = ()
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
        """Differs whenever a station has to learn again."""
        return f"{self.number}-{hashlib.sha256(json.dumps(policy, sort_keys=True).encode()).hexdigest()[:12]}"


class Fault(Value):
    index: int  # of the reference, from 0
    reason: str
    message: MessageStr
    used: bool


class Calibration(Value):
    references: int  # that were used
    false_reject_rate: float | None  # None with too few references to tell
    faults: tuple[Fault, ...]
    message: MessageStr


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
