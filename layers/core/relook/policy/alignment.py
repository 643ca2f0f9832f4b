"""When a fit of a photo onto its baseline is believed, and when a costlier one is worth trying."""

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
    min_textured_cells: int = 8  # of 8 by 8 pixels; one screw on a plain panel gives about twice as many
    min_inliers: int = 10  # unrelated photos reach 7 by chance
    max_stretch: float = 3.0  # a wall seen 70 degrees further round; a mirrored or folded fit has no finite stretch
    min_overlap_share: float = 0.1
    # Agreement is the share of textured cells that look alike once aligned. Unrelated photos reach 0.35.
    min_agreement: float = 0.45
    min_agreement_unmatched: float = 0.6  # a plain shift has no keypoints to vouch for it
    vouching_inliers: int = 60  # so many prove the place, however much of it has changed since
    # Where too few pixels agree, tokens may still prove the place.
    min_token_inliers: int = 30  # other places reach 22
    max_token_distance: float = 0.26  # the usual one; night and snow stay under this
    min_agreement_by_tokens: float = 0.18  # another place with the same pattern has the same tokens, but not this
    settled_agreement: float = 0.82  # past this, a costlier fit betters no verdict
    settled_resting_share: float = 0.8  # with so little parallax left, what disagrees is light or change
    settled_inlier_share: float = 0.6  # below this, the other matches may tell of another plane or the next tile
    unmirrored_inliers: int = 200  # a symmetric facade matches its own mirror image with fewer
    max_mirror_ratio: float = 1.5  # a symmetric part matches about as well both ways


def has_texture(whose: str, textured_cells: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    floor = policy.min_textured_cells
    return ledger.at_least(f"{whose}_textured_cells", textured_cells, floor, "textured", "featureless")


def supported(method: str, inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    return ledger.at_least(f"{method}_inliers", inliers, policy.min_inliers, "supported", "ill_supported")


def plausible(method: str, shape: "Shape", policy: AlignmentPolicy, ledger: Ledger) -> bool:
    return ledger.at_most(
        f"{method}_stretch", shape.stretch, policy.max_stretch, "plausible", "mirrored_or_folded"
    ) and ledger.at_least(f"{method}_overlap_share", shape.overlap_share, policy.min_overlap_share, "overlaps", "apart")


def believed(method: str, agreement: float, inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    floor = policy.min_agreement if inliers else policy.min_agreement_unmatched
    if ledger.at_least(f"{method}_agreement", agreement, floor, "aligned", "disagrees"):
        return True
    return inliers > 0 and ledger.at_least(f"{method}_inliers", inliers, policy.vouching_inliers, "aligned", "rejected")


def tokens_support(inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    return ledger.at_least("token_inliers", inliers, policy.min_token_inliers, "supported", "ill_supported")


def same_things(token_distance: float, agreement: float, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    if not ledger.at_most("token_distance", token_distance, policy.max_token_distance, "same_things", "rejected"):
        return False
    return ledger.at_least("token_agreement", agreement, policy.min_agreement_by_tokens, "aligned", "rejected")


def settled(agreement: float, resting_share: float, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    if ledger.at_least("best_agreement", agreement, policy.settled_agreement, "settled", "unsettled"):
        return True
    return ledger.at_least("resting_share", resting_share, policy.settled_resting_share, "settled", "next_method")


def unrivalled(method: str, inlier_share: float, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    floor = policy.settled_inlier_share
    return ledger.at_least(f"{method}_inlier_share", inlier_share, floor, "one_plane", "try_planes")


def refinement_helps(gain: float, ledger: Ledger) -> bool:
    return ledger.at_least("refinement_gain", gain, 0, "refined", "coarse_fit_stands")


def clearly_unmirrored(inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    return ledger.at_least("best_inliers", inliers, policy.unmirrored_inliers, "unmirrored", "try_mirror")


def unmirrored(mirrored_inliers: int, inliers: int, policy: AlignmentPolicy, ledger: Ledger) -> bool:
    ratio = mirrored_inliers / max(inliers, 2 * policy.min_inliers, 1)
    return ledger.at_most("mirror_ratio", ratio, policy.max_mirror_ratio, "unmirrored", "mirrored")
