"""Which before-photo an after-photo shows. It builds on the identity thresholds, and like them it never guesses."""

from collections.abc import Mapping, Sequence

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
    """Of one photo's comparisons with several look-alikes, those whose every sure change is one in all the others too.

    What tells two look-alikes apart shows as one more change against the wrong one. The fewest regions come first.
    """
    explained = [
        name
        for name, own in comparisons.items()
        if all(_all_among(own.regions, other.regions) for other in comparisons.values())
    ]
    return sorted(explained, key=lambda name: len(comparisons[name].regions))


def _all_among(regions: Sequence[Region], others: Sequence[Region]) -> bool:
    sure = [other.box for other in others if not other.doubtful]
    return all(region.doubtful or any(_meet(region.box, box) for box in sure) for region in regions)


def _meet(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
