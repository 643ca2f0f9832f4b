"""Sends photos, racing decisions and exports through the stack on moto, while its AWS calls fail."""

import io
import logging
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import cv2
import httpx2
import numpy as np
import typer

from eval.aws.mock_stack import LambdaError, MockStack, mock_stack
from eval.aws.services import delivered
from eval.aws.template import Installation, synthesized
from eval.faults.aws_faults import Fault, Faults
from eval.faults.clients import yard_photo
from eval.harness import run
from relook.admin.audit import audit
from relook.admin.people import NewPerson, admit
from relook.assets.records import Finding
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, CheckEntry, Outcome, Status
from relook.checks.records.photos import upload_key
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import View
from relook.checks.routes import Branch
from relook.photos import encode_jpeg
from relook.platform.backends.aws.clients import SERVICE_ERRORS
from relook.platform.backends.store import Conflict
from relook.platform.records import find, load, scan
from relook.platform.records.people import Access

PHOTOS_A_VIEW = 8
AT_ONCE = 4
_SHOTS = ("same", "changed", "same", "dark", "changed", "broken", "resent")  # after a view's first photo
_TICK = timedelta(minutes=11)  # long enough for the sweep to restart a stuck check or a silent worker
_TICKS_TO_SETTLE = 40


@dataclass(frozen=True)
class Report:
    endings: Counter[str]
    decisions: int
    injected: Counter[str]
    repeated_mails: int
    breaches: list[str]


class Users:
    """The people who use the stack. They keep what it acknowledged, and try again after a server's error."""

    def __init__(self, stack: MockStack, faults: Faults, seed: int) -> None:
        self._stack, self._faults, self._random = stack, faults, random.Random(seed)
        people = (NewPerson(name=name, role=Access.ADMIN, email=f"{name}@example.com") for name in ("ann", "ben"))
        self.keys = {person.name: admit(stack.backend, person).key for person in people}
        self.sent: dict[str, str] = {}  # each check's view
        self.decided: list[tuple[str, str, bool]] = []
        self.exports: list[str] = []
        self.refusals: list[str] = []
        self._late: list[str] = []
        stack.delivers_events = False

    def call(self, method: str, path: str, body: object = None, who: str = "ann") -> httpx2.Response:
        headers = {"Authorization": f"Bearer {self.keys[who]}"}
        for _ in range(20):
            answer = self._stack.http.request(method, f"/api{path}", json=body, headers=headers)
            if answer.status_code < 500:
                break
        if not (answer.is_success or (path.endswith("/decision") and answer.status_code == 409)):
            self.refusals.append(f"{method} {path} was answered {answer.status_code}: {answer.text}")
        return answer

    def send(self, view: dict[str, str], photo: bytes) -> None:
        named = {"subject_id": view["subject_id"], "view_id": view["id"], "request_id": str(len(self.sent))}
        begun = self.call("POST", "/checks", named).json()
        form = begun["upload"]
        self._stack.http.post(form["url"], data=form["fields"], files={"file": ("a.jpg", photo)}).raise_for_status()
        self.sent[begun["id"]] = view["id"]
        fault = self._faults.draw(0.4, Fault.EVENT_LOST, Fault.EVENT_LATE, Fault.EVENT_TWICE, Fault.EVENT_TWICE)
        if fault is Fault.EVENT_LATE:
            self._late.append(begun["id"])
        for _ in range({None: 1, Fault.EVENT_TWICE: 2}.get(fault, 0)):
            self._stack.deliver_event(upload_key(begun["id"]))

    def review(self) -> None:
        """Has two people answer each review, oppositely. Now and then one is left waiting."""
        for entry in self.call("GET", "/reviews").json()["items"]:
            if self._random.random() < 0.8:
                confirmed = self._random.random() < 0.5
                for who, says in zip(self.keys, (confirmed, not confirmed), strict=True):
                    answer = {"confirmed": says, "reason": "Seen on site"}
                    if self.call("POST", f"/reviews/{entry['check_id']}/decision", answer, who).is_success:
                        self.decided.append((entry["check_id"], who, says))

    def export(self) -> None:
        self.exports.append(self.call("POST", "/exports", {"table": "checks"}).json()["id"])

    def tick(self) -> None:
        """Moves the clock on, runs the sweep, and perhaps delivers a late event."""
        self._wait_until_idle()
        self._stack.ahead += _TICK
        with suppress(LambdaError, *SERVICE_ERRORS):  # the next run makes up for it
            self._stack.invoke("sweep")
        if self._late and (self._random.random() < 0.5 or not self._faults.write_share):
            self._stack.deliver_event(upload_key(self._late.pop(0)))
        self._wait_until_idle()

    def unsettled(self) -> Iterator[str]:
        """A sentence for each check or export that has neither ended nor come to wait for a person."""
        store = self._stack.backend.store
        for check_id in self.sent:
            check, review = load(store, Check, Check.at(check_id)), find(store, Review, Review.at(check_id))
            executions = sum(each.exec_status == "RUNNING" for each in self._stack.executions(check_id))
            waits = check.status is Status.IN_REVIEW and review and not (review.answer or review.untold)
            settled = (waits and executions <= 1) or (check.status is Status.FINISHED and not executions)
            if check_id in self._late or not settled:
                yield f"check {check_id} is left {check.status} at {check.stage}, with {executions} executions"
        for task_id in self.exports:
            if (status := self.call("GET", f"/tasks/{task_id}").json()["status"]) not in ("done", "failed"):
                yield f"task {task_id} is left {status}"

    def _wait_until_idle(self) -> None:
        while self._stack.is_busy():
            time.sleep(0.02)
        with suppress(LambdaError, Conflict, *SERVICE_ERRORS):  # a worker's death is the sweep's to notice
            self._stack.finish_workers()


def stress(installation: Installation, count: int, seed: int, write_share: float) -> Report:
    """Sends `count` photos under faults, lets the stack settle without them, and looks for breaches."""
    faults = Faults(seed, write_share)
    with mock_stack(installation) as stack, redirect_stdout(io.StringIO()):
        people, views = Users(stack, faults, seed), []
        with faults.inject_into(stack):
            for number, photo in enumerate(_photos(count)):
                if not number % PHOTOS_A_VIEW:
                    subject = {"name": f"Wall {number}", "policy": {"review": {"review_severity": "low"}}}
                    views.append(people.call("POST", "/subjects", subject | {"views": [{}]}).json()["views"][0])
                    people.export()
                people.send(views[-1], photo)
                if not number % AT_ONCE:
                    people.tick()
                    people.review()
            people.tick()
            people.review()
            faults.write_share = 0
            for _ in range(_TICKS_TO_SETTLE):
                people.tick()
                if not (breaches := list(people.unsettled())):
                    break
        return _report(stack, people, views, faults, breaches)


def _photos(count: int) -> Iterator[bytes]:
    earlier = b""
    for number in range(count):
        photo = yard_photo(asset=0, shot=number)
        image = cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_COLOR)
        assert image is not None
        match ("first", *_SHOTS)[number % PHOTOS_A_VIEW]:
            case "changed":
                left = 120 + 60 * (number % PHOTOS_A_VIEW)
                cv2.rectangle(image, (left, 160), (left + 80, 260), (25, 30, 190), -1)
                yield (earlier := encode_jpeg(image))
            case "dark":
                yield encode_jpeg(image // 24)
            case "broken":
                yield photo[:2000]
            case "resent":
                yield earlier
            case _:
                yield photo


def _report(stack: MockStack, people: Users, views: list[dict[str, str]], faults: Faults, left: list[str]) -> Report:
    backend = stack.backend
    checks = [load(backend.store, Check, Check.at(check_id)) for check_id in people.sent]
    breaches = [*left, *people.refusals, *(each for handler in stack.handlers.values() for each in handler.denied)]
    breaches += (f"{each.check_id}: {each.fault}" for each in audit(backend, backend.signer.public_key()) if each.fault)
    breaches += _decision_breaches(stack, people, checks)
    for view in views:
        breaches += _view_breaches(stack, view, [check for check in checks if check.view_id == view["id"]])
    mails = Counter((mail.address, check.id) for mail in delivered() for check in checks if check.id in mail.text)
    for check in (each for each in checks if each.status is Status.IN_REVIEW):
        breaches += (
            f"{who} was not told of {check.id}" for who in people.keys if not mails[f"{who}@example.com", check.id]
        )
    endings = Counter(str(check.outcome or check.status) for check in checks)
    return Report(endings, len(people.decided), faults.injected, mails.total() - len(mails), breaches)


def _decision_breaches(stack: MockStack, people: Users, checks: list[Check]) -> Iterator[str]:
    outcomes = {check.id: check.outcome for check in checks}
    for check_id, who, confirmed in people.decided:
        answer = load(stack.backend.store, Review, Review.at(check_id)).answer
        kept = answer and (answer.person, answer.confirmed, outcomes[check_id])
        if kept != (who, confirmed, Outcome.CONFIRMED if confirmed else Outcome.DISMISSED):
            yield f"the decision of {who} on {check_id} was acknowledged, and what stands is {kept}"
    for check in checks:
        branches = Counter(event.branch for event in check.events)
        if max(branches[Branch.DONE], branches[Branch.DECIDED], branches[Branch.WRITTEN]) > 1:
            yield f"check {check.id} took effect twice"
        if check.outcome in (Outcome.CONFIRMED, Outcome.DISMISSED) and not branches[Branch.DECIDED]:
            yield f"check {check.id} was {check.outcome} by nobody"


def _view_breaches(stack: MockStack, view: dict[str, str], checks: list[Check]) -> Iterator[str]:
    store, subject_id = stack.backend.store, view["subject_id"]
    newest = load(store, View, View.at(subject_id, view["id"])).baseline
    writers = (load(store, Baseline, Baseline.at(subject_id, view["id"], n + 1)).check_id for n in range(newest))
    history = scan(store, CheckEntry, CheckEntry.all(subject_id, view["id"]))
    findings = scan(store, Finding, Finding.at(subject_id))
    pairs: dict[str, Any] = {
        "history": ([entry.id for entry in history], [check.id for check in checks]),
        "baselines": (writers, [check.id for check in checks if check.new_baseline]),
        "findings": ([each.id for each in findings], {check.finding_id for check in checks if check.finding_id}),
    }
    for name, (kept, expected) in pairs.items():
        if sorted(kept) != sorted(expected):
            yield f"view {view['id']} has other {name} than its checks account for"


def main(
    checks: int = 160,
    seed: int = 1,
    write_share: Annotated[float, typer.Option(help="The share of attempts to write that fail.")] = 0.2,
) -> None:
    """Runs the stack on moto under faults. Exits 1 if a promise is broken."""
    with TemporaryDirectory() as folder:
        installation = synthesized(Path(folder))
    logging.disable(logging.CRITICAL)
    report = stress(installation, checks, seed, write_share)
    for name, counted in (("checks", report.endings), ("faults", report.injected)):
        print(f"{counted.total()} {name}: {', '.join(f'{times} {kind}' for kind, times in counted.most_common())}")
    print(f"{report.decisions} decisions acknowledged; {report.repeated_mails} review mails repeated")
    print(*report.breaches or ["Nothing was lost or done twice, and every trace verifies."], sep="\n")
    raise typer.Exit(bool(report.breaches))


if __name__ == "__main__":
    run(main)
