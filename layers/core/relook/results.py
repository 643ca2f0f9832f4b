"""What a comparison answers. Plain values, so that records and pages need no OpenCV to read them."""

import json
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

from relook.messages import MessageStr

Point = tuple[float, float]
Box = tuple[float, float, float, float]


class Verdict(StrEnum):
    SAME = "same"
    CHANGED = "changed"
    UNSURE = "unsure"
    RETAKE = "retake"
    DIFFERENT = "different"


class Mode(StrEnum):
    """What a photo is compared as."""

    SCENE = "scene"  # the very same place or thing, seen again
    PART = "part"  # another of its kind
    AUTO = "auto"


class Role(StrEnum):
    """What a zone is for."""

    WATCH = "watch"
    WORK = "work"
    KEEP = "keep"
    CRITICAL = "critical"
    IGNORE = "ignore"


class Kind(StrEnum):
    CRACK = "crack"
    SCRATCH = "scratch"
    RUST = "rust"
    STAIN = "stain"
    SOILING = "soiling"
    HOT_SPOT = "hot spot"
    DELAMINATION = "delamination"
    SPOT = "spot"
    FOREIGN_OBJECT = "foreign object"
    MISSING_PART = "missing part"
    OTHER = "other"


class Severity(StrEnum):
    """In rising order."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)


@dataclass(frozen=True)
class Decision:
    """One number against one threshold. `value` is None where the number could not be measured."""

    metric: str
    value: float | None
    threshold: float
    branch: str

    def prefixed(self, prefix: str) -> "Decision":
        """As a trace names it where a check made several comparisons, such as `anchor.closer_score`."""
        return replace(self, metric=prefix + self.metric)


@dataclass(frozen=True)
class Temperatures:
    """The coldest and the hottest pixel of a radiometric photo, in degrees Celsius."""

    min_c: float
    max_c: float


@dataclass(frozen=True)
class Heat:
    """A region's temperature. A negative difference means that it is cooler."""

    peak_c: float  # its hottest pixel, or its coldest if it has cooled
    over_surroundings_k: float
    over_baseline_k: float  # over the same place on the baseline


@dataclass(frozen=True)
class Region:
    """A place that changed, or may have. Coordinates are fractions of the upright picture."""

    box: Box
    outline: tuple[Point, ...]
    score: float
    kind: Kind
    severity: Severity
    baseline_outline: tuple[Point, ...]  # the same place on the baseline's first photo
    doubtful: bool = False  # it may be a change, but that was not settled
    role: Role = Role.WATCH  # of the zone that it lies in
    zone: str = ""  # that zone's name
    cause: Decision | None = field(default=None, kw_only=True)  # the decision that raised it
    heat: Heat | None = field(default=None, kw_only=True)  # if the photo and its baseline hold temperatures


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    reason: str
    message: MessageStr
    regions: tuple[Region, ...]
    decisions: tuple[Decision, ...]
    compared_share: float
    photo_size: tuple[int, int]
    cause: Decision | None = field(default=None, kw_only=True)  # the decision behind `reason`, where no region is
    # A homography, row by row, from fractions of the photo to fractions of the baseline's first photo.
    photo_to_baseline: tuple[float, ...] | None = None
    # For a part that was inspected: how far it lies from the good ones, and the most that passes unquestioned.
    score: float | None = None
    limit: float | None = None
    temperatures: Temperatures | None = field(default=None, kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain JSON values, as `relook compare --json` prints them."""
        fields: dict[str, Any] = json.loads(json.dumps(asdict(self), default=lambda number: number.item()))
        return fields
