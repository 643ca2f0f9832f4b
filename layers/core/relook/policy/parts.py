"""When a part differs more than good parts do. Every ratio is to a limit that is learnt from the good ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from pydantic import Field

from relook.policy.change import ChangeLevel
from relook.policy.ledger import Ledger, Refusal, Thresholds
from relook.results import Decision, Kind, Role, Severity

if TYPE_CHECKING:
    from relook.vision.parts.backdrop import Backdrop
    from relook.vision.parts.figure import Lighting

ABSENT = Refusal("absent", "There is no part in view.")
WRONG_PART = Refusal("no_match", "This is not the same kind of part as the good ones.")
FLIPPED = Refusal("mirrored", "The part is upside down, or is its mirror image. Turn it over.")
OUT_OF_FRAME = Refusal("out_of_frame", "Some of the part is out of the picture. Move it to the middle.")
TOO_DARK = Refusal("too_dark", "The picture is darker than those of the good parts. Add light or raise the exposure.")
TOO_BRIGHT = Refusal("too_bright", "The picture is brighter than those of the good parts. Lower the exposure.")
GLARE = Refusal("glare", "There is glare on the part. Put in the polarizer, or move the light.")
BLURRED = Refusal("blurred", "The picture is softer than those of the good parts. Focus, and let the part rest.")
_SAME_THING = "same_thing"


class Limit(Thresholds):
    """So many times what good parts usually reach, but within these bounds."""

    times_usual: float = Field(gt=0)
    least: float = Field(gt=0)
    most: float = Field(255, gt=0)

    def over(self, usual: float) -> float:
        return min(max(self.times_usual * usual, self.least), self.most)


class Limits(Thresholds):
    """Marks are in levels. Form is a distance between features, on which a missing limb or label scores 0.5 to 1."""

    line: Limit
    spot: Limit
    stain: Limit
    form: Limit
    tint: Limit = Limit(times_usual=4, least=0.25, most=0.4)  # a cast of 10% each way gives under 0.2


def _limits(*rows: tuple[float, ...]) -> Limits:
    each = (Limit(**dict(zip(Limit.model_fields, row, strict=False))) for row in rows)
    return Limits(**dict(zip(Limits.model_fields, each, strict=False)))


class PartsPolicy(Thresholds):
    # The answer. Between the first two ratios a close-up decides, at the third.
    clear_ratio: float = Field(0.92, gt=0)
    defect_ratio: float = Field(1.12, gt=0)
    close_up_ratio: float = Field(1.0, gt=0)
    # A surface mark up to this long is allowed: in millimetres where there is a scale, else in pixels.
    allowed_mark_mm: float = Field(0, ge=0)
    allowed_mark_px: float = Field(0, ge=0)

    # The grain of rigid parts peaks at 1.1 to 1.9 times the usual. The glints and paint of parts that bend, or are put
    # together by hand, come at random and reach 2 to 7 times.
    rigid: Limits = _limits((2.1, 4.5), (2, 5), (3.3, 10), (5, 0.25))
    flexible: Limits = _limits((8, 14), (4.8, 20), (4.2, 20), (3.1, 0.25, 0.5))
    # With one good part, the usual comes from the very part being judged. A large defect raises it, hence the ceilings.
    rigid_alone: Limits = _limits((2.2, 6, 50), (2.4, 9, 55), (3.3, 12, 45), (4, 0.25, 0.42))
    flexible_alone: Limits = _limits((6, 16, 28), (4, 38, 55), (4, 33, 48), (2.3, 0.28, 0.43))
    over_good_parts: float = Field(1.25, ge=1)  # no limit is nearer than this to what good parts reach there
    fewest_for_a_rate: int = 5  # fewer good parts say nothing about how often one would be rejected

    # The picture, against those of the good parts.
    min_light_ratio: float = 0.68  # half a stop either way is an ordinary day
    max_light_ratio: float = 1.4
    max_glare_share: float = 0.012  # of the part, beyond twice the glints of the good ones
    min_focus_ratio: float = 0.76  # good pictures stay above 0.85; a blur of 1.7 px gives 0.63

    # Whether it is the part. Defective ones, even an empty bottle, correlate at 0.84 or more, and most others at 0.7.
    min_area_ratio: float = 0.05
    min_likeness: float = 0.77
    max_reshaped_share: float = 0.055  # tells a gear from a flange of its size, which correlate well
    max_mirror_gain: float = 3  # how many times smaller the misfit of its mirror image may be
    min_in_frame_share: float = 0.97
    max_stray_share: float = 0.001  # of the frame: anything larger on the backdrop is not a speck of dust

    # What a defect is.
    feature_share: float = 0.001  # of the part: so much material added, or lost at an edge, is a wrong feature
    hole_share: float = 0.006  # a dark spot looks like a hole too, so a new hole must be larger
    min_edges_kept: float = 0.45  # with less, a label or a fitting is gone
    scratch_elongation: float = 4
    spot_span_share: float = 0.05  # of the part's length

    # When a photo is taken for a part on a backdrop, and not for a scene.
    min_plain_share: float = 0.9  # of the frame's rim
    max_roughness_levels: float = 3.4  # a painted wall has more
    # At a station, or once the baseline has been taken for a part, a rough belt with a rail beside it will do.
    min_known_plain_share: float = 0.7
    max_known_roughness_levels: float = 10
    min_part_share: float = 0.03
    max_part_share: float = 0.85
    min_moved_overlap: float = 0.95  # of the outlines, once that is undone; a crooked label alone gives far less
    # The very same thing, seen again from a little aside, differs less in form than any two made things do. The scene's
    # scorer then looks at it too, since it sees fainter marks than the limits for flexible parts allow.
    max_same_thing_form: float = 0.028
    max_camera_move: float = 0.04  # a change of scale or slant between the photos; a station's camera makes none

    def for_known_parts(self) -> Self:
        changes = {
            "min_plain_share": self.min_known_plain_share,
            "max_roughness_levels": self.max_known_roughness_levels,
        }
        return self.model_copy(update=changes | {"min_part_share": 0.002, "max_part_share": 0.95})


def is_plain(backdrop: "Backdrop", policy: PartsPolicy, ledger: Ledger) -> bool:
    even = ledger.at_least("plain_rim_share", backdrop.plain_share, policy.min_plain_share, "backdrop", "scene")
    rough = backdrop.roughness_levels
    return even and ledger.at_most("rim_roughness", rough, policy.max_roughness_levels, "backdrop", "scene")


def is_part_sized(share: float, policy: PartsPolicy, ledger: Ledger) -> bool:
    large = ledger.at_least("part_share", share, policy.min_part_share, "part", "scene")
    return large and ledger.at_most("part_share", share, policy.max_part_share, "part", "scene")


def camera_moved(move: float, overlap: float, rigid_overlap: float, policy: PartsPolicy, ledger: Ledger) -> bool:
    if ledger.at_most("camera_move", move, policy.max_camera_move, "fixed", "moved"):
        return False
    bar = max(policy.min_moved_overlap, round(rigid_overlap + 0.01, 4))
    return ledger.at_least("moved_overlap", overlap, bar, "hand_held", "fixed")


def note_likeness(usual_form: float, policy: PartsPolicy, ledger: Ledger) -> None:
    ledger.at_most("usual_form", usual_form, policy.max_same_thing_form, _SAME_THING, "another_thing")


def is_seen_again(decisions: Iterable[Decision]) -> bool:
    return any(each.branch == _SAME_THING for each in decisions)


def judge_picture(
    seen: "Lighting", good: "Lighting", area_ratio: float, policy: PartsPolicy, ledger: Ledger
) -> Refusal | None:
    light, present = _light_ratio(seen, good), area_ratio >= policy.min_area_ratio
    if not present and light >= policy.min_light_ratio:  # in the dark, a part may be there unseen
        ledger.at_least("area_ratio", area_ratio, policy.min_area_ratio, "present", "absent")
        return ABSENT
    if not ledger.at_least("light_ratio", light, policy.min_light_ratio, "lit", "too_dark"):
        return TOO_DARK
    if not ledger.at_most("light_ratio", light, policy.max_light_ratio, "exposed", "too_bright"):
        return TOO_BRIGHT
    glare = max(0.0, seen.clipped_share - 2 * good.clipped_share)
    if not ledger.at_most("glare_share", glare, policy.max_glare_share, "clear", "glare"):
        return GLARE
    focus = seen.crispness / max(good.crispness, 0.01)
    return None if ledger.at_least("focus_ratio", focus, policy.min_focus_ratio, "sharp", "blurred") else BLURRED


def _light_ratio(seen: "Lighting", good: "Lighting") -> float:
    """The backdrop tells of the light alone, unless it is black or burnt out. Then the part must."""
    if 20 < good.backdrop_level < 240:
        return seen.backdrop_level / good.backdrop_level
    return seen.part_level / max(good.part_level, 1) if seen.part_level else 1.0


def judge_pose(likeness: float, mirror_likeness: float, policy: PartsPolicy, ledger: Ledger) -> Refusal | None:
    if not ledger.at_least("part_likeness", max(likeness, mirror_likeness), policy.min_likeness, "the_part", "another"):
        return WRONG_PART
    gain = (1.0005 - likeness) / (1.0005 - mirror_likeness)  # no part matches better than its grain allows
    return None if ledger.at_most("mirror_gain", gain, policy.max_mirror_gain, "right_way_up", "flipped") else FLIPPED


def keeps_its_shape(reshaped_share: float, policy: PartsPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("reshaped_share", reshaped_share, policy.max_reshaped_share, "the_part", "another")


def standing_of(metric: str, ratio: float, policy: PartsPolicy, ledger: Ledger) -> ChangeLevel:
    if ledger.at_most(metric, ratio, min(policy.clear_ratio, policy.defect_ratio), ChangeLevel.CLEAR, "suspect"):
        return ChangeLevel.CLEAR
    sure = ledger.at_least(metric, ratio, policy.defect_ratio, ChangeLevel.CHANGED, ChangeLevel.DOUBTFUL)
    return ChangeLevel.CHANGED if sure else ChangeLevel.DOUBTFUL


def clear_from_close(ratio: float, policy: PartsPolicy, ledger: Ledger) -> bool:
    bar = min(max(policy.close_up_ratio, policy.clear_ratio), policy.defect_ratio)
    return ledger.at_most("close_up_ratio", ratio, bar, ChangeLevel.CLEAR, ChangeLevel.CHANGED)


@dataclass(frozen=True)
class Flaw:
    """What was measured of one place. Shares are of the part."""

    added_share: float  # material where good parts have none
    broken_share: float  # backdrop reaching in from an edge
    pierced_share: float  # backdrop in the middle of the material
    edges_kept: float
    elongation: float
    span_share: float
    length_px: float  # of the first reference, as it was given


def name_flaw(flaw: Flaw, role: Role, policy: PartsPolicy, ledger: Ledger) -> tuple[Kind, Severity]:
    whole = (
        ledger.at_most("added_share", flaw.added_share, policy.feature_share, "whole", "missing_feature")
        and ledger.at_most("broken_share", flaw.broken_share, policy.feature_share, "whole", "missing_feature")
        and ledger.at_most("pierced_share", flaw.pierced_share, policy.hole_share, "whole", "missing_feature")
        and ledger.at_least("edges_kept", flaw.edges_kept, policy.min_edges_kept, "whole", "missing_feature")
    )
    if not whole:
        return Kind.MISSING_PART, Severity.CRITICAL
    severity = Severity.CRITICAL if role is Role.CRITICAL else Severity.MEDIUM
    if ledger.at_least("elongation", flaw.elongation, policy.scratch_elongation, "scratch", "compact"):
        return Kind.SCRATCH, severity
    small = ledger.at_most("span_share", flaw.span_share, policy.spot_span_share, "spot", "stain")
    return Kind.SPOT if small else Kind.STAIN, severity


def is_allowed(flaw: Flaw, mm_per_px: float | None, policy: PartsPolicy, ledger: Ledger) -> bool:
    if mm_per_px:
        return ledger.at_most("mark_length_mm", flaw.length_px * mm_per_px, policy.allowed_mark_mm, "allowed", "defect")
    return ledger.at_most("mark_length_px", flaw.length_px, policy.allowed_mark_px, "allowed", "defect")
