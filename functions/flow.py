"""The stages that only read and write records."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

import relook.assets.rules  # every check needs these, so they load while the function starts
import relook.checks.stages.record  # noqa: F401
from functions.runtime import connect, logger
from functions.tasks import Task, run_task

backend = connect()


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return run_task(backend, Task.model_validate(event))
