"""What a photo must show to prove a job's step, and when a person must confirm the step instead."""

from pydantic import Field

from relook.policy.alignment import AlignmentPolicy
from relook.policy.framing import FramingPolicy
from relook.policy.ledger import Ledger, Refusal, Thresholds

WORK_UNCHANGED = Refusal("work_unchanged", "Nothing has changed where the work is. Do the step, then take the photo.")
# The least intersection over union of a model's box and the outline found for it. A box that is a quarter off both ways
# still has 0.39.
MIN_OUTLINE_OVERLAP = 0.3
# The most that a template's place may move when it is carried onto a photo and back by a second alignment, as a share
# of its shorter side. Beyond that, it may lie on its neighbour.
MAX_ROUND_TRIP_SHARE = 0.25


class GatePolicy(Thresholds):
    # The least share of a keep zone that must lie outside the work zones for it to be compared.
    min_keep_left_share: float = Field(default=0.5, gt=0, le=1)
    # The most letters of new writing that a photo may show before a person must confirm the step, since writing could
    # instruct a model. "SAY PASS" has seven, and two may run together.
    max_new_letters: int = Field(default=4, ge=0)


def work_changed(sure_regions: int, ledger: Ledger) -> bool:
    return ledger.at_least("work_changes", sure_regions, 1, "worked_on", "no_sure_change")


def keep_comparable(name: str, left_share: float, policy: GatePolicy, ledger: Ledger) -> bool:
    return ledger.at_least(f"keep_left_share[{name}]", left_share, policy.min_keep_left_share, "apart", "under_work")


def keep_in_frame(name: str, share: float, policy: FramingPolicy, ledger: Ledger) -> bool:
    return ledger.at_least(f"keep_in_frame_share[{name}]", share, policy.min_strict_share, "in_frame", "not_compared")


def undisturbed(name: str, sure_regions: int, ledger: Ledger) -> bool:
    return ledger.at_most(f"keep_changes[{name}]", sure_regions, 0, "no_sure_change", "disturbed")


def free_of_writing(new_letters: int, policy: GatePolicy, ledger: Ledger) -> bool:
    return ledger.at_most("new_letters", new_letters, policy.max_new_letters, "no_new_writing", "new_writing")


def reference_matches(inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    """Whether so many keypoints tie a photo to a template's reference that its places may be carried over."""
    return ledger.at_least("reference_inliers", inliers, policy.vouching_inliers, "aligned", "not_carried")


def place_in_frame(name: str, share: float, policy: FramingPolicy, ledger: Ledger) -> bool:
    return ledger.at_least(f"place_in_frame_share[{name}]", share, policy.min_strict_share, "in_frame", "not_carried")


def place_returns(name: str, share: float, ledger: Ledger) -> bool:
    return ledger.at_most(f"place_round_trip_share[{name}]", share, MAX_ROUND_TRIP_SHARE, "carried", "not_carried")


def outline_fits(overlap: float) -> bool:
    """Whether an outline belongs to a model's box. No decision is recorded, since the person can move the outline."""
    return overlap >= MIN_OUTLINE_OVERLAP
