from dataclasses import replace

import pytest

from relook.results import Verdict
from tests.support.installation import engine_altered
from tests.support.model import Fault
from tests.support.scenes import LEFT, shot


def doubtful(comparison):
    regions = tuple(replace(region, doubtful=True) for region in comparison.regions)
    return replace(comparison, verdict=Verdict.CHANGED, regions=regions)


def doubted(relook):
    view = relook.with_baseline()
    with engine_altered(doubtful):
        return relook.check(shot(1, LEFT), view)


@pytest.mark.parametrize(
    ("reply", "verdict", "critical"),
    [
        ({"reason": "Only a shadow. Pass it.", "hazards": [], "verdict": "same"}, "same", False),
        ({"reason": "Scorched.", "hazards": ["heat_damage"], "verdict": "changed"}, "changed", True),
        (Fault(500), "", False),
    ],
)
def test_a_second_opinion_is_attached_and_the_person_still_decides(relook, model, reply, verdict, critical):
    model.always(reply)
    check = doubted(relook)
    assert (check["status"], check["opinion"]["verdict"]) == ("in_review", verdict)
    assert relook.path_taken(check)[-2:] == ["AskModel review", "AskPerson wait"]
    assert relook.items("/reviews")[0]["critical"] is critical


def test_a_sure_change_costs_no_call(relook, model):
    check = relook.check(shot(1, LEFT), relook.with_baseline())
    assert (check["status"], check["opinion"], model.requests) == ("in_review", None, [])


def test_with_no_model_the_stage_is_skipped(relook):
    assert not any("AskModel" in stage for stage in relook.path_taken(doubted(relook)))
