"""The second comparison, with the long-term anchor, which keeps slow decay from hiding in a moving baseline."""

from dataclasses import dataclass, replace

from relook import engine
from relook.checks.geometry import IDENTITY, covered_share, inverse, transform_outline
from relook.checks.judging import CheckInputs
from relook.checks.records.checks import storable
from relook.policy import review
from relook.policy.ledger import Ledger
from relook.results import Comparison, Decision, Region, Verdict

DRIFT_MESSAGES = {
    Verdict.CHANGED: "It has changed since the long-term anchor, though little or not at all since the last baseline.",
    Verdict.UNSURE: "It may have changed since the long-term anchor, though not since the last baseline.",
}
ANCHOR_LOST = "It could not be compared with the long-term anchor, so slow decay cannot be ruled out."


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
    ledger = Ledger(list(seen.decisions))
    unknown = _unknown_regions(inputs, current, seen, ledger)
    only_doubts = all(region.doubtful for region in unknown)
    # If photos were only added since the anchor, as for other light, its doubts are what they were added to end.
    only_added = inputs.baseline.references[0] == inputs.anchor.references[0]
    decisions = tuple(replace(decision, metric=f"anchor.{decision.metric}") for decision in ledger.decisions)
    if unknown and not (only_added and only_doubts):
        verdict = Verdict.UNSURE if only_doubts else Verdict.CHANGED
        drift = replace(current, verdict=verdict, reason="drift", message=DRIFT_MESSAGES[verdict], regions=unknown)
        return AnchorResult("drift", decisions, drift)
    if not (only_added or seen.regions or seen.verdict is Verdict.SAME):  # heavy decay is one way to stop matching
        lost = replace(current, verdict=Verdict.UNSURE, reason="drift", message=ANCHOR_LOST, regions=())
        return AnchorResult("unmatched", decisions, lost)
    return AnchorResult("known" if seen.regions else seen.verdict.value, decisions, None)


def _unknown_regions(inputs: CheckInputs, current: Comparison, seen: Comparison, ledger: Ledger) -> tuple[Region, ...]:
    """The regions that no person has confirmed or dismissed."""
    policy = inputs.settings.policy.review
    to_photo = inverse(current.photo_to_baseline or IDENTITY)
    known = [transform_outline(mark.outline, to_photo) for mark in inputs.baseline.marks]
    shares = ((region, covered_share(region.box, known, policy.known_margin)) for region in seen.regions)
    return tuple(region for region, share in shares if not review.is_known(share, policy, ledger))
