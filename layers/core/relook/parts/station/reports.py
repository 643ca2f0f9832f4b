"""An inspection as it is kept and announced: the report, its pictures, and the message for a reject gate."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

import relook
from relook.messages import MessageStr
from relook.parts.records.results import MAX_REGIONS, CloseUp, PartOutcome, Pictures, Report, new_result_id
from relook.parts.station.executor import Inspection
from relook.parts.station.recipe import Recipe, full_size_jpeg, sha256_of
from relook.policy.station import Drift
from relook.results import Box, Comparison, Kind, Region, Severity

_MAX_OUTLINE_POINTS = 48  # which keeps a report to a few kilobytes


class Spot(BaseModel):
    """A region, as far as a reject gate needs it."""

    box: Box
    kind: Kind
    severity: Severity
    doubtful: bool


class ResultMessage(BaseModel):
    """One result, as the JSON line, the webhook, MQTT and the station's API give it."""

    id: str
    number: int
    station: str
    part: str
    lot: str
    serial: str
    taken_at: datetime
    outcome: PartOutcome
    passed: bool = Field(description="Whether to let the part through: its outcome is a pass, and its lot is not held.")
    score: float | None = Field(description="How far it lies from the good parts. Null if it was not inspected.")
    limit: float | None = Field(description="The highest score that passes.")
    reason: str
    message: MessageStr
    regions: list[Spot]
    captures: int
    lot_on_hold: bool
    drift: list[Drift]

    @classmethod
    def of(cls, report: Report, number: int, part: str, drift: Sequence[Drift], *, lot_on_hold: bool) -> Self:
        passed = report.outcome is PartOutcome.PASS and not lot_on_hold
        added = {"number": number, "part": part, "drift": drift, "lot_on_hold": lot_on_hold, "passed": passed}
        return cls.model_validate(dict(report) | added, from_attributes=True)


def report_of(
    inspection: Inspection, recipe: Recipe, station: str, lot: str, serial: str
) -> tuple[Report, dict[str, bytes]]:
    """The report of an inspection, and the pictures that it names, by their SHA-256."""
    pictures: dict[str, bytes] = {}

    def keep(jpeg: bytes | None) -> str:
        if jpeg is None:
            return ""
        pictures[name := sha256_of(jpeg)] = jpeg
        return name

    names, found = Pictures(), inspection.found
    if inspection.outcome is not PartOutcome.PASS and inspection.frame is not None:
        names = Pictures(
            frame=keep(full_size_jpeg(inspection.frame)),
            marked=keep(marked_picture(inspection, recipe)),
            close_ups=tuple(
                CloseUp(sha256=keep(full_size_jpeg(image)), box=box) for box, image in inspection.close_ups
            ),
        )
    report = Report(
        id=new_result_id(),
        station=station,
        lot=lot,
        serial=serial,
        taken_at=inspection.steps[0].at,
        outcome=inspection.outcome,
        reason=inspection.reason,
        message=inspection.message,
        regions=_regions_to_report(found),
        steps=inspection.steps,
        captures=inspection.captures,
        score=found.score if found else None,
        limit=found.limit if found else None,
        light=_measured(inspection.first, "light_ratio"),
        focus=_measured(inspection.first, "focus_ratio"),
        pictures=names,
        setup=recipe.setup,
        policy=recipe.policy,
        version=relook.__version__,
    )
    return report, pictures


def marked_picture(inspection: Inspection, recipe: Recipe) -> bytes | None:
    """The JPEG with the regions numbered as in the report. None if no picture was taken."""
    if (frame := inspection.frame) is None or (found := inspection.found) is None:
        return None
    return recipe.marked_picture(frame, replace(found, regions=_regions_to_report(found)))


def _regions_to_report(found: Comparison | None) -> tuple[Region, ...]:
    """The regions with shorter outlines. Critical ones come first, so that they are never among those left out."""
    regions = sorted(found.regions if found else (), key=lambda region: region.severity is not Severity.CRITICAL)
    return tuple(
        replace(
            region,
            outline=region.outline[:: 1 + len(region.outline) // _MAX_OUTLINE_POINTS],
            baseline_outline=region.baseline_outline[:: 1 + len(region.baseline_outline) // _MAX_OUTLINE_POINTS],
        )
        for region in regions[:MAX_REGIONS]
    )


def _measured(picture: Comparison | None, metric: str) -> float | None:
    return next((each.value for each in picture.decisions if each.metric == metric), None) if picture else None
