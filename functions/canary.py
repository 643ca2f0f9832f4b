"""After each deploy and every hour: test the very code and layer that checks use, and keep alarms reaching someone."""

import os
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.metrics import Metric
from functions.runtime import connect, emit, logger
from relook.checks.canary import run_canary
from relook.platform.backends.aws.clients import variable

backend = connect()
_operator = os.environ[variable("operator")]


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, str]:
    fault = run_canary(backend).fault
    if fault:
        logger.error("the canary is wrong", fault=fault)
    emit(Metric.CANARY_WRONG, int(bool(fault)))
    backend.notifier.enrol_operator(_operator)
    return {"fault": fault}
