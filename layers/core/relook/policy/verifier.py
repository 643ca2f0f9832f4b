"""How the measurements of a region add up to the log-odds that it changed."""

from relook.policy.ledger import Thresholds


class VerifierPolicy(Thresholds):
    """The weight of each measurement, rounded from `python -m eval.training weigh`."""

    bias: float = -4.0
    scorer_logit: float = 0.48  # the pixel scorer's highest in the region
    verifier_logit: float = 0.28  # the verifier network's, from the tokens of both crops
    novelty: float = 4.0  # how far the region's tokens are from all in the other crop
    token_excess: float = 6.0  # the same over the whole frame; 0 on an easy photo
    edge_share: float = -3.3  # the share at the rim of the picture, where any move brings things into view
    outdoor_share: float = -3.7  # the share that is sky, foliage or water in both; 0 where zones watch

    least_logit: float = -2.0  # the scorer's counts as no lower, since it is blind inside a large change
