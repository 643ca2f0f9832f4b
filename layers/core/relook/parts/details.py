"""Part types and results with what their pages and API answers show beside them, and what the caller may do."""

from dataclasses import dataclass

from relook.model.records import Opinion
from relook.parts import lots, opinions, references, results
from relook.parts.part_types import PartType
from relook.parts.records.part_types import Calibration
from relook.parts.results import PartRecords
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records.people import Access


@dataclass(frozen=True)
class PartTypeDetails:
    part_type: PartType
    calibration: Calibration | None  # None until this revision has been calibrated
    held_lots: list[str]


def part_type_details(backend: Backend, part_type: PartType) -> PartTypeDetails:
    calibration = references.calibration_for(backend, part_type)
    return PartTypeDetails(part_type, calibration, lots.held_lots(backend, part_type.subject))


@dataclass(frozen=True)
class ResultDetails:
    records: PartRecords
    opinion: Opinion | None
    may_decide: bool
    may_accept: bool  # as a good variant
    may_ask_model: bool


def result_details(backend: Backend, caller: Caller, records: PartRecords) -> ResultDetails:
    result = records.result
    return ResultDetails(
        records,
        opinion=opinions.opinion_on(backend, result),
        may_decide=results.may_decide(caller, result),
        may_accept=caller.has(Access.REVIEW) and result.open_to_question,
        may_ask_model=opinions.may_ask(backend, caller, result),
    )
