"""Measures what the stack uses on moto, for docs/internals/aws-cost.md: `make aws-cost`."""

import io
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from eval.aws import billing
from eval.aws.billing import Invocation
from eval.aws.mock_stack import MockStack, mock_stack
from eval.aws.photos import Visits, unchanged_views
from eval.aws.report import AwsCost, OneCheck, Start
from eval.aws.services import no_account
from eval.aws.template import Installation, own_name, synthesized
from eval.harness import SaveOption, machine, run
from eval.split import Side, require_held_out
from functions.runtime import logger
from layers.build import ROOT
from relook.admin.people import NewPerson, admit
from relook.checks import photo_library
from relook.checks.records.checks import Check
from relook.platform import pretrained
from relook.platform.records import load
from relook.platform.records.people import Access
from relook.samples import SAMPLES, Visit

SUITES = {"Hand-held": "close", "Other light": "light"}
_LOAD_WEIGHTS = "from relook import engine; from relook.vision import networks; networks._session(networks.BACKBONE)"
_WARM_UP = (Visit.BASELINE, Visit.UNCHANGED, Visit.FOREIGN_OBJECT)  # between them they load every network
_OVERHEAD_BYTES = 100  # what DynamoDB adds to each item
_RUNS_AN_HOUR = {"rate(1 minute)": 60, "rate(1 hour)": 1}


@dataclass(frozen=True)
class Metered:
    """An action's result, with the invocations that it caused and what they used."""

    usage: dict[str, float]
    invocations: list[Invocation]
    result: Any


@dataclass(frozen=True)
class Visited:
    """The check of a view's last photo, and the bytes that it left in storage."""

    metered: Metered
    photo_bytes: int
    blob_bytes: int
    table_bytes: int


class Meter:
    """Counts and times what the stack does for an unchanged photo, and when nothing happens."""

    def __init__(self, stack: MockStack) -> None:
        self._stack, self._views, self._checks = stack, 0, 0
        self._memory_mb = {name: each["MemorySize"] for name, each in stack.installation.functions.items()}
        key = admit(stack.backend, NewPerson(name="Inspector", role=Access.ADMIN)).key
        stack.http.headers["Authorization"] = f"Bearer {key}"

    def unchanged_photos(self, sets: Mapping[str, Sequence[Visits]]) -> dict[str, OneCheck]:
        """For each set, the mean use of those of its views' last photos that passed as unchanged."""
        self._visit([SAMPLES[0].shots[visit].jpeg() for visit in _WARM_UP])
        visited = {name: [self._visit(visits) for visits in views] for name, views in sets.items()}
        later = self._sweep_usage(), self._expiry_usage()
        return {name: self._mean(visits, later) for name, visits in visited.items()}

    def idle_hour(self) -> dict[str, float]:
        """What the scheduled functions use in an hour. An hourly one is measured on its first run, as if cold."""
        total: dict[str, float] = {}
        for rule in self._stack.installation.all("AWS::Events::Rule"):
            if times := _RUNS_AN_HOUR[rule["ScheduleExpression"]] if "ScheduleExpression" in rule else 0:
                invoke = partial(self._stack.invoke, own_name(rule["Targets"][0]["Arn"]))
                usage = [self._meter(invoke) for _ in range(min(times, 2))][-1].usage | {"X-Ray traces": 1}
                total = {item: total.get(item, 0) + times * amount for item, amount in usage.items()}
        return total

    def _visit(self, visits: Visits) -> Visited:
        self._views += 1
        subject = {"name": f"View {self._views}", "site": f"Site {self._views}", "views": [{"interval_days": 30}]}
        view = self._api("POST", "/subjects", subject).json()["views"][0]
        for photo in visits[:-1]:
            self._check(view, photo)
        table_before = self._table_bytes()
        metered = self._check(view, visits[-1])
        calls = (call for each in metered.invocations for call in each.calls)
        written = sum(len(call.request["Body"]) for call in calls if call.operation == "PutObject")
        return Visited(metered, len(visits[-1]), len(visits[-1]) + written, self._table_bytes() - table_before)

    def _mean(self, visits: Sequence[Visited], later: Sequence[dict[str, float]]) -> OneCheck:
        passed = [each for each in visits if each.metered.result == "unchanged"]
        if not passed:
            raise SystemExit(f"No photo was found unchanged: {[each.metered.result for each in visits]}")
        runs = [each.metered for each in passed]
        return OneCheck(
            sent=len(visits),
            photos=len(passed),
            photo_bytes=mean(each.photo_bytes for each in passed),
            usage={
                item: mean(metered.usage[item] for metered in runs) + sum(each[item] for each in later)
                for item in billing.PRICES
            },
            cpu_s=_by_function(runs, lambda each: each.cpu_s),
            billed_s=_by_function(runs, lambda each: billing.billed_s(each, self._memory_mb[each.function])),
            blob_bytes=mean(each.blob_bytes for each in passed),
            table_bytes=mean(each.table_bytes for each in passed),
        )

    def _check(self, view: dict[str, str], photo: bytes) -> Metered:
        self._checks += 1
        photo_library._prepared_once.cache_clear()  # among many assets, a warm function has seldom seen this one
        metered = self._meter(partial(self._send, view, photo))
        check_id, outcome, answered_bytes = metered.result
        states = [state for each in self._stack.executions(check_id) for state in self._stack.states_of(each)]
        metered.usage["Step Functions transitions"] += len(states) + 2  # and the start and the end
        metered.usage["S3 PUT and POST"] += 1
        metered.usage["EventBridge events"] += 1 + sum(
            call.operation == "PutObject" for each in metered.invocations for call in each.calls
        )
        metered.usage["X-Ray traces"] += billing.TRACES
        metered.usage["Data out KB"] += answered_bytes / 1024
        return Metered(metered.usage, metered.invocations, outcome)

    def _send(self, view: dict[str, str], photo: bytes) -> tuple[str, str, int]:
        """Makes a phone's requests. Those that would find the check unfinished are made before the upload."""
        answers = [self._api("GET", "/session")]
        answers.append(self._api("POST", "/checks", {"subject_id": view["subject_id"], "view_id": view["id"]}))
        check_id, form = answers[-1].json()["id"], answers[-1].json()["upload"]
        answers += [self._api("GET", f"/checks/{check_id}/state") for _ in range(billing.POLLS - 1)]
        self._stack.http.post(form["url"], data=form["fields"], files={"file": ("photo.jpg", photo)}).raise_for_status()
        while not self._stack.at_rest(check_id):
            time.sleep(0.05)
        answers.append(self._api("GET", f"/checks/{check_id}/state"))
        outcome = load(self._stack.backend.store, Check, Check.at(check_id)).outcome
        return check_id, outcome or "", sum(len(answer.content) for answer in answers)

    def _sweep_usage(self) -> dict[str, float]:
        """One check's share of what a sweep uses beyond an idle one, to clear the checks' webhook events."""
        busy, idle = (self._meter(partial(self._stack.invoke, "sweep")).usage for _ in range(2))
        return {item: max(0, busy[item] - idle[item]) / self._checks for item in busy}

    def _expiry_usage(self) -> dict[str, float]:
        """One check's share of a run that deletes all the unchanged photos."""
        # As the hourly runs would have by then, this one takes the search for unmatched photos through the year's days.
        self._stack.run_until(day=364)
        self._stack.invoke("retention")
        self._stack.run_until(day=367)
        metered = self._meter(partial(self._stack.invoke, "retention"))
        deleted = {call.request["Key"] for call in metered.invocations[0].calls if call.operation == "DeleteObject"}
        checks = sum(key.startswith("uploads/") for key in deleted)
        usage = {item: amount / checks for item, amount in metered.usage.items()}
        return usage | {"EventBridge events": len(deleted) / checks}

    def _meter(self, action: Callable[[], Any]) -> Metered:
        self._stack.invocations.clear()
        log, handler = io.StringIO(), logger.registered_handler
        earlier = handler.setStream(log)  # type: ignore[attr-defined]
        try:
            with redirect_stdout(log):
                result = action()
        finally:
            handler.setStream(earlier)  # type: ignore[attr-defined]
        invocations = list(self._stack.invocations)
        usage = billing.usage_of(invocations, self._memory_mb)
        usage["Log KB"] += len(log.getvalue()) / 1024
        return Metered(usage, invocations, result)

    def _api(self, method: str, path: str, body: object = None) -> Any:
        return self._stack.http.request(method, f"/api{path}", json=body).raise_for_status()

    def _table_bytes(self) -> int:
        pages = self._stack.clients.dynamodb.get_paginator("scan").paginate(TableName=self._stack.settings.table)
        return sum(_OVERHEAD_BYTES + billing.item_bytes(item) for page in pages for item in page["Items"])


def _by_function(runs: Sequence[Metered], seconds: Callable[[Invocation], float]) -> dict[str, float]:
    invocations = [each for metered in runs for each in metered.invocations]
    names = dict.fromkeys(each.function for each in invocations)
    return {name: sum(seconds(each) for each in invocations if each.function == name) / len(runs) for name in names}


def measure(installation: Installation, sets: Mapping[str, Sequence[Visits]], starts: dict[str, Start]) -> AwsCost:
    with mock_stack(installation) as stack:
        meter = Meter(stack)
        idle_hour, checks = meter.idle_hour(), meter.unchanged_photos(sets)
    return AwsCost(
        machine=machine(),
        checks=checks,
        idle_hour=idle_hour,
        alarms=len(installation.all("AWS::CloudWatch::Alarm")),
        dashboards=len(installation.all("AWS::CloudWatch::Dashboard")),
        secrets=len(installation.all("AWS::SecretsManager::Secret")),
        api_requests_per_s=installation.one("AWS::ApiGatewayV2::Stage")["DefaultRouteSettings"]["ThrottlingRateLimit"],
        starts=starts,
    )


def _cold_start(installation: Installation, name: str, function: dict[str, Any]) -> Start:
    """A function's size, and the CPU time of a new interpreter until its handler could be called."""
    variables = function["Environment"]["Variables"]

    def cpu_s(script: str) -> float:
        module = function["Handler"].rpartition(".")[0]
        command = [sys.executable, "-c", f"import time, {module}\n{script}\nprint(time.process_time())"]
        with no_account(**variables | {"RELOOK_MODELS": str(pretrained.folder())}):
            return min(float(subprocess.check_output(command, cwd=ROOT)) for _ in range(2))  # the first may compile

    return Start(
        memory_mb=function["MemorySize"],
        unzipped_mb=installation.unzipped_bytes(name) / 1e6,
        import_cpu_s=cpu_s(""),
        with_weights_cpu_s=cpu_s(_LOAD_WEIGHTS) if "RELOOK_MODELS" in variables else None,
    )


def main(save: SaveOption = False, side: Side = "held-out") -> None:
    """Measures the stack on moto. Run `make layers` first, for the functions' sizes."""
    require_held_out(side, save)
    with TemporaryDirectory() as folder:
        installation = synthesized(Path(folder))
    starts = {name: _cold_start(installation, name, function) for name, function in installation.functions.items()}
    cost = measure(installation, {name: unchanged_views(suite, side) for name, suite in SUITES.items()}, starts)
    cost.publish(save=save)


if __name__ == "__main__":
    run(main)
