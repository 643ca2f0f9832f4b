"""Deciding stored results again, under other references or thresholds. This runs on the server."""

from dataclasses import replace

from relook.checks.records.subjects import Overrides, policy_of
from relook.engine import parts
from relook.parts.records.part_types import Setup, picture_key
from relook.parts.records.results import Act, PartOutcome, PartResult, Report
from relook.parts.station.executor import FATES
from relook.parts.station.planning import due_ending
from relook.parts.station.recipe import Recipe, unpacked
from relook.platform.backends.blobs import Blobs
from relook.policy import parts as rules
from relook.policy.change import ChangeLevel
from relook.policy.ledger import Ledger
from relook.policy.parts import PartsPolicy
from relook.results import Comparison, Decision
from relook.vision.arrays import Image

# These are held against numbers that every pass records. Any other changes the numbers themselves.
_ON_RECORD = {
    "clear_ratio",
    "defect_ratio",
    "close_up_ratio",
    "allowed_mark_mm",
    "allowed_mark_px",
    "fewest_for_a_rate",
}


def recipe_of(blobs: Blobs, setup: Setup, policy: Overrides) -> Recipe:
    references = tuple(_picture(blobs, setup.subject_id, each.sha256) for each in setup.references)
    return Recipe(references, setup.zones, policy, setup.view_width_mm, setup.number)


def model_under(recipe: Recipe, policy: Overrides) -> parts.PartModel:
    """Without learning again."""
    return replace(recipe.model, settings=replace(recipe, policy=policy).settings)


def outcome_from_pictures(blobs: Blobs, model: parts.PartModel, result: PartResult) -> PartOutcome:
    return outcome_of(inspected_again(blobs, model, result))


def inspected_again(blobs: Blobs, model: parts.PartModel, result: PartResult) -> Comparison:
    pictures = result.report.pictures
    frame = _picture(blobs, result.subject_id, pictures.frame)
    found = parts.inspect(model, frame)
    for close_up in pictures.close_ups:
        if due_ending(found) is None:
            closer = _picture(blobs, result.subject_id, close_up.sha256)
            found = parts.inspect_close_up(model, frame, found, closer, close_up.box)
    return found


def outcome_of(found: Comparison) -> PartOutcome:
    """Doubt that none of the stored close-ups settles is a review."""
    return FATES[ending] if (ending := due_ending(found)) else PartOutcome.REVIEW


def defect_decisions(report: Report) -> list[Decision]:
    return [each for step in report.steps if step.act in (Act.INSPECT, Act.CLOSE_UP) for each in step.decisions]


def outcome_from_numbers(report: Report, policy: PartsPolicy) -> PartOutcome | None:
    """For a part that passed, and so has no picture. None if this policy would have measured other numbers."""
    own, measured = policy_of(report.policy).parts, defect_decisions(report)
    comparable = all(getattr(policy, name) == value for name, value in own if name not in _ON_RECORD)
    # They do not say which mark had which ratio, so with several they may not even account for the pass.
    return _fate_under(policy, measured) if comparable and _fate_under(own, measured) is PartOutcome.PASS else None


def _fate_under(policy: PartsPolicy, measured: list[Decision]) -> PartOutcome | None:
    """A part that would now need a close-up counts as a review."""

    def values(*metrics: str) -> list[float]:
        return [each.value for each in measured if each.metric in metrics and each.value is not None]

    if not (ratios := values(rules.SCORE)):
        return None
    standing = rules.level_of(max(ratios), policy, Ledger())
    marks_mm, marks_px, closer = values("mark_length_mm"), values("mark_length_px"), values("close_up_ratio")
    allowed = (
        max(marks_mm) <= policy.allowed_mark_mm if marks_mm else marks_px and max(marks_px) <= policy.allowed_mark_px
    )
    if standing is ChangeLevel.CLEAR or allowed:
        return PartOutcome.PASS
    if standing is ChangeLevel.CHANGED:
        return PartOutcome.REJECT
    if not closer:
        return PartOutcome.REVIEW
    return PartOutcome.PASS if rules.clear_from_close(max(closer), policy, Ledger()) else PartOutcome.REJECT


def _picture(blobs: Blobs, subject_id: str, sha256: str) -> Image:
    return unpacked(blobs.get(picture_key(subject_id, sha256)).data)
