"""Whether a photo is an earlier one, sent again. Where a copy and an honest shot cannot be told apart, it passes."""

from typing import TYPE_CHECKING

from pydantic import Field

from relook.policy.ledger import Ledger, Refusal, Thresholds

if TYPE_CHECKING:
    from relook.vision.resend import Grain, Placement

RESENT = Refusal("resent", "This photo was sent before, or is an edited copy of one that was. Take a new photo.")
SENT_ELSEWHERE = Refusal(
    "resent", "This photo was already sent for another asset, view or job. Take a new photo of this one."
)


class ResendPolicy(Thresholds):
    """A tile is 32 by 32 pixels. Its waves are the DCT coefficients in which a JPEG stores its detail."""

    # How many other views or jobs may already have had the very same file. Raise it where one wide photo is meant to
    # serve several assets, each with its own zones.
    max_other_views: int = Field(default=0, ge=0)
    # If at most this share of the tracked corners follow one affine map, the camera moved and the photo is new.
    # Hand-held re-shots reach 0.25, or 0.45 of a flat or far scene; a copy that is drawn on keeps 0.7.
    max_exact_share: float = 0.5
    # The most zoom or turn between two photos that are tested as a fixed camera's: 0.01 is a zoom of 1% or a turn of
    # 0.6 degrees. A camera that is put back in its place stays under 0.01.
    fixed_camera_warp: float = 0.015
    # If no corner moved by more pixels than this, the photo is not tested for being a shifted or turned copy.
    max_unmoved_px: float = Field(default=0.25, ge=0)
    # The largest share of a new photo's tiles that may hold only waves which the earlier photo had. Fixed cameras
    # reach 0.02; a copy saved at JPEG quality 35 keeps 0.55.
    max_inherited_share: float = 0.35
    # At another size or in another format, a photo is new if this share of its tiles have noise of their own. Nine in
    # ten copies stay under 0.07.
    min_fresh_share: float = 0.12
    # It is also new if its finest detail correlates at most this well with the earlier photo's, from -1 to 1. Copies
    # keep 0.63 or more.
    max_grain_likeness: float = 0.6


def judge_other_views(other_views: int, policy: ResendPolicy, ledger: Ledger) -> Refusal | None:
    """A refusal if too many other views have had the photo's very file."""
    allowed = ledger.at_most("resend_other_views", other_views, policy.max_other_views, "shared", "resent")
    return None if allowed else SENT_ELSEWHERE


def differs_at_all(differing_values: int, ledger: Ledger) -> bool:
    return ledger.at_least("resend_differing_values", differing_values, 1, "differs", "resent")


def camera_moved(placement: "Placement", policy: ResendPolicy, ledger: Ledger) -> bool:
    """Whether too few corners follow one affine map for the photo to be a copy.

    A copy that is slightly turned without smoothing follows it only to the nearest pixel.
    """
    if placement.warp > policy.fixed_camera_warp:
        return corners_stray(placement, policy, ledger)
    return ledger.at_most("resend_near_share", placement.near_share, policy.max_exact_share, "new", "same_spot")


def corners_stray(placement: "Placement", policy: ResendPolicy, ledger: Ledger) -> bool:
    """Whether too few corners follow the affine map to a fraction of a pixel, as those of a resized copy do."""
    return ledger.at_most("resend_exact_share", placement.exact_share, policy.max_exact_share, "new", "same_spot")


def is_framed_alike(placement: "Placement", policy: ResendPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("resend_warp", placement.warp, policy.fixed_camera_warp, "same_frame", "reframed")


def is_unmoved(move_px: float, policy: ResendPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("resend_move_px", move_px, policy.max_unmoved_px, "unmoved", "moved")


def has_own_waves(metric: str, inherited_share: float, policy: ResendPolicy, ledger: Ledger) -> bool:
    return ledger.at_most(metric, inherited_share, policy.max_inherited_share, "new", "resent")


def has_own_grain(grain: "Grain", policy: ResendPolicy, ledger: Ledger) -> bool:
    return ledger.at_least(
        "resend_fresh_share", grain.fresh_share, policy.min_fresh_share, "new", "no_fresh_noise"
    ) or ledger.at_most("resend_grain_likeness", grain.likeness, policy.max_grain_likeness, "new", "resent")
