"""Judging an asset's photo: against its baseline, then against its long-term anchor. It loads OpenCV."""

from dataclasses import dataclass, replace
from functools import partial

from relook import engine
from relook.assets.growth import regraded
from relook.checks.geometry import IDENTITY, covered_share, inverse, transform_outline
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
        "It has changed since the long-term anchor, though little or not at all since the last baseline."
    ),
    Verdict.UNSURE: Message("It may have changed since the long-term anchor, though not since the last baseline."),
}
ANCHOR_LOST = Message("It could not be compared with the long-term anchor, so slow decay cannot be ruled out.")


@dataclass(frozen=True)
class AnchorResult:
    summary: str
    decisions: tuple[Decision, ...]
    drift: Comparison | None


def compare_with_anchor(inputs: CheckInputs, current: Comparison, *, closely: bool) -> AnchorResult | None:
    """What differs from the anchor. None if that takes a closer look, and this is not the stage for one."""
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
    # If photos were only added since the anchor, as for other light, its doubts are what they were added to end.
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
    """The first look at a photo or, given what that found, the closer look."""
    judgement = _closer_look(inputs, first) if first else _first_look(inputs)
    if inputs.check.loaded:
        return _for_loaded_photo(inputs, judgement)
    regions = judgement.comparison.regions if judgement.comparison else ()
    if doubt := next((region for region in regions if region.doubtful), None):
        return replace(judgement, model_crops=partial(_model_crops, inputs, doubt, judgement.against_anchor))
    return judgement


def _for_loaded_photo(inputs: CheckInputs, judgement: Judgement) -> Judgement:
    """An old photo can have no second shot. If a later one follows, that is left to open the review."""
    if judgement.branch not in (Branch.UNSURE, Branch.REVIEW):
        return judgement
    followed = inputs.check.loaded == "earlier" and inputs.basis.baseline
    return replace(judgement, branch=Branch.MINOR if followed else Branch.REVIEW)


def _model_crops(inputs: CheckInputs, doubt: Region, against_anchor: bool) -> tuple[Picture, ...]:
    before = inputs.anchor if against_anchor else inputs.baseline
    return crops.doubt_pictures(inputs.library.photo(before.references[0]).working, inputs.evidence.working, doubt)


def _first_look(inputs: CheckInputs) -> Judgement:
    ledger = Ledger()
    if refusal := inputs.refusal_as_resent(ledger):
        return Judgement(Branch.REFUSED, tuple(ledger.decisions), refusal=refusal)
    if not inputs.basis.baseline or inputs.check.as_baseline:
        return _as_baseline(inputs, ledger)
    comparer = inputs.library.comparer(inputs.prepared, inputs.evidence, inputs.settings)
    if inputs.basis.first_shot:
        doubt = inputs.first_shot_comparison
        comparison = _noted(comparer.again(doubt, inputs.photo), ledger, since=doubt)
        if comparison.reason == engine.SECOND_UNUSABLE:  # the first shot goes on waiting
            refusal = Refusal(comparison.reason, comparison.message)
            return Judgement(Branch.REFUSED, tuple(ledger.decisions), refusal=refusal)
    elif engine.wants_closer_look(comparison := _noted(comparer.first(), ledger)):
        return Judgement(Branch.CLOSER, tuple(ledger.decisions), comparison)
    return _settle(inputs, comparison, ledger, closely=False)


def _closer_look(inputs: CheckInputs, first: Comparison) -> Judgement:
    ledger = Ledger()
    if inputs.basis.first_shot or not engine.wants_closer_look(first):  # it is the anchor that needs the closer look
        return _settle(inputs, first, ledger, closely=True)
    closer = inputs.library.comparer(inputs.prepared, inputs.photo, inputs.settings).closer(first)
    return _settle(inputs, _noted(closer, ledger, since=first), ledger, closely=True)


def _noted(comparison: Comparison, ledger: Ledger, since: Comparison | None = None) -> Comparison:
    """The comparison, fit to store. The decisions that it made after `since` are added to the ledger."""
    comparison = storable(comparison)
    already_noted = len(since.decisions) if since else 0
    ledger.decisions += comparison.decisions[already_noted:]
    return comparison


def _settle(inputs: CheckInputs, comparison: Comparison, ledger: Ledger, *, closely: bool) -> Judgement:
    """The branch for a comparison. A photo that no person would see is compared with the anchor first."""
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
    """Whether a change is only logged. That passes the rest of the view, so as much must be compared as for `same`."""
    policy, to_photo = inputs.settings.policy, inverse(found.photo_to_baseline or IDENTITY)
    regions = regraded(found.regions, inputs.baseline.marks, to_photo, policy.review.known_margin)
    return review.is_minor(regions, policy.review, ledger) and framing.compared_enough(
        "", found.compared_share, policy.framing.min_watched_share, ledger
    )


def _as_baseline(inputs: CheckInputs, ledger: Ledger) -> Judgement:
    """Whether the photo will do as a baseline. One that cannot be aligned with the old baseline needs a review."""
    replacing = inputs.basis.baseline > 0
    settings = replace(inputs.settings, zones=()) if replacing else inputs.settings  # the zones lie on the old one
    fitness = _noted(engine.judge_baseline(inputs.library.prepared((inputs.stored,)), settings), ledger)
    decisions = tuple(ledger.decisions)
    if fitness.verdict is not Verdict.SAME:
        return Judgement(Branch.REFUSED, decisions, fitness)
    if not replacing:
        return Judgement(Branch.BASELINE, decisions, fitness)
    if match := engine.locate(inputs.prepared, inputs.photo, inputs.settings):
        placed = replace(fitness, photo_to_baseline=tuple(match.photo_to_baseline.ravel().tolist()))
        return Judgement(Branch.BASELINE, decisions, placed)
    return Judgement(Branch.REVIEW, decisions, replace(fitness, photo_to_baseline=None))
