"""Judging a photo that is sent to close a finding. It loads OpenCV.

The photo would become the baseline and the anchor, so whatever it shows would pass from then on. It closes the finding
by itself only if the damage is gone and nothing else has changed. Anything less goes to a reviewer.

A photo that a supervisor has signed off in a job may look new at the damage, since they have seen that. Nowhere else.
"""

from dataclasses import replace

from relook.assets.growth import touches
from relook.assets.known_damage import marks_with
from relook.assets.next_baseline import is_older_than
from relook.checks.geometry import IDENTITY, Outline, inverse, transform_outline
from relook.checks.judging import CheckInputs, Judgement
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import storable
from relook.checks.routes import Branch
from relook.engine import Settings
from relook.messages import Message
from relook.policy import framing
from relook.policy.ledger import Ledger, Refusal
from relook.results import Comparison, Verdict

MESSAGES = {
    "looks_repaired": Message("The place looks as it did before the damage, and nothing else has changed."),
    "not_compared": Message("Too little of the photo could be compared to tell whether it is repaired."),
    "taken_earlier": Message("The photo was taken before the latest photo of the damage."),
    "still_there": Message("The damage seems to be still there."),
    "changed_elsewhere": Message("Something has changed away from the finding."),
    "no_clean_photo": Message("No photo shows this place undamaged, so a person must say whether it is repaired."),
    "not_as_before": Message("It does not look as it did before the damage. That may be the repair, or more damage."),
}
NOT_THE_VIEW = Refusal(
    "not_the_view", Message("The photo does not show the view as it is now. Take one from the usual spot.")
)


def judge_repair(inputs: CheckInputs, as_baseline: Judgement) -> Judgement:
    """The judgement of a closing photo, given how it was judged as a new baseline."""
    judgement = _judge_closing_photo(inputs, as_baseline)
    check, comparison = inputs.check, judgement.comparison
    if not check.job_id:
        return judgement
    # A close-up of the work, made the baseline, would have every later photo of the view sent back.
    unplaced = comparison is not None and not comparison.photo_to_baseline
    of_no_use = check.signed_off and comparison is not None and comparison.reason in ("not_compared", "taken_earlier")
    if judgement.branch is Branch.REVIEW and (unplaced or of_no_use):
        judgement = Judgement(Branch.REFUSED, judgement.decisions, refusal=NOT_THE_VIEW)
    return replace(judgement, facts={**judgement.facts, "job": check.job_id, "closes": check.closes})


def _judge_closing_photo(inputs: CheckInputs, as_baseline: Judgement) -> Judgement:
    if as_baseline.branch is not Branch.BASELINE or not (as_baseline.comparison and inputs.basis.baseline):
        return as_baseline
    ledger = Ledger(list(as_baseline.decisions))
    changes = _compare(inputs, inputs.baseline, inputs.settings, ledger)
    reason = _reason_for(inputs, changes, ledger) if changes else "not_compared"
    if reason == "looks_repaired" and not inputs.check.review_first:
        return replace(as_baseline, decisions=tuple(ledger.decisions))
    shown = replace(changes or as_baseline.comparison, reason=reason, message=MESSAGES[reason])
    return Judgement(Branch.REVIEW, tuple(ledger.decisions), shown)


def _reason_for(inputs: CheckInputs, changes: Comparison, ledger: Ledger) -> str:
    """A key of `MESSAGES`. `changes` is the photo against the baseline, which shows the damage."""
    margin = inputs.settings.policy.review.known_margin
    damage, other_marks = _marks_on_photo(inputs, changes)
    at_damage = [region for region in changes.regions if touches(region, damage, margin)]
    if is_older_than(inputs.store, inputs.check, inputs.baseline):
        return "taken_earlier"
    if len(at_damage) < len(changes.regions):
        return "changed_elsewhere"
    signed_off = inputs.check.signed_off
    # A finding with no place on the photo, such as a reading's, can be repaired with nothing to show for it.
    if not at_damage and not (signed_off and not damage and changes.verdict is Verdict.SAME):
        return "still_there" if changes.verdict is Verdict.SAME else "not_compared"
    if not signed_off and any(mark.finding_id == inputs.check.closes for mark in inputs.anchor.marks):
        return "not_as_before"  # the anchor shows the damage too, so there is no clean photo to compare with
    was_reported = any(
        each.finding_id == inputs.check.closes and each.reported_at for each in inputs.check.known_damage
    )
    if was_reported and not signed_off:
        return "no_clean_photo"
    since_anchor = _compare(inputs, inputs.anchor, inputs.anchor_settings, ledger, prefix="anchor.")
    if since_anchor is None or not (since_anchor.regions or since_anchor.verdict is Verdict.SAME):
        return "not_compared"
    if was_reported and not any(touches(region, damage, margin) for region in since_anchor.regions):
        return "no_clean_photo"  # it is like the anchor, which may show the damage
    for region in since_anchor.regions:
        was_seen = signed_off if touches(region, damage, margin) else touches(region, other_marks, margin)
        if not was_seen:
            return "not_as_before"
    least_share = inputs.settings.policy.framing.min_watched_share
    compared_share = min(changes.compared_share, since_anchor.compared_share)
    return "looks_repaired" if framing.compared_enough("", compared_share, least_share, ledger) else "not_compared"


def _compare(
    inputs: CheckInputs, baseline: Baseline, settings: Settings, ledger: Ledger, prefix: str = ""
) -> Comparison | None:
    """The photo against a baseline, or None if the engine refuses the pair."""
    comparer = inputs.library.comparer(inputs.library.prepared(baseline.references), inputs.photo, settings)
    comparison = storable(comparer.from_one_shot())
    ledger.decisions += [decision.prefixed(prefix) for decision in comparison.decisions]
    refused = comparison.verdict in (Verdict.RETAKE, Verdict.DIFFERENT) or not comparison.photo_to_baseline
    return None if refused else comparison


def _marks_on_photo(inputs: CheckInputs, changes: Comparison) -> tuple[list[Outline], list[Outline]]:
    """The outlines of the finding that is being closed, and of all else that a reviewer has seen."""
    to_photo = inverse(changes.photo_to_baseline or IDENTITY)
    damage: list[Outline] = []
    others: list[Outline] = []
    for mark in marks_with(inputs.baseline, inputs.check.known_damage):
        group = damage if mark.finding_id == inputs.check.closes else others
        group.append(transform_outline(mark.outline, to_photo))
    return damage, others
