"""Judging an asset's photo: against its baseline, then against its long-term anchor. It loads OpenCV."""

from dataclasses import dataclass, replace
from functools import partial

from relook import engine
from relook.assets.growth import regraded
from relook.assets.known_damage import marks_with
from relook.checks.geometry import IDENTITY, Homography, covered_share, inverse, transform_outline
from relook.checks.judging import CheckInputs, Judgement
from relook.checks.records.checks import storable
from relook.checks.routes import Branch
from relook.messages import Message
from relook.model import crops
from relook.model.pictures import Picture
from relook.policy import framing, review
from relook.policy.ledger import Ledger, Refusal, with_causes_prefixed
from relook.results import Comparison, Decision, Region, Verdict

_ANCHOR_PREFIX = "anchor."  # of the metrics that were measured against the anchor
DRIFT_MESSAGES = {
    Verdict.CHANGED: Message(
        "It has changed since the starting photo, though little or not at all since the last baseline."
    ),
    Verdict.UNSURE: Message("It may have changed since the starting photo, though not since the last baseline."),
}
ANCHOR_LOST = Message("It could not be compared with the starting photo, so slow decay cannot be ruled out.")


@dataclass(frozen=True)
class AnchorResult:
    """What a comparison with the long-term anchor found."""

    summary: str  # one word for the trace, such as "same" or "drift"
    decisions: tuple[Decision, ...]
    drift: Comparison | None  # the verdict to give instead, if something differs that no person has seen


def compare_with_anchor(inputs: CheckInputs, current: Comparison, *, closely: bool) -> AnchorResult | None:
    """Compares the photo with the anchor. Returns None if that needs a closer look and `closely` is false."""
    library = inputs.library
    comparer = library.comparer(library.prepared(inputs.anchor.references), inputs.evidence, inputs.anchor_settings)
    seen = storable(comparer.first())
    if engine.wants_closer_look(seen) and (not seen.regions or _unknown_regions(inputs, current, seen, Ledger())):
        if not closely:
            return None
        seen = storable(comparer.closer(seen))
    seen = with_causes_prefixed(seen, _ANCHOR_PREFIX)
    ledger = Ledger(list(seen.decisions))
    unknown = _unknown_regions(inputs, current, seen, ledger)
    only_doubts = all(region.doubtful for region in unknown)
    # Photos are added to a baseline, as for other light, to end doubts. The anchor must not raise those doubts again.
    only_added = inputs.baseline.references[0] == inputs.anchor.references[0]
    decisions = tuple(decision.prefixed(_ANCHOR_PREFIX) for decision in ledger.decisions)
    if unknown and not (only_added and only_doubts):
        verdict = Verdict.UNSURE if only_doubts else Verdict.CHANGED
        drift = replace(current, verdict=verdict, reason="drift", message=DRIFT_MESSAGES[verdict], regions=unknown)
        return AnchorResult("drift", decisions, drift)
    if not (only_added or seen.regions or seen.verdict is Verdict.SAME):  # heavy decay is one way to stop matching
        lost = replace(
            current, verdict=Verdict.UNSURE, reason="drift", message=ANCHOR_LOST, regions=(), cause=seen.cause
        )
        return AnchorResult("unmatched", decisions, lost)
    return AnchorResult("known" if seen.regions else seen.verdict.value, decisions, None)


def _unknown_regions(inputs: CheckInputs, current: Comparison, seen: Comparison, ledger: Ledger) -> tuple[Region, ...]:
    """The regions that no person has confirmed or dismissed."""
    policy = inputs.settings.policy.review
    to_photo = inverse(current.photo_to_baseline or IDENTITY)
    known = [transform_outline(mark.outline, to_photo) for mark in inputs.baseline.marks]
    shares = ((region, covered_share(region.box, known, policy.known_margin)) for region in seen.regions)
    return tuple(region for region, share in shares if not review.is_known(share, policy, ledger))


def judge(inputs: CheckInputs, first: Comparison | None) -> Judgement:
    """Judges a photo at working size or, given that comparison as `first`, at full size."""
    judgement = _judge_at_full_size(inputs, first) if first else _judge_at_working_size(inputs)
    if inputs.basis.first_shot and judgement.branch in (Branch.SAME, Branch.MINOR, Branch.REVIEW):
        judgement = replace(judgement, second_shot_to_baseline=_photo_to_baseline(inputs))
    if inputs.check.loaded:
        return _for_loaded_photo(inputs, judgement)
    regions = judgement.comparison.regions if judgement.comparison else ()
    if doubt := next((region for region in regions if region.doubtful), None):
        return replace(judgement, model_crops=partial(_model_crops, inputs, doubt, judgement.against_anchor))
    return judgement


def _for_loaded_photo(inputs: CheckInputs, judgement: Judgement) -> Judgement:
    """The judgement of a photo from a folder, which can have no second shot. Only the newest opens a review."""
    if judgement.branch not in (Branch.UNSURE, Branch.REVIEW):
        return judgement
    followed = inputs.check.loaded == "earlier" and inputs.basis.baseline
    return replace(judgement, branch=Branch.MINOR if followed else Branch.REVIEW)


def _model_crops(inputs: CheckInputs, doubt: Region, against_anchor: bool) -> tuple[Picture, ...]:
    before = inputs.anchor if against_anchor else inputs.baseline
    return crops.doubt_pictures(inputs.library.photo(before.references[0]).working, inputs.evidence.working, doubt)


def _judge_at_working_size(inputs: CheckInputs) -> Judgement:
    ledger = Ledger()
    if refusal := inputs.refusal_as_resent(ledger):
        return Judgement(Branch.REFUSED, tuple(ledger.decisions), refusal=refusal)
    if not inputs.basis.baseline or inputs.check.as_baseline:
        return _judge_as_baseline(inputs, ledger)
    comparer = inputs.library.comparer(inputs.prepared, inputs.evidence, inputs.settings)
    # A retake that shows a change is reviewed like any photo, or it would hide that change in the baseline.
    if inputs.check.retake and not comparer.from_one_shot().regions:
        return _judge_as_baseline(inputs, ledger)
    if inputs.basis.first_shot:
        doubt = inputs.first_shot_comparison
        comparison = _log_decisions(comparer.again(doubt, inputs.photo), ledger, since=doubt)
        if comparison.reason == engine.SECOND_UNUSABLE:  # the first shot goes on waiting
            refusal = Refusal(comparison.reason, comparison.message)
            return Judgement(Branch.REFUSED, tuple(ledger.decisions), refusal=refusal)
    elif engine.wants_closer_look(comparison := _log_decisions(comparer.first(), ledger)):
        return Judgement(Branch.CLOSER, tuple(ledger.decisions), comparison)
    return _conclude(inputs, comparison, ledger, closely=False)


def _judge_at_full_size(inputs: CheckInputs, first: Comparison) -> Judgement:
    ledger = Ledger()
    if inputs.basis.first_shot or not engine.wants_closer_look(first):  # it is the anchor that needs the closer look
        return _conclude(inputs, first, ledger, closely=True)
    closer = inputs.library.comparer(inputs.prepared, inputs.photo, inputs.settings).closer(first)
    return _conclude(inputs, _log_decisions(closer, ledger, since=first), ledger, closely=True)


def _log_decisions(comparison: Comparison, ledger: Ledger, since: Comparison | None = None) -> Comparison:
    """Adds the decisions that the comparison made after `since` to the ledger, and returns it in storable form."""
    comparison = storable(comparison)
    already_logged = len(since.decisions) if since else 0
    ledger.decisions += comparison.decisions[already_logged:]
    return comparison


def _conclude(inputs: CheckInputs, comparison: Comparison, ledger: Ledger, *, closely: bool) -> Judgement:
    """The judgement for a comparison. A photo that would pass without a review is compared with the anchor first."""
    branch = _branch_for(inputs, comparison, ledger)
    if branch not in (Branch.SAME, Branch.MINOR) or inputs.basis.anchor == inputs.basis.baseline:
        return Judgement(branch, tuple(ledger.decisions), comparison)
    anchor = compare_with_anchor(inputs, comparison, closely=closely)
    if anchor is None:
        return Judgement(Branch.CLOSER, tuple(ledger.decisions), comparison)
    ledger.decisions += anchor.decisions
    facts: dict[str, str | int] = {"anchor": inputs.basis.anchor, "anchor_showed": anchor.summary}
    if drift := anchor.drift:
        # A second shot is compared with the baseline, so it could not settle a doubt about the anchor.
        drift_branch = Branch.REVIEW if drift.verdict is Verdict.UNSURE else _branch_for(inputs, drift, ledger)
        if branch is Branch.SAME or drift_branch is Branch.REVIEW:
            return Judgement(drift_branch, tuple(ledger.decisions), drift, facts=facts, against_anchor=True)
    return Judgement(branch, tuple(ledger.decisions), comparison, facts=facts)


def _branch_for(inputs: CheckInputs, comparison: Comparison, ledger: Ledger) -> Branch:
    match comparison.verdict:
        case Verdict.SAME:
            return Branch.SAME
        case Verdict.CHANGED if _needs_no_review(inputs, comparison, ledger):
            return Branch.MINOR
        case Verdict.UNSURE if not inputs.check.second_to:
            return Branch.UNSURE
        case Verdict.RETAKE:
            return Branch.REFUSED
        case Verdict.DIFFERENT if not inputs.check.scanned:
            return Branch.REFUSED
    return Branch.REVIEW


def _needs_no_review(inputs: CheckInputs, found: Comparison, ledger: Ledger) -> bool:
    """Whether a change is small enough to be only logged.

    Logging passes the rest of the view, so as much must have been compared as for `same`.
    """
    policy, to_photo = inputs.settings.policy, inverse(found.photo_to_baseline or IDENTITY)
    marks = marks_with(inputs.baseline, inputs.check.known_damage)
    regions = regraded(found.regions, marks, to_photo, policy.review.known_margin)
    return review.is_minor(regions, policy.review, ledger) and framing.compared_enough(
        "", found.compared_share, policy.framing.min_watched_share, ledger
    )


def _judge_as_baseline(inputs: CheckInputs, ledger: Ledger) -> Judgement:
    """Judges the photo as a new baseline. Unless it is a retake, one that does not match the old one needs a review."""
    replacing = inputs.basis.baseline > 0
    settings = replace(inputs.settings, zones=()) if replacing else inputs.settings  # the zones lie on the old one
    fitness = _log_decisions(engine.judge_baseline(inputs.library.prepared((inputs.stored,)), settings), ledger)
    decisions = tuple(ledger.decisions)
    if fitness.verdict is not Verdict.SAME:
        return Judgement(Branch.REFUSED, decisions, fitness)
    if not replacing:
        return Judgement(Branch.BASELINE, decisions, fitness)
    placed = _photo_to_baseline(inputs)
    branch = Branch.BASELINE if placed or inputs.check.retake else Branch.REVIEW
    return Judgement(branch, decisions, replace(fitness, photo_to_baseline=placed))


def _photo_to_baseline(inputs: CheckInputs) -> Homography | None:
    """Where the check's own photo lies on the baseline. None if it shows another place."""
    match = engine.locate(inputs.prepared, inputs.photo, inputs.settings)
    return tuple(match.photo_to_baseline.ravel().tolist()) if match else None
