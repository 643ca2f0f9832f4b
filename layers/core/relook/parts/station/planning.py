"""Choosing a station's next action: by the rules or by a model, and what is not allowed whoever chooses."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from pydantic import BaseModel

from relook.checks.records.traces import Facts
from relook.model.calls import Advisor
from relook.parts.records.results import Act, StationStep
from relook.photos.cameras import Control
from relook.policy.parts import BLURRED, GLARE, TOO_BRIGHT, TOO_DARK
from relook.results import Comparison, Severity, Verdict


@dataclass(frozen=True)
class Action:
    act: Act
    control: Control | None = None
    direction: int = 0
    facts: Facts = field(default_factory=dict, compare=False)  # for the trace, such as what a model's answer cost

    @property
    def detail(self) -> str:
        """Such as "exposure +1"."""
        step = f"{self.direction:+d}" if self.direction else ""
        return f"{self.control or ''} {step}".strip()


@dataclass(frozen=True)
class Situation:
    """What a planner knows of the part in hand."""

    picture: Comparison  # how the present picture was judged
    found: Comparison | None  # the defect check of that picture
    controls: frozenset[Control]
    spent: frozenset[Action]  # remedies that failed, or that work only once
    may_capture: bool
    may_look_closer: bool  # a doubtful region has had no close-up yet
    steps: tuple[StationStep, ...]

    @property
    def bad_picture(self) -> bool:
        return self.picture.verdict is Verdict.RETAKE


class Planner(Protocol):
    @property
    def name(self) -> str: ...

    def choose(self, situation: Situation) -> Action:
        """Proposes the next action. Whatever this raises, the rules take over."""


@dataclass(frozen=True)
class Remedy:
    control: Control
    directions: tuple[int, ...]


# A picture is refused for its first fault, in this order, so one thing is fixed at a time.
REMEDIES: Mapping[str, Remedy] = {
    TOO_DARK.reason: Remedy(Control.EXPOSURE, (1,)),
    TOO_BRIGHT.reason: Remedy(Control.EXPOSURE, (-1,)),
    GLARE.reason: Remedy(Control.POLARIZER, (1,)),
    BLURRED.reason: Remedy(Control.FOCUS, (1, -1)),
}


def remedies_left(situation: Situation) -> list[Action]:
    """The untried remedies for the picture's present fault: the camera's own first, then the operator."""
    remedy = REMEDIES.get(situation.picture.reason)
    actions = [Action(Act.INSTRUCT, remedy.control if remedy else None)]
    if remedy and remedy.control in situation.controls:
        actions[:0] = [Action(Act.ADJUST, remedy.control, direction) for direction in remedy.directions]
    return [action for action in actions if action not in situation.spent]


def due_ending(found: Comparison) -> Act | None:
    """The one way to close a part that its defect check allows. None while something that matters is in doubt."""
    critical = [region for region in found.regions if region.severity is Severity.CRITICAL]
    if any(not region.doubtful for region in critical):
        return Act.HOLD
    if critical:
        return None
    return {Verdict.SAME: Act.PASS, Verdict.CHANGED: Act.REJECT, Verdict.DIFFERENT: Act.REFUSE}.get(found.verdict)


class Rules:
    """The planner that is always there."""

    name = "rules"

    def choose(self, situation: Situation) -> Action:
        if situation.bad_picture:
            remedies = remedies_left(situation) if situation.may_capture else []
            return remedies[0] if remedies else Action(Act.ASK_PERSON)
        if situation.found is None:
            return Action(Act.INSPECT)
        if ending := due_ending(situation.found):
            return Action(ending)
        can_look = situation.may_capture and situation.may_look_closer and Control.CLOSE_UP in situation.controls
        return Action(Act.CLOSE_UP if can_look else Act.ASK_PERSON)


_REMEDY_ACTS = (Act.CAPTURE, Act.ADJUST, Act.INSTRUCT)


def objection(situation: Situation, action: Action) -> str:
    """Why an action may not be taken, whoever proposes it. Empty if it may, as asking a person always may."""
    if action.act is Act.ASK_PERSON:
        return ""
    if action.act in (*_REMEDY_ACTS, Act.CLOSE_UP) and not situation.may_capture:
        return "the budget of captures is spent"
    if action.act in _REMEDY_ACTS:
        return _objection_to_remedy(situation, action)
    if situation.bad_picture:
        return "the picture is not good"
    if action.act is Act.INSPECT:
        return "this picture has had its defect check" if situation.found else ""
    if situation.found is None:
        return "there has been no defect check"
    ending = due_ending(situation.found)
    if action.act is Act.CLOSE_UP:
        if Control.CLOSE_UP not in situation.controls:
            return "the camera takes no close-up"
        return "" if ending is None and situation.may_look_closer else "nothing is left to look closer at"
    if ending is action.act:
        return ""
    return "only a person closes a critical defect" if ending is Act.HOLD else "the defect check does not allow it"


def _objection_to_remedy(situation: Situation, action: Action) -> str:
    if not situation.bad_picture:
        return "a good picture is not taken again"  # else a part could be retried until its defect is missed
    if action in situation.spent:
        return "that remedy has been tried"
    if action == Action(Act.CAPTURE) or action in remedies_left(situation):
        return ""
    return "that is no remedy of this camera's for the picture's first fault"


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
    """A model as the planner. It is told measurements, and never sees a picture or anyone's text."""

    advisor: Advisor
    name: str = "model"

    def choose(self, situation: Situation) -> Action:
        answer = self.advisor.ask("checks", _SYSTEM, [_as_json(situation)], Choice, max_tokens=60)
        act = answer.value.act
        control = answer.value.control if act in (Act.ADJUST, Act.INSTRUCT) else None
        return Action(act, control, answer.value.direction if act is Act.ADJUST else 0, answer.usage.facts())


def _as_json(situation: Situation) -> str:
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
