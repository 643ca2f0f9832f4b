"""What a planner sees and may propose, and the rules, which are the planner that is always there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from relook.checks.records.traces import Facts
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
        return " ".join(filter(None, (self.control, f"{self.direction:+d}" if self.direction else "")))


@dataclass(frozen=True)
class Situation:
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
        """Only a proposal. Whatever this raises, the rules take over."""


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
    """For the picture's present fault: the camera's own first, then the operator."""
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
