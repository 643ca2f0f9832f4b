"""How the measurements of a region add up to the log-odds that it changed."""

from relook.policy.ledger import Thresholds


class VerifierPolicy(Thresholds):
    """The weight of each measurement, rounded from `python -m eval.training weigh`."""

    bias: float = -3.6
    scorer_logit: float = 0.36  # the pixel scorer's highest in the region
    easy_scorer_logit: float = 0.44  # the same again on an easy photo, where light and parallax mislead it less
    verifier_logit: float = 0.41  # the verifier network's, from the tokens of both crops
    novelty: float = 2.3  # how far the region's tokens are from all in the other crop
    token_excess: float = 8.6  # the same over the whole frame; 0 on an easy photo
    outdoor_share: float = -6.0  # the share that is sky, foliage or water in both; 0 where zones watch

    least_logit: float = -2.0  # the scorer's counts as no lower, since it is blind inside a large change
