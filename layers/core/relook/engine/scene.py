"""The steps of comparing a scene. Each stands alone, so that a workflow can run them as separate stages."""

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
    second_shot_unusable,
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
from relook.vision.scorer import CERTAIN, logit_of, score_of


@dataclass
class SceneComparer:
    """One photo and one baseline. A later look reuses the work of an earlier one, or does it again to the same end.

    Each place is judged by the reference that explains it best. The photo is `same` if any one reference says so,
    unless another shows a sure change at a place that this one does not show to be plainly clean.
    """

    prepared: Prepared
    photo: Photo
    settings: Settings

    def __post_init__(self) -> None:
        ledger = Ledger()
        self._matched = match_baseline(self.prepared, self.photo, self.settings, ledger)
        self._decisions, self._policy = ledger.decisions, self.settings.policy.change
        if isinstance(self._matched, BaselineMatch) and (lead := self._matched.lead).easy:
            self._policy = rules.for_camera(lead.alignment.overlay.resting_share, self._policy, ledger)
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
        if alone or (result.verdict is Verdict.SAME and self._vouches_for_all(lead, ledger)):
            return replace(result, decisions=tuple(ledger.decisions))
        return replace(result, verdict=Verdict.UNSURE, reason=NEEDS_CLOSER_LOOK, message=DOUBTS[NEEDS_CLOSER_LOOK])

    def closer(self, first: Comparison) -> Comparison:
        if isinstance(self._matched, Refusal):
            return first
        matched, ledger = self._matched, Ledger(list(first.decisions))
        judged = self._judge_closer(matched, ledger)
        result = self._concluded(matched.lead, judged, ledger)
        if result.verdict is Verdict.SAME:
            return self._change_out_of_reach(matched, matched.lead, ledger) or result
        if result.verdict is Verdict.CHANGED or any(self._contested(matched.lead, each) for each in judged):
            return result
        for other, own in matched.others():
            ledger = Ledger([*result.decisions, *own.decisions])
            judged = [self._verified(other, each, ledger) for each in self._judge_first(other, ledger)]
            if (alone := self._concluded(other, judged, ledger)).verdict is Verdict.SAME:
                return self._change_out_of_reach(matched, other, ledger) or alone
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
        noted = (each.prefixed("second_") for each in other._decisions)
        ledger = Ledger([*first.decisions, *noted])
        if isinstance(other._matched, Refusal):
            message = second_shot_unusable(other._matched.instruction)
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
        judge = partial(rules.at_first_look, policy=self._policy, ledger=ledger, easy=match.easy)
        if not (patches := match.patches(self._policy)):
            judge(score_of(float(match.logits.max())))
        return [_judged(match, each, each.peak, judge(score_of(each.peak)), ledger) for each in patches]

    def _verified(self, match: ReferenceMatch, judged: JudgedPatch, ledger: Ledger) -> JudgedPatch:
        if judged.level is not ChangeLevel.DOUBTFUL:
            return judged
        logit = self._verifier.logit(match, judged.patch)
        return _judged(match, judged.patch, logit, rules.at_closer_look(score_of(logit), self._policy, ledger), ledger)

    def _judge_closer(self, matched: BaselineMatch, ledger: Ledger) -> list[JudgedPatch]:
        judged = self._judge_first(matched.lead, Ledger())
        if not matched.untried:
            return [self._verified(matched.lead, each, ledger) for each in judged]
        return [self._by_all(matched, matched.lead, each.patch, ledger) for each in judged]

    def _by_all(self, matched: BaselineMatch, match: ReferenceMatch, patch: Patch, ledger: Ledger) -> JudgedPatch:
        logit = self._least_logit(matched, match, patch)
        return _judged(match, patch, logit, rules.at_closer_look(score_of(logit), self._policy, ledger), ledger)

    def _least_logit(self, matched: BaselineMatch, match: ReferenceMatch, patch: Patch) -> float:
        """For a patch of one match: against the reference that explains it best, or the first that clears it."""
        scores = [score_of(self._verifier.logit(match, patch))]
        others = (each for each in matched.all() if each is not match and self._can_judge(each, patch))
        while (score := rules.over_references(scores, self._policy)) > self._policy.cleared_score:
            if (other := next(others, None)) is None:
                break
            scores.append(score_of(self._verifier.logit(other, Patch.within(other.logits, patch.mask))))
        return logit_of(score)

    def _contested(self, lead: ReferenceMatch, judged: JudgedPatch) -> bool:
        """Whether the likest reference calls the patch a change, and no other showed it to be clean."""
        if judged.level is not ChangeLevel.DOUBTFUL:
            return False
        return score_of(self._verifier.logit(lead, judged.patch)) >= self._policy.changed_score

    def _can_judge(self, match: ReferenceMatch, patch: Patch) -> bool:
        """Whether the reference shows the patch's place, in conditions like the photo's."""
        shown = (match.logits[patch.mask > 0] > -CERTAIN).mean() >= self._policy.min_shown_share
        return bool(shown) and match.alike_in(match.seen, self.settings, Ledger())

    def _vouches_for_all(self, match: ReferenceMatch, ledger: Ledger) -> bool:
        return rules.vouches_for_all(float((match.seen > 0).mean()), self._policy, ledger)

    def _change_out_of_reach(
        self, matched: BaselineMatch, passing: ReferenceMatch, ledger: Ledger
    ) -> Comparison | None:
        """A sure change that another reference shows, where the one that passes the photo does not reach."""
        if not matched.untried or self._vouches_for_all(passing, ledger):
            return None
        for other in matched.all():
            beyond = (each for each in other.patches(self._policy) if not self._can_judge(passing, each))
            judged = [self._by_all(matched, other, each, ledger) for each in beyond]
            if (result := self._concluded(other, judged, ledger)).verdict is Verdict.CHANGED:
                return result
        return None

    def _concluded(self, match: ReferenceMatch, judged: list[JudgedPatch], ledger: Ledger) -> Comparison:
        return conclude(self.photo, match, judged, "doubtful_region", self.settings, ledger)

    def _judge_in_both(
        self, judged: JudgedPatch, lead: ReferenceMatch, other: "SceneComparer", second: BaselineMatch, ledger: Ledger
    ) -> JudgedPatch:
        place = self._same_place(judged.patch, lead, second.lead)
        if place is None:
            return judged
        own = other._least_logit(second, second.lead, Patch.within(second.lead.logits, place))
        joint = (judged.logit + own) / 2
        level = rules.in_both_shots(score_of(own), score_of(joint), self._policy, ledger)
        return JudgedPatch(judged.patch, joint, level, ledger.latest)

    def _shows_change_beyond(self, earlier: ReferenceMatch, matched: BaselineMatch, ledger: Ledger) -> bool:
        """Whether this shot has a change where the earlier one did not reach."""
        patches = (each.patch for each in self._judge_first(matched.lead, Ledger()))
        beyond = (each for each in patches if self._same_place(each, matched.lead, earlier) is None)
        return any(self._by_all(matched, matched.lead, each, ledger).level is ChangeLevel.CHANGED for each in beyond)

    def _same_place(self, patch: Patch, match: ReferenceMatch, other: ReferenceMatch) -> Mask | None:
        """The patch's place on the baseline, as the other shot shows it, if it does."""
        area = coverage.area_under(patch.mask, match.on_first.squares_xy)
        place = coverage.on_photo(cv2.dilate(area, square(3)), other.on_first.squares_xy) & (other.logits > -CERTAIN)
        return place if place.sum() >= self._policy.min_shown_share * patch.mask.sum() else None


def _judged(match: ReferenceMatch, patch: Patch, logit: float, level: ChangeLevel, ledger: Ledger) -> JudgedPatch:
    """A patch whose level was just decided. Its cause is that decision, unless a measured shift gave it its logit."""
    return JudgedPatch(patch, logit, level, match.shifts.behind(patch.core, logit) or ledger.latest)
