"""Which before-photo an after-photo shows. It builds on the identity thresholds, and like them it never guesses."""

from collections.abc import Mapping

from pydantic import Field

from relook.policy.identity import IdentityPolicy, Vote, judge_contenders
from relook.policy.ledger import Ledger, Thresholds
from relook.results import Box, Comparison, Region


class PairingPolicy(Thresholds):
    # Two photos are framed alike, as two doors of one kind would be, if this share of each lies on the other. With
    # less, they are taken for neighbouring views, or for a wide shot and its close-up.
    alike_framed_share: float = 0.5
    # If more before-photos than this match one after-photo, and the likest is not plainly the same, it is left
    # unpaired. Each costs a comparison.
    most_matches: int = Field(default=6, ge=1, le=25)
    # A match that is too weak to identify a view still makes a pair, if this share of the view could be compared.
    # Places that only share a sign or a product fall short of it.
    min_compared_share: float = 0.6


def is_framed_alike(vote: Vote, policy: PairingPolicy) -> bool:
    return min(vote.overlap_share, vote.photo_share) >= policy.alike_framed_share


def is_pair(vote: Vote, comparison: Comparison, identity: IdentityPolicy, policy: PairingPolicy) -> bool:
    """Whether the match, or else the comparison that followed it, shows that the two photos are of one place."""
    return judge_contenders([vote], identity, Ledger()) is None or (
        vote.inliers >= identity.min_inliers and comparison.compared_share >= policy.min_compared_share
    )


def best_explained(comparisons: Mapping[str, Comparison]) -> list[str]:
    """Of one photo's comparisons with several look-alikes, those that no other betters. The fewest regions come first.

    What tells two look-alikes apart shows as one more change against the wrong one.
    """
    explained = [
        name for name, own in comparisons.items() if all(_holds_against(own, other) for other in comparisons.values())
    ]
    return sorted(explained, key=lambda name: len(comparisons[name].regions))


def _holds_against(own: Comparison, other: Comparison) -> bool:
    """Whether its sure changes are the other's too, as far as that reaches, and it reaches all the other's regions.

    Without the second, a neighbouring view would win by not showing the damage.
    """
    sure = [region.box for region in other.regions if not region.doubtful]
    disputed = (region for region in own.regions if not region.doubtful and _reaches(other, region))
    shared = all(any(_meet(region.box, box) for box in sure) for region in disputed)
    return shared and (own is other or all(_reaches(own, region) for region in other.regions))


def _reaches(comparison: Comparison, region: Region) -> bool:
    """Whether the middle of a region of the photo lies on the comparison's baseline."""
    matrix, (x0, y0, x1, y1) = comparison.photo_to_baseline, region.box
    assert matrix
    x, y, scale = (matrix[row] * (x0 + x1) / 2 + matrix[row + 1] * (y0 + y1) / 2 + matrix[row + 2] for row in (0, 3, 6))
    return 0 <= x <= scale and 0 <= y <= scale


def _meet(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
