"""When a part differs more than good parts do. A score is a ratio to a limit that is learnt from the good ones."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Self

from pydantic import Field

from relook.messages import Message
from relook.policy.change import ChangeLevel
from relook.policy.ledger import Ledger, Refusal, Thresholds
from relook.results import Kind, Role, Severity

if TYPE_CHECKING:
    from relook.vision.parts.backdrop import Backdrop
    from relook.vision.parts.figure import Figure, Lighting
    from relook.vision.parts.pose import Pose

ABSENT = Refusal("absent", "There is no part in view.")
WRONG_PART = Refusal("no_match", "This is not the same kind of part as the good ones.")
FLIPPED = Refusal("mirrored", "The part is upside down, or is its mirror image. Turn it over.")
OUT_OF_FRAME = Refusal("out_of_frame", "Some of the part is out of the picture. Move it to the middle.")
TOO_DARK = Refusal("too_dark", "The picture is darker than those of the good parts. Add light or raise the exposure.")
TOO_BRIGHT = Refusal("too_bright", "The picture is brighter than those of the good parts. Lower the exposure.")
GLARE = Refusal("glare", "There is glare on the part. Put in the polarizer, or move the light.")
BLURRED = Refusal("blurred", "The picture is softer than those of the good parts. Focus, and let the part rest.")
SCORE = "part_score"  # the name of its decision


class Measure(StrEnum):
    """The ways in which a part can differ from good ones, in the order of `Differences.maps`."""

    APPEARANCE = "appearance"  # it shows something new
    LAYOUT = "layout"  # it shows something that they do not show there, or lacks what they all show there
    ABSENCE = "absence"  # it shows nowhere something that each of them shows
    SPOT = "spot"  # a spot stronger than they have on surfaces of that look
    MARK = "mark"  # a line or a spot stronger than they have there
    COLOUR = "colour"


class Limit(Thresholds):
    """How one measure's limit follows from the peaks that good parts reach, each held against the others."""

    deviations: float = Field(gt=0)  # so many standard deviations over their median, in logarithms
    usual_deviation: float = Field(gt=0)  # assumed until there are enough good parts to tell
    least: float = Field(gt=0)
    # Pixels peak near 1 on plain parts, and at random on parts with glints, so a higher median widens the deviation.
    growth: float = Field(0, ge=0)


class LoneLimit(Thresholds):
    """One measure's limit with a single good part: `times` a power of what the part being judged usually reaches."""

    least: float = Field(gt=0)
    times: float = Field(0, ge=0)
    power: float = Field(1, gt=0)
    quantile: float = Field(0.8, gt=0, lt=1)  # of its cells, which is what "usually" means

    def over(self, usual: float) -> float:
        return max(self.least, self.times * math.pow(usual, self.power))


class PartsPolicy(Thresholds):
    retired = (
        *("rigid", "flexible", "rigid_alone", "flexible_alone", "max_reshaped_share", "hole_share"),
        *("min_moved_overlap", "max_same_thing_form", "max_camera_move"),
    )

    # The answer. Between the first two scores a close-up decides, at the third.
    clear_ratio: float = Field(0.92, gt=0)
    defect_ratio: float = Field(1.12, gt=0)
    close_up_ratio: float = Field(1.0, gt=0)
    # A surface mark up to this long is allowed: in millimetres where there is a scale, else in pixels.
    allowed_mark_mm: float = Field(0, ge=0)
    allowed_mark_px: float = Field(0, ge=0)

    # Appearance finds most defects, and takes most of the false alarms that can be afforded. The others lie far out.
    appearance: Limit = Limit(deviations=1.6, usual_deviation=0.15, least=0.175)
    layout: Limit = Limit(deviations=2.7, usual_deviation=0.15, least=0.13)
    absence: Limit = Limit(deviations=4.5, usual_deviation=0.1, least=0.2)
    spot: Limit = Limit(deviations=3.2, usual_deviation=0.1, least=1.4, growth=0.3)
    mark: Limit = Limit(deviations=2, usual_deviation=0.1, least=1.3, growth=0.3)
    colour: Limit = Limit(deviations=3, usual_deviation=0.3, least=8)  # in CIELAB; a warmer lamp gives 4
    assumed_parts: float = Field(5, gt=0)  # the usual deviation weighs as much as this many good parts
    # With one good part. A part with no glints or loose pieces is held to tighter limits for spots and marks.
    lone_appearance: LoneLimit = LoneLimit(least=0.1, times=0.68, power=0.5)
    lone_layout: LoneLimit = LoneLimit(least=0.1, times=0.95, power=0.5)
    lone_absence: LoneLimit = LoneLimit(least=0.5)
    lone_spot: LoneLimit = LoneLimit(least=4.5, times=4.5, power=2, quantile=0.98)
    lone_mark: LoneLimit = LoneLimit(least=5.5, times=5.5, power=2, quantile=0.98)
    lone_colour: LoneLimit = LoneLimit(least=22)
    # A score is the ratio to the limit, to this power. Above 1, fewer parts are left in doubt.
    sharpness: float = Field(2, gt=0)
    lone_sharpness: float = Field(1, gt=0)
    under_known_defect: float = Field(0.97, gt=0, le=1)  # of its score: from there on, a part is rejected
    over_good_parts: float = Field(1.25, ge=1)  # no limit is nearer than this to what good parts usually reach
    suspect_ratio: float = Field(1.5, gt=0)  # a reference with such a score against the others is reported
    bad_pass_cost: float = Field(2, gt=0)  # for a suggested limit: as so many good parts that do not pass
    fewest_for_a_rate: int = 5  # fewer good parts say nothing about how often one would be rejected

    # The picture, against those of the good parts. Each bound is widened by as much as they differ.
    blank_levels: float = 8  # a first reference that spans no more shows nothing
    min_light_ratio: float = 0.63  # half a stop either way is an ordinary day
    max_light_ratio: float = 1.55
    max_glare_share: float = 0.008  # of the part, beyond twice that of the good ones
    min_focus_ratio: float = 0.74  # good pictures stay above 0.85; a blur of 1.7 px gives 0.63

    # Whether it is the part.
    min_area_ratio: float = 0.05
    # Between tokens. Defective parts reach 0.1, another nut of the kind 0.2, and other products 0.23 or more.
    max_median_distance: float = 0.2
    max_lone_median_distance: float = 0.3
    max_distance_ratio: float = 3  # to that of the good parts, where they differ so much that this is more
    min_rigid_likeness: float = 0.985  # parts that correlate so well have one shape
    min_likeness: float = 0.77  # defective ones, even an empty bottle, correlate at 0.84 or more
    max_mirror_gain: float = 3  # how many times smaller the misfit of its mirror image may be
    min_in_frame_share: float = 0.97  # on a backdrop
    min_filling_in_frame_share: float = 0.8  # a part that reaches the frame's edge loses a strip whenever it shifts
    max_stray_share: float = 0.001  # of the frame: anything larger on the backdrop is not a speck of dust

    # How parts are laid over each other. A backdrop is used if there is one, and a rough belt with a rail will do.
    min_known_plain_share: float = 0.7  # of the frame's rim
    max_known_roughness_levels: float = 10
    min_part_contrast_levels: float = 35
    min_outline_overlap: float = 0.75  # of good parts with the first; loose pieces in a tray have less
    min_pose_likeness: float = 0.7  # without a backdrop. Bare surfaces reach less, and are taken as they come
    min_pose_inliers: int = 30  # so many keypoints place a part too, whatever lies round it
    min_likeness_share: float = 0.5  # of the good parts' likeness, where they can be placed: a defect lowers it
    min_aligned_likeness: float = 0.95  # things that grew or were baked reach less

    # What a defect is.
    min_same_outline: float = 0.97  # overlap with the first good part; only then, or if aligned, is material counted
    feature_share: float = 0.001  # of the part: so much of a hole filled, or of an edge lost, is a missing feature
    min_bare_share: float = 0.9  # of what is lost: clear glass lets the backdrop through too, but has glints
    min_edges_kept: float = 0.3  # with less, a label or a fitting is gone
    min_mark_contrast: float = 3  # times the differences round it; a fainter one has no shape to name it by
    min_mark_cover: float = 0.7  # of the place, which lies near the mark; else the mark is not all that is wrong
    scratch_elongation: float = 4
    spot_span_share: float = 0.05  # of the part's length
    max_stain_levels: float = 50

    # When bare `compare` takes a photo for a part, and not for a scene.
    min_plain_share: float = 0.9  # of the frame's rim
    max_roughness_levels: float = 3.4  # a painted wall has more
    min_part_share: float = 0.03
    max_part_share: float = 0.85
    max_bare_roughness_levels: float = 5  # with less than a part on it, such a surface is itself the part
    compared_references: int = Field(4, ge=1)  # after the first. Fewer may share nothing because the light differs
    min_shared_keypoints: int = 12  # chance gives up to 7

    def limit_of(self, measure: Measure) -> Limit:
        limit: Limit = getattr(self, measure)
        return limit

    def lone_limit_of(self, measure: Measure) -> LoneLimit:
        limit: LoneLimit = getattr(self, f"lone_{measure}")
        return limit

    def rejecting_from(self, score: float) -> Self:
        """A copy with the three verdict thresholds lowered alike, so that a part with this score is rejected."""
        return self.model_copy(update=self._scaled_thresholds(min(1, score / self.defect_ratio)))

    def thresholds_for(self, limit: float) -> dict[str, float]:
        """The three verdict thresholds, moved alike so that `limit` is the highest score that passes."""
        return self._scaled_thresholds(limit / self.pass_limit) | {"clear_ratio": limit}

    def _scaled_thresholds(self, factor: float) -> dict[str, float]:
        names = ("clear_ratio", "defect_ratio", "close_up_ratio")
        return {name: round(factor * getattr(self, name), 4) for name in names}

    def ensure_ordered(self) -> None:
        """Raises `ValueError` if the pass limit is above the reject limit.

        It is no validator, since settings that were stored that way must still open.
        """
        if self.clear_ratio > self.defect_ratio:
            raise ValueError(
                Message(
                    "The pass limit ({passing}) must not be above the reject limit ({rejecting}).",
                    passing=self.clear_ratio,
                    rejecting=self.defect_ratio,
                )
            )

    @property
    def pass_limit(self) -> float:
        return min(self.clear_ratio, self.defect_ratio)


def learnt_limit(peaks: Sequence[float], limit: Limit, policy: PartsPolicy) -> float:
    """The limit of one measure, from two good parts or more. One bad part among them raises it only a little."""
    logs = [math.log(max(peak, limit.least / 2)) for peak in peaks]
    middle = statistics.median(logs)
    usual = limit.usual_deviation + limit.growth * max(middle, 0)
    squares = sum(min(abs(each - middle), 3 * usual) ** 2 for each in logs)
    deviation = math.sqrt((policy.assumed_parts * usual**2 + squares) / (policy.assumed_parts + len(logs) - 1))
    return max(limit.least, math.exp(middle) * max(policy.over_good_parts, math.exp(limit.deviations * deviation)))


def with_known_defects(
    defect_scores: Sequence[float], good_scores: Sequence[float], policy: PartsPolicy
) -> PartsPolicy:
    """The policy under which known defects are rejected. One that scores less than most good parts cannot be."""
    usual = statistics.median(good_scores) if good_scores else policy.clear_ratio / 2
    reachable = [score for score in defect_scores if score > usual]
    return policy.rejecting_from(policy.under_known_defect * min(reachable)) if reachable else policy


def is_plain(backdrop: "Backdrop", policy: PartsPolicy, ledger: Ledger) -> bool:
    even = ledger.at_least("plain_rim_share", backdrop.plain_share, policy.min_plain_share, "backdrop", "scene")
    roughest = max(policy.max_roughness_levels, policy.max_bare_roughness_levels)
    return even and ledger.at_most("rim_roughness", backdrop.roughness_levels, roughest, "backdrop", "scene")


def shows_a_part(share: float, backdrop: "Backdrop", policy: PartsPolicy, ledger: Ledger) -> bool:
    """Whether a picture with a plain rim shows a part, given the share of it that stands out."""
    if not ledger.at_least("part_share", share, policy.min_part_share, "part", "bare"):
        return True
    smooth = ledger.at_most("rim_roughness", backdrop.roughness_levels, policy.max_roughness_levels, "part", "scene")
    return smooth and ledger.at_most("part_share", share, policy.max_part_share, "part", "scene")


def has_backdrop(figure: "Figure", policy: PartsPolicy) -> bool:
    """Whether a part stands out from a plain backdrop well enough to be cut out by it."""
    return (
        figure.backdrop.plain_share >= policy.min_known_plain_share
        and figure.backdrop.roughness_levels <= policy.max_known_roughness_levels
        and figure.part_contrast >= policy.min_part_contrast_levels
        and figure.area_share <= policy.max_part_share
    )


def judge_picture(
    seen: "Lighting", good: Sequence["Lighting"], area_ratio: float, policy: PartsPolicy, ledger: Ledger
) -> Refusal | None:
    light, dimmest, brightest = _against(*_light_ratios(seen, good))
    least_light = round(policy.min_light_ratio * dimmest, 4)
    if area_ratio < policy.min_area_ratio and light >= least_light:  # in the dark, a part may be there unseen
        ledger.at_least("area_ratio", area_ratio, policy.min_area_ratio, "present", "absent")
        return ABSENT
    if not ledger.at_least("light_ratio", light, least_light, "lit", "too_dark"):
        return TOO_DARK
    if not ledger.at_most("light_ratio", light, round(policy.max_light_ratio * brightest, 4), "exposed", "too_bright"):
        return TOO_BRIGHT
    glare = max(0.0, seen.glare_share - 2 * _low_and_high([each.glare_share for each in good])[1])
    if not ledger.at_most("glare_share", glare, policy.max_glare_share, "clear", "glare"):
        return GLARE
    focus, softest, _ = _against(seen.crispness, [each.crispness for each in good])
    sharp = ledger.at_least("focus_ratio", focus, round(policy.min_focus_ratio * softest, 4), "sharp", "blurred")
    return None if sharp else BLURRED


def part_light_ratio(seen: "Lighting", good: Sequence["Lighting"]) -> float:
    """How brightly the part is lit. A lamp moves all of its levels and a lost label only some, so the least counts."""
    known = (each.part_levels for each in good if each.part_levels)
    usual = map(statistics.median, zip(*known, strict=True))
    ratios = (level / good_level for level, good_level in zip(seen.part_levels, usual, strict=False))
    return min(ratios, key=lambda ratio: abs(math.log(ratio)), default=1.0)


def _light_ratios(seen: "Lighting", good: Sequence["Lighting"]) -> tuple[float, list[float]]:
    """The light of a picture and of the good ones: by the backdrop, or by the part if that is black or burnt out."""
    backdrops = [each.backdrop_level for each in good]
    if 30 < statistics.median(backdrops) < 240:
        return seen.backdrop_level, backdrops
    return part_light_ratio(seen, good), [part_light_ratio(each, good) for each in good]


def _against(value: float, good: Sequence[float]) -> tuple[float, float, float]:
    """The value, and the low and the high end of the good ones, each as a ratio to their median."""
    usual, (low, high) = max(statistics.median(good), 0.01), _low_and_high(good)
    return value / usual, low / usual, high / usual


def _low_and_high(values: Sequence[float]) -> tuple[float, float]:
    """The range of the values without the outer fifths, so that one bad picture does not excuse the next."""
    fifths = statistics.quantiles(values, n=5, method="inclusive") if len(values) > 1 else values
    return fifths[0], fifths[-1]


def is_placed(pose: "Pose", policy: PartsPolicy) -> bool:
    """Whether a pose that was found without a backdrop can be trusted."""
    return pose.likeness >= policy.min_pose_likeness or pose.inliers >= policy.min_pose_inliers


def judge_pose(
    likeness: float, mirror_likeness: float, policy: PartsPolicy, ledger: Ledger, *, one_shape: bool
) -> Refusal | None:
    """Refuses a flipped part on a backdrop, or one of another shape if the good parts all have one shape."""
    best = max(likeness, mirror_likeness)
    if one_shape and not ledger.at_least("part_likeness", best, policy.min_likeness, "the_part", "another"):
        return WRONG_PART
    if mirror_likeness < policy.min_rigid_likeness:
        return None
    gain = (1.0005 - likeness) / (1.0005 - mirror_likeness)  # no part matches better than its grain allows
    return None if ledger.at_most("mirror_gain", gain, policy.max_mirror_gain, "right_way_up", "flipped") else FLIPPED


def is_the_product(distance: float, good_distance: float | None, policy: PartsPolicy, ledger: Ledger) -> bool:
    if good_distance is None:
        bar = policy.max_lone_median_distance
    else:
        bar = max(policy.max_median_distance, round(policy.max_distance_ratio * good_distance, 4))
    return ledger.at_most("median_distance", distance, bar, "the_part", "another")


def level_of(score: float, policy: PartsPolicy, ledger: Ledger) -> ChangeLevel:
    if ledger.at_most(SCORE, score, policy.pass_limit, ChangeLevel.CLEAR, "suspect"):
        return ChangeLevel.CLEAR
    return ChangeLevel.CHANGED if is_defect(score, policy, ledger) else ChangeLevel.DOUBTFUL


def is_defect(score: float, policy: PartsPolicy, ledger: Ledger) -> bool:
    """Whether a score over the pass limit is a sure defect, and not only in doubt."""
    return ledger.at_least(SCORE, score, policy.defect_ratio, ChangeLevel.CHANGED, ChangeLevel.DOUBTFUL)


def clear_from_close(score: float, policy: PartsPolicy, ledger: Ledger) -> bool:
    bar = min(max(policy.close_up_ratio, policy.clear_ratio), policy.defect_ratio)
    return ledger.at_most("close_up_ratio", score, bar, ChangeLevel.CLEAR, ChangeLevel.CHANGED)


@dataclass(frozen=True)
class Flaw:
    """What was measured of one place. Shares are of the part, and zero where there is no backdrop to tell by."""

    filled_share: float  # material in a hole of the good parts
    broken_share: float  # backdrop within their outline, from its edge inward
    bare_share: float  # of that: where nothing at all stands out from the backdrop
    edges_kept: float
    on_face: bool  # it does not stick out of the part
    contrast: float  # to the differences round it
    cover: float  # the share of the place that lies near the mark
    levels: float  # by which it differs
    elongation: float
    span_share: float
    length_px: float  # of the first reference, as it was given


def name_flaw(flaw: Flaw, role: Role, policy: PartsPolicy, ledger: Ledger) -> tuple[Kind, Severity]:
    """A flaw's kind and severity. Only a feature that is plainly gone, or a critical zone, makes it critical."""
    filled = not ledger.at_most("filled_share", flaw.filled_share, policy.feature_share, "whole", "missing_feature")
    lost = not ledger.at_most("broken_share", flaw.broken_share, policy.feature_share, "whole", "lost")
    if filled or (lost and ledger.at_least("bare_share", flaw.bare_share, policy.min_bare_share, "broken", "clear")):
        return Kind.MISSING_PART, Severity.CRITICAL
    kind = Kind.OTHER if lost else _surface_kind(flaw, policy, ledger)
    if role is Role.CRITICAL:
        return kind, Severity.CRITICAL
    return kind, Severity.HIGH if kind is Kind.MISSING_PART else Severity.MEDIUM


def _surface_kind(flaw: Flaw, policy: PartsPolicy, ledger: Ledger) -> Kind:
    if not ledger.at_least("edges_kept", flaw.edges_kept, policy.min_edges_kept, "whole", "missing_feature"):
        return Kind.MISSING_PART
    distinct = ledger.at_least("mark_contrast", flaw.contrast, policy.min_mark_contrast, "mark", "shapeless")
    whole = distinct and ledger.at_least("mark_cover", flaw.cover, policy.min_mark_cover, "mark", "shapeless")
    if not whole or not flaw.on_face:
        return Kind.OTHER
    if ledger.at_least("elongation", flaw.elongation, policy.scratch_elongation, "scratch", "compact"):
        return Kind.SCRATCH
    if ledger.at_most("span_share", flaw.span_share, policy.spot_span_share, "spot", "wide"):
        return Kind.SPOT
    faint = ledger.at_most("mark_levels", flaw.levels, policy.max_stain_levels, "stain", "other")
    return Kind.STAIN if faint else Kind.OTHER


def is_allowed(flaw: Flaw, mm_per_px: float | None, policy: PartsPolicy, ledger: Ledger) -> bool:
    if mm_per_px:
        return ledger.at_most("mark_length_mm", flaw.length_px * mm_per_px, policy.allowed_mark_mm, "allowed", "defect")
    return ledger.at_most("mark_length_px", flaw.length_px, policy.allowed_mark_px, "allowed", "defect")
