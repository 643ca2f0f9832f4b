"""What the functions' calls cost: list prices in us-east-1, in dollars and with no free tier, and what is assumed."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

_EACH = 1e-6  # of a million

TRANSITION = 25 * _EACH
LAMBDA_GB_S = 0.0000133334  # arm64
LAMBDA_REQUEST = 0.20 * _EACH
API_REQUEST = 1.00 * _EACH
EVENT = 1.00 * _EACH  # from S3 to EventBridge
WRITE_UNIT = 0.625 * _EACH  # 1 KB
READ_UNIT = 0.125 * _EACH  # 4 KB
S3_PUT = 5 * _EACH
S3_GET = 0.40 * _EACH
SECRET_READ = 5 * _EACH
MAIL = 20.5 * _EACH  # SNS: the request, and its delivery
TRACE = 5 * _EACH
LOG_GB = 0.50
DATA_OUT_GB = 0.09

S3_GB_MONTH = 0.023
TABLE_GB_MONTH = 0.25 + 0.20  # with point-in-time recovery
METRIC_MONTH = 0.30
ALARM_MONTH = 0.10
DASHBOARD_MONTH = 3.00
SECRET_MONTH = 0.40

# Assumed, not measured.
GRAVITON_SLOWDOWN = 2.0  # a Graviton2 vCPU against the core that measured
ONE_CPU_MB = 1769  # less memory gets less of a CPU
WAIT_S = {"dynamodb": 0.012, "s3": 0.030}  # for an answer; other services as S3
S3_BYTES_PER_S = 50e6
LAMBDA_LOG_BYTES = 450  # its own START, END and REPORT lines
ACCESS_LOG_BYTES = 200
POLLS = 4  # a phone sends 3.4 a photo over a round of ten, if each verdict takes 2.5 seconds
TRACES = 1  # for each execution; under load X-Ray samples fewer


@dataclass
class Call:
    """One request that a function made to an AWS service."""

    service: str
    operation: str
    request: dict[str, Any]
    answer: dict[str, Any] = field(default_factory=dict)


@dataclass
class Invocation:
    """One run of a function."""

    function: str
    calls: list[Call] = field(default_factory=list)
    cpu_s: float = 0


PRICES = {
    "Step Functions transitions": TRANSITION,
    "Lambda GB-seconds": LAMBDA_GB_S,
    "Lambda requests": LAMBDA_REQUEST,
    "DynamoDB write units": WRITE_UNIT,
    "DynamoDB read units": READ_UNIT,
    "S3 PUT and POST": S3_PUT,
    "S3 GET and HEAD": S3_GET,
    "HTTP API requests": API_REQUEST,
    "EventBridge events": EVENT,
    "Secret reads": SECRET_READ,
    "SNS mails": MAIL,
    "X-Ray traces": TRACE,
    "Log KB": LOG_GB / 2**20,
    "Data out KB": DATA_OUT_GB / 2**20,
}


def dollars(usage: Mapping[str, float]) -> float:
    return sum(PRICES[item] * amount for item, amount in usage.items())


def usage_of(invocations: Iterable[Invocation], memory_mb: Mapping[str, int]) -> dict[str, float]:
    """How much of each item of `PRICES` the invocations use."""
    usage = dict.fromkeys(PRICES, 0.0)
    for invocation in invocations:
        memory = memory_mb[invocation.function]
        usage["Lambda GB-seconds"] += billed_s(invocation, memory) * memory / 1024
        usage["Lambda requests"] += 1
        usage["Log KB"] += LAMBDA_LOG_BYTES / 1024
        if invocation.function == "api":
            usage["HTTP API requests"] += 1
            usage["Log KB"] += ACCESS_LOG_BYTES / 1024
        for call in invocation.calls:
            item, amount = _charge(call)
            usage[item] += amount
    return usage


def billed_s(invocation: Invocation, memory_mb: int) -> float:
    """The seconds that Lambda would bill: scaled CPU time, waits for answers, and transfers."""
    computing_s = invocation.cpu_s * GRAVITON_SLOWDOWN * max(1, ONE_CPU_MB / memory_mb)
    waits_s = (WAIT_S.get(call.service, WAIT_S["s3"]) for call in invocation.calls)
    return computing_s + sum(waits_s) + sum(map(_bytes_moved, invocation.calls)) / S3_BYTES_PER_S


def item_bytes(item: Mapping[str, Any]) -> int:
    values = ((name, held) for name, value in item.items() for held in value.values())
    return sum(len(name) + len(held if isinstance(held, bytes) else held.encode()) for name, held in values)


def _charge(call: Call) -> tuple[str, float]:
    """The item that a call is billed as, and the amount. An unknown call raises, so that none goes uncounted."""
    match call.operation:
        case "GetItem":
            return "DynamoDB read units", _units(item_bytes(call.answer.get("Item", {})), 4096)
        case "Query":
            return "DynamoDB read units", _units(sum(map(item_bytes, call.answer["Items"])), 4096)
        case "PutItem":
            return "DynamoDB write units", _units(item_bytes(call.request["Item"]), 1024)
        case "TransactWriteItems":
            # What these paths delete is a list's entry, of less than 1 KB.
            writes = (write for each in call.request["TransactItems"] for write in each.values())
            return "DynamoDB write units", 2 * sum(_units(item_bytes(write.get("Item", {})), 1024) for write in writes)
        case "PutObject":
            return "S3 PUT and POST", 1
        case "GetObject" | "HeadObject":
            return "S3 GET and HEAD", 1
        case "GetSecretValue":
            return "Secret reads", 1
        case "Publish":
            return "SNS mails", 1
        case "DeleteObject" | "ListSubscriptionsByTopic" | "Subscribe":  # free, or under a millionth
            return "S3 GET and HEAD", 0
    raise LookupError(f"no price for {call.service} {call.operation}")


def _units(size: int, unit: int) -> int:
    return max(1, math.ceil(size / unit))


def _bytes_moved(call: Call) -> int:
    if call.operation == "GetObject":
        return int(call.answer.get("ContentLength", 0))
    return len(call.request["Body"]) if call.operation == "PutObject" else 0
