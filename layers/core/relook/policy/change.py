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
    """The first look is the pixel scorer's. It decides what is plain, and leaves the rest to a closer look.

    A photo is easy if its pixels agree so well with the baseline's that nothing large can have changed.
    """

    # A region with a first score above this, from 0 to 1, gets a closer look. A lower one is dropped.
    notice_score: float = Field(0.5, gt=0, lt=1)
    # From this first score on, from 0 to 1, a region of an easy photo is a change without a closer look.
    obvious_score: float = Field(0.997, gt=0, lt=1)
    # The most regions that are judged in one photo, strongest first.
    most_regions: int = Field(12, ge=1)
    # The least share of the textured cells that must look alike for a photo to be easy. Any other photo is also
    # searched with DINOv2 tokens.
    easy_agreement: float = Field(0.88, ge=0)
    # The largest unlike piece that an easy photo may have, as a share of the frame. It is about six tokens.
    easy_unlike_share: float = Field(0.012, ge=0, le=1)
    # If aligning moves the corners further than this on average, as a share of the frame, the baseline's tokens are
    # computed again from the aligned picture.
    max_corner_move: float = Field(0.2, ge=0)
    # A token raises a region's score only if its cosine distance lies more than this above the frame's usual one. From
    # 0.19 above, it raises a region by itself.
    idle_distance: float = Field(0.08, ge=0)
    # How many logits a region gains for each unit of cosine distance past `idle_distance`.
    logits_per_distance: float = Field(12, ge=0)
    # The lowest logit that such a gain is added to, since the pixel scorer can miss a large change altogether.
    least_lifted_logit: float = -1.3
    # Up to this score after the closer look, from 0 to 1, a region is no change.
    cleared_score: float = Field(0.3, gt=0, lt=1)
    # From this score after the closer look, from 0 to 1, a region is a change. Between `cleared_score` and this, the
    # verdict is `unsure`.
    changed_score: float = Field(0.8, gt=0, lt=1)
    # An easy photo counts as a fixed camera's if this share of its alike cells lie within 2 pixels of their place. It
    # has no parallax or new reflections, so lower scores count.
    fixed_camera_resting_share: float = Field(0.9, ge=0)
    # Takes the place of `cleared_score` for a fixed camera, if it is lower.
    fixed_camera_cleared_score: float = Field(0.2, gt=0, lt=1)
    # Takes the place of `changed_score` for a fixed camera, if it is lower.
    fixed_camera_changed_score: float = Field(0.68, gt=0, lt=1)
    # What is a change against one photo of the baseline is cleared only by a score up to this, from 0 to 1, against
    # another. It is low because each photo is one more chance to miss.
    cleared_by_other_score: float = Field(0.1, gt=0, lt=1)
    # A second shot clears a doubtful region if its own score there, from 0 to 1, is at most this.
    cleared_by_both_score: float = Field(0.15, gt=0, lt=1)
    # A second shot confirms a doubtful region if the two shots' joint score, from 0 to 1, is at least this.
    changed_in_both_score: float = Field(0.68, gt=0, lt=1)
    # The least share of a region that a second shot, or another photo of the baseline, must show in order to judge it.
    min_shown_share: float = Field(0.5, gt=0, le=1)
    # If the baseline photo that passes a photo covers a smaller share of it, the baseline's other photos are searched
    # for changes in the rest.
    min_vouched_share: float = Field(0.9, ge=0, le=1)
    # A surface has changed if its contrast differs this much more than its surroundings' does, as the natural logarithm
    # of a ratio. Dust that hides a third gives 0.6, and a low sun or a cast shadow up to 0.55.
    changed_contrast_shift: float = Field(0.65, gt=0)
    # A surface has changed if its colour differs this much more than its surroundings' does, as the natural logarithm
    # of a ratio.
    changed_colour_shift: float = Field(0.5, gt=0)
    # Above this share of `changed_contrast_shift` or `changed_colour_shift`, a surface is doubtful.
    doubtful_surface_share: float = Field(0.86, gt=0, le=1)
    # In a thermal picture, a spot has changed if it differs by this many of 255 levels, a tenth of the scale.
    changed_heat_levels: float = Field(26, gt=0)
    # Above this share of `changed_heat_levels`, a spot is doubtful.
    doubtful_shift_share: float = Field(0.55, gt=0, le=1)
    # The most contrast that the whole view may lose, as the natural logarithm of a ratio. More is `unsure`, since dust
    # looks like haze. Dust that hides a quarter takes 0.33 or more, and most other light under 0.2.
    max_contrast_loss: float = Field(0.3, gt=0)
    # The most colour that the whole view may lose, as the natural logarithm of a ratio. More is `unsure`. Fading by
    # half takes 0.46, and most other light under 0.3.
    max_colour_loss: float = Field(0.44, gt=0)
    # A greater loss of contrast, as the natural logarithm of a ratio, is fog. Under half is then left and far things
    # vanish, so what the networks find is only doubtful.
    fog_contrast_loss: float = Field(0.8, gt=0)

    retired: ClassVar = ("fixed_camera_move_share", "max_unmatched_share")

    @property
    def doubtful_score(self) -> float:
        """The score given to a doubtful shift: midway between clear and changed."""
        return (self.cleared_score + min(self.changed_score, self.fixed_camera_changed_score)) / 2


def adapt_to_camera(resting_share: float, policy: ChangePolicy, ledger: Ledger) -> ChangePolicy:
    """The policy for an easy photo, with lower thresholds if the camera is fixed."""
    if not ledger.at_least("camera_resting_share", resting_share, policy.fixed_camera_resting_share, "fixed", "moved"):
        return policy
    cleared = min(policy.cleared_score, policy.fixed_camera_cleared_score)
    changed = min(policy.changed_score, policy.fixed_camera_changed_score)
    return policy.model_copy(update={"cleared_score": cleared, "changed_score": changed})


def is_easy(agreement: float, unlike_share: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    """Whether the pixels agree so well that the whole frame's tokens need not be searched."""
    if not ledger.at_least("pixel_agreement", agreement, policy.easy_agreement, "easy", "search_tokens"):
        return False
    return ledger.at_most("pixel_unlike_share", unlike_share, policy.easy_unlike_share, "easy", "search_tokens")


def is_free_of_fog(contrast_loss: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    return ledger.at_most("contrast_loss", contrast_loss, policy.fog_contrast_loss, "clear_air", "fog")


def is_as_vivid(contrast_loss: float, colour_loss: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    if not ledger.at_most("contrast_loss", contrast_loss, policy.max_contrast_loss, "as_vivid", "faded"):
        return False
    return ledger.at_most("colour_loss", colour_loss, policy.max_colour_loss, "as_vivid", "faded")


def covers_photo(shown_share: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    """Whether one reference covers so much of the photo that the others need not be searched."""
    return ledger.at_least("vouched_share", shown_share, policy.min_vouched_share, "vouched", "ask_others")


def is_framed_alike(corner_move: float, policy: ChangePolicy, ledger: Ledger) -> bool:
    return ledger.at_most("corner_move", corner_move, policy.max_corner_move, "framed_alike", "lay_tokens")


def judge_first_score(score: float, policy: ChangePolicy, ledger: Ledger, *, easy: bool) -> ChangeLevel:
    """The level of a region by its first score. Only on an easy photo can it be a change without a closer look."""
    if ledger.at_most("change_score", score, policy.notice_score, ChangeLevel.CLEAR, "suspect"):
        return ChangeLevel.CLEAR
    bar = max(policy.obvious_score, policy.changed_score)
    sure = easy and ledger.at_least("change_score", score, bar, ChangeLevel.CHANGED, ChangeLevel.DOUBTFUL)
    return ChangeLevel.CHANGED if sure else ChangeLevel.DOUBTFUL


def judge_verified_score(score: float, policy: ChangePolicy, ledger: Ledger) -> ChangeLevel:
    return _level("closer_score", score, policy.cleared_score, policy.changed_score, ledger)


def combine_reference_scores(scores: Sequence[float], policy: ChangePolicy) -> float:
    """A region's score from its score against each reference: the least, or a doubtful one if they contradict."""
    least = min(scores)
    contradicted = max(scores) >= policy.changed_score and least > policy.cleared_by_other_score
    return max(least, policy.doubtful_score) if contradicted else least


def judge_two_shots(second_score: float, joint_score: float, policy: ChangePolicy, ledger: Ledger) -> ChangeLevel:
    """The level of a doubtful region, given the second shot's score for it and the two shots' joint score."""
    clean = min(policy.cleared_by_both_score, policy.cleared_score)
    if ledger.at_most("second_shot_score", second_score, clean, ChangeLevel.CLEAR, "suspect"):
        return ChangeLevel.CLEAR
    bar = policy.changed_in_both_score
    sure = ledger.at_least("both_shots_score", joint_score, bar, ChangeLevel.CHANGED, ChangeLevel.DOUBTFUL)
    return ChangeLevel.CHANGED if sure else ChangeLevel.DOUBTFUL


def judge_shift(metric: str, shift: float, limit: float, doubtful_share: float, ledger: Ledger) -> ChangeLevel:
    """The level of a measured shift in contrast, colour or heat."""
    return _level(metric, shift, round(limit * doubtful_share, 4), limit, ledger)


def _level(metric: str, score: float, cleared: float, changed: float, ledger: Ledger) -> ChangeLevel:
    if ledger.at_most(metric, score, min(cleared, changed), ChangeLevel.CLEAR, "suspect"):
        return ChangeLevel.CLEAR
    sure = ledger.at_least(metric, score, changed, ChangeLevel.CHANGED, ChangeLevel.DOUBTFUL)
    return ChangeLevel.CHANGED if sure else ChangeLevel.DOUBTFUL


class VerifierPolicy(Thresholds):
    """The weights that add a region's measurements up to a logit, rounded from `python -m eval.training weigh`."""

    # The logit that a region starts from.
    bias: float = -3.6
    # The weight of the pixel scorer's highest logit in the region.
    scorer_logit: float = 0.36
    # The further weight of that logit on an easy photo, where light and parallax mislead it less.
    easy_scorer_logit: float = 0.44
    # The weight of the verifier network's logit, which comes from the tokens of both crops.
    verifier_logit: float = 0.41
    # The weight of the cosine distance from the region's tokens to all those in the other crop.
    novelty: float = 2.3
    # The weight of the region's cosine distance above the whole frame's usual one. That is 0 on an easy photo.
    token_excess: float = 8.6
    # The weight of the share of the region that is sky, foliage or water in both crops. That is 0 where zones say what
    # is watched.
    outdoor_share: float = -6.0

    # The lowest that the pixel scorer's logit counts as, since the scorer is blind inside a large change.
    least_logit: float = -2.0


def changes_found(count: int) -> str:
    return Message.plural("Found 1 change.", "Found {n} changes.", count)
