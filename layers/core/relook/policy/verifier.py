"""How the measurements of a region add up to the log-odds that it changed."""

from relook.policy.ledger import Thresholds


class VerifierPolicy(Thresholds):
    bias: float = -3.0
    scorer_logit: float = 0.5
    verifier_logit: float = 0.5
    came: float = 8
    went: float = 0
    token_excess: float = 0
    log_area: float = 0
    at_edge: float = 0
    outdoor_share: float = -4
    unmatched_share: float = 0
    enlarged: float = 0
    agreement: float = 0
    resting: float = 0
