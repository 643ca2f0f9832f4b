from types import SimpleNamespace

import pytest

from relook.checks.geometry import WHOLE, corners
from relook.checks.routes import Branch, Stage
from relook.checks.wording import cause_of
from relook.policy.change import ChangePolicy
from relook.results import Decision, Kind, Region, Severity

BORROWED = round(ChangePolicy().doubtful_score, 4)


@pytest.mark.parametrize(("score", "metric"), [(BORROWED, "contrast_shift"), (0.9, "closer_score")])
def test_a_shift_is_the_cause_only_of_the_region_that_it_raised(score, metric):
    measured = {"contrast_shift": 0.2, "closer_score": score}
    decisions = [Decision(name, value, 0.96, "doubtful") for name, value in measured.items()]
    look = SimpleNamespace(stage=Stage.LOOK_CLOSER, branch=Branch.UNSURE, decisions=decisions)
    region = Region(WHOLE, corners(WHOLE), score, Kind.OTHER, Severity.MEDIUM, corners(WHOLE), doubtful=True)
    assert cause_of(SimpleNamespace(events=[look], reason="", error="", regions=[region])).metric == metric
