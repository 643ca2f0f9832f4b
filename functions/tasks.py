"""Running a stage of a check for a Task state of Step Functions."""

import time
from typing import Any

from aws_lambda_powertools.metrics import MetricUnit
from pydantic import BaseModel

from functions.metrics import CHECK_FINISHED, Metric
from functions.runtime import emit, logger
from relook.checks.measures import cause_of, measures_of
from relook.checks.records.checks import Check, Outcome
from relook.checks.records.photos import check_of_upload
from relook.checks.routes import Branch, Measure, Stage
from relook.checks.running import fail_stage, run_stage
from relook.platform.backends import Backend
from relook.platform.backends.aws.clients import SERVICE_ERRORS
from relook.platform.records import find
from relook.results import Decision
from statemachine.shape import CLOSES, error_name, runs_on


class State(BaseModel):
    """An execution's input. An upload's event names the object, and every later state names the check."""

    check_id: str = ""
    upload: str = ""


class Task(BaseModel):
    """The event that a Task state sends to its function."""

    stage: Stage
    state: State
    token: str = ""

    @property
    def check_id(self) -> str:
        return self.state.check_id or check_of_upload(self.state.upload)


class Output(BaseModel):
    """A function's answer. The next Choice state tests `route` and `measured`, and the rest is for whoever reads it."""

    check_id: str
    route: str
    after: list[str] = []  # the routes that came before it in the same invocation
    reason: str = ""
    cause: Decision | None = None
    measured: dict[Measure, Decision] = {}
    outcome: Outcome | None = None

    @classmethod
    def of(cls, check_id: str, stage: Stage, branch: Branch) -> "Output":
        return cls(check_id=check_id, route=f"{stage} {branch}")

    def explained_by(self, check: Check, stage: Stage) -> "Output":
        why = {"reason": check.reason, "cause": cause_of(check, stage), "measured": measures_of(check)}
        return self.model_copy(update=why | {"outcome": check.outcome})

    def state(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


def run_task(backend: Backend, task: Task) -> dict[str, Any]:
    """Runs the Task's stage, and any that follow it in the same invocation. Returns the Task's output."""
    began_at, after = backend.now(), []
    stage, branch = task.stage, run_logged_stage(backend, task.stage, task.check_id)
    while following := runs_on(task.stage, stage, branch):
        after.append(Output.of(task.check_id, stage, branch).route)
        stage, branch = following, run_logged_stage(backend, following, task.check_id)
    if stage is CLOSES and branch is not Branch.DONE:
        raise type(error_name(branch), (Exception,), {})(f"{stage} left by the branch {branch}")
    output = Output.of(task.check_id, stage, branch).model_copy(update={"after": after})
    if (check := find(backend.store, Check, Check.at(task.check_id))) is None:
        return output.state()
    state = output.explained_by(check, stage).state()
    if branch is Branch.DONE and check.events[-1].at >= began_at:  # else another execution finished it
        _count_finished(check, state.get("measured", {}))
    return state


def run_logged_stage(backend: Backend, stage: Stage, check_id: str) -> Branch:
    """Runs one stage, with its log lines and metrics. A failure of its own sends the check to a person."""
    began_s = time.perf_counter()
    logger.append_keys(check_id=check_id)
    try:
        branch = run_stage(backend, stage, check_id)
    except SERVICE_ERRORS:
        raise  # it may be transient, so the state machine tries again
    except Exception as error:
        logger.exception("stage failed", stage=stage)
        emit(Metric.STAGE_FAILURES)
        branch = fail_stage(backend, check_id, stage, type(error).__name__)
    logger.info("stage done", stage=stage, branch=branch)
    emit(Metric.STAGE_TIME, 1000 * (time.perf_counter() - began_s), MetricUnit.Milliseconds, stage=stage)
    return branch


def _count_finished(check: Check, measured: dict[str, Any]) -> None:
    """Counts the outcome, and writes the log line from which the dashboard plots all that has no metric."""
    asked = check.branch_from(Stage.ASK_PERSON) is not None
    logged = {"reason": check.reason, "measured": measured, "needed_person": int(asked)}
    logger.info(CHECK_FINISHED, outcome=check.outcome, extra=logged)
    if check.outcome:
        emit(Metric.CHECKS, outcome=check.outcome)
