"""Taking in a station's results. A batch that is sent again changes nothing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Self

from pydantic import AwareDatetime, Field, StringConstraints, model_validator

from relook.checks.records.reviews import Question, Review
from relook.checks.records.subjects import Subject, policy_of
from relook.checks.review_mail import mail_review
from relook.checks.reviewing import new_review
from relook.messages import KeepsTemplate, Message
from relook.parts.lots import with_reading
from relook.parts.part_types import SHA256_PATTERN, get_part_type
from relook.parts.records.lots import Lot, lot_id_of
from relook.parts.records.part_types import picture_key
from relook.parts.records.results import (
    MAX_REGIONS,
    RESULT_ID_PATTERN,
    Act,
    PartOutcome,
    PartResult,
    Report,
    StationStep,
)
from relook.parts.results import with_first_seal
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.inputs import Name, Serial
from relook.platform.records import Record, Value, find, retrying, save
from relook.results import Region, Severity

MAX_BATCH = 100
_IN_ONE_WRITE = 8  # with their reviews and list entries, they fit one transaction


class NewReport(Report):
    """A report as it arrives, checked for what no station may send."""

    id: Annotated[str, StringConstraints(pattern=RESULT_ID_PATTERN)]
    station: Name
    lot: Name
    serial: Serial = ""
    taken_at: Annotated[AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), le=datetime(9000, 1, 1, tzinfo=UTC))]
    reason: str = Field(max_length=100)
    message: Annotated[str, StringConstraints(max_length=1000), KeepsTemplate()] = Field(
        description="Or {template, values}, which can be translated."
    )
    regions: tuple[Region, ...] = Field(default=(), max_length=MAX_REGIONS)
    steps: tuple[StationStep, ...] = Field(min_length=1, max_length=60)

    @model_validator(mode="after")
    def _keeps_to_the_guards(self) -> Self:
        checked = any(step.act is Act.INSPECT and not step.denied for step in self.steps)
        if self.outcome is PartOutcome.PASS and (self.regions or not checked):
            raise ValueError(Message("a pass needs a defect check that found nothing"))
        if self.critical and self.outcome not in (PartOutcome.HOLD, PartOutcome.REVIEW):
            raise ValueError(Message("only a person closes a critical defect"))
        if not all(re.fullmatch(SHA256_PATTERN, name) for name in self.pictures.names):
            raise ValueError(Message("a picture is named by its SHA-256"))
        return self


class Batch(Value):
    results: tuple[NewReport, ...] = Field(max_length=MAX_BATCH)


def ingest(backend: Backend, caller: Caller, subject_id: str, batch: Batch) -> int:
    """Stores a batch, and returns how many results were new. If it fails half-way, sending it again stores the rest."""
    subject = get_part_type(backend, caller, subject_id).subject
    by_lot: defaultdict[str, dict[str, Report]] = defaultdict(dict)
    for new in batch.results:
        if not all(backend.blobs.exists(picture_key(subject.id, name)) for name in new.pictures.names):
            raise Invalid(Message("A picture of the result {id} has not arrived. Send its pictures first.", id=new.id))
        by_lot[lot_id_of(subject.id, new.lot)].setdefault(new.id, Report(**dict(new)))
    stored: list[PartResult] = []
    for lot_id, by_id in by_lot.items():
        reports = list(by_id.values())
        for start in range(0, len(reports), _IN_ONE_WRITE):
            stored += retrying(
                partial(_store, backend, caller, subject, lot_id, reports[start : start + _IN_ONE_WRITE])
            )
    mail_review(backend, *(result.id for result in stored if result.waiting))
    return len(stored)


def _store(
    backend: Backend, caller: Caller, subject: Subject, lot_id: str, reports: Sequence[Report]
) -> list[PartResult]:
    store, first, policy = backend.store, reports[0], policy_of(subject.policy).station
    lot = find(store, Lot, Lot.at(lot_id)) or Lot(
        id=lot_id, subject_id=subject.id, name=first.lot, opened_at=first.taken_at, last_at=first.taken_at
    )
    results: list[PartResult] = []
    reviews: list[Record] = []
    for report in reports:
        if store.get(PartResult.at(report.id)):
            continue
        result = PartResult(subject_id=subject.id, lot_id=lot_id, sender=caller.person.name, report=report)
        results.append(result := with_first_seal(backend, result, (lot.last_trace, lot.last_trace_head)))
        lot = with_reading(lot.with_counted(result), report, policy).but(
            last_at=max(lot.last_at, report.taken_at), last_trace=result.id, last_trace_head=result.events[-1].hash
        )
        if result.waiting:
            reviews.append(_review_for(backend, subject, result))
    if results:
        save(store, lot, *results, *reviews, unchanged=[subject])
    return results


def _review_for(backend: Backend, subject: Subject, result: PartResult) -> Review:
    report = result.report
    return new_review(
        backend,
        policy_of(subject.policy).review,
        check_id=result.id,
        subject_id=subject.id,
        site=subject.site,
        title=" · ".join(filter(None, (subject.name, report.lot, report.serial))),
        detail=" · ".join(filter(None, (report.lot, report.serial))),
        question=Question.LOT if report.outcome is PartOutcome.HOLD else Question.PART,
        severity=Severity.CRITICAL if report.critical else Severity.MEDIUM,
        critical=report.critical,
        reported=(report.message, Message("Reported by the station {station}.", station=report.station)),
        picture_key=report.pictures.marked and picture_key(subject.id, report.pictures.marked),
    )
