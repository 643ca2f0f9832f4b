"""An inspection as it is kept and told: the report, its pictures, and the line for a reject gate."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import BaseModel

import relook
from relook.messages import MessageStr
from relook.parts.records.results import MAX_REGIONS, CloseUp, PartOutcome, Pictures, Report, new_result_id
from relook.parts.station.executor import Inspection
from relook.parts.station.marking import draw_part, fit_to_show
from relook.parts.station.recipe import Recipe, packed, sha256_of
from relook.photos import WORKING_PX, encode_jpeg
from relook.policy.station import Drift
from relook.results import Box, Comparison, Kind, Region, Severity
from relook.vision.arrays import shrunk

log = logging.getLogger(__name__)

_MOST_POINTS = 48  # of an outline, which keeps a report to a few kilobytes


@dataclass(frozen=True)
class Label:
    station: str
    lot: str
    serial: str


class Spot(BaseModel):
    box: Box
    kind: Kind
    severity: Severity
    doubtful: bool


class ResultMessage(BaseModel):
    """One result, as the JSON line, the webhook and the station's API give it."""

    id: str
    number: int
    station: str
    part: str
    lot: str
    serial: str
    taken_at: datetime
    outcome: PartOutcome
    passed: bool
    reason: str
    message: MessageStr
    regions: list[Spot]
    captures: int
    lot_on_hold: bool
    drift: list[Drift]

    @classmethod
    def of(
        cls, report: Report, number: int, part: str, drift: Sequence[Drift], *, lot_on_hold: bool
    ) -> "ResultMessage":
        own = {"number": number, "part": part, "drift": drift, "lot_on_hold": lot_on_hold}
        fields = dict(report) | own | {"passed": report.outcome is PartOutcome.PASS}
        return cls.model_validate(fields, from_attributes=True)


def report_of(inspection: Inspection, recipe: Recipe, label: Label) -> tuple[Report, dict[str, bytes]]:
    """With the pictures that it names."""
    pictures: dict[str, bytes] = {}

    def kept(data: bytes | None) -> str:
        if data is None:
            return ""
        pictures[name := sha256_of(data)] = data
        return name

    named = Pictures()
    if inspection.fate is not PartOutcome.PASS and inspection.frame is not None:
        named = Pictures(
            frame=kept(packed(inspection.frame)),
            marked=kept(marked(inspection, recipe)),
            close_ups=tuple(CloseUp(sha256=kept(packed(image)), box=box) for box, image in inspection.close_ups),
        )
    report = Report(
        id=new_result_id(),
        station=label.station,
        lot=label.lot,
        serial=label.serial,
        taken_at=inspection.steps[0].at,
        outcome=inspection.fate,
        reason=inspection.reason,
        message=inspection.message,
        regions=_regions(inspection.found),
        steps=inspection.steps,
        captures=inspection.captures,
        light=_measured(inspection.first, "light_ratio"),
        focus=_measured(inspection.first, "focus_ratio"),
        pictures=named,
        setup=recipe.setup,
        policy=recipe.policy,
        version=relook.__version__,
    )
    return report, pictures


def marked(inspection: Inspection, recipe: Recipe) -> bytes | None:
    """With faces blurred."""
    if (frame := inspection.frame) is None or (found := inspection.found) is None:
        return None
    try:
        shown = fit_to_show(shrunk(frame, WORKING_PX))
        return encode_jpeg(draw_part(recipe.shown, shown, _regions(found), found.photo_to_baseline))
    except Exception:  # the result matters more than its illustration
        log.exception("The marked picture could not be drawn")
        return None


def _regions(found: Comparison | None) -> tuple[Region, ...]:
    """The critical ones first, so that they are never among those that are left out."""
    regions = sorted(found.regions if found else (), key=lambda region: region.severity is not Severity.CRITICAL)
    return tuple(
        replace(
            region,
            outline=region.outline[:: 1 + len(region.outline) // _MOST_POINTS],
            baseline_outline=region.baseline_outline[:: 1 + len(region.baseline_outline) // _MOST_POINTS],
        )
        for region in regions[:MAX_REGIONS]
    )


def _measured(picture: Comparison | None, metric: str) -> float | None:
    return next((each.value for each in picture.decisions if each.metric == metric), None) if picture else None
