"""Every hour: delete the photos and credentials that are past their time."""

import os
from datetime import timedelta
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import connect, logger
from relook.admin.retention import run_retention

backend = connect()
_KEPT_FOR = timedelta(days=int(os.environ["RELOOK_PHOTO_DAYS"]))


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    logger.info("photos expired", checks=run_retention(backend, _KEPT_FOR))
