"""Taking one part from its first picture to its outcome. Every action goes through here, whoever chose it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from relook.checks.records.checks import storable
from relook.engine import parts
from relook.messages import Message
from relook.parts.records.results import Act, PartOutcome, StationStep
from relook.parts.station.planning import REMEDIES, Action, Planner, Rules, Situation, due_ending, objection
from relook.photos import Photo
from relook.photos.cameras import Camera, CameraFault, Control, StillCamera
from relook.platform.backends import utc_now
from relook.policy.ledger import Ledger
from relook.policy.station import StationPolicy, may_capture, may_step, remedy_helped
from relook.results import Box, Comparison, Verdict
from relook.vision.arrays import Image

log = logging.getLogger(__name__)

Operator = Callable[[str], bool]  # is given an instruction, and says whether it was followed

RULES = Rules()
OUTCOMES = {
    Act.PASS: PartOutcome.PASS,
    Act.REJECT: PartOutcome.REJECT,
    Act.HOLD: PartOutcome.HOLD,
    Act.REFUSE: PartOutcome.REFUSED,
}
_EXECUTOR = "executor"


@dataclass(frozen=True)
class Inspection:
    """How one part ended, with the pictures and the steps that led there."""

    outcome: PartOutcome
    reason: str
    message: str
    steps: tuple[StationStep, ...]
    captures: int
    found: Comparison | None  # the last judgement of `frame`
    first: Comparison | None  # how the first picture was judged
    frame: Photo | None = field(repr=False)
    close_ups: tuple[tuple[Box, Image], ...] = field(repr=False)

    def sent_to_review(self, reason: str, message: str) -> "Inspection":
        """The inspection with its outcome overruled, for a cause outside the part."""
        step = StationStep(at=utc_now(), act=Act.ASK_PERSON, by=_EXECUTOR, found=reason)
        return replace(self, outcome=PartOutcome.REVIEW, reason=reason, message=message, steps=(*self.steps, step))


def no_operator(instruction: str) -> bool:
    return False


def inspect_part(
    model: parts.PartModel,
    camera: Camera,
    policy: StationPolicy,
    planner: Planner = RULES,
    operator: Operator = no_operator,
) -> Inspection:
    """Inspects the part in view, and puts the camera back. It never raises: a failure sends the part to a person."""
    run = _Run(model, camera, policy, planner, operator)
    try:
        try:
            return run.to_the_end()
        finally:
            if run.adjusted:
                camera.reset()
    except CameraFault as fault:
        return run.failed(str(fault))
    except Exception:
        log.exception("The inspection failed")
        return run.failed(Message("The inspection failed. The station's log has the cause."))


class _Run:
    """The state of one part's inspection."""

    def __init__(
        self, model: parts.PartModel, camera: Camera, policy: StationPolicy, planner: Planner, operator: Operator
    ) -> None:
        self._model, self._camera, self._policy = model, camera, policy
        self._planner, self._operator = planner, operator
        self._steps: list[StationStep] = []
        self._spent: set[Action] = set()
        self._close_ups: list[tuple[Box, Image]] = []
        self._captures = 0
        self._frame: Photo | None = None
        self._first: Comparison | None = None
        self._picture: Comparison | None = None
        self._found: Comparison | None = None
        self.adjusted = False

    def to_the_end(self) -> Inspection:
        ledger = Ledger()
        self._first = self._capture(ledger)
        self._note(Action(Act.CAPTURE), _EXECUTOR, ledger, found=self._first.reason)
        while may_step(len(self._steps) + 1, self._policy, step_budget := Ledger()):
            capture_budget = Ledger()
            situation, name = self._situation(capture_budget), self._planner.name
            ledger = Ledger() if situation.may_capture else capture_budget  # a budget is recorded once it is spent
            if (action := self._proposal(situation)) is None:
                continue
            if action.act in OUTCOMES or action.act is Act.ASK_PERSON:
                self._note(action, name, ledger)
                return self._ended(OUTCOMES.get(action.act))
            self._note(action, name, ledger, found=self._take(action, situation, ledger))
        self._note(Action(Act.ASK_PERSON), _EXECUTOR, step_budget)
        return self._ended(None)

    def failed(self, message: str) -> Inspection:
        self._note(Action(Act.ASK_PERSON), _EXECUTOR, Ledger(), found="error")
        return replace(self._ended(None), reason="error", message=message)

    def _proposal(self, situation: Situation) -> Action | None:
        """The planner's action, or None if it may not be taken. The rules then take over for this part."""
        try:
            action = self._planner.choose(situation)
            denied = objection(situation, action)
        except Exception as error:
            action, denied = Action(Act.ASK_PERSON), f"the planner failed: {error or type(error).__name__}"[:300]
        if not denied:
            return action
        self._note(action, self._planner.name, Ledger(), denied=denied)
        self._planner = RULES
        return None

    def _situation(self, ledger: Ledger) -> Situation:
        assert self._picture
        return Situation(
            picture=self._picture,
            found=self._found,
            controls=self._camera.controls,
            spent=frozenset(self._spent),
            may_capture=may_capture(self._captures + 1, self._policy, ledger),
            may_look_closer=self._next_box() is not None,
            steps=tuple(self._steps),
        )

    def _take(self, action: Action, situation: Situation, ledger: Ledger) -> str:
        """Carries out an action, and returns the reason that came of it."""
        assert self._frame is not None
        if action.act is Act.INSPECT:
            return self._conclude(parts.inspect(self._model, self._frame), ledger)
        if action.act is Act.CLOSE_UP:
            box = self._next_box()
            assert box
            assert self._found
            self._captures += 1
            self._close_ups.append((box, close_up := self._camera.close_up(box)))
            return self._conclude(parts.inspect_close_up(self._model, self._frame, self._found, close_up, box), ledger)
        if action.act is Act.INSTRUCT and not self._operator(situation.picture.message):
            self._spent.add(action)
            return "not_followed"
        return self._remedy(action, situation.picture, ledger)

    def _remedy(self, action: Action, before: Comparison, ledger: Ledger) -> str:
        frame, control = self._frame, action.control if action.act is Act.ADJUST else None
        if control:
            self.adjusted = True
            self._camera.adjust(control, action.direction)
        after = self._capture(ledger)
        helped = self._helped(before, after, ledger)
        if not helped or control is Control.POLARIZER:
            self._spent.add(action)
        if control and not helped:
            self._camera.adjust(control, -action.direction)
            self._frame, self._picture = frame, before
        return after.reason

    def _helped(self, before: Comparison, after: Comparison, ledger: Ledger) -> bool:
        if after.verdict is not Verdict.RETAKE:
            return True
        if after.reason != before.reason:  # the next fault has come to light, unless the step overshot
            old, new = REMEDIES.get(before.reason), REMEDIES.get(after.reason)
            return not (old and new and old.control is new.control)
        return remedy_helped(_gap(before), _gap(after), self._policy, ledger)

    def _capture(self, ledger: Ledger) -> Comparison:
        self._captures += 1
        # A file is decoded as `relook.compare` decodes it, so that both give the same result.
        self._frame = self._model.open(
            self._camera.photo if isinstance(self._camera, StillCamera) else self._camera.capture()
        )
        self._found = None
        self._close_ups.clear()
        self._picture = parts.judge_picture(self._model, self._frame)
        ledger.decisions += self._picture.decisions
        return self._picture

    def _conclude(self, found: Comparison, ledger: Ledger) -> str:
        found = storable(found)
        noted = {decision for step in self._steps for decision in step.decisions}
        ledger.decisions += [decision for decision in found.decisions if decision not in noted]
        if found.verdict is not Verdict.RETAKE:
            self._found = found
        elif self._found is None:  # a bad close-up settles nothing, and does not spoil the picture
            self._picture = found
        return found.reason

    def _next_box(self) -> Box | None:
        doubtful = [region for region in self._found.regions if region.doubtful] if self._found else []
        taken = [box for box, _ in self._close_ups]
        return next((box for box in map(parts.close_up_box, doubtful) if box not in taken), None)

    def _note(self, action: Action, by: str, ledger: Ledger, found: str = "", denied: str = "") -> None:
        step = StationStep(
            at=utc_now(),
            act=action.act,
            by=by,
            detail=action.detail,
            found=found,
            denied=denied,
            facts=dict(action.facts),
            decisions=tuple(ledger.decisions),
        )
        self._steps.append(step)

    def _ended(self, outcome: PartOutcome | None) -> Inspection:
        """The finished inspection. With no outcome a person is asked, and a critical defect is held meanwhile."""
        last = self._found or self._picture
        reason, message = (last.reason, last.message) if last else ("", "")
        if outcome is None:
            outcome = PartOutcome.HOLD if self._found and due_ending(self._found) is Act.HOLD else PartOutcome.REVIEW
            if last and last.verdict is Verdict.SAME:
                reason, message = "undecided", Message("The station stopped short of a verdict. Look at the part.")
        steps, close_ups = tuple(self._steps), tuple(self._close_ups)
        return Inspection(outcome, reason, message, steps, self._captures, last, self._first, self._frame, close_ups)


def _gap(picture: Comparison) -> float:
    """How far the measure that refused the picture is from its limit."""
    failing = picture.decisions[-1]
    return float("nan") if failing.value is None else abs(failing.value - failing.threshold)
