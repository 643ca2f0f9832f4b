"""When a difference is a change. Scores run from 0 to 1, and come from the scorer and the verifier."""

from collections.abc import Sequence
from enum import StrEnum
from typing import ClassVar

from pydantic import Field

from relook.messages import Message
from relook.policy.ledger import Ledger, Thresholds


class ChangeLevel(StrEnum):
    CLEAR = "clear"
    DOUBTFUL = "doubtful"
    CHANGED = "changed"


class ChangePolicy(Thresholds):
    # The first look settles only what is plain, and leaves the rest to a closer one.
    notice_score: float = Field(0.5, gt=0, lt=1)
    obvious_score: float = Field(0.997, gt=0, lt=1)
    most_regions: int = Field(12, ge=1)  # the strongest that are noticed
    # The whole frame's tokens are searched too, unless the pixels agree so well that nothing large can have changed.
    easy_agreement: float = Field(0.88, ge=0)
    easy_unlike_share: float = Field(0.012, ge=0, le=1)  # of the frame, in one piece: about six tokens
    max_corner_move: float = Field(0.2, ge=0)  # of the frame; past it, the baseline's tokens are taken once aligned
    # A token's distance counts from this far above the frame's usual one. By itself it is noticed from 0.23 on.
    idle_distance: float = Field(0.08, ge=0)
    logits_per_distance: float = Field(12, ge=0)
    least_lifted_logit: float = -1.3
    # After the closer look; between the two is `unsure`.
    cleared_score: float = Field(0.3, gt=0, lt=1)
    changed_score: float = Field(0.8, gt=0, lt=1)
    # A camera that has not moved, in light that has not changed, sees no parallax or reflections, so less will do.
    fixed_camera_resting_share: float = Field(0.9, ge=0)  # of the cells that look alike, those that needed no flow
    fixed_camera_cleared_score: float = Field(0.2, gt=0, lt=1)
    fixed_camera_changed_score: float = Field(0.68, gt=0, lt=1)
    # What one reference calls a change, another clears only by showing it as plainly clean. Each is a chance to miss.
    cleared_by_other_score: float = Field(0.1, gt=0, lt=1)
    # A second shot clears a doubt only by its own score for that place. It confirms one by the two taken together.
    cleared_by_both_score: float = Field(0.15, gt=0, lt=1)
    changed_in_both_score: float = Field(0.68, gt=0, lt=1)
    min_shown_share: float = Field(0.5, gt=0, le=1)  # of a place, for a second shot or another reference to judge it
    # Of the photo. If the reference that passes it shows less, the others are asked about the rest.
    min_vouched_share: float = Field(0.9, ge=0, le=1)
    # Even soiling and fading, as logarithms of ratios to the surroundings. A third of dust gives 0.6 in contrast, and a
    # low sun or a cast shadow up to 0.55.
    changed_contrast_shift: float = Field(0.65, gt=0)
    changed_colour_shift: float = Field(0.5, gt=0)
    doubtful_surface_share: float = Field(0.86, gt=0, le=1)  # of either
    changed_heat_levels: float = Field(26, gt=0)  # a tenth of a thermal picture's scale
    doubtful_shift_share: float = Field(0.55, gt=0, le=1)  # of that
    # Over the whole view, dust and fading look like haze and only raise a doubt. A quarter of dust takes 0.33 of
    # the contrast or more, and fading by half 0.46 of the colour. Most other light takes under 0.2 and 0.3.
    max_contrast_loss: float = Field(0.3, gt=0)
    max_colour_loss: float = Field(0.44, gt=0)
    fog_contrast_loss: float = Field(0.8, gt=0)  # with under half of the contrast left, far things vanish

    retired: ClassVar = ("fixed_camera_move_share", "max_unmatched_share")

    @property
    def doubtful_score(self) -> float:
        """What a doubtful shift scores."""
        return (self.cleared_score + min(self.changed_score, self.fixed_camera_changed_score)) / 2


def for_camera(resting_share: float, policy: ChangePolicy, ledger: Ledger) -> ChangePolicy:
    """For an easy photo: the policy with its bars lowered, if the camera is fixed."""
    if not ledger.at_least("camera_resting_share", resting_share, policy.fixed_camera_resting_share, "fixed", "moved"):
        return policy
    cleared = min(policy.cleared_score, policy.fixed_camera_cleared_score)
    changed = min(policy.changed_score, policy.fixed_camera_changed_score)
    return policy.model_copy(update={"cleared_score": cleared, "changed_score": changed})


def is_easy(agreement: float, unlike_share: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    if not ledger.at_least("pixel_agreement", agreement, policy.easy_agreement, "easy", "search_tokens"):
        return False
    return ledger.at_most("pixel_unlike_share", unlike_share, policy.easy_unlike_share, "easy", "search_tokens")


def free_of_fog(contrast_loss: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    return ledger.at_most("contrast_loss", contrast_loss, policy.fog_contrast_loss, "clear_air", "fog")


def as_vivid(contrast_loss: float, colour_loss: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    if not ledger.at_most("contrast_loss", contrast_loss, policy.max_contrast_loss, "as_vivid", "faded"):
        return False
    return ledger.at_most("colour_loss", colour_loss, policy.max_colour_loss, "as_vivid", "faded")


def vouches_for_all(shown_share: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    return ledger.at_least("vouched_share", shown_share, policy.min_vouched_share, "vouched", "ask_others")


def framed_alike(corner_move: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    return ledger.at_most("corner_move", corner_move, policy.max_corner_move, "framed_alike", "lay_tokens")


def at_first_look(score: float, policy: ChangePolicy, ledger: Ledger, *, easy: bool) -> ChangeLevel:
    """Only on an easy photo can a change be so obvious that it needs no closer look."""
    if ledger.at_most("change_score", score, policy.notice_score, ChangeLevel.CLEAR, "suspect"):
        return ChangeLevel.CLEAR
    bar = max(policy.obvious_score, policy.changed_score)
    sure = easy and ledger.at_least("change_score", score, bar, ChangeLevel.CHANGED, ChangeLevel.DOUBTFUL)
    return ChangeLevel.CHANGED if sure else ChangeLevel.DOUBTFUL


def at_closer_look(score: float, policy: ChangePolicy, ledger: Ledger) -> ChangeLevel:
    return _level("closer_score", score, policy.cleared_score, policy.changed_score, ledger)


def over_references(scores: Sequence[float], policy: ChangePolicy) -> float:
    """One place's score from its score against each reference: the least, or in doubt if they contradict each other."""
    least = min(scores)
    contradicted = max(scores) >= policy.changed_score and least > policy.cleared_by_other_score
    return max(least, policy.doubtful_score) if contradicted else least


def in_both_shots(second_score: float, joint_score: float, policy: ChangePolicy, ledger: Ledger) -> ChangeLevel:
    clean = min(policy.cleared_by_both_score, policy.cleared_score)
    if ledger.at_most("second_shot_score", second_score, clean, ChangeLevel.CLEAR, "suspect"):
        return ChangeLevel.CLEAR
    bar = policy.changed_in_both_score
    sure = ledger.at_least("both_shots_score", joint_score, bar, ChangeLevel.CHANGED, ChangeLevel.DOUBTFUL)
    return ChangeLevel.CHANGED if sure else ChangeLevel.DOUBTFUL


def of_shift(metric: str, shift: float, limit: float, doubtful_share: float, ledger: Ledger) -> ChangeLevel:
    return _level(metric, shift, round(limit * doubtful_share, 4), limit, ledger)


def _level(metric: str, score: float, cleared: float, changed: float, ledger: Ledger) -> ChangeLevel:
    if ledger.at_most(metric, score, min(cleared, changed), ChangeLevel.CLEAR, "suspect"):
        return ChangeLevel.CLEAR
    sure = ledger.at_least(metric, score, changed, ChangeLevel.CHANGED, ChangeLevel.DOUBTFUL)
    return ChangeLevel.CHANGED if sure else ChangeLevel.DOUBTFUL


class VerifierPolicy(Thresholds):
    """The weight of each measurement, rounded from `python -m eval.training weigh`."""

    bias: float = -3.6
    scorer_logit: float = 0.36  # the pixel scorer's highest in the region
    easy_scorer_logit: float = 0.44  # the same again on an easy photo, where light and parallax mislead it less
    verifier_logit: float = 0.41  # the verifier network's, from the tokens of both crops
    novelty: float = 2.3  # how far the region's tokens are from all in the other crop
    token_excess: float = 8.6  # the same over the whole frame; 0 on an easy photo
    outdoor_share: float = -6.0  # the share that is sky, foliage or water in both; 0 where zones watch

    least_logit: float = -2.0  # the scorer's counts as no lower, since it is blind inside a large change


def changes_found(count: int) -> str:
    return Message.plural("Found 1 change.", "Found {n} changes.", count)
