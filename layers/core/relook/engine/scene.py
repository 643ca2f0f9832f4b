"""The steps of comparing a scene. Each stands alone, so that a workflow can run them as separate stages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import cv2

from relook.engine.baseline_match import BaselineMatch, match_baseline
from relook.engine.prepared import Prepared
from relook.engine.reference_match import ReferenceMatch
from relook.engine.settings import Settings
from relook.engine.verdicts import (
    DOUBTS,
    NEEDS_CLOSER_LOOK,
    PARTLY_HIDDEN,
    SECOND_UNUSABLE,
    SEEN_ONCE,
    JudgedPatch,
    compared_together,
    conclude,
    refuse,
    unchanged,
)
from relook.engine.verifier import RegionVerifier
from relook.photos import Photo
from relook.policy import change as rules
from relook.policy.change import ChangeLevel
from relook.policy.ledger import Ledger, Refusal
from relook.results import Comparison, Verdict
from relook.vision import coverage
from relook.vision.arrays import Mask, square
from relook.vision.patches import Patch
from relook.vision.scorer import CERTAIN, score_of


@dataclass
class SceneComparer:
    """One photo and one baseline. A later look reuses the work of an earlier one, or does it again to the same end.

    The photo is `same` if any one reference says so. Otherwise each place is judged by the reference that explains it
    best. So a further reference can clear a doubt, and cannot raise one about a photo that passed.
    """

    prepared: Prepared
    photo: Photo
    settings: Settings

    def __post_init__(self) -> None:
        ledger = Ledger()
        self._matched = match_baseline(self.prepared, self.photo, self.settings, ledger)
        self._decisions, self._policy = ledger.decisions, self.settings.policy.change
        self._verifier = RegionVerifier(self.photo, self.settings)

    def first(self) -> Comparison:
        """Against the likest reference, and with nothing verified."""
        ledger = Ledger(list(self._decisions))
        if isinstance(self._matched, Refusal):
            return refuse(self._matched, self.photo, ledger)
        lead, alone = self._matched.lead, not self._matched.untried
        judged = self._judge_first(lead, ledger)
        if not alone:  # another reference may show it
            judged = [replace(each, level=ChangeLevel.DOUBTFUL) for each in judged]
        result = conclude(self.photo, lead, judged, NEEDS_CLOSER_LOOK, self.settings, ledger)
        if alone or result.verdict is Verdict.SAME:
            return result
        return replace(result, verdict=Verdict.UNSURE, reason=NEEDS_CLOSER_LOOK, message=DOUBTS[NEEDS_CLOSER_LOOK])

    def closer(self, first: Comparison) -> Comparison:
        if isinstance(self._matched, Refusal):
            return first
        ledger, lead = Ledger(list(first.decisions)), self._matched.lead
        judged = self._judge_closer(self._matched, ledger)
        result = conclude(self.photo, lead, judged, "doubtful_region", self.settings, ledger)
        if result.verdict in (Verdict.SAME, Verdict.CHANGED):
            return result
        for other, own in self._matched.others():
            ledger = Ledger([*result.decisions, *own.decisions])
            judged = [self._verified(other, each, ledger) for each in self._judge_first(other, ledger)]
            alone = conclude(self.photo, other, judged, "doubtful_region", self.settings, ledger)
            if alone.verdict is Verdict.SAME:
                return alone
        return result

    def from_one_shot(self) -> Comparison:
        """The first look, and the closer one if that asks for it."""
        first = self.first()
        return self.closer(first) if first.reason == NEEDS_CLOSER_LOOK else first

    def again(self, first: Comparison, second: Photo) -> Comparison:
        """Settles `unsure` with a second shot, which clears a doubt only by showing that place to be clean."""
        if isinstance(self._matched, Refusal) or first.verdict is not Verdict.UNSURE:
            return first
        other = SceneComparer(self.prepared, second, self.settings)
        noted = (replace(each, metric=f"second_{each.metric}") for each in other._decisions)
        ledger = Ledger([*first.decisions, *noted])
        if isinstance(other._matched, Refusal):
            message = f"The second shot could not be used. {other._matched.instruction}"
            return replace(first, reason=SECOND_UNUSABLE, message=message, decisions=tuple(ledger.decisions))
        lead = self._matched.lead
        in_doubt = [each for each in self._judge_closer(self._matched, Ledger()) if each.level is not ChangeLevel.CLEAR]
        judged = [self._judge_in_both(each, lead, other, other._matched, ledger) for each in in_doubt]
        both = conclude(self.photo, lead, judged, "doubtful_in_both", self.settings, ledger)
        if both.verdict is Verdict.UNSURE and not both.regions:
            return self._with_second_view(both, lead, other.closer(both), other._matched.lead)
        if both.verdict is Verdict.SAME and other._shows_change_beyond(lead, other._matched, ledger):
            return replace(first, reason=SEEN_ONCE, message=DOUBTS[SEEN_ONCE], decisions=tuple(ledger.decisions))
        return both

    def _with_second_view(
        self, first: Comparison, lead: ReferenceMatch, second: Comparison, second_lead: ReferenceMatch
    ) -> Comparison:
        """For a first shot that showed too little. The second must be `same`, or have nothing wrong but that too."""
        ledger, share = Ledger(list(second.decisions)), None
        if second.verdict is Verdict.SAME:
            share = second.compared_share
        elif first.reason == second.reason == PARTLY_HIDDEN:
            share = compared_together((lead, second_lead), self.settings, ledger)
        result = replace(first, decisions=tuple(ledger.decisions))
        return result if share is None else unchanged(result, share)

    def _judge_first(self, match: ReferenceMatch, ledger: Ledger) -> list[JudgedPatch]:
        judge = partial(rules.at_first_look, policy=self._policy, ledger=ledger, easy=match.token_distance is None)
        if not (patches := match.patches(self._policy)):
            judge(score_of(float(match.logits.max())))
        return [JudgedPatch(each, each.peak, judge(score_of(each.peak))) for each in patches]

    def _verified(self, match: ReferenceMatch, judged: JudgedPatch, ledger: Ledger) -> JudgedPatch:
        if judged.level is not ChangeLevel.DOUBTFUL:
            return judged
        logit = self._verifier.logit(match, judged.patch)
        return JudgedPatch(judged.patch, logit, rules.at_closer_look(score_of(logit), self._policy, ledger))

    def _judge_closer(self, matched: BaselineMatch, ledger: Ledger) -> list[JudgedPatch]:
        judged = self._judge_first(matched.lead, Ledger())
        if not matched.untried:
            return [self._verified(matched.lead, each, ledger) for each in judged]
        logits = (self._least_logit(matched, each.patch) for each in judged)
        return [
            JudgedPatch(each.patch, logit, rules.at_closer_look(score_of(logit), self._policy, ledger))
            for each, logit in zip(judged, logits, strict=True)
        ]

    def _least_logit(self, matched: BaselineMatch, patch: Patch) -> float:
        """Against the reference that explains the patch best, or the first that clears it."""
        least, others = self._verifier.logit(matched.lead, patch), self._showing(matched, patch)
        while score_of(least) > self._policy.cleared_score and (other := next(others, None)):
            least = min(least, self._verifier.logit(other, Patch.within(other.logits, patch.mask)))
        return least

    def _showing(self, matched: BaselineMatch, patch: Patch) -> Iterator[ReferenceMatch]:
        """The other references that show the patch's place, in conditions like the photo's."""
        for other, _ in matched.others():
            shown = (other.logits[patch.mask > 0] > -CERTAIN).mean() >= self._policy.min_shown_share
            if shown and other.alike_in(other.seen, self.settings, Ledger()):
                yield other

    def _judge_in_both(
        self, judged: JudgedPatch, lead: ReferenceMatch, other: "SceneComparer", second: BaselineMatch, ledger: Ledger
    ) -> JudgedPatch:
        place = self._same_place(judged.patch, lead, second.lead)
        if place is None:
            return judged
        own = other._least_logit(second, Patch.within(second.lead.logits, place))
        joint = (judged.logit + own) / 2
        level = rules.in_both_shots(score_of(own), score_of(joint), self._policy, ledger)
        return JudgedPatch(judged.patch, joint, level)

    def _shows_change_beyond(self, earlier: ReferenceMatch, matched: BaselineMatch, ledger: Ledger) -> bool:
        """Whether this shot has a change where the earlier one did not reach."""
        patches = (each.patch for each in self._judge_first(matched.lead, Ledger()))
        beyond = (each for each in patches if self._same_place(each, matched.lead, earlier) is None)
        scores = (score_of(self._least_logit(matched, each)) for each in beyond)
        return any(rules.at_closer_look(score, self._policy, ledger) is ChangeLevel.CHANGED for score in scores)

    def _same_place(self, patch: Patch, match: ReferenceMatch, other: ReferenceMatch) -> Mask | None:
        """The patch's place on the baseline, as the other shot shows it, if it does."""
        area = coverage.area_under(patch.mask, match.on_first.squares_xy)
        place = coverage.on_photo(cv2.dilate(area, square(3)), other.on_first.squares_xy) & (other.logits > -CERTAIN)
        return place if place.sum() >= self._policy.min_shown_share * patch.mask.sum() else None
