"""Part types, lots and results."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from relook.checks.records.reviews import Answer
from relook.checks.records.subjects import Overrides, Subject
from relook.model.records import Opinion
from relook.parts import lots, opinions
from relook.parts.lots import ParetoRow
from relook.parts.part_types import PartType
from relook.parts.records.lots import HoldChange, Lot, Reading
from relook.parts.records.part_types import Calibration, picture_key
from relook.parts.records.results import PartOutcome, Report, ResultEntry
from relook.parts.references import calibration_for
from relook.parts.results import PartRecords, may_decide
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records.people import Access
from relook.policy.station import DRIFT_WARNINGS, Drift
from relook.results import Kind
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape, picture_url
from relook.zones import Zone


def _url(backend: Backend, subject_id: str, sha256: str) -> str | None:
    return picture_url(backend, sha256 and picture_key(subject_id, sha256))


class ReferenceOut(Shape):
    sha256: str
    url: str | None = Field(description="The picture that stations learn from.")
    shown_url: str | None = Field(description="The same with faces blurred.")
    variant_of: str


class PartTypeOut(Shape):
    id: str
    name: str
    site: str
    revision: str = Field(description="Differs whenever a station has to learn again.")
    setup: int
    references: list[ReferenceOut]
    zones: tuple[Zone, ...]
    view_width_mm: float | None
    policy: Overrides
    calibration: Calibration | None = Field(description="Null until this revision has been calibrated.")
    held_lots: list[str]

    @classmethod
    def of(cls, backend: Backend, part_type: PartType) -> Self:
        subject, setup = part_type.subject, part_type.setup
        references = [
            ReferenceOut.like(
                each, url=_url(backend, subject.id, each.sha256), shown_url=_url(backend, subject.id, each.shown)
            )
            for each in setup.references
        ]
        return cls.like(
            subject,
            revision=part_type.revision,
            setup=setup.number,
            references=references,
            zones=setup.zones,
            view_width_mm=setup.view_width_mm,
            calibration=calibration_for(backend, part_type),
            held_lots=lots.held_lots(backend, subject),
        )


class Receipt(BaseModel):
    received: list[str] = Field(description="The ids that are now stored, whether by this batch or an earlier one.")
    new: int


class WarningOut(Shape):
    station: str
    drift: Drift
    message: TranslatedStr
    since: datetime
    until: datetime | None = Field(description="Null while it lasts.")


class LotOut(Shape):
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
    id: str
    serial: str
    taken_at: datetime
    fate: PartOutcome
    kind: Kind | None
    message: TranslatedStr
    decided_by: str
    marked_url: str | None

    @classmethod
    def of(cls, backend: Backend, subject_id: str, entry: ResultEntry) -> Self:
        return cls.like(entry, marked_url=_url(backend, subject_id, entry.marked))


class ResultOut(Shape):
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
    may_decide: bool
    may_accept: bool
    opinion: Opinion | None
    may_ask_model: bool

    @classmethod
    def of(cls, backend: Backend, caller: Caller, case: PartRecords) -> Self:
        result = case.result
        return cls.like(
            result,
            part=case.subject.name,
            lot_on_hold=case.lot.held,
            marked_url=_url(backend, result.subject_id, result.report.pictures.marked),
            may_decide=may_decide(caller, result),
            may_accept=caller.has(Access.REVIEW) and result.open_to_question,
            opinion=opinions.opinion_on(backend, result),
            may_ask_model=opinions.may_ask(backend, caller, result),
        )
