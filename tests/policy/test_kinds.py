import math

import pytest

from relook import Kind
from relook.policy.kinds import KindsPolicy, name_change
from relook.policy.ledger import Ledger

POLICY = KindsPolicy()


def odds(kind, share):
    return {each: share if each is kind else (1 - share) / (len(Kind) - 1) for each in Kind}


@pytest.mark.parametrize(("share", "named"), [(0.9, Kind.RUST), (0.3, Kind.OTHER), (math.nan, Kind.OTHER)])
def test_a_change_in_doubt_is_other_and_the_decision_says_so(share, named):
    ledger = Ledger()
    assert name_change(odds(Kind.RUST, share), POLICY, ledger).kind is named
    assert [(each.metric, each.branch) for each in ledger.decisions] == [("kind_confidence", named)]
