"""Which of a check's decisions stand for its quality, alignment, coverage and change."""

from dataclasses import replace

import pytest

from relook.checks.measures import is_contradicted, measures_of
from relook.checks.records.checks import Check
from relook.checks.records.traces import Event
from relook.checks.routes import Branch, Measure, Stage
from relook.platform.backends import utc_now
from relook.platform.records import load
from relook.results import Decision
from tests.support.installation import engine_altered
from tests.support.scenes import dark, shot

SUSPECT = ("change_score", 0.9, 0.5, "suspect")


def judged_same(*looks):
    """A check that was compared once for each list of decisions."""
    same = {"at": utc_now(), "stage": Stage.COMPARE, "branch": Branch.SAME, "facts": {}}
    return Check.model_construct(events=[Event(decisions=[Decision(*each) for each in look], **same) for look in looks])


@pytest.mark.parametrize(
    ("measure", "decisions", "shown"),
    [
        (Measure.CHANGE, [SUSPECT, ("closer_score", 0.2, 0.3, "clear"), ("closer_score", 0.1, 0.3, "clear")], 1),
        (Measure.CHANGE, [SUSPECT, ("second_shot_score", 0.1, 0.15, "clear")], 1),
        (Measure.CHANGE, [("heat_change_k", 4, 5, "doubtful"), ("second_heat_change_k", 1, 3, "clear")], 1),
        (Measure.CHANGE, [("change_score", 0.1, 0.5, "clear"), ("anchor.closer_score", 0.9, 0.8, "changed")], 0),
        (Measure.ALIGNMENT, [("orb_agreement", 0.3, 0.45, "disagrees"), ("orb_inliers", 80, 60, "aligned")], 1),
        (Measure.ALIGNMENT, [("agreement", 0.5, 0.65, "unlike"), ("agreement", 0.5, 0.4, "partly_alike")], 1),
    ],
)
def test_a_measure_is_the_decision_that_settled_it(measure, decisions, shown):
    check = judged_same([SUSPECT], decisions)
    assert measures_of(check) == {measure: Decision(*decisions[shown])}
    assert not is_contradicted(check)


def test_the_zone_nearest_its_floor_is_shown_without_its_name():
    check = judged_same([("compared_share[Ann's]", 0.91, 0.9, "compared"), ("compared_share[2]", 0.8, 0.7, "compared")])
    assert measures_of(check) == {Measure.COVERAGE: Decision("compared_share", 0.91, 0.9, "compared")}


def test_a_refusal_is_the_quality_and_a_contradicted_verdict_goes_to_a_person(relook):
    view = relook.with_baseline()
    refused = load(relook.backend.store, Check, Check.at(relook.check(dark(1), view)["id"]))
    assert measures_of(refused)[Measure.QUALITY].branch == "dark"
    with engine_altered(lambda found: replace(found, decisions=(*found.decisions, Decision(*SUSPECT)))):
        check = relook.check(shot(2), view)
    assert (check["status"], check["verdict"]) == ("in_review", None)
    assert "contradict" in check["message"]
    assert relook.decide(check, confirmed=False)["outcome"] == "dismissed"
