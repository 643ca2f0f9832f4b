"""The answers about parts: part types, lots and results."""

from datetime import datetime
from functools import partial
from typing import Self

from pydantic import BaseModel, Field

from relook.checks.records.reviews import Answer
from relook.checks.records.subjects import Overrides, Subject
from relook.model.records import Opinion
from relook.parts import lots
from relook.parts.lots import ParetoRow
from relook.parts.part_types import PartType
from relook.parts.qualification import QualificationDetails
from relook.parts.records.lots import HoldChange, Lot, Reading
from relook.parts.records.part_types import Calibration, ErrorRates, Sample, ScoredPart, picture_key
from relook.parts.records.results import PartOutcome, Report, ResultEntry
from relook.parts.results import PartRecords
from relook.platform.backends.blobs import Blobs
from relook.policy.station import DRIFT_WARNINGS, Drift
from relook.results import Kind
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape, picture_url
from relook.zones import Zone


def _url(blobs: Blobs, subject_id: str, sha256: str) -> str | None:
    return picture_url(blobs, picture_key(subject_id, sha256)) if sha256 else None


class ReferenceOut(Shape):
    """A picture of a good part."""

    sha256: str
    url: str | None = Field(description="The picture that stations learn from.")
    shown_url: str | None = Field(description="A small copy with faces blurred.")
    variant_of: str


class KnownDefectOut(Shape):
    """A picture of a bad part that the limit takes into account."""

    sha256: str
    url: str | None = Field(description="The picture that stations learn from.")
    shown_url: str | None = Field(description="A small copy with faces blurred.")
    result_id: str


class PartTypeState(BaseModel):
    """What a station asks for every second."""

    revision: str
    held_lots: list[str]


class PartTypeOut(Shape):
    """A kind of part, and what stations inspect it against."""

    id: str
    name: str
    site: str
    revision: str = Field(description="Differs whenever a station has to learn again.")
    setup: int
    references: list[ReferenceOut]
    known_defects: list[KnownDefectOut]
    zones: tuple[Zone, ...]
    view_width_mm: float | None
    policy: Overrides
    calibration: Calibration | None = Field(description="Null until this revision has been calibrated.")
    held_lots: list[str]

    @classmethod
    def of(cls, blobs: Blobs, part_type: PartType, calibration: Calibration | None, held_lots: list[str]) -> Self:
        subject, setup = part_type.subject, part_type.setup
        url = partial(_url, blobs, subject.id)
        return cls.like(
            subject,
            revision=part_type.revision,
            setup=setup.number,
            references=[
                ReferenceOut.like(each, url=url(each.sha256), shown_url=url(each.shown)) for each in setup.references
            ],
            known_defects=[
                KnownDefectOut.like(each, url=url(each.sha256), shown_url=url(each.shown))
                for each in setup.known_defects
            ],
            zones=setup.zones,
            view_width_mm=setup.view_width_mm,
            calibration=calibration,
            held_lots=held_lots,
        )


class MistakeOut(ScoredPart):
    """A labelled part that was misjudged."""

    marked_url: str | None


class QualificationOut(BaseModel):
    """A part type's test parts, and how it did when it was last qualified."""

    samples: tuple[Sample, ...]
    current: bool = Field(description="False if it was never qualified, or something has changed since.")
    present: ErrorRates | None = None
    suggested: ErrorRates | None = None
    parts: tuple[ScoredPart, ...] = ()
    mistakes: list[MistakeOut] = []

    @classmethod
    def of(cls, blobs: Blobs, subject_id: str, details: QualificationDetails) -> Self:
        if (found := details.qualification) is None:
            return cls(samples=details.samples.items, current=False)
        mistakes = [
            MistakeOut(**dict(each), marked_url=_url(blobs, subject_id, each.marked)) for each in found.mistakes
        ]
        return cls(samples=details.samples.items, current=details.current, mistakes=mistakes, **dict(found))


class Receipt(BaseModel):
    """The answer to a station's batch of results."""

    received: list[str] = Field(description="The ids that are now stored, whether by this batch or an earlier one.")
    new: int


class WarningOut(Shape):
    """A time in which a station's light or focus had drifted."""

    station: str
    drift: Drift
    message: TranslatedStr
    since: datetime
    until: datetime | None = Field(description="Null while it lasts.")


class LotOut(Shape):
    """A batch of parts of one type."""

    id: str
    subject_id: str
    part: str
    name: str
    opened_at: datetime
    last_at: datetime
    held: bool
    total: int
    counts: dict[PartOutcome, int] = Field(description="A person's decision replaces the station's outcome.")
    pareto: list[ParetoRow]
    warnings: list[WarningOut]
    readings: tuple[Reading, ...]
    holds: tuple[HoldChange, ...]

    @classmethod
    def of(cls, subject: Subject, lot: Lot) -> Self:
        warnings = [WarningOut.like(each, message=DRIFT_WARNINGS[each.drift]) for each in lot.warnings]
        counts = {fate: lot.counts.get(fate, 0) for fate in PartOutcome}
        return cls.like(lot, part=subject.name, counts=counts, pareto=lots.pareto(lot), warnings=warnings)


class ResultEntryOut(Shape):
    """A result as a row in its lot."""

    id: str
    serial: str
    taken_at: datetime
    fate: PartOutcome
    kind: Kind | None
    message: TranslatedStr
    score: float | None
    limit: float | None
    recalled: bool = Field(description="It was rejected after it had passed, so it lies among the good parts.")
    decided_by: str
    marked_url: str | None

    @classmethod
    def of(cls, blobs: Blobs, subject_id: str, entry: ResultEntry) -> Self:
        return cls.like(entry, marked_url=_url(blobs, subject_id, entry.marked))


class ResultOut(Shape):
    """What a station found in one part, and what a person said of it."""

    id: str
    subject_id: str
    part: str
    lot_id: str
    lot_on_hold: bool
    sender: str
    fate: PartOutcome = Field(description="The station's outcome, until a person has decided.")
    kind: Kind | None
    report: Report
    marked_url: str | None
    answer: Answer | None
    variant_in: int = Field(description="The setup that took it in as a reference, or 0.")
    withdrawn: Answer | None = Field(description="The decision that passed it with a variant, if taken back.")
    recalled: bool = Field(description="It was rejected after it had passed, so it lies among the good parts.")
    may_decide: bool
    may_accept: bool
    opinion: Opinion | None
    may_ask_model: bool

    @classmethod
    def of(cls, blobs: Blobs, records: PartRecords, opinion: Opinion | None, **rights: bool) -> Self:
        result = records.result
        return cls.like(
            result,
            part=records.subject.name,
            lot_on_hold=records.lot.held,
            marked_url=_url(blobs, result.subject_id, result.report.pictures.marked),
            opinion=opinion,
            **rights,
        )
