"""The synthesized stack on moto: its definition, its real handlers, and stand-ins for the HTTP API and the rule."""

import asyncio
import base64
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from unittest.mock import patch

import httpx2
import requests
from moto.awslambda_simple.models import LambdaSimpleBackend
from moto.stepfunctions.parser.asl.component.common.retry import retrier_decl
from moto.stepfunctions.parser.asl.parse.asl_parser import AmazonStateLanguageParser
from moto.stepfunctions.parser.models import stepfunctions_parser_backends

from eval.aws.billing import Invocation
from eval.aws.handlers import Handler
from eval.aws.services import ACCOUNT, REGION, mock_services
from eval.aws.template import URL, Installation, own_name
from relook.admin.records import ObservedTime
from relook.checks.records.checks import Check, Status
from relook.platform.backends import utc_now
from relook.platform.backends.aws import open_aws
from relook.platform.backends.aws.clients import Clients
from relook.platform.backends.store import Item, Put
from relook.platform.records import load

MAX_PAYLOAD_BYTES = 6 * 2**20

Intercept = Callable[[str, Any], None]


class LambdaError(Exception):
    """Raised by an interceptor: the function's answer is this error, as for a time-out or throttling."""


class MockStack:
    """A running mock of the stack. `http` is a client of its API, and `ahead` moves its clock on."""

    def __init__(
        self, installation: Installation, clients: Clients, api_thread: Executor, background: Executor
    ) -> None:
        self._api_thread, self._background = api_thread, background
        self._started: list[Future[Any]] = []
        self.installation, self.clients, self.settings = installation, clients, installation.settings
        self.ahead = timedelta()
        self.backend = open_aws(self.settings, clients)  # as an administrator's command has it
        object.__setattr__(self.backend, "now", self.now)
        self.handlers = {name: Handler(installation, name, clients.session) for name in installation.functions}
        self.invocations: list[Invocation] = []
        self.intercept: Intercept | None = None  # runs before each invocation
        self.delivers_events = True
        self.http = httpx2.Client(base_url=URL, transport=httpx2.MockTransport(self._request))

    def now(self) -> datetime:
        return utc_now() + self.ahead

    def run_until(self, day: int) -> None:
        """Moves the clock on to this day as if retention had run all the while, since it disregards a jump."""
        self.ahead = timedelta(days=day)
        observed = ObservedTime(until=self.backend.now())
        self.backend.store.transact([Put(Item(observed.key, observed.stored_json()))])

    def invoke(self, function: str, event: Any = None) -> Any:
        if self.intercept:
            self.intercept(function, event)
        handler = self.handlers[function]
        if backend := getattr(handler.module, "backend", None):  # the publisher of static files has none
            object.__setattr__(backend, "now", self.now)
        self.invocations.append(invocation := Invocation(function))
        return handler.invoke(event or {}, invocation)

    def finish_workers(self) -> None:
        """Wait for the functions that were invoked asynchronously. One that crashed raises here."""
        while self._started:
            self._started.pop(0).result()

    def deliver_event(self, key: str) -> str:
        """Starts an execution for an upload, as the EventBridge rule does. Returns the execution's ARN."""
        (target,) = (
            each
            for rule in self.installation.all("AWS::Events::Rule")
            for each in rule["Targets"]
            if "InputTransformer" in each
        )
        (placeholder,) = target["InputTransformer"]["InputPathsMap"]
        given = target["InputTransformer"]["InputTemplate"].replace(f"<{placeholder}>", json.dumps(key))
        name = f"event-{time.monotonic_ns()}"
        return self.clients.states.start_execution(stateMachineArn=target["Arn"], name=name, input=given)[
            "executionArn"
        ]

    def executions(self, check_id: str) -> list[Any]:
        """A check's executions, oldest first. They are moto's own objects, so reading them makes no request."""
        (machine,) = stepfunctions_parser_backends[ACCOUNT][REGION].state_machines
        return [each for each in machine.executions if check_id in each.execution_input]

    def at_rest(self, check_id: str) -> bool:
        """Whether every execution of the check has ended, but for one that waits for a person."""
        running = [each for each in self.executions(check_id) if each.exec_status == "RUNNING"]
        if len(running) != 1:
            return not running
        return (
            _waits_for_token(running[0])
            and load(self.backend.store, Check, Check.at(check_id)).status is Status.IN_REVIEW
        )

    def is_busy(self) -> bool:
        """Whether any execution is under way and not waiting for its token."""
        return any(each.exec_status == "RUNNING" and not _waits_for_token(each) for each in self.executions(""))

    def states_of(self, execution: Any) -> list[str]:
        """The names of the states that an execution has entered."""
        events = _history(execution)
        return [event["stateEnteredEventDetails"]["name"] for event in events if "stateEnteredEventDetails" in event]

    def outputs_of(self, execution: Any) -> dict[str, Any]:
        """The last output of each state that an execution has left, as the console shows it."""
        left = (event["stateExitedEventDetails"] for event in _history(execution) if "stateExitedEventDetails" in event)
        return {each["name"]: json.loads(each["output"]) for each in left}

    def _answer(
        self, _: Any, function: str, qualifier: Any, body: str, headers: Any, answered: dict[str, str]
    ) -> bytes:
        """Stands in for moto's Lambda service: runs the real handler, and returns its answer."""
        if headers.get("X-Amz-Invocation-Type") == "Event":
            self._started.append(self._background.submit(self.invoke, own_name(function), json.loads(body)))
            return b""
        try:
            return json.dumps(self.invoke(own_name(function), json.loads(body))).encode()
        except Exception as error:
            answered["x-amz-function-error"] = "Unhandled"
            kind = str(error) if isinstance(error, LambdaError) else type(error).__name__
            return json.dumps({"errorType": kind, "errorMessage": str(error)}).encode()

    def _request(self, request: httpx2.Request) -> httpx2.Response:
        """Stands in for the HTTP API and for a browser's upload to S3."""
        if str(request.url).startswith(URL):
            event = _within_limit(_as_event(request))
            return _from_lambda(_within_limit(self._api_thread.submit(self.invoke, "api", event).result()))
        assert str(request.url).startswith(self.backend.blobs.origin)  # which moto intercepts
        sent = requests.request(request.method, str(request.url), headers=dict(request.headers), data=request.read())
        if request.method == "POST" and sent.ok and self.delivers_events:
            self.deliver_event(_form_field(request, "key"))
        return httpx2.Response(
            sent.status_code, headers={"content-type": sent.headers.get("content-type", "")}, content=sent.content
        )


@contextmanager
def mock_stack(installation: Installation, edit: Callable[[str], str] = str) -> Iterator[MockStack]:
    """Runs the stack on moto. `edit` may change the state machine's definition, to shorten a wait."""
    definition = edit(installation.one("AWS::StepFunctions::StateMachine")["DefinitionString"])
    with (
        patch.object(AmazonStateLanguageParser, "parse", staticmethod(_parse_once)),
        patch.object(retrier_decl, "time"),  # no pause before a retry
        mock_services(installation.settings, definition, execute=True) as clients,
        # As in Lambda, the web app takes one request at a time, on one event loop.
        closing(asyncio.new_event_loop()) as loop,
        ThreadPoolExecutor(1, initializer=asyncio.set_event_loop, initargs=(loop,)) as api_thread,
        ThreadPoolExecutor() as background,
    ):
        stack = MockStack(installation, clients, api_thread, background)
        with stack.http, patch.object(LambdaSimpleBackend, "invoke", lambda *arguments: stack._answer(*arguments)):
            try:
                yield stack
                stack.finish_workers()
            finally:
                for execution in stack.executions(""):
                    if execution.exec_status == "RUNNING":
                        clients.states.stop_execution(executionArn=execution.execution_arn)


_parse_once = cache(AmazonStateLanguageParser.parse)  # moto would parse again for each execution


def _history(execution: Any) -> list[Any]:
    environment = execution.exec_worker and execution.exec_worker.env
    return list(environment.event_manager.get_event_history()) if environment else []


def _waits_for_token(execution: Any) -> bool:
    last = (event.get("taskSubmittedEventDetails", {}).get("resource") for event in _history(execution)[-1:])
    return "invoke.waitForTaskToken" in last


def _as_event(request: httpx2.Request) -> dict[str, Any]:
    headers = dict(request.headers)
    return {
        "version": "2.0",
        "rawPath": request.url.path,
        "rawQueryString": request.url.query.decode(),
        "cookies": headers.pop("cookie").split("; ") if "cookie" in headers else [],
        "headers": headers,
        "requestContext": {"http": {"method": request.method, "path": request.url.path, "sourceIp": "192.0.2.1"}},
        "body": base64.b64encode(request.read()).decode(),
        "isBase64Encoded": True,
    }


def _within_limit(payload: dict[str, Any]) -> dict[str, Any]:
    if (size := len(json.dumps(payload))) > MAX_PAYLOAD_BYTES:
        raise LambdaError(f"{size} bytes are more than Lambda takes or gives")
    return payload


def _from_lambda(answer: dict[str, Any]) -> httpx2.Response:
    headers = [*answer.get("headers", {}).items(), *(("set-cookie", each) for each in answer.get("cookies", ()))]
    body = answer.get("body", "")
    return httpx2.Response(
        answer["statusCode"], headers=headers, content=base64.b64decode(body) if answer.get("isBase64Encoded") else body
    )


def _form_field(request: httpx2.Request, name: str) -> str:
    return request.read().partition(f'name="{name}"\r\n\r\n'.encode())[2].partition(b"\r\n")[0].decode()
