"""When a photo counts as aligned with its baseline, and when a costlier method is worth trying."""

from typing import TYPE_CHECKING

from relook.policy.ledger import Ledger, Refusal, Thresholds

if TYPE_CHECKING:
    from relook.vision.geometry import Shape

NO_MATCH = Refusal("no_match", "This does not look like the baseline. Check the subject, and shoot from the same spot.")
MIRRORED = Refusal("mirrored", "This is a mirror image of the baseline. Use the rear camera, or turn mirroring off.")
FEATURELESS = Refusal("featureless", "There is nothing here to line up. Include an edge, a corner or a fitting.")
BASELINE_FEATURELESS = Refusal(
    "baseline_featureless", "The baseline has nothing to line up. Take it again with an edge, a corner or a fitting."
)


class AlignmentPolicy(Thresholds):
    """A cell is 8 by 8 pixels. An inlier is a keypoint match that a fit explains.

    Agreement is the share of the textured cells that look alike once the pictures are aligned.
    """

    # The fewest cells of 8 by 8 pixels that must have texture for a picture to be aligned. One screw on a plain panel
    # gives about 16.
    min_textured_cells: int = 8
    # The fewest keypoint matches that must support a fit. Unrelated photos reach 7 by chance.
    min_inliers: int = 10
    # The most that a fit may stretch one direction over another, as a ratio. 3 is a wall seen 70 degrees further round.
    # A mirrored or folded fit always fails.
    max_stretch: float = 3.0
    # The least share of the baseline that the aligned photo must cover.
    min_overlap_share: float = 0.1
    # The least share of the textured cells that must look alike under a fit from keypoints. Unrelated photos reach
    # 0.35.
    min_agreement: float = 0.45
    # The least share of the textured cells that must look alike under a fit that no keypoints support, such as a plain
    # shift.
    min_agreement_unmatched: float = 0.6
    # With this many keypoint matches a fit is accepted, however few cells look alike.
    vouching_inliers: int = 60
    # The fewest DINOv2 token matches that must support a fit, where keypoints found none. Other places reach 22.
    min_token_inliers: int = 30
    # The most that the two pictures' tokens may usually differ, as a cosine distance, for tokens to accept a fit. Night
    # and snow stay under this.
    max_token_distance: float = 0.26
    # The least share of the textured cells that must look alike for tokens to accept a fit. Another place with the same
    # pattern has the same tokens, but stays under this.
    min_agreement_by_tokens: float = 0.18
    # Once this share of the textured cells look alike, no costlier method is tried.
    settled_agreement: float = 0.82
    # Once this share of the alike cells lie within 2 pixels of their place, no costlier method is tried: what still
    # disagrees is light or change.
    settled_resting_share: float = 0.8
    # If a fit explains a smaller share of the matches, the rest are fitted too. They may lie on another plane, or on
    # the next tile of a pattern.
    settled_inlier_share: float = 0.6
    # With this many keypoint matches, the photo is not tested for being a mirror image. A symmetric facade matches its
    # own mirror image with fewer.
    unmirrored_inliers: int = 200
    # The most keypoint matches that the mirrored photo may have, as a multiple of the photo's own. A symmetric part
    # matches about as well both ways.
    max_mirror_ratio: float = 1.5


def has_texture(whose: str, textured_cells: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    floor = policy.min_textured_cells
    return ledger.at_least(f"{whose}_textured_cells", textured_cells, floor, "textured", "featureless")


def has_enough_inliers(method: str, inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    return ledger.at_least(f"{method}_inliers", inliers, policy.min_inliers, "supported", "ill_supported")


def is_plausible(method: str, shape: "Shape", policy: AlignmentPolicy, ledger: Ledger) -> bool:
    return ledger.at_most(
        f"{method}_stretch", shape.stretch, policy.max_stretch, "plausible", "mirrored_or_folded"
    ) and ledger.at_least(f"{method}_overlap_share", shape.overlap_share, policy.min_overlap_share, "overlaps", "apart")


def is_aligned(method: str, agreement: float, inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    """Whether a fit is accepted: enough cells look alike, or very many keypoints match."""
    floor = policy.min_agreement if inliers else policy.min_agreement_unmatched
    if ledger.at_least(f"{method}_agreement", agreement, floor, "aligned", "disagrees"):
        return True
    return inliers > 0 and ledger.at_least(f"{method}_inliers", inliers, policy.vouching_inliers, "aligned", "rejected")


def has_enough_token_inliers(inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    return ledger.at_least("token_inliers", inliers, policy.min_token_inliers, "supported", "ill_supported")


def is_aligned_by_tokens(token_distance: float, agreement: float, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    """Whether tokens show the same things in the same places, although few pixels agree."""
    if not ledger.at_most("token_distance", token_distance, policy.max_token_distance, "same_things", "rejected"):
        return False
    return ledger.at_least("token_agreement", agreement, policy.min_agreement_by_tokens, "aligned", "rejected")


def is_good_enough(agreement: float, resting_share: float, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    """Whether the best fit so far is so good that no costlier method need be tried."""
    if ledger.at_least("best_agreement", agreement, policy.settled_agreement, "settled", "unsettled"):
        return True
    return ledger.at_least("resting_share", resting_share, policy.settled_resting_share, "settled", "next_method")


def is_one_plane(method: str, inlier_share: float, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    """Whether the fit explains most of the matches, so that no other plane need be tried."""
    floor = policy.settled_inlier_share
    return ledger.at_least(f"{method}_inlier_share", inlier_share, floor, "one_plane", "try_planes")


def refinement_helps(gain: float, ledger: Ledger) -> bool:
    return ledger.at_least("refinement_gain", gain, 0, "refined", "coarse_fit_stands")


def is_clearly_unmirrored(inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    return ledger.at_least("best_inliers", inliers, policy.unmirrored_inliers, "unmirrored", "try_mirror")


def is_unmirrored(mirrored_inliers: int, inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    ratio = mirrored_inliers / max(inliers, 2 * policy.min_inliers, 1)
    return ledger.at_most("mirror_ratio", ratio, policy.max_mirror_ratio, "unmirrored", "mirrored")
