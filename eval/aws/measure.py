"""Counting and timing what the stack does for an unchanged photo, and when nothing happens."""

import io
import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from eval.aws import prices
from eval.aws.bill import billed_s, item_bytes, usage_of
from eval.aws.calls import Invocation
from eval.aws.mock_stack import MockStack
from eval.aws.saved import OneCheck
from eval.aws.template import own_name
from functions.runtime import logger
from relook.admin.people import NewPerson, admit
from relook.checks import photo_library
from relook.platform.records.people import Access

_RUNS_AN_HOUR = {"rate(1 minute)": 60, "rate(1 hour)": 1}


@dataclass(frozen=True)
class Run:
    usage: dict[str, float]
    invocations: list[Invocation]
    result: Any


class Meter:
    def __init__(self, stack: MockStack) -> None:
        self._stack = stack
        self._memory_mb = {name: each["MemorySize"] for name, each in stack.installation.functions.items()}
        key = admit(stack.backend, NewPerson(name="Inspector", role=Access.ADMIN)).key
        stack.http.headers["Authorization"] = f"Bearer {key}"

    def unchanged_photo(self, baseline: bytes, photos: Sequence[bytes]) -> OneCheck:
        """The first half of the photos warm the functions and give the view a history. The rest are measured."""
        view = self._api("POST", "/subjects", {"name": "Wall", "views": [{"interval_days": 30}]}).json()["views"][0]
        for photo in (baseline, *photos[: len(photos) // 2]):
            self._check(view, photo)
        before = self._stored_bytes()
        sent = [self._check(view, photo) for photo in photos[len(photos) // 2 :]]
        blob_bytes, table_bytes = (
            (now - then) / len(sent) for then, now in zip(before, self._stored_bytes(), strict=True)
        )
        runs = [run for run in sent if run.result == "unchanged"]
        if 2 * len(runs) < len(sent):
            raise SystemExit(f"Most photos were not found unchanged: {[run.result for run in sent]}")
        later = self._sweeping(len(photos) + 1), self._expiry()
        expiry = {item: sum(each[item] for each in later) for item in later[0]}
        return OneCheck(
            photos=len(runs),
            photo_bytes=statistics.mean(map(len, photos)),
            usage={item: statistics.mean(run.usage[item] for run in runs) + expiry[item] for item in expiry},
            cpu_s=_by_function(runs, lambda each: each.cpu_s),
            billed_s=_by_function(runs, lambda each: billed_s(each, self._memory_mb[each.function])),
            blob_bytes=blob_bytes,
            table_bytes=table_bytes,
        )

    def idle_hour(self) -> dict[str, float]:
        """Each schedule's function, as often as it runs. An hourly one is measured on its first run, as if cold."""
        total: dict[str, float] = {}
        for rule in self._stack.installation.all("AWS::Events::Rule"):
            if times := _RUNS_AN_HOUR[rule["ScheduleExpression"]] if "ScheduleExpression" in rule else 0:
                invoke = partial(self._stack.invoke, own_name(rule["Targets"][0]["Arn"]))
                usage = [self._metered(invoke) for _ in range(min(times, 2))][-1].usage | {"X-Ray traces": 1}
                total = {item: total.get(item, 0) + times * amount for item, amount in usage.items()}
        return total

    def _check(self, view: dict[str, str], photo: bytes) -> Run:
        photo_library._prepared_once.cache_clear()  # among many assets, a warm function has seldom seen this one
        run = self._metered(partial(self._send, view, photo))
        check_id, outcome, answered_bytes = run.result
        states = [state for each in self._stack.executions(check_id) for state in self._stack.states_of(each)]
        run.usage["Step Functions transitions"] += len(states) + 2  # and the start and the end
        run.usage["S3 PUT and POST"] += 1
        run.usage["EventBridge events"] += 1 + sum(
            call.operation == "PutObject" for each in run.invocations for call in each.calls
        )
        run.usage["X-Ray traces"] += prices.TRACES
        run.usage["Data out KB"] += answered_bytes / 1024
        return Run(run.usage, run.invocations, outcome)

    def _send(self, view: dict[str, str], photo: bytes) -> tuple[str, str, int]:
        begun = self._api("POST", "/checks", {"subject_id": view["subject_id"], "view_id": view["id"]})
        check_id, form = begun.json()["id"], begun.json()["upload"]
        self._stack.http.post(form["url"], data=form["fields"], files={"file": ("photo.jpg", photo)}).raise_for_status()
        while not self._stack.at_rest(check_id):
            time.sleep(0.05)
        polls = [self._api("GET", f"/checks/{check_id}") for _ in range(prices.POLLS)]
        return check_id, polls[-1].json()["outcome"], sum(len(answer.content) for answer in (begun, *polls))

    def _sweeping(self, checks: int) -> dict[str, float]:
        """One check's share of what a sweep does beyond an idle one: it clears the news of each."""
        busy, idle = (self._metered(partial(self._stack.invoke, "sweep")).usage for _ in range(2))
        return {item: max(0, busy[item] - idle[item]) / checks for item in busy}

    def _expiry(self) -> dict[str, float]:
        """One check's share of a run that deletes all the unchanged photos."""
        self._stack.ahead = timedelta(days=400)
        run = self._metered(partial(self._stack.invoke, "retention"))
        deleted = {call.request["Key"] for call in run.invocations[0].calls if call.operation == "DeleteObject"}
        checks = sum(key.startswith("uploads/") for key in deleted)
        usage = {item: amount / checks for item, amount in run.usage.items()}
        return usage | {"EventBridge events": len(deleted) / checks}

    def _metered(self, action: Callable[[], Any]) -> Run:
        self._stack.invocations.clear()
        log, handler = io.StringIO(), logger.registered_handler
        earlier = handler.setStream(log)  # type: ignore[attr-defined]
        try:
            with redirect_stdout(log):
                result = action()
        finally:
            handler.setStream(earlier)  # type: ignore[attr-defined]
        invocations = list(self._stack.invocations)
        usage = usage_of(invocations, self._memory_mb)
        usage["Log KB"] += len(log.getvalue()) / 1024
        return Run(usage, invocations, result)

    def _api(self, method: str, path: str, body: object = None) -> Any:
        return self._stack.http.request(method, f"/api{path}", json=body).raise_for_status()

    def _stored_bytes(self) -> tuple[int, int]:
        clients, settings = self._stack.clients, self._stack.settings
        blobs = clients.s3.list_object_versions(Bucket=settings.bucket)["Versions"]
        items = clients.dynamodb.scan(TableName=settings.table)["Items"]
        return sum(each["Size"] for each in blobs), sum(100 + item_bytes(item) for item in items)  # 100 is DynamoDB's


def _by_function(runs: Sequence[Run], seconds: Callable[[Invocation], float]) -> dict[str, float]:
    invocations = [each for run in runs for each in run.invocations]
    names = dict.fromkeys(each.function for each in invocations)
    return {name: sum(seconds(each) for each in invocations if each.function == name) / len(runs) for name in names}
