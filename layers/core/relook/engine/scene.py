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
    """Compares one photo with one baseline: a first look, a closer look, and a second shot if doubt remains.

    A later step reuses the work of an earlier one, or in another process does it again with the same result.

    Each patch is judged by the reference that explains it best. The photo is `same` if any one reference says so,
    unless another shows a sure change at a spot that this one does not show to be plainly clean.
    """

    prepared: Prepared
    photo: Photo
    settings: Settings

    def __post_init__(self) -> None:
        self.photo, ledger = self.photo.at_bit_depth(self.prepared.bit_depth), Ledger()
        self._matched = match_baseline(self.prepared, self.photo, self.settings, ledger)
        self._decisions = ledger.decisions

    def first(self) -> Comparison:
        """The first look: against the likest reference, and with no patch verified."""
        matched, ledger = self._matched, Ledger(list(self._decisions))
        if isinstance(matched, Refusal):
            return refuse(matched, self.photo, ledger)
        judged = _judge_first(matched, matched.lead, ledger)
        if matched.other_references:  # one of them may show the patch too
            judged = [replace(each, level=ChangeLevel.DOUBTFUL) for each in judged]
        result = conclude(self.photo, matched.lead, judged, NEEDS_CLOSER_LOOK, self.settings, ledger)
        if not matched.other_references:
            return result
        if result.verdict is Verdict.SAME and matched.covers_photo(matched.lead, ledger):
            return replace(result, decisions=tuple(ledger.decisions))
        return replace(result, verdict=Verdict.UNSURE, reason=NEEDS_CLOSER_LOOK, message=DOUBTS[NEEDS_CLOSER_LOOK])

    def closer(self, first: Comparison) -> Comparison:
        """The closer look: verifies the patches, and tries the other references if doubt remains."""
        matched, ledger = self._matched, Ledger(list(first.decisions))
        if isinstance(matched, Refusal):
            return first
        judged = _judge_closer(matched, ledger)
        result = self._conclude(matched.lead, judged, ledger)
        if result.verdict is Verdict.SAME:
            return self._change_out_of_reach(matched, matched.lead, ledger) or result
        doubts = (each.patch for each in judged if each.level is ChangeLevel.DOUBTFUL)
        if result.verdict is Verdict.CHANGED or any(map(matched.is_change_against_lead, doubts)):
            return result
        for other, other_ledger in matched.others():
            ledger = Ledger([*result.decisions, *other_ledger.decisions])
            judged = _verify_doubts(matched, other, _judge_first(matched, other, ledger), ledger)
            if (against_other := self._conclude(other, judged, ledger)).verdict is Verdict.SAME:
                return self._change_out_of_reach(matched, other, ledger) or against_other
        return result

    def from_one_shot(self) -> Comparison:
        """The first look, and the closer one if that asks for it."""
        first = self.first()
        return self.closer(first) if first.reason == NEEDS_CLOSER_LOOK else first

    def again(self, first: Comparison, second: Photo) -> Comparison:
        """Settles `unsure` with a second shot, which clears a doubt only by showing that spot to be clean."""
        matched = self._matched
        if isinstance(matched, Refusal) or first.verdict is not Verdict.UNSURE:
            return first
        second_comparer = SceneComparer(self.prepared, second, self.settings)
        second_matched = second_comparer._matched
        ledger = Ledger([*first.decisions, *(each.prefixed("second_") for each in second_comparer._decisions)])
        if isinstance(second_matched, Refusal):
            message = second_shot_unusable(second_matched.instruction)
            return replace(first, reason=SECOND_UNUSABLE, message=message, decisions=tuple(ledger.decisions))
        uncleared = [each for each in _judge_closer(matched, Ledger()) if each.level is not ChangeLevel.CLEAR]
        judged = [_judge_in_both(each, matched, second_matched, ledger) for each in uncleared]
        both = conclude(self.photo, matched.lead, judged, "doubtful_in_both", self.settings, ledger)
        if both.verdict is Verdict.UNSURE and not both.regions:
            return self._fill_in(both, matched.lead, second_comparer.closer(both), second_matched.lead)
        if both.verdict is Verdict.SAME and _shows_change_beyond(second_matched, matched.lead, ledger):
            return replace(first, reason=SEEN_ONCE, message=DOUBTS[SEEN_ONCE], decisions=tuple(ledger.decisions))
        return both

    def _fill_in(
        self, first: Comparison, lead: ReferenceMatch, second: Comparison, second_lead: ReferenceMatch
    ) -> Comparison:
        """Passes a first shot that showed too little, if the second is `same` or the two together show enough."""
        ledger, share = Ledger(list(second.decisions)), None
        if second.verdict is Verdict.SAME:
            share = second.compared_share
        elif first.reason == second.reason == PARTLY_HIDDEN:
            share = compared_together((lead, second_lead), self.settings, ledger)
        result = replace(first, decisions=tuple(ledger.decisions))
        return result if share is None else unchanged(result, share)

    def _change_out_of_reach(
        self, matched: BaselineMatch, passing: ReferenceMatch, ledger: Ledger
    ) -> Comparison | None:
        """A sure change that another reference shows, where the one that passes the photo does not reach."""
        if not matched.other_references or matched.covers_photo(passing, ledger):
            return None
        for other in matched.all():
            beyond = (each for each in other.patches(matched.policy) if not matched.can_judge(passing, each))
            judged = [_verify(matched, other, each, ledger) for each in beyond]
            if (result := self._conclude(other, judged, ledger)).verdict is Verdict.CHANGED:
                return result
        return None

    def _conclude(self, match: ReferenceMatch, judged: list[JudgedPatch], ledger: Ledger) -> Comparison:
        return conclude(self.photo, match, judged, "doubtful_region", self.settings, ledger)


def _judge_first(matched: BaselineMatch, match: ReferenceMatch, ledger: Ledger) -> list[JudgedPatch]:
    """Judges a match's patches by their first scores. With no patch, the highest score is still recorded."""
    judge = partial(rules.judge_first_score, policy=matched.policy, ledger=ledger, easy=match.easy)
    if not (patches := match.patches(matched.policy)):
        judge(score_of(float(match.logits.max())))
    return [_with_cause(match, each, each.peak, judge(score_of(each.peak)), ledger) for each in patches]


def _judge_closer(matched: BaselineMatch, ledger: Ledger) -> list[JudgedPatch]:
    """Judges the lead's patches closely. With other references even an obvious one is verified, as they may show it."""
    lead = matched.lead
    if matched.other_references:
        return [_verify(matched, lead, each, ledger) for each in lead.patches(matched.policy)]
    return _verify_doubts(matched, lead, _judge_first(matched, lead, Ledger()), ledger)


def _verify_doubts(
    matched: BaselineMatch, match: ReferenceMatch, judged: list[JudgedPatch], ledger: Ledger
) -> list[JudgedPatch]:
    """The patches, with each doubtful one verified against this match's reference alone."""
    return [
        _verify(matched, match, each.patch, ledger, alone=True) if each.level is ChangeLevel.DOUBTFUL else each
        for each in judged
    ]


def _verify(
    matched: BaselineMatch, match: ReferenceMatch, patch: Patch, ledger: Ledger, *, alone: bool = False
) -> JudgedPatch:
    """Judges a match's patch with the verifier: against all references, or against the match's own `alone`."""
    logit = matched.verifier.logit(match, patch) if alone else matched.least_logit(match, patch)
    return _with_cause(match, patch, logit, rules.judge_verified_score(score_of(logit), matched.policy, ledger), ledger)


def _judge_in_both(judged: JudgedPatch, first: BaselineMatch, second: BaselineMatch, ledger: Ledger) -> JudgedPatch:
    """Judges a patch of the first shot by both shots. If the second does not show it, it stays as it was."""
    in_second = _in_other_shot(judged.patch, first, second.lead)
    if in_second is None:
        return judged
    second_logit = second.least_logit(second.lead, Patch.within(second.lead.logits, in_second))
    joint_logit = (judged.logit + second_logit) / 2
    level = rules.judge_two_shots(score_of(second_logit), score_of(joint_logit), first.policy, ledger)
    return JudgedPatch(judged.patch, joint_logit, level, ledger.latest)


def _shows_change_beyond(second: BaselineMatch, first: ReferenceMatch, ledger: Ledger) -> bool:
    """Whether the second shot has a sure change where the first did not reach."""
    beyond = (each for each in second.lead.patches(second.policy) if _in_other_shot(each, second, first) is None)
    return any(_verify(second, second.lead, each, ledger).level is ChangeLevel.CHANGED for each in beyond)


def _in_other_shot(patch: Patch, matched: BaselineMatch, other: ReferenceMatch) -> Mask | None:
    """The mask of where a patch of one shot lies in another. None if the other shows too little of it."""
    area = coverage.area_under(patch.mask, matched.lead.on_first.squares_xy)
    mask = coverage.on_photo(cv2.dilate(area, square(3)), other.on_first.squares_xy) & (other.logits > -CERTAIN)
    return mask if mask.sum() >= matched.policy.min_shown_share * patch.mask.sum() else None


def _with_cause(match: ReferenceMatch, patch: Patch, logit: float, level: ChangeLevel, ledger: Ledger) -> JudgedPatch:
    """A patch whose level was just decided. Its cause is that decision, unless a measured shift gave it its logit."""
    return JudgedPatch(patch, logit, level, match.shifts.cause_of(patch.core, logit) or ledger.latest)
