"""Whether a photo is an earlier one, sent again. Where a copy and an honest shot cannot be told apart, it passes."""

from typing import TYPE_CHECKING

from relook.policy.ledger import Ledger, Refusal, Thresholds

if TYPE_CHECKING:
    from relook.vision.resend import Grain, Placement

RESENT = Refusal("resent", "This photo was sent before, or is an edited copy of one that was. Take a new photo.")


class ResendPolicy(Thresholds):
    # Re-shots from the hand reach 0.25, or 0.45 of a flat or far scene; a copy that is drawn on keeps 0.7.
    max_exact_share: float = 0.5
    # A fixed camera, or one put back in its place, zooms and turns by less than 0.01 between shots.
    fixed_camera_warp: float = 0.015
    # Fixed cameras reach 0.02; a copy saved at JPEG quality 35 keeps 0.55.
    max_inherited_share: float = 0.35
    # Nine in ten copies stay under 0.07; the rest have heavy compression over a dark, noisy ground.
    min_fresh_share: float = 0.12
    # Copies keep 0.63 or more. With less, the two only happen to lie on each other.
    max_grain_likeness: float = 0.6


def differs_at_all(differing_values: int, ledger: Ledger) -> bool:
    return ledger.at_least("resend_differing_values", differing_values, 1, "differs", "resent")


def camera_moved(placed: "Placement", policy: ResendPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("resend_exact_share", placed.exact_share, policy.max_exact_share, "new", "same_spot")


def framed_alike(placed: "Placement", policy: ResendPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("resend_warp", placed.warp, policy.fixed_camera_warp, "same_frame", "reframed")


def has_own_waves(inherited_share: float, policy: ResendPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("resend_inherited_share", inherited_share, policy.max_inherited_share, "new", "resent")


def has_own_grain(grain: "Grain", policy: ResendPolicy, ledger: Ledger) -> bool:
    return ledger.at_least(
        "resend_fresh_share", grain.fresh_share, policy.min_fresh_share, "new", "no_fresh_noise"
    ) or ledger.at_most("resend_grain_likeness", grain.likeness, policy.max_grain_likeness, "new", "resent")
