"""The quality gate: size, exposure, glare, then focus. The first fault gives the one instruction."""

from typing import TYPE_CHECKING, Self

from relook.messages import Message
from relook.policy.ledger import Ledger, Refusal, Thresholds

if TYPE_CHECKING:
    from relook.vision.quality import PairQuality, Quality

_PHOTO_FAULTS = {
    "too_small": Message("The photo has too few pixels. Send it at the camera's full size."),
    "dark": Message("The photo is too dark. Add light and take it again."),
    "washed_out": Message("The photo is washed out. Lower the exposure and take it again."),
    "glare": Message("The photo has glare on it. Move a little to one side and take it again."),
    "blurred": Message("The photo is blurred. Hold still, tap to focus and take it again."),
}
_BASELINE_FAULTS = {
    "too_small": Message("The baseline photo has too few pixels. Send it at the camera's full size."),
    "dark": Message("The baseline photo is too dark. Add light and take it again."),
    "washed_out": Message("The baseline photo is washed out. Lower the exposure and take it again."),
    "blurred": Message("The baseline photo is blurred. Hold still, tap to focus and take it again."),
}
# By the reason of a refusal from `judge_baseline`: the same refusal for a picture that is not to be a baseline.
AS_FAULT_OF_PHOTO = {f"baseline_{fault}": Refusal(fault, _PHOTO_FAULTS[fault]) for fault in _BASELINE_FAULTS}
COLOURLESS = Refusal(
    "colourless", "The photo has no colour, unlike the baseline. Take it again in colour, by day or with a light."
)
TOO_BRIGHT = ("washed_out", "glare")


class QualityPolicy(Thresholds):
    """Levels are 0 to 255. Edge widths are in pixels of a picture 640 px long; a perfect edge is 2 px wide."""

    # Size.
    min_long_side_px: float = 160  # the smallest thermal cameras in use give 160 by 120
    min_short_side_px: float = 64  # room for one ring of features
    min_size_ratio: float = 0.25  # of the baseline's working copy; less is a thumbnail

    # A picture alone.
    min_detail_level: float = 64  # night and unlit photos reach 45; a dark part on black starts at 90
    max_clipped_share: float = 0.25  # sky and lamps take less; more is allowed if the detail beside it is crisp
    max_faded_share: float = 0.12  # scans and parts on white reach 0.03; overexposed rooms start at 0.25
    backdrop_rim_share: float = 0.75  # white nearly all round the frame is a backdrop, burnt out on purpose
    max_faded_share_on_backdrop: float = 0.45  # a pale translucent part on a light table reaches 0.37
    max_edge_width_px: float = 5  # usable photos reach 4, bar a few video frames; plain blur starts at 8
    in_focus_px: float = 2.8  # with one thing this sharp, the wide edges are shadows; shaken photos start at 3
    video_side_px: float = 640  # up to this size a picture is a video frame or a crop, and soft by nature
    max_softness: float = 2.55  # usable photos reach 2.5, and mildly blurred ones start at 2.6: the thinnest margin
    wide_edge_px: float = 4.1  # wider than in any usable photo above video size, so a second sign of blur
    max_softness_with_wide_edges: float = 2.2  # nine in ten usable photos stay under this
    # A smooth surface has only wide edges, and shows its focus by its grain. Noise has a coherence under 0.17. A shake
    # leaves streaks that look like grain, but a softness at half size of 2.3 to 3.5.
    max_half_size_softness: float = 2.4
    min_grain_coherence: float = 0.3

    # Beyond doubt anywhere in the frame, so refused before alignment.
    min_peak_level: float = 32  # not one spot is an eighth of white
    max_sharpest_edge_px: float = 3.9  # usable photos reach 3.2
    max_edge_width_ratio: float = 1.7  # to the baseline's; re-shots of one scene stay under 1.5
    max_colourless_levels: float = 0.7  # infrared frames stay under this
    min_colour_levels: float = 2.0  # a baseline with less shows grey things, and so may its photo

    # Against the baseline, in the watched area.
    min_likeness: float = 0.25  # with less, something black or white covers the view, and that is a change
    max_sunk_share: float = 0.5  # most of what there was to see
    max_gain: float = 1.4  # exposure 30% up is an ordinary visit
    max_burnt_share: float = 0.15  # highlights and sky alone take less
    max_glare_share: float = 0.02  # glints on metal and glass take less
    min_detail_kept: float = 0.5  # about what a blur of 2 px leaves; a crack is gone by then
    crisp_edge_px: float = 3.2  # a photo this sharp is usable, however much sharper its baseline is

    def for_thermal(self) -> Self:
        """Black is cold, a glowing white patch is the very thing looked for, and the small sensor is enlarged."""
        return self.model_copy(
            update={
                "min_detail_level": 0,
                "min_peak_level": 0,
                "max_colourless_levels": 0,
                "max_clipped_share": 1,
                "max_sunk_share": 1,
                "max_burnt_share": 1,
                "max_glare_share": 1,
                "max_edge_width_px": 2.5 * self.max_edge_width_px,
                "max_softness": 4 * self.max_softness,
                "max_softness_with_wide_edges": 4 * self.max_softness,
            }
        )


def judge_baseline(quality: "Quality", policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """Whether a picture would do as a baseline, by the detail left in it."""
    fault = (
        _size_fault(quality, policy, ledger, "baseline_")
        or _exposure_fault(quality, policy, ledger, "baseline_")
        or _focus_fault(quality, policy, ledger, "baseline_")
    )
    return Refusal(f"baseline_{fault}", _BASELINE_FAULTS[fault]) if fault else None


def screen_photo(photo: "Quality", baseline: "Quality", policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """Before alignment, so only what makes every part of the frame unusable."""
    size_ratio = photo.long_side_px / baseline.long_side_px
    if _size_fault(photo, policy, ledger) or not ledger.at_least(
        "size_ratio", size_ratio, policy.min_size_ratio, "large_enough", "too_small"
    ):
        return _refusal("too_small")
    if not ledger.at_least("peak_level", photo.peak_level, policy.min_peak_level, "lit", "dark"):
        return _refusal("dark")
    if ledger.at_most("sharpest_edge_px", photo.sharpest_edge_px, policy.max_sharpest_edge_px, "sharp", "soft"):
        return None
    if not _softer_than_baseline(photo, baseline, policy, ledger):
        return None
    return _refusal(_exposure_fault(photo, policy, ledger) or "blurred")


def judge_unaligned(photo: "Quality", baseline: "Quality", policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """Alignment failed. A photo that would do as a baseline itself shows another place; any other is to blame."""
    if fault := _exposure_fault(photo, policy, ledger):
        return _refusal(fault)
    if _focus_fault(photo, policy, ledger) and _softer_than_baseline(photo, baseline, policy, ledger):
        return _refusal("blurred")
    return None


def judge_colour(photo: "Quality", baseline: "Quality", policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """A camera's night mode is grey, and would hide rust, stains and every other change of colour."""
    if ledger.at_least("colourfulness", photo.colourfulness, policy.max_colourless_levels, "in_colour", "grey"):
        return None
    floor = policy.min_colour_levels
    both_grey = ledger.at_most("baseline_colourfulness", baseline.colourfulness, floor, "grey", "colourless")
    return None if both_grey else COLOURLESS


def judge_pair(pair: "PairQuality", policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """The aligned photo against its baseline, inside the watched area."""

    def still_alike() -> bool:
        return not ledger.at_most("likeness", pair.likeness, policy.min_likeness, "covered", "alike")

    if not ledger.at_most("sunk_share", pair.sunk_share, policy.max_sunk_share, "lit", "dark") and still_alike():
        return _refusal("dark")
    if (
        not ledger.at_most("burnt_share", pair.burnt_share, policy.max_burnt_share, "exposed", "burnt")
        and not ledger.at_most("gain", pair.gain, policy.max_gain, "in_places", "all_over")
        and still_alike()
    ):
        return _refusal("washed_out")
    if not ledger.at_most("glare_share", pair.glare_share, policy.max_glare_share, "clear", "glare"):
        return _refusal("glare")
    if ledger.at_least("detail_kept", pair.detail_kept, policy.min_detail_kept, "sharp", "softer"):
        return None
    if ledger.at_most("edge_width_px", pair.edge_width_px, policy.crisp_edge_px, "sharp", "blurred"):
        return None
    return _refusal("blurred")


def _refusal(fault: str) -> Refusal:
    return Refusal(fault, _PHOTO_FAULTS[fault])


def _size_fault(quality: "Quality", policy: QualityPolicy, ledger: Ledger, whose: str = "") -> str | None:
    branches = "large_enough", "too_small"
    large_enough = ledger.at_least(
        f"{whose}long_side_px", quality.long_side_px, policy.min_long_side_px, *branches
    ) and ledger.at_least(f"{whose}short_side_px", quality.short_side_px, policy.min_short_side_px, *branches)
    return None if large_enough else "too_small"


def _exposure_fault(quality: "Quality", policy: QualityPolicy, ledger: Ledger, whose: str = "") -> str | None:
    if not ledger.at_least(f"{whose}detail_level", quality.detail_level, policy.min_detail_level, "lit", "dark"):
        return "dark"
    if ledger.at_most(f"{whose}clipped_share", quality.clipped_share, policy.max_clipped_share, "exposed", "white"):
        return None
    on_backdrop = ledger.at_least(
        f"{whose}white_rim_share", quality.white_rim_share, policy.backdrop_rim_share, "backdrop", "no_backdrop"
    )
    allowed = policy.max_faded_share_on_backdrop if on_backdrop else policy.max_faded_share
    crisp = ledger.at_most(f"{whose}faded_share", quality.faded_share, allowed, "exposed", "washed_out")
    return None if crisp else "washed_out"


def _focus_fault(quality: "Quality", policy: QualityPolicy, ledger: Ledger, whose: str = "") -> str | None:
    if not (
        ledger.at_most(f"{whose}edge_width_px", quality.edge_width_px, policy.max_edge_width_px, "sharp", "soft")
        or ledger.at_most(f"{whose}sharpest_edge_px", quality.sharpest_edge_px, policy.in_focus_px, "sharp", "soft")
        or _shows_grain(quality, policy, ledger, whose)
    ):
        return "blurred"
    if ledger.at_most(f"{whose}long_side_px", quality.long_side_px, policy.video_side_px, "video_size", "photo_size"):
        return None
    narrow = ledger.at_most(f"{whose}edge_width_px", quality.edge_width_px, policy.wide_edge_px, "narrow", "wide")
    allowed = policy.max_softness if narrow else policy.max_softness_with_wide_edges
    return None if ledger.at_most(f"{whose}softness", quality.softness, allowed, "sharp", "blurred") else "blurred"


def _shows_grain(quality: "Quality", policy: QualityPolicy, ledger: Ledger, whose: str) -> bool:
    limit = policy.max_half_size_softness
    if not ledger.at_most(f"{whose}half_size_softness", quality.half_size_softness, limit, "grainy", "blurred"):
        return False
    floor = policy.min_grain_coherence
    return ledger.at_least(f"{whose}grain_coherence", quality.grain_coherence, floor, "sharp", "blurred")


def _softer_than_baseline(photo: "Quality", baseline: "Quality", policy: QualityPolicy, ledger: Ledger) -> bool:
    ratio = photo.edge_width_px / baseline.edge_width_px if baseline.edge_width_px else 0.0  # a plain one cannot tell
    return not ledger.at_most("edge_width_ratio", ratio, policy.max_edge_width_ratio, "as_sharp", "blurred")
