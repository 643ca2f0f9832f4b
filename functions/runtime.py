"""What the handlers share: the backend, logs and metrics."""

import logging
import os
from dataclasses import replace

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from functions.metrics import NAMESPACE, Metric
from relook.platform.backends.aws import AwsBackend, open_aws
from relook.platform.backends.aws.clients import Clients, Settings

logger = Logger()

_product_log = logging.getLogger("relook")
_product_log.handlers, _product_log.propagate = [logger.registered_handler], False


def new_clients() -> Clients:
    return Clients()


def connect() -> AwsBackend:
    return replace(open_aws(Settings.from_environment(os.environ), new_clients()), on_model_call=_count_model_call)


def _count_model_call(answered: bool) -> None:
    emit(Metric.MODEL_UNANSWERED, int(not answered))


def emit(metric: Metric, value: float = 1, unit: MetricUnit = MetricUnit.Count, **dimensions: str) -> None:
    """Writes a metric as a log line, which costs no request. Each set of dimensions is paid for, so none is an id."""
    metrics = EphemeralMetrics(namespace=NAMESPACE, service=logger.service)
    for name, text in dimensions.items():
        metrics.add_dimension(name, text)
    metrics.add_metric(metric, unit, value)
    metrics.flush_metrics()
