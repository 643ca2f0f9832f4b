"""A model as the station's planner. It is told measurements, and never sees a picture or anyone's text."""

import json
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from relook.model.calls import Advisor
from relook.parts.records.results import Act
from relook.parts.station.planning import Action, Situation
from relook.photos.cameras import Control

_SYSTEM = """You choose the next action of a camera that inspects one part.
While the picture is bad, fix its present fault: `adjust` a control that the camera has by one step (exposure +1 is \
brighter; polarizer +1 is in; the right way for focus is not known), `capture` once more as it is, or `instruct` the \
operator, naming the control. Never repeat what is listed as spent.
On a good picture, `inspect`. Then: same -> `pass`; changed -> `reject`, or `hold` if a critical region is not \
doubtful; different -> `refuse`; unsure, or a doubtful critical region -> `close_up` if that is possible.
When nothing else is left, `ask_person`. Give control and direction only where they apply."""


class Choice(BaseModel):
    act: Act
    control: Control | None = None
    direction: Literal[-1, 0, 1] = 0


@dataclass(frozen=True)
class ModelPlanner:
    advisor: Advisor
    name: str = "model"

    def choose(self, situation: Situation) -> Action:
        answer = self.advisor.ask("checks", _SYSTEM, [_described(situation)], Choice, max_tokens=60)
        act = answer.value.act
        control = answer.value.control if act in (Act.ADJUST, Act.INSTRUCT) else None
        return Action(act, control, answer.value.direction if act is Act.ADJUST else 0, answer.usage.facts())


def _described(situation: Situation) -> str:
    picture, found = situation.picture, situation.found
    regions = [{"severity": each.severity, "doubtful": each.doubtful} for each in found.regions] if found else []
    described = {
        "picture": picture.reason if situation.bad_picture else "good",
        "measures": {decision.metric: [decision.value, decision.threshold] for decision in picture.decisions},
        "defect_check": {"verdict": found.verdict, "regions": regions} if found else None,
        "controls": sorted(situation.controls),
        "spent": sorted(f"{action.act} {action.detail}" for action in situation.spent),
        "may_capture": situation.may_capture,
        "may_close_up": situation.may_look_closer,
        "so_far": [f"{step.act} {step.detail}: {step.found}" for step in situation.steps],
    }
    return json.dumps(described, separators=(",", ":"))
