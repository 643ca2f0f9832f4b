"""The stages that look at pixels."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

import relook.assets.judging  # OpenCV loads while the function starts, and not in the first check
import relook.assets.rules
import relook.checks.stages.compare
import relook.checks.stages.intake  # noqa: F401
from functions.runtime import connect, logger
from functions.tasks import Task, run_task

backend = connect()


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return run_task(backend, Task.model_validate(event))
