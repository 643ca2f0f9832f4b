"""One Task for each stage, and one Choice for its branches. The state holds a check's id, branch and measures."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from relook.checks import routes
from relook.checks.routes import Bound, Branch, Measure, Stage
from statemachine.shape import CLOSES, WAITS, error_name, ways_out

State = dict[str, Any]

STOPPED = "Stopped"
LEFT_TO_SWEEP = "LeftToSweep"

# The review stays open when this runs out, and its decision then starts a new walk.
LONGEST_WAIT = timedelta(days=30)

_COMPARISONS = {Bound.AT_LEAST: "NumericGreaterThanEqualsPath", Bound.AT_MOST: "NumericLessThanEqualsPath"}

# A handler records a stage's own failure. What is left to retry is AWS's: throttling, a time-out, a service's error.
_RETRIES: list[State] = [
    {
        "ErrorEquals": ["Lambda.TooManyRequestsException"],
        "IntervalSeconds": 2,
        "BackoffRate": 2.0,
        "MaxDelaySeconds": 60,
        "MaxAttempts": 10,
        "JitterStrategy": "FULL",
    },
    {"ErrorEquals": ["States.ALL"], "IntervalSeconds": 3, "BackoffRate": 3.0, "MaxAttempts": 2},
]


def definition(function_arns: Mapping[Stage, str], partition: str = "aws") -> State:
    states: dict[str, State] = {}
    for stage in routes.ROUTES:
        task = _task(stage, function_arns[stage], partition)
        if stage is CLOSES:
            states[stage.value] = task | {"End": True}
        else:
            states[stage.value] = task | {"Next": f"After{stage}"}
            states[f"After{stage}"] = _choice(stage)
    states[STOPPED] = {"Type": "Succeed", "Comment": "The check waits for something that will start a walk again."}
    states[LEFT_TO_SWEEP] = {"Type": "Fail", "Error": LEFT_TO_SWEEP, "Cause": "The sweep will start this check again."}
    return {"Comment": "Takes one check through relook's route table.", "StartAt": routes.FIRST.value, "States": states}


def _task(stage: Stage, function_arn: str, partition: str) -> State:
    payload = {"stage": stage.value, "state.$": "$"}
    task: State = {"Type": "Task", "Resource": f"arn:{partition}:states:::lambda:invoke"}
    detours: dict[str, str] = {}  # errors that are no failure, and where each leads
    if stage is WAITS:
        payload["token.$"] = "$$.Task.Token"
        task["Resource"] += ".waitForTaskToken"
        task["TimeoutSeconds"] = int(LONGEST_WAIT.total_seconds())
        detours["States.Timeout"] = _target(stage, Branch.WAIT)
    else:
        task["OutputPath"] = "$.Payload"
    if stage is CLOSES:
        detours = {error_name(branch): _target(stage, branch) for _, branch in ways_out(stage) if branch != Branch.DONE}
    catches = detours | {"States.ALL": _target(stage, Branch.ERROR)}
    return task | {
        "Parameters": {"FunctionName": function_arn, "Payload": payload},
        "Retry": ([{"ErrorEquals": list(detours), "MaxAttempts": 0}] if detours else []) + _RETRIES,
        "Catch": [{"ErrorEquals": [error], "ResultPath": "$.error", "Next": to} for error, to in catches.items()],
    }


def _choice(stage: Stage) -> State:
    """One rule for each branch. A branch whose measures do not hold fits no rule, and so goes to a person."""
    left_by: defaultdict[tuple[Branch, str], list[Stage]] = defaultdict(list)
    for left, branch in ways_out(stage):
        left_by[branch, _target(left, branch)].append(left)
    choices = [_rule(branch, stages) | {"Next": target} for (branch, target), stages in left_by.items()]
    return {"Type": "Choice", "Choices": choices, "Default": _target(stage, Branch.ERROR)}


def _rule(branch: Branch, stages: list[Stage]) -> State:
    """The test for a branch of these stages. The console labels the arrow with its comment."""
    named = [{"Variable": "$.route", "StringEquals": f"{stage} {branch}"} for stage in stages]
    taken = named[0] if len(named) == 1 else {"Or": named}
    if not (bounds := routes.MUST_HOLD.get(branch)):
        return taken | {"Comment": branch.value}
    said = ", ".join(f"{measure} {bound} its threshold" for measure, bound in bounds.items())
    return {"And": [taken, *(_within(*each) for each in bounds.items())], "Comment": f"{branch}: {said}"}


def _within(measure: Measure, bound: Bound) -> State:
    path = f"$.measured.{measure}"
    holds = {"Variable": f"{path}.value", _COMPARISONS[bound]: f"{path}.threshold"}
    return {"Or": [{"Variable": path, "IsPresent": False}, holds]}


def _target(stage: Stage, branch: Branch) -> str:
    if following := routes.next_stage(stage, branch):
        return following.value
    return LEFT_TO_SWEEP if branch is Branch.ERROR else STOPPED
