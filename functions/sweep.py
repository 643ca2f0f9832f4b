"""Every minute: reminders, batched mail and stuck checks."""

from itertools import islice
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.metrics import Metric
from functions.runtime import connect, emit, logger
from relook.admin.sweep import sweep
from relook.checks.records.reviews import QUEUE, QueueEntry, Urgency
from relook.platform.records import scan

COUNTED_REVIEWS = 1000  # beyond this the number tells nobody more, and each minute's count would cost more

backend = connect()


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    sweep(backend)
    waiting = list(islice(scan(backend.store, QueueEntry, QUEUE), COUNTED_REVIEWS))
    emit(Metric.WAITING_REVIEWS, len(waiting))
    emit(Metric.OVERDUE_REVIEWS, sum(entry.urgency is Urgency.OVERDUE for entry in waiting))
