from dataclasses import replace

import cv2
import pytest

from relook.engine import Settings, parts
from relook.model.calls import Advisor
from relook.parts.records.results import Act
from relook.parts.station.executor import RULES, inspect_part
from relook.parts.station.planning import Action, ModelPlanner
from relook.photos.cameras import CameraFault, Control
from relook.policy import Policy
from relook.policy.station import StationPolicy
from tests.support.model import Fault
from tests.support.parts import FLIPPED, GOOD, HOLE_MISSING, STAINED, camera_over, recipe


def inspected(camera, planner=RULES, operator=lambda _: False, model=None, **budgets):
    return inspect_part(model or recipe().model, camera, StationPolicy(**budgets), planner, operator)


def done(inspection):
    return [f"{step.act} {step.detail}".strip() for step in inspection.steps if not step.denied]


def denials(inspection):
    return [step.denied for step in inspection.steps if step.denied]


class Scripted:
    name = "model"

    def __init__(self, *actions):
        self.actions = [each if isinstance(each, Action) else Action(Act(each)) for each in actions]

    def choose(self, situation):
        return self.actions.pop(0)


def test_one_fault_is_fixed_at_a_time_and_the_camera_is_put_back():
    camera = camera_over(exposure_stops=-2, glare=True, focus_steps=1)
    inspection = inspected(camera)
    assert done(inspection) == [
        "capture",
        *["adjust exposure +1"] * 2,
        "adjust polarizer +1",
        "adjust focus +1",  # the wrong way, so it is undone and not tried again
        "adjust focus -1",
        "inspect",
        "pass",
    ]
    assert parts.judge_picture(recipe().model, camera.capture()).reason == "too_dark"


@pytest.mark.parametrize(("truth", "outcome"), [(STAINED, "reject"), (HOLE_MISSING, "hold"), (FLIPPED, "refused")])
def test_what_is_wrong_with_a_part_decides_its_outcome(truth, outcome):
    assert inspected(camera_over(truth)).outcome == outcome


def test_a_remedy_that_does_nothing_is_not_tried_again():
    camera = camera_over(exposure_stops=-1)
    camera.adjust = lambda *_: None
    inspection = inspected(camera)
    assert done(inspection) == ["capture", "adjust exposure +1", "instruct exposure", "ask_person"]
    assert (inspection.outcome, inspection.reason) == ("review", "too_dark")
    assert "Add light" in inspection.message


def test_a_control_that_the_camera_lacks_becomes_an_instruction():
    camera, result = camera_over(glare=True), []
    camera.controls = frozenset({Control.EXPOSURE})

    def operator(instruction):
        result.append(instruction)
        camera.adjust(Control.POLARIZER, 1)
        return True

    assert done(inspected(camera, operator=operator)) == ["capture", "instruct polarizer", "inspect", "pass"]
    assert len(result) == 1
    assert "polarizer" in result[0]


@pytest.mark.parametrize(("budget", "metric"), [({"max_captures": 2}, "captures"), ({"max_steps": 2}, "steps")])
def test_a_spent_budget_asks_a_person(budget, metric):
    inspection = inspected(camera_over(exposure_stops=-2), **budget)
    assert (inspection.outcome, inspection.captures) == ("review", 2)
    assert [(each.metric, each.branch) for each in inspection.steps[-1].decisions] == [(metric, "spent")]


@pytest.mark.parametrize(("controls", "outcome"), [({Control.CLOSE_UP}, "pass"), ((), "review")])
def test_doubt_takes_a_close_up_or_else_a_person(controls, outcome):
    camera = camera_over()
    camera.controls, frame = frozenset(controls), camera.capture()
    camera.capture = lambda: frame
    peak = max(each.value for each in parts.inspect(recipe().model, frame).decisions[-4:])
    doubting = Settings(policy=Policy(parts={"clear_ratio": 0.99 * peak, "close_up_ratio": 3, "defect_ratio": 3}))
    inspection = inspected(camera, model=replace(recipe().model, settings=doubting))
    assert (inspection.outcome, "close_up" in done(inspection)) == (outcome, bool(controls))


@pytest.mark.parametrize("error", [CameraFault("The cable is out."), cv2.error("out of memory")])
def test_a_failure_goes_to_a_person(error):
    def fail():
        raise error

    camera = camera_over()
    camera.capture = fail
    inspection = inspected(camera)
    assert (inspection.outcome, inspection.reason) == ("review", "error")


DARK = {"exposure_stops": -1}
FARTHER = Action(Act.ADJUST, Control.FOCUS, 1)


@pytest.mark.parametrize(
    ("truth", "faults", "proposals", "denial", "outcome"),
    [
        (STAINED, {}, ["pass"], "no defect check", "reject"),
        (STAINED, DARK, ["pass"], "picture is not good", "reject"),
        (STAINED, DARK, ["inspect"], "picture is not good", "reject"),
        (STAINED, {}, ["inspect", "pass"], "does not allow", "reject"),
        (STAINED, {}, ["inspect", "capture"], "not taken again", "reject"),
        (STAINED, {}, ["inspect", "close_up"], "nothing is left", "reject"),
        (FLIPPED, {}, ["inspect", "pass"], "does not allow", "refused"),
        (HOLE_MISSING, {}, ["inspect", "pass"], "only a person", "hold"),
        (HOLE_MISSING, {}, ["inspect", "reject"], "only a person", "hold"),
        (GOOD, {}, ["inspect", "inspect"], "has had its defect check", "pass"),
        (GOOD, DARK, ["capture", "capture"], "has been tried", "pass"),
        (GOOD, DARK, [FARTHER], "first fault", "pass"),
        (GOOD, DARK, [Action(Act.ADJUST, Control.EXPOSURE, 9)], "first fault", "pass"),
        (GOOD, {"focus_steps": 1}, [FARTHER, FARTHER], "has been tried", "pass"),
        (GOOD, {}, [], "the planner failed", "pass"),
    ],
)
def test_a_planner_that_breaks_a_guard_is_denied_and_the_rules_take_over(truth, faults, proposals, denial, outcome):
    inspection = inspected(camera_over(truth, **faults), Scripted(*proposals))
    assert [denial in each for each in denials(inspection)] == [True]
    assert (inspection.outcome, inspection.steps[-1].by) == (outcome, "rules")


def test_a_planner_cannot_capture_past_the_budget():
    inspection = inspected(camera_over(**DARK), Scripted("capture"), max_captures=1)
    assert (denials(inspection), inspection.outcome, inspection.captures) == (
        ["the budget of captures is spent"],
        "review",
        1,
    )


def test_a_planner_that_hands_over_a_critical_defect_still_holds_the_part():
    assert inspected(camera_over(HOLE_MISSING), Scripted("inspect", "ask_person")).outcome == "hold"


def test_a_model_chooses_until_it_fails(model, relook):
    model.say({"act": "adjust", "control": "focus", "direction": -1}, {"act": "inspect"})
    model.always(Fault(400))
    inspection = inspected(camera_over(STAINED, focus_steps=1), ModelPlanner(Advisor.of(relook.backend)))
    assert done(inspection) == ["capture", "adjust focus -1", "inspect", "reject"]
    assert [step.by for step in inspection.steps] == ["executor", "model", "model", "model", "rules"]
    assert inspection.steps[1].facts["model_requests"] == 1
    assert "blurred" in model.requests[0].text
    assert not model.requests[0].images
