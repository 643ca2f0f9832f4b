"""A station's budgets, when a remedy has failed, when a part is at rest, and when light or focus has drifted."""

import statistics
from collections.abc import Sequence
from enum import StrEnum

from pydantic import Field

from relook.messages import Message
from relook.policy.ledger import Ledger, Thresholds

Ratios = Sequence[float | None]  # of parts' first pictures to the references, oldest first; None where not measured


class StationPolicy(Thresholds):
    # The first picture, two steps of exposure, the polarizer and the light that it costs, focus turned the wrong way
    # and then three steps the right way, and a close-up.
    max_captures: int = Field(default=10, ge=1, le=30)
    # A step for each capture, the defect check and the verdict, and a few for a model's refused proposals.
    max_steps: int = Field(default=16, ge=2, le=50)
    # Of the way to the limit. Two captures of one scene differ by a percent or so, and that is no progress.
    least_progress: float = Field(default=0.03, gt=0, le=1)
    # Long enough to walk over and move a lamp, and short enough not to stop a line that nobody tends.
    operator_wait_s: float = Field(default=60, ge=0, le=3600)

    # Of the view. Sensor noise and flicker stay far below this, and the edge of a part that slides does not.
    moving_share: float = Field(default=0.003, gt=0, le=1)
    # A hand that lets go of a part is out of view by then.
    rest_s: float = Field(default=0.4, gt=0, le=60)

    # Of the pixels that are neither black nor white. Sensor noise changes most of them from one picture to the next, so
    # with this many unchanged the camera has frozen, even if it still draws a clock in a corner.
    frozen_share: float = Field(default=0.98, gt=0, le=1)
    # Modbus's pass and fail bits fall after this long, so that a station which has stalled shows no old pass.
    result_valid_s: float = Field(default=10, gt=0, le=3600)

    # The median of this many parts ignores a few bad pictures, and follows a failing lamp within a tray.
    drift_parts: int = Field(default=15, ge=3, le=50)
    # As factors against the references. Both lie well inside what a picture is refused for, so the warning comes first.
    drift_light: float = Field(default=1.2, gt=1)
    drift_focus: float = Field(default=1.15, gt=1)


class Drift(StrEnum):
    DARKER = "darker"
    BRIGHTER = "brighter"
    SOFTER = "softer"


DRIFT_WARNINGS = {
    Drift.DARKER: Message("The light has drifted darker than in the references. Check the lamp."),
    Drift.BRIGHTER: Message("The light has drifted brighter than in the references. Check the lamp."),
    Drift.SOFTER: Message("The focus has drifted softer than in the references. Clean and focus the lens."),
}


def may_capture(captures: int, policy: StationPolicy, ledger: Ledger) -> bool:
    """Whether the budget allows so many captures, counting the one that is asked for."""
    return ledger.at_most("captures", captures, policy.max_captures, "within_budget", "spent")


def may_step(steps: int, policy: StationPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("steps", steps, policy.max_steps, "within_budget", "spent")


def remedy_helped(gap_before: float, gap_after: float, policy: StationPolicy, ledger: Ledger) -> bool:
    """Whether a remedy closed enough of the gap between a measure and its limit."""
    progress = 1 - gap_after / gap_before if gap_before else 0.0
    return ledger.at_least("remedy_progress", progress, policy.least_progress, "helped", "failed")


def drifts(lights: Ratios, focuses: Ratios, policy: StationPolicy, ledger: Ledger) -> list[Drift]:
    """The ways in which the latest parts' light and focus have drifted from the references'."""
    found = []
    if (light := _recent_median(lights, policy)) is not None:
        if not ledger.at_least("median_light", light, 1 / policy.drift_light, "steady", Drift.DARKER):
            found.append(Drift.DARKER)
        elif not ledger.at_most("median_light", light, policy.drift_light, "steady", Drift.BRIGHTER):
            found.append(Drift.BRIGHTER)
    focus = _recent_median(focuses, policy)
    if focus is not None and not ledger.at_least("median_focus", focus, 1 / policy.drift_focus, "steady", Drift.SOFTER):
        found.append(Drift.SOFTER)
    return found


def _recent_median(ratios: Ratios, policy: StationPolicy) -> float | None:
    measured = [ratio for ratio in ratios if ratio is not None][-policy.drift_parts :]
    return statistics.median(measured) if len(measured) == policy.drift_parts else None
