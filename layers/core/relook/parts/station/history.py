"""A station's work done again on the server: stored setups as recipes, and stored results under other models."""

from dataclasses import replace
from functools import partial

from relook.checks.records.subjects import Overrides, policy_of
from relook.engine import parts
from relook.parts.records.part_types import PartSource, Samples, Setup, picture_key
from relook.parts.records.results import Act, PartOutcome, PartResult, Report
from relook.parts.station.calibration import LabelledPart, own_parts
from relook.parts.station.executor import OUTCOMES
from relook.parts.station.planning import due_ending
from relook.parts.station.recipe import Recipe, open_stored
from relook.photos import Photo
from relook.platform.backends.blobs import Blobs
from relook.policy import parts as rules
from relook.policy.change import ChangeLevel
from relook.policy.ledger import Ledger
from relook.policy.parts import PartsPolicy
from relook.results import Comparison, Decision

# The thresholds that apply to numbers which every pass records. Any other changes the numbers themselves.
_ON_RECORD = {
    "clear_ratio",
    "defect_ratio",
    "close_up_ratio",
    "allowed_mark_mm",
    "allowed_mark_px",
    "fewest_for_a_rate",
    "bad_pass_cost",
}


def stored_recipe(blobs: Blobs, setup: Setup, policy: Overrides) -> Recipe:
    """The recipe of a setup that the server holds."""
    references = tuple(_picture(blobs, setup.subject_id, each.sha256) for each in setup.references)
    defects = tuple(_picture(blobs, setup.subject_id, each.sha256) for each in setup.known_defects)
    return Recipe(references, setup.zones, policy, setup.view_width_mm, setup.number, defects)


def labelled_parts(blobs: Blobs, setup: Setup, samples: Samples, recipe: Recipe) -> list[LabelledPart]:
    """The references and known defects of a setup and its recipe, and then the test parts."""
    names = [each.sha256 for each in setup.references] + [each.sha256 for each in setup.known_defects]
    labelled = [replace(part, sha256=sha256) for part, sha256 in zip(own_parts(recipe), names, strict=True)]
    for sample in samples.items:
        picture = partial(_picture, blobs, setup.subject_id, sample.sha256)
        labelled.append(LabelledPart(sample.name, PartSource.SAMPLE, sample.good, picture, sample.sha256))
    return labelled


def model_under(recipe: Recipe, policy: Overrides) -> parts.PartModel:
    """The recipe's model under other thresholds, without learning again."""
    return replace(recipe.model, settings=replace(recipe, policy=policy).settings)


def outcome_now(blobs: Blobs, model: parts.PartModel, result: PartResult) -> PartOutcome | None:
    """The outcome that a stored result would have under this model. None if what is stored does not tell."""
    if result.report.pictures.frame:
        return outcome_from_pictures(blobs, model, result)
    return _outcome_from_numbers(result.report, model.policy) if result.report.outcome is PartOutcome.PASS else None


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
    """The outcome of a defect check. Doubt that none of the stored close-ups settles is a review."""
    return OUTCOMES[ending] if (ending := due_ending(found)) else PartOutcome.REVIEW


def defect_decisions(report: Report) -> list[Decision]:
    return [each for step in report.steps if step.act in (Act.INSPECT, Act.CLOSE_UP) for each in step.decisions]


def _outcome_from_numbers(report: Report, policy: PartsPolicy) -> PartOutcome | None:
    """The outcome of a passed part, which has no picture. None if this policy would have measured other numbers."""
    own, measured = policy_of(report.policy).parts, defect_decisions(report)
    comparable = all(getattr(policy, name) == value for name, value in own if name not in _ON_RECORD)
    # They do not say which mark had which ratio, so with several they may not even account for the pass.
    return (
        _outcome_under(policy, measured) if comparable and _outcome_under(own, measured) is PartOutcome.PASS else None
    )


def _outcome_under(policy: PartsPolicy, measured: list[Decision]) -> PartOutcome | None:
    """The outcome that recorded measurements have under a policy. One that would need a close-up is a review."""

    def values(*metrics: str) -> list[float]:
        return [each.value for each in measured if each.metric in metrics and each.value is not None]

    if not (ratios := values(rules.SCORE)):
        return None
    level = rules.level_of(max(ratios), policy, Ledger())
    marks_mm, marks_px, closer = values("mark_length_mm"), values("mark_length_px"), values("close_up_ratio")
    marks, longest_allowed = (marks_mm, policy.allowed_mark_mm) if marks_mm else (marks_px, policy.allowed_mark_px)
    allowed = bool(marks) and max(marks) <= longest_allowed
    if level is ChangeLevel.CLEAR or allowed:
        return PartOutcome.PASS
    if level is ChangeLevel.CHANGED:
        return PartOutcome.REJECT
    if not closer:
        return PartOutcome.REVIEW
    return PartOutcome.PASS if rules.clear_from_close(max(closer), policy, Ledger()) else PartOutcome.REJECT


def _picture(blobs: Blobs, subject_id: str, sha256: str) -> Photo:
    return open_stored(lambda: blobs.get(picture_key(subject_id, sha256)).data)
