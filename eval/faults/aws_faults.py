"""Faults injected into the mock's AWS calls. They go in below botocore, so that its own retries run as on AWS."""

import json
import random
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from typing import Any
from unittest.mock import patch

from botocore.exceptions import ReadTimeoutError
from moto.core.botocore_stubber import BotocoreStubber

from eval.aws.mock_stack import LambdaError, MockStack

Answer = tuple[int, dict[str, str], str]

_OUTAGE_REQUESTS = 6  # more than any client tries


class Fault(StrEnum):
    THROTTLED = "throttled"
    SERVER_ERROR = "server error"
    OUTAGE = "outage past all retries"
    CONTENDED = "transaction conflict or cancellation"
    ERROR_AFTER = "server error after a write"
    ANSWER_LOST = "time-out after a write"
    KILLED = "function killed after a write"
    NOT_INVOKED = "function throttled"
    EVENT_LOST = "event lost"
    EVENT_LATE = "event late"
    EVENT_TWICE = "event twice"


_OF_ANY_CALL = (Fault.THROTTLED, Fault.SERVER_ERROR) * 3 + (Fault.OUTAGE,)
_OF_A_WRITE = (Fault.ERROR_AFTER, Fault.ANSWER_LOST, Fault.ANSWER_LOST) * 2 + (Fault.KILLED,)


class _Killed(BaseException):
    """Ends a function at once. It is no `Exception`, so that the function cannot catch it."""


class _ThreadState(threading.local):
    function = ""
    outage = 0


class Faults:
    """A seeded source of faults. Which call gets which also depends on the order of the threads."""

    def __init__(self, seed: int, write_share: float) -> None:
        self.write_share = write_share  # of the attempts to write that fail; reads fail a quarter as often
        self.injected: Counter[str] = Counter()
        self._random, self._here, self._lock = random.Random(seed), _ThreadState(), threading.Lock()

    def draw(self, share: float, *kinds: Fault) -> Fault | None:
        """One of the kinds, in `share` of all calls, and otherwise None."""
        with self._lock:
            if not self.write_share or self._random.random() >= share:
                return None
            self.injected[fault := self._random.choice(kinds)] += 1
            return fault

    @contextmanager
    def inject_into(self, stack: MockStack) -> Iterator[None]:
        """Makes the functions' calls fail. The main thread's own calls are spared."""
        answer = BotocoreStubber.process_request
        with (
            patch.object(BotocoreStubber, "process_request", lambda *given: self._answer(answer, *given)),
            patch.object(stack, "invoke", partial(self._invoke, stack.invoke)),
            patch("botocore.endpoint.time"),  # no pause before a retry
            patch("relook.platform.backends.aws.store.time"),
        ):
            yield

    def _invoke(self, invoke: Callable[[str, Any], Any], function: str, event: Any = None) -> Any:
        if event and "stage" in event and self.draw(self.write_share / 2, Fault.NOT_INVOKED):
            raise LambdaError("Lambda.TooManyRequestsException")
        caller, self._here.function = self._here.function, function
        try:
            return invoke(function, event)
        except _Killed:
            raise LambdaError("Sandbox.Timedout") from None
        finally:
            self._here.function = caller

    def _answer(self, answer: Callable[[Any, Any], Any], stubber: Any, request: Any) -> Any:
        here, service = self._here, request.url.split(".amazonaws")[0].split(".")[-2].rpartition("/")[2]
        awaited = service == "lambda" and _header(request, "X-Amz-Invocation-Type") != "Event"
        if awaited or (threading.current_thread() is threading.main_thread() and not here.function):
            return answer(stubber, request)
        if here.outage:
            here.outage -= 1
            return _error(service, 500, "InternalServerError")
        match fault := self._fault_of(service, request):
            case None:
                return answer(stubber, request)
            case Fault.THROTTLED:
                return _error(service, *_THROTTLES.get(service, (400, "ThrottlingException")))
            case Fault.CONTENDED:
                return self._conflict(request)
            case Fault.OUTAGE:
                here.outage = _OUTAGE_REQUESTS
            case Fault.ERROR_AFTER | Fault.ANSWER_LOST | Fault.KILLED:
                answer(stubber, request)
        if fault is Fault.ANSWER_LOST:
            raise ReadTimeoutError(endpoint_url=request.url)
        if fault is Fault.KILLED:
            raise _Killed
        return _error(service, 500, "InternalServerError")

    def _fault_of(self, service: str, request: Any) -> Fault | None:
        reads = request.method in ("GET", "HEAD") or _operation(request).startswith(("Get", "Query"))
        if reads:
            return self.draw(self.write_share / 4, *_OF_ANY_CALL)
        kinds = [*_OF_ANY_CALL, *_OF_A_WRITE, *[Fault.CONTENDED] * (4 if service == "dynamodb" else 0)]
        if self._here.function in ("", "api"):  # the web app's threads outlive a request
            kinds.remove(Fault.KILLED)
        return self.draw(self.write_share, *kinds)

    def _conflict(self, request: Any) -> Answer:
        if _operation(request) == "PutItem":
            return _error("dynamodb", 400, "TransactionConflictException")
        reason = {"Code": self._random.choice(["TransactionConflict", "ThrottlingError"])}
        return _error("dynamodb", 400, "TransactionCanceledException", CancellationReasons=[reason])


_THROTTLES = {"s3": (503, "SlowDown"), "sns": (429, "Throttled"), "lambda": (429, "TooManyRequestsException")}


def _header(request: Any, name: str) -> str:
    value = request.headers.get(name, "")
    return value.decode() if isinstance(value, bytes) else str(value)


def _operation(request: Any) -> str:
    return _header(request, "X-Amz-Target").rpartition(".")[2]


def _error(service: str, status: int, code: str, **more: object) -> Answer:
    if service in ("s3", "sns"):
        error = f"<Error><Code>{code}</Code><Message>injected</Message></Error>"
        return status, {}, error if service == "s3" else f"<ErrorResponse>{error}</ErrorResponse>"
    return status, {"x-amzn-errortype": code}, json.dumps({"__type": code, "message": "injected", **more})
