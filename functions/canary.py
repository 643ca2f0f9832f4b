"""After each deploy and every hour: compare known pairs, with the very code and layer that checks use."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.metrics import Metric
from functions.runtime import connect, emit, logger
from relook.checks.canary import run_canary

backend = connect()


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, str]:
    fault = run_canary(backend).fault
    if fault:
        logger.error("the canary is wrong", fault=fault)
    emit(Metric.CANARY_WRONG, int(bool(fault)))
    return {"fault": fault}
