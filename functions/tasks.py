"""A Step Functions Task as a run of its stage."""

import time
from datetime import datetime
from typing import Any

from aws_lambda_powertools.metrics import MetricUnit
from pydantic import BaseModel

from functions.metrics import Metric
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
    """An upload's event names the object, and all that follows it names the check."""

    check_id: str = ""
    upload: str = ""


class Task(BaseModel):
    stage: Stage
    state: State
    token: str = ""

    @property
    def check_id(self) -> str:
        return self.state.check_id or check_of_upload(self.state.upload)


class Output(BaseModel):
    check_id: str
    route: str

    @classmethod
    def of(cls, check_id: str, stage: Stage, branch: Branch) -> "Output":
        return cls(check_id=check_id, route=f"{stage} {branch}")


def perform(backend: Backend, task: Task) -> dict[str, Any]:
    stage, branch = task.stage, attempt(backend, task.stage, task.check_id)
    while following := runs_on(task.stage, stage, branch):
        stage, branch = following, attempt(backend, following, task.check_id)
    if stage is CLOSES and branch is not Branch.DONE:
        raise type(error_name(branch), (Exception,), {})(f"{stage} left by the branch {branch}")
    return Output.of(task.check_id, stage, branch).model_dump()


def attempt(backend: Backend, stage: Stage, check_id: str) -> Branch:
    began_at, began_s = backend.now(), time.perf_counter()
    logger.append_keys(check_id=check_id)
    try:
        branch = run_stage(backend, stage, check_id)
    except SERVICE_ERRORS:
        raise  # it may pass, so the state machine tries again
    except Exception as error:
        logger.exception("stage failed", stage=stage)
        emit(Metric.STAGE_FAILURES)
        branch = fail_stage(backend, check_id, stage, type(error).__name__)
    logger.info("stage done", stage=stage, branch=branch)
    emit(Metric.STAGE_TIME, 1000 * (time.perf_counter() - began_s), MetricUnit.Milliseconds, stage=stage)
    if branch is Branch.DONE:
        _count(load(backend.store, Check, Check.at(check_id)), began_at)
    return branch


def _count(check: Check, began_at: datetime) -> None:
    if check.outcome and check.events[-1].at >= began_at:  # else this walk only repeats another
        logger.info("check finished", outcome=check.outcome, reason=check.reason)
        emit(Metric.CHECKS, outcome=check.outcome)
