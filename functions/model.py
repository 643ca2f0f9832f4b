"""The stage that asks a model."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.keys import Keys
from functions.runtime import connect, logger
from functions.tasks import Task, run_task

backend = connect()
_keys = Keys()


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    _keys.load()
    return run_task(backend, Task.model_validate(event))
