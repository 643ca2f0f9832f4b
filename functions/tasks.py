"""Running a stage of a check for a Task state of Step Functions."""

import time
from datetime import datetime
from typing import Any

from aws_lambda_powertools.metrics import MetricUnit
from pydantic import BaseModel

from functions.metrics import CHECK_FINISHED, Metric
from functions.runtime import emit, logger
from relook.checks.records.checks import Check
from relook.checks.records.photos import check_of_upload
from relook.checks.routes import Branch, Stage
from relook.checks.running import fail_stage, run_stage
from relook.platform.backends import Backend
from relook.platform.backends.aws.clients import SERVICE_ERRORS
from relook.platform.records import load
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
    """A function's answer. The next Choice state branches on `route`."""

    check_id: str
    route: str

    @classmethod
    def of(cls, check_id: str, stage: Stage, branch: Branch) -> "Output":
        return cls(check_id=check_id, route=f"{stage} {branch}")


def run_task(backend: Backend, task: Task) -> dict[str, Any]:
    """Runs the Task's stage, and any that follow it in the same invocation. Returns the Task's output."""
    stage, branch = task.stage, run_logged_stage(backend, task.stage, task.check_id)
    while following := runs_on(task.stage, stage, branch):
        stage, branch = following, run_logged_stage(backend, following, task.check_id)
    if stage is CLOSES and branch is not Branch.DONE:
        raise type(error_name(branch), (Exception,), {})(f"{stage} left by the branch {branch}")
    return Output.of(task.check_id, stage, branch).model_dump()


def run_logged_stage(backend: Backend, stage: Stage, check_id: str) -> Branch:
    """Runs one stage, with its log lines and metrics. A failure of its own sends the check to a person."""
    began_at, began_s = backend.now(), time.perf_counter()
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
    if branch is Branch.DONE:
        _count_outcome(load(backend.store, Check, Check.at(check_id)), began_at)
    return branch


def _count_outcome(check: Check, began_at: datetime) -> None:
    if check.outcome and check.events[-1].at >= began_at:  # else another execution finished it
        logger.info(CHECK_FINISHED, outcome=check.outcome, reason=check.reason)
        emit(Metric.CHECKS, outcome=check.outcome)
