"""The workers, which run tasks and vision calls. There are three, each with its own libraries and role."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.keys import Keys
from functions.runtime import connect, logger
from relook.platform.backends import routine_named

backend = connect()
_keys = Keys()


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, str]:
    logger.append_keys(routine=event["routine"])
    _keys.load()
    return {"answer": routine_named(event["routine"]).run(backend, event["payload"])}
