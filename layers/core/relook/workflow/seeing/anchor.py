"""The second comparison, with the long-term anchor, which keeps slow decay from hiding in a moving baseline."""

from dataclasses import dataclass, replace

from relook import engine
from relook.engine import Settings
from relook.policy import review
from relook.policy.ledger import Ledger
from relook.records.checks import storable
from relook.records.geometry import IDENTITY, carried, carried_zones, covered_share, inverse
from relook.results import Comparison, Decision, Region, Verdict
from relook.workflow.seeing.case import Case

DRIFT_MESSAGES = {
    Verdict.CHANGED: "It has changed since the long-term anchor, though little or not at all since the last baseline.",
    Verdict.UNSURE: "It may have changed since the long-term anchor, though not since the last baseline.",
}
ANCHOR_LOST = "It could not be compared with the long-term anchor, so slow decay cannot be ruled out."


@dataclass(frozen=True)
class AnchorLook:
    summary: str
    decisions: tuple[Decision, ...]
    drift: Comparison | None


def anchor_settings(case: Case) -> Settings:
    return replace(case.settings, zones=carried_zones(case.settings.zones, case.baseline.to_anchor))


def look_at_anchor(case: Case, current: Comparison, *, closely: bool) -> AnchorLook | None:
    """None if it takes a closer look, and this is not the stage for one."""
    prepared, settings = case.library.prepared(case.anchor.references), anchor_settings(case)
    seen = storable(case.library.pairs.first_look(prepared, case.evidence, settings))
    if engine.wants_closer_look(seen) and (not seen.regions or _news(case, current, seen, Ledger())):
        if not closely:
            return None
        seen = storable(case.library.pairs.look_closer(prepared, case.evidence, seen, settings))
    ledger = Ledger(list(seen.decisions))
    news = _news(case, current, seen, ledger)
    # Photos were only added since the anchor, as for other light. Its doubts are what they were added to end.
    only_added = case.baseline.references[0] == case.anchor.references[0]
    if only_added and all(region.doubtful for region in news):
        news = ()
    decisions = tuple(replace(decision, metric=f"anchor.{decision.metric}") for decision in ledger.decisions)
    if news:
        verdict = Verdict.UNSURE if all(region.doubtful for region in news) else Verdict.CHANGED
        drift = replace(current, verdict=verdict, reason="drift", message=DRIFT_MESSAGES[verdict], regions=news)
        return AnchorLook("drift", decisions, drift)
    if not (only_added or seen.regions or seen.verdict is Verdict.SAME):  # heavy decay is one way to stop matching
        lost = replace(current, verdict=Verdict.UNSURE, reason="drift", message=ANCHOR_LOST, regions=())
        return AnchorLook("unmatched", decisions, lost)
    return AnchorLook("known" if seen.regions else seen.verdict.value, decisions, None)


def _news(case: Case, current: Comparison, seen: Comparison, ledger: Ledger) -> tuple[Region, ...]:
    """The regions that no person has confirmed or dismissed."""
    policy = case.settings.policy.review
    to_photo = inverse(current.photo_to_baseline or IDENTITY)
    known = [carried(mark.outline, to_photo) for mark in case.baseline.marks]
    shares = ((region, covered_share(region.box, known, policy.known_margin)) for region in seen.regions)
    return tuple(region for region, share in shares if not review.is_known(share, policy, ledger))
