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
    "blurred": Message("The photo is blurred. Hold still until the picture is sharp, and take it again."),
}
_BASELINE_FAULTS = {
    "too_small": Message("The baseline photo has too few pixels. Send it at the camera's full size."),
    "dark": Message("The baseline photo is too dark. Add light and take it again."),
    "washed_out": Message("The baseline photo is washed out. Lower the exposure and take it again."),
    "blurred": Message("The baseline photo is blurred. Hold still until the picture is sharp, and take it again."),
}
# By the reason of a refusal from `judge_baseline`: the same refusal for a picture that is not to be a baseline.
AS_FAULT_OF_PHOTO = {f"baseline_{fault}": Refusal(fault, _PHOTO_FAULTS[fault]) for fault in _BASELINE_FAULTS}
COLOURLESS = Refusal(
    "colourless", "The photo has no colour, unlike the baseline. Take it again in colour, by day or with a light."
)
TOO_BRIGHT = ("washed_out", "glare")


class QualityPolicy(Thresholds):
    """Levels are 0 to 255. Edge widths are in pixels of a picture 640 px long; a perfect edge is 2 px wide."""

    # The shortest that a picture's long side may be, in pixels. The smallest thermal cameras in use give 160 by 120.
    min_long_side_px: float = 160
    # The shortest that a picture's short side may be, in pixels. It leaves room for one ring of keypoints.
    min_short_side_px: float = 64
    # The shortest that a photo's long side may be, as a share of that of the baseline's working copy. Less is a
    # thumbnail.
    min_size_ratio: float = 0.25

    # The least brightness, from 0 to 255, that a quarter of a picture's detail must reach. Night and unlit photos reach
    # 45; a dark part on black starts at 90.
    min_detail_level: float = 64
    # The largest share of a picture that may be pure white. Sky and lamps take less. More is allowed if
    # `max_faded_share` holds.
    max_clipped_share: float = 0.25
    # In a picture with that much white, the largest share of the detail that may be only pale on white. Scans and parts
    # on white reach 0.03; overexposed rooms start at 0.25.
    max_faded_share: float = 0.12
    # If this share of the frame's rim is pure white, the white is a backdrop that was burnt out on purpose.
    backdrop_rim_share: float = 0.75
    # Takes the place of `max_faded_share` on such a backdrop. A pale translucent part on a light table reaches 0.37.
    max_faded_share_on_backdrop: float = 0.45
    # The widest that a picture's sharper edges may be, in pixels at a length of 640. A perfect edge is 2; usable photos
    # reach 4, bar a few video frames; plain blur starts at 8.
    max_edge_width_px: float = 5
    # A picture with one edge this narrow, in pixels at a length of 640, is in focus: its wide edges are shadows. Shaken
    # photos start at 3.
    in_focus_px: float = 2.8
    # Up to this long side, in pixels, a picture is taken for a video frame or a crop, and its softness is not judged.
    video_side_px: float = 640
    # The highest ratio of coarse to fine structure in a picture. Usable photos reach 2.5, and mildly blurred ones start
    # at 2.6.
    max_softness: float = 2.55
    # With edges wider than this, in pixels at a length of 640, `max_softness_with_wide_edges` applies. No usable photo
    # above video size had wider ones.
    wide_edge_px: float = 4.1
    # The highest ratio of coarse to fine structure in a picture with wide edges. Nine in ten usable photos stay under
    # this.
    max_softness_with_wide_edges: float = 2.2
    # The highest ratio of coarse to fine structure, at half size, in a smooth surface that shows its focus only by its
    # grain. A shake leaves streaks like grain, but gives 2.3 to 3.5.
    max_half_size_softness: float = 2.4
    # How far that grain must run one way, from 0 to 1. A sensor's noise stays under 0.17.
    min_grain_coherence: float = 0.3

    # The least brightness, from 0 to 255, of a photo's brightest spot. A darker photo is refused before it is aligned.
    min_peak_level: float = 32
    # The widest that a photo's sharpest edge may be, in pixels at a length of 640, unless `max_edge_width_ratio` holds.
    # Usable photos reach 3.2.
    max_sharpest_edge_px: float = 3.9
    # The widest that a soft photo's edges may be, as a multiple of the baseline's. Re-shots of one scene stay under
    # 1.5.
    max_edge_width_ratio: float = 1.7
    # A photo whose colour varies by fewer of 255 levels has no colour. Infrared frames stay under this.
    max_colourless_levels: float = 0.7
    # A baseline whose colour varies by more of 255 levels needs a photo in colour.
    min_colour_levels: float = 2.0

    # A dark or white photo is retaken only if its coarse pattern correlates better than this with the baseline's, from
    # -1 to 1. With less, something covers the view, and that is a change.
    min_likeness: float = 0.25
    # The largest share of the baseline's watched detail that may be nearly black in the photo.
    max_sunk_share: float = 0.5
    # How many times brighter than the baseline a photo may be all over, if it is also over `max_burnt_share`. Exposure
    # 30% up is an ordinary visit.
    max_gain: float = 1.4
    # The largest share of the watched area that may be newly pure white in a photo that is brighter all over.
    # Highlights and sky alone take less.
    max_burnt_share: float = 0.15
    # The largest share of the watched area that glare may cover. Glints on metal and glass take less.
    max_glare_share: float = 0.02
    # The least share of the baseline's fine contrast that the photo must keep. A blur of 2 px leaves about half, and
    # hides a crack.
    min_detail_kept: float = 0.5
    # A photo with edges this narrow, in pixels at a length of 640, is usable however much sharper its baseline is.
    crisp_edge_px: float = 3.2

    def for_thermal(self) -> Self:
        """The policy for a thermal picture: black is cold, white is what is looked for, and the sensor is coarse."""
        return self.model_copy(
            update={
                "min_detail_level": 0,
                "min_peak_level": 0,
                "max_colourless_levels": 0,
                "max_clipped_share": 1,
                "max_sunk_share": 1,
                "max_burnt_share": 1,
                "max_glare_share": 1,
                # Focus is judged on the heat itself, by `judge_heat_detail`.
                "max_sharpest_edge_px": 1000,
                "min_detail_kept": 0,
                "max_edge_width_px": 2.5 * self.max_edge_width_px,
                "max_softness": 4 * self.max_softness,
                "max_softness_with_wide_edges": 4 * self.max_softness,
            }
        )


def judge_baseline(quality: "Quality", policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """A refusal if the picture is too small, dark, pale or blurred to be a baseline."""
    fault = (
        _size_fault(quality, policy, ledger, "baseline_")
        or _exposure_fault(quality, policy, ledger, "baseline_")
        or _focus_fault(quality, policy, ledger, "baseline_")
    )
    return Refusal(f"baseline_{fault}", _BASELINE_FAULTS[fault]) if fault else None


def screen_photo(photo: "Quality", baseline: "Quality", policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """A refusal for a fault that spoils the whole frame. This is all that can be judged before alignment."""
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
    """A refusal if the photo's own quality explains why it could not be aligned. If not, it shows another place."""
    if fault := _exposure_fault(photo, policy, ledger):
        return _refusal(fault)
    if _focus_fault(photo, policy, ledger) and _softer_than_baseline(photo, baseline, policy, ledger):
        return _refusal("blurred")
    return None


def judge_colour(photo: "Quality", baseline: "Quality", policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """A refusal for a grey photo of a coloured baseline. A camera's night mode would hide rust and stains."""
    if ledger.at_least("colourfulness", photo.colourfulness, policy.max_colourless_levels, "in_colour", "grey"):
        return None
    floor = policy.min_colour_levels
    both_grey = ledger.at_most("baseline_colourfulness", baseline.colourfulness, floor, "grey", "colourless")
    return None if both_grey else COLOURLESS


def judge_pair(pair: "PairQuality", policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """A refusal if the aligned photo is darker, paler or softer than its baseline in the watched area, or has glare."""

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


def judge_heat_detail(detail_kept: float, policy: QualityPolicy, ledger: Ledger) -> Refusal | None:
    """A refusal for a thermal picture that is much softer than its baseline, which would flatten a hot spot."""
    sharp = ledger.at_least("heat_detail_kept", detail_kept, policy.min_detail_kept, "sharp", "blurred")
    return None if sharp else _refusal("blurred")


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
    """Whether a surface without sharp edges has a fine grain that proves it to be in focus."""
    limit = policy.max_half_size_softness
    if not ledger.at_most(f"{whose}half_size_softness", quality.half_size_softness, limit, "grainy", "blurred"):
        return False
    floor = policy.min_grain_coherence
    return ledger.at_least(f"{whose}grain_coherence", quality.grain_coherence, floor, "sharp", "blurred")


def _softer_than_baseline(photo: "Quality", baseline: "Quality", policy: QualityPolicy, ledger: Ledger) -> bool:
    ratio = photo.edge_width_px / baseline.edge_width_px if baseline.edge_width_px else 0.0  # a plain one cannot tell
    return not ledger.at_most("edge_width_ratio", ratio, policy.max_edge_width_ratio, "as_sharp", "blurred")
