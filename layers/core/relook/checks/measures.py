"""The few of a check's decisions that say why it branched: one each for quality, alignment, coverage and change."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from relook.checks.records.checks import Check
from relook.checks.routes import MUST_HOLD, Bound, Measure, Stage
from relook.policy.quality import AS_FAULT_OF_PHOTO, COLOURLESS
from relook.results import Decision

# Patterns for "metric branch". A measure is taken from the decisions that fit the first pattern which any fits.
_PATTERNS = {
    Measure.QUALITY: (
        r"(heat_detail_kept|detail_kept|edge_width_px|edge_width_ratio|sharpest_edge_px) .*",
        r"baseline_edge_width_px .*",
    ),
    Measure.ALIGNMENT: (r"agreement .*", r".* aligned", r".* disagrees", r".* ill_supported"),
    Measure.COVERAGE: (r"compared_share .*",),
    Measure.CHANGE: (r"(change_score|closer_score|second_shot_score|both_shots_score|heat_change_k|heat_levels) .*",),
    Measure.SEVERITY: (r"severity_rank .*",),
}
_QUALITY_FAULTS = {
    "glare",
    COLOURLESS.reason,
    *AS_FAULT_OF_PHOTO,
    *(each.reason for each in AS_FAULT_OF_PHOTO.values()),
}
_WORST_IS_HIGHEST = (Measure.CHANGE, Measure.SEVERITY)
_DIGITS = 4  # as the ledger rounds a value, so that one which met its threshold still does


def measures_of(check: Check) -> dict[Measure, Decision]:
    """The measures of the check's latest comparison. One that it never came to take is left out."""
    compared = [number for number, event in enumerate(check.events) if event.stage is Stage.COMPARE]
    decisions = [each for event in check.events[compared[-1] :] for each in event.decisions] if compared else []
    found = {measure: _last_word(measure, decisions) for measure in Measure}
    if check.regions:
        found[Measure.CHANGE] = check.cause or found[Measure.CHANGE]
    elif check.reason in _QUALITY_FAULTS:
        found[Measure.QUALITY] = check.cause
    return {measure: _for_logs(decision) for measure, decision in found.items() if decision}


def cause_of(check: Check, stage: Stage) -> Decision | None:
    """The decision that a stage's branch came from, if it came from one."""
    if stage in (Stage.COMPARE, Stage.LOOK_CLOSER):
        cause = check.cause
    else:
        decisions = next((event.decisions for event in reversed(check.events) if event.stage is stage), ())
        cause = decisions[-1] if decisions else None
    return cause and _for_logs(cause)


def is_contradicted(check: Check) -> bool:
    """Whether the check has just taken a branch that its own measures do not allow."""
    bounds = MUST_HOLD.get(check.events[-1].branch, {}) if check.events else {}
    measured = measures_of(check)
    return not all(_holds(measured[measure], bound) for measure, bound in bounds.items() if measure in measured)


def _for_logs(decision: Decision) -> Decision:
    """The decision without the name of its zone, which is a user's text and could not be erased from a log."""
    return replace(decision, metric=_metric_without_zone(decision), threshold=round(decision.threshold, _DIGITS))


def _metric_without_zone(decision: Decision) -> str:
    return decision.metric.partition("[")[0]


def _holds(decision: Decision, bound: Bound) -> bool:
    if decision.value is None:
        return False
    return decision.value >= decision.threshold if bound is Bound.AT_LEAST else decision.value <= decision.threshold


def _last_word(measure: Measure, decisions: Sequence[Decision]) -> Decision | None:
    """The measure's latest decision. If several regions or zones ended alike, the worst of them."""
    for pattern in _PATTERNS[measure]:
        latest_first = [each for each in reversed(decisions) if re.fullmatch(f"(second_)?{pattern}", _text_of(each))]
        if latest_first:
            _, alike = next(groupby(latest_first, _text_of))
            return (max if measure in _WORST_IS_HIGHEST else min)(alike, key=_above_threshold)
    return None


def _text_of(decision: Decision) -> str:
    return f"{_metric_without_zone(decision)} {decision.branch}"


def _above_threshold(decision: Decision) -> float:
    return (decision.value or 0) - decision.threshold
