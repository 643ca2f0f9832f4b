"""What holds in every use, over any order of operations, faults and time."""

import os
import re
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import cache

from fastapi.testclient import TestClient
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from relook.admin.audit import audit
from relook.admin.people import NewPerson, admit
from relook.admin.sweep import resume_unfinished, sweep
from relook.checks import starting
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, Status
from relook.checks.records.photos import upload_key
from relook.checks.records.reviews import QUEUE, QueueEntry, Review
from relook.checks.replay import replay
from relook.checks.routes import Branch, Stage
from relook.checks.running import run_check
from relook.platform import records
from relook.platform.access import Caller, authenticate
from relook.platform.errors import Forbidden, Invalid, TooLate
from relook.platform.records import scan
from relook.web.app import create_app
from tests.invariants.script import MODEL, PLACE_IN_METADATA, shows_a_face
from tests.invariants.world import World, faults

REFUSALS = (Forbidden, Invalid, TooLate)
_NOT_REFUSED = (Branch.SAME, Branch.MINOR, Branch.UNSURE, Branch.BASELINE, Branch.REVIEW, Branch.PROVED)
picks = st.integers(0, 3)  # counted back from the newest


def seeded(examples, steps):
    return settings(
        max_examples=examples * int(os.environ.get("INVARIANT_ROUNDS", "1")),
        stateful_step_count=steps,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def picked(things, pick):
    return things[-1 - pick % len(things)]


@cache
def _browser():
    return TestClient(create_app(World().backend), base_url="http://localhost")


class Installation(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World()
        self.backend = self.world.backend
        self.reviewer = self.person("admin", email="reviewer@example.com")
        self.decisions = {}  # acknowledged: the reason, by the review's id

    def person(self, role, **more):
        return Caller(admit(self.backend, NewPerson(name=role, role=role, **more)).person)

    def links(self):
        return [link for mail in self.world.mails for link in re.findall(r"/enter/([\w-]+)#(\S+)", mail.text)]

    def by_link(self, review):
        secret = next((secret for check_id, secret in reversed(self.links()) if check_id == review.check_id), None)
        return authenticate(self.backend, secret) if secret else self.reviewer

    def deciding(self, review_id, fault, decide, *, wait=False):
        reason = f"Reason {self.world.now()}"
        with self.world.under(fault), suppress(*REFUSALS):
            decide(reason)
            assert review_id not in self.decisions, "a second decision was acknowledged"
            self.decisions[review_id] = reason
            if not wait:
                self.world.work()

    @rule(minutes=st.sampled_from([11, 40, 25 * 60]), fault=faults)
    def time_passes(self, minutes, fault):
        self.world.time += timedelta(minutes=minutes)
        with self.world.under(fault):
            sweep(self.backend)
            self.world.work()

    @precondition(lambda self: self.world.mails and self.links())
    @rule(pick=picks, method=st.sampled_from(["GET", "HEAD"]), page=st.sampled_from(["enter", "api/reviews"]))
    def opening_a_link_changes_nothing(self, pick, method, page):
        (check_id, secret), writes, browser = picked(self.links(), pick), self.world.writes, _browser()
        browser.app.state.backend = self.backend
        browser.request(method, f"/{page}/{check_id}?confirmed=true", headers={"Authorization": f"Bearer {secret}"})
        assert self.world.writes == writes

    @invariant()
    def every_write_keeps_the_invariants(self):
        while self.world.unjudged:
            before, now = self.world.unjudged.pop(0)
            if before:
                _assert_nothing_is_undone(before, now)
            self.judge(before, now)

    def judge(self, before, now):
        """Each use adds its own rules on one write of a record."""

    def teardown(self):
        try:
            for hours in (7, 7, 7):  # no restart: the timers alone must bring everything to rest
                self.world.time += timedelta(hours=hours)
                sweep(self.backend)
                self.world.work()
            self.every_write_keeps_the_invariants()
            self.at_rest()
        finally:
            self.world.table.close()

    def at_rest(self):
        assert [each for each in audit(self.backend, self.backend.signer.public_key()) if each.fault] == []
        unanswered = {review.check_id for review in self.world.all(Review) if not review.answer}
        assert unanswered == {entry.check_id for entry in scan(self.world, QueueEntry, QUEUE)}
        for review_id, reason in self.decisions.items():
            assert self.world.latest(Review.at(review_id)).answer.reason == reason


def _assert_nothing_is_undone(before, now):
    assert not isinstance(now, Baseline), "a baseline was overwritten"
    if getattr(before, "answer", None):
        assert now.answer == before.answer, "the first decision did not stand"
    if not isinstance(now, Review):
        assert now.events[: len(before.events)] == before.events
        assert [event.branch for event in now.events].count(Branch.DECIDED) <= 1
    if isinstance(now, Check):
        assert before.status is not Status.FINISHED, "a finished check went on"


class Checking(Installation):
    """The uses that send photos."""

    def __init__(self):
        super().__init__()
        self.sender = self.person("capture")
        self.shots, self.requests, self.uploaded, self.refusals = {}, [], set(), Counter()
        MODEL.reset()

    def send(self, shot, fault=None, *, wait=False, caller=None, **new):
        request = caller or self.sender, starting.NewCheck(request_id=str(len(self.requests)), **new), shot
        self.requests.append(request)
        self._send(*request, fault, wait)

    def _send(self, caller, new, shot, fault, wait):
        self.shots[records.derived_id(caller.person.id, new.request_id)] = shot
        with self.world.under(fault), suppress(*REFUSALS):
            check, form = starting.begin_check(self.backend, caller, new)
            if form:
                self.backend.blobs.put(upload_key(check.id), shot.png())
            self.uploaded.add(check.id)
            self.backend.runner.start(check.id)
            if not wait:
                self.world.work()

    def shot_in(self, photo):
        return self.shots[photo.check_id]

    def answer_to(self, check):
        review = self.world.latest(Review.at(check.id))
        return review.answer if review else None

    def open_reviews_first(self):
        return sorted(self.world.all(Review), key=lambda review: not review.answer)

    @precondition(lambda self: self.requests)
    @rule(pick=picks, fault=faults)
    def a_request_and_its_event_come_again(self, pick, fault):
        self._send(*picked(self.requests, pick), fault, wait=False)

    @rule(fault=faults)
    def the_server_restarts(self, fault):
        self.world.walks.clear()
        with self.world.under(fault):
            resume_unfinished(self.backend)
            self.world.work()

    def judge(self, before, now):
        if isinstance(now, Check):
            for event in now.events[len(before.events) if before else 0 :]:
                self._count_refusals(now, event)
            if now.outcome and not (before and before.outcome):
                self.judge_outcome(now)

    def _count_refusals(self, check, event):
        if event.stage is Stage.RECAPTURE and event.branch is Branch.SENT_BACK and check.photo:
            self.refusals[check.subject_id] += 1
            assert self.refusals[check.subject_id] < 3, "a third refusal in a row went back to the photographer"
        elif event.branch in _NOT_REFUSED or (event.branch is Branch.CONSULT and not check.proof):
            self.refusals[check.subject_id] = 0

    def judge_outcome(self, check):
        raise NotImplementedError

    def at_rest(self):
        stored = {check.id: check for check in self.world.all(Check)}
        for check_id in self.uploaded:  # each event comes once more
            run_check(self.backend, check_id)
        self.every_write_keeps_the_invariants()
        super().at_rest()
        assert sum(check.photo is not None for check in stored.values()) <= len(self.requests)
        for check in (check for check in stored.values() if check.events or check.id in self.uploaded):
            waits = check.status is Status.IN_REVIEW and not self.answer_to(check)
            assert check.status is Status.FINISHED or waits, "a check neither ended nor waits on a person"
            assert check.error or all(each.agrees for each in replay(self.backend, check)), "a replay differs"
        assert self.uploaded <= set(stored)
        written = Counter(each.check_id for each in self.world.all(Baseline) if not each.restores)
        assert set(written.values()) <= {1}, "one check wrote two baselines"
        assert not any(shows_a_face(jpeg) or PLACE_IN_METADATA.encode() in jpeg for jpeg in MODEL.shown)
