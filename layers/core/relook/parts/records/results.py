"""What a station found in one part, and what a person then said of it."""

import hashlib
import secrets
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum

from relook.checks.records.reviews import Answer
from relook.checks.records.subjects import Overrides, in_subject
from relook.checks.records.traces import Event, Facts, Seal, Trace, canonical, unsigned_fields
from relook.messages import MessageStr
from relook.model.records import Opinion
from relook.platform.backends.store import Key
from relook.platform.records import OwnedKey, Record, Stored, Value, sortable_time
from relook.results import Box, Decision, Kind, Region, Severity

RESULT_ID_PATTERN = r"^p-[0-9a-f]{24}$"  # no check's id has this form, and the two share the review queue
MAX_REGIONS = 20


def new_result_id() -> str:
    return f"p-{secrets.token_hex(12)}"


class PartOutcome(StrEnum):
    PASS = "pass"
    REJECT = "reject"
    HOLD = "hold"  # a critical defect, which only a person closes
    REVIEW = "review"
    REFUSED = "refused"  # flipped, wrong or absent


class Act(StrEnum):
    """What a station can do next. The last five end the part."""

    CAPTURE = "capture"
    ADJUST = "adjust"
    INSTRUCT = "instruct"
    INSPECT = "inspect"
    CLOSE_UP = "close_up"
    PASS = "pass"
    REJECT = "reject"
    HOLD = "hold"
    REFUSE = "refuse"
    ASK_PERSON = "ask_person"


class StationStep(Value):
    """One action that a station took, or refused to take, on a part."""

    at: datetime
    act: Act
    by: str  # rules, model or executor
    detail: str = ""  # such as "exposure +1"
    found: str = ""  # the reason that came of it
    denied: str = ""  # why the executor did not do it
    facts: dict[str, str | int | bool] = {}  # noqa: RUF012 (pydantic copies defaults)
    decisions: tuple[Decision, ...] = ()


class CloseUp(Value):
    sha256: str
    box: Box


class Pictures(Value):
    """A result's pictures, each by its SHA-256. A part that passed has none."""

    frame: str = ""  # as it was inspected; never shown, since faces in it are not blurred
    marked: str = ""
    close_ups: tuple[CloseUp, ...] = ()

    @property
    def names(self) -> list[str]:
        return [name for name in (self.frame, self.marked, *(each.sha256 for each in self.close_ups)) if name]


class Report(Value):
    """One part's result as the station made it. It is signed, and never changes."""

    id: str
    station: str
    lot: str
    serial: str
    taken_at: datetime
    outcome: PartOutcome
    reason: str
    message: MessageStr
    regions: tuple[Region, ...] = ()
    steps: tuple[StationStep, ...]
    captures: int
    score: float | None = None  # how far it lies from the good parts; None if it was not inspected
    limit: float | None = None  # the highest score that passes
    light: float | None = None  # of the first picture, as ratios to the references
    focus: float | None = None
    pictures: Pictures = Pictures()
    setup: int = 0  # 0 for references that were the station's own
    policy: Overrides = {}  # noqa: RUF012
    version: str

    @property
    def worst(self) -> Region | None:
        return max(self.regions, key=lambda region: (not region.doubtful, region.severity.rank), default=None)

    @property
    def critical(self) -> bool:
        return self.outcome is PartOutcome.HOLD or any(region.severity is Severity.CRITICAL for region in self.regions)

    @property
    def lacks_a_feature(self) -> bool:
        return any(region.kind is Kind.MISSING_PART for region in self.regions)

    @property
    def decisions(self) -> list[Decision]:
        return [decision for step in self.steps for decision in step.decisions]


class ResultEntry(Stored):
    """A result in its lot's lists: once among all, and once more if the station or a person did not pass it."""

    id: str
    lot_id: str
    flagged: bool
    serial: str
    taken_at: datetime
    fate: PartOutcome
    kind: Kind | None
    message: MessageStr
    marked: str
    decided_by: str
    score: float | None = None
    limit: float | None = None
    recalled: bool = False

    @staticmethod
    def all(lot_id: str, *, flagged: bool = False) -> Key:
        return Key(f"lot#{lot_id}", "flagged#" if flagged else "result#")

    @property
    def key(self) -> Key:
        under = self.all(self.lot_id, flagged=self.flagged)
        rank = "recalled#" if self.flagged and self.recalled else ""  # after any time, so first when read newest first
        return Key(under.partition, f"{under.sort}{rank}{sortable_time(self.taken_at)}#{self.id}")


class DefectEntry(Stored):
    """A defective result, which no accepted variant may let pass. A firm one is critical, or confirmed by a person."""

    id: str
    subject_id: str
    firm: bool
    taken_at: datetime

    @staticmethod
    def all(subject_id: str, *, firm: bool) -> Key:
        return in_subject(subject_id, "defect#firm#" if firm else "defect#plain#")

    @property
    def key(self) -> Key:
        under = self.all(self.subject_id, firm=self.firm)
        return Key(under.partition, f"{under.sort}{sortable_time(self.taken_at)}#{self.id}")


class PartResult(Record):
    """A station's report on the server, with a person's decision and the signed trace."""

    subject_id: str
    lot_id: str
    sender: str
    report: Report
    answer: Answer | None = None  # `confirmed` says that the part is defective
    variant_in: int = 0  # the setup that took it in as a reference
    also_good: tuple[str, ...] = ()  # of a variant: the results that were passed along with it
    withdrawn: Answer | None = None  # the decision that passed it with a variant, if that was taken back
    recalled: bool = False  # it was rejected after it had passed, so someone must fetch it from the good parts
    events: tuple[Event, ...] = ()
    seal: Seal | None = None

    @staticmethod
    def at(result_id: str) -> Key:
        return Key(f"check#{result_id}", "part")  # beside its review

    @property
    def key(self) -> Key:
        return self.at(self.id)

    @property
    def id(self) -> str:
        return self.report.id

    @property
    def trace(self) -> Trace:
        return Trace(check_id=self.id, events=self.events, seal=self.seal)

    @property
    def fate(self) -> PartOutcome:
        """The station's outcome, until a person has decided."""
        if self.answer:
            return PartOutcome.REJECT if self.answer.confirmed else PartOutcome.PASS
        return self.report.outcome

    @property
    def waiting(self) -> bool:
        """Whether a person has yet to decide it."""
        return self.fate in (PartOutcome.HOLD, PartOutcome.REVIEW)

    @property
    def kind(self) -> Kind | None:
        """The kind of defect that it counts under. None for a part that is not known to be defective."""
        if self.fate not in (PartOutcome.REJECT, PartOutcome.HOLD):
            return None
        return worst.kind if (worst := self.report.worst) else Kind.OTHER

    @property
    def has_undecided_defect(self) -> bool:
        """Whether it was compared and differed, its picture is here, and nobody has decided."""
        return self.answer is None and bool(self.report.regions and self.report.pictures.frame)

    @property
    def firm_defect(self) -> bool:
        return self.kind is not None and (self.report.critical or self.answer is not None)

    def summary(self) -> Facts:
        """The facts that go into the trace under the seal, so that an audit can check the record against them."""
        # A report that was signed before a field was added must hash as it did then.
        of_regions = dict(enumerate(map(unsigned_fields, self.report.regions)))
        unset = {name: True for name in ("score", "limit") if getattr(self.report, name) is None}
        signed = canonical(self.report, leaving_out={"regions": of_regions, **unset})
        return {
            "subject": self.subject_id,
            "lot": self.lot_id,
            "sender": self.sender,
            "report_sha256": hashlib.sha256(signed).hexdigest(),
            "outcome": self.fate.value,
            "variant_in": self.variant_in,
        }

    def listings(self) -> Iterator[Stored]:
        report = self.report
        yield OwnedKey(owner=in_subject(self.subject_id, "").partition, partition=self.key.partition)
        for flagged in {False, self.recalled or report.outcome is not PartOutcome.PASS}:
            yield ResultEntry(
                id=self.id,
                lot_id=self.lot_id,
                flagged=flagged,
                serial=report.serial,
                taken_at=report.taken_at,
                fate=self.fate,
                kind=self.kind,
                message=report.message,
                marked=report.pictures.marked,
                decided_by=self.answer.person if self.answer else "",
                score=report.score,
                limit=report.limit,
                recalled=self.recalled,
            )
        if self.kind and report.pictures.frame:
            yield DefectEntry(id=self.id, subject_id=self.subject_id, firm=self.firm_defect, taken_at=report.taken_at)


class PartOpinion(Record):
    """A model's second opinion on a result."""

    result_id: str
    opinion: Opinion

    @staticmethod
    def at(result_id: str) -> Key:
        return Key(PartResult.at(result_id).partition, "opinion")

    @property
    def key(self) -> Key:
        return self.at(self.result_id)
