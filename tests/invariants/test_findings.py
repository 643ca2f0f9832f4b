"""One crack that grows, is reviewed in any order, is rolled back, repaired and reopened, under faults."""

from itertools import permutations

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule, run_state_machine_as_test

from relook.assets import finding_changes, findings, next_baseline, register, reviews
from relook.checks.geometry import IDENTITY, corners
from relook.checks.records.baselines import Baseline, Origin
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import View
from relook.platform.records import scan
from relook.results import Comparison, Kind, Region, Severity, Verdict
from tests.invariants.machine import Checking, picked, picks, seeded
from tests.invariants.script import Shot
from tests.invariants.world import faults

LONGEST = 8  # in tenths of the picture's width


def compare_lengths(prepared, photo, _settings):
    """A shot's wear is the crack's length. What differs is the stretch between the two lengths."""
    short, long = sorted([Shot.of(prepared.photos[0]).wear, Shot.of(photo).wear])
    if short == long:
        return Comparison(Verdict.SAME, "unchanged", "", (), (), 1, (64, 48), IDENTITY)
    box = (0.1 + short / 10, 0.45, 0.1 + long / 10, 0.55)
    region = Region(box, corners(box), 1, Kind.CRACK, Severity.HIGH, corners(box))
    return Comparison(Verdict.CHANGED, "change_found", "", (region,), (), 1, (64, 48), IDENTITY)


@pytest.fixture(autouse=True)
def crack_engine(script, monkeypatch):
    monkeypatch.setattr("tests.invariants.script._first_look", compare_lengths)


class Wall(Checking):
    @initialize()
    def begin(self):
        self.id = register.create_subject(self.backend, self.reviewer, register.NewSubject(name="Wall")).id
        self.length, self.repairs = 0, []  # each repair is the number of its closing photo's shot
        self.photograph(0, None)

    @property
    def view(self):
        return next(scan(self.world, View, View.at(self.id)))

    @property
    def open_findings(self):
        return [each for each in findings.findings_of(self.world, self.id) if not each.closure]

    @property
    def waiting(self):
        return [review for review in self.world.all(Review) if not review.answer]

    def is_since_the_repair(self, check_id):
        return self.shots[check_id].number >= max(self.repairs, default=0)

    @rule(longer=st.integers(0, 2), fault=faults)
    def photograph(self, longer, fault):
        self.length = min(self.length + longer, LONGEST)
        self.send(Shot(len(self.requests), self.length), fault, subject_id=self.id)

    @precondition(lambda self: self.waiting)
    @rule(pick=picks, confirmed=st.sampled_from([True, True, False]), fault=faults)
    def decide(self, pick, confirmed, fault):
        self.answer(picked(self.waiting, pick).check_id, confirmed, fault)

    def answer(self, check_id, confirmed, fault=None):
        def decide(reason):
            answer = reviews.NewAnswer(confirmed=confirmed, reason=reason)
            reviews.decide(self.backend, self.reviewer, check_id, answer)

        self.deciding(check_id, fault, decide)

    @rule(longer=st.integers(1, 2))
    def photograph_and_confirm(self, longer):
        self.photograph(longer, None)
        if self.waiting:
            self.decide(0, True, None)

    @rule(pick=picks)
    def roll_back(self, pick):
        """To a baseline since the last repair, but not to a closing photo that was a mistake."""
        view = self.view
        earlier = [
            each.number
            for each in self.world.all(Baseline)
            if each.number < view.baseline
            and self.is_since_the_repair(each.check_id)
            and not (each.origin is Origin.REPAIRED and self.shots[each.check_id].wear)
        ]
        if earlier:
            why = next_baseline.Rollback(reason="Wrong photo", on_baseline=view.baseline)
            next_baseline.restore_baseline(self.backend, self.reviewer, self.id, view.id, picked(earlier, pick), why)

    def send_closing_photo(self):
        (finding,) = self.open_findings
        self.send(Shot(len(self.requests), self.length), caller=self.reviewer, closes=finding.id)
        return finding, self.world.all(Check)[-1]

    @precondition(lambda self: self.open_findings)
    @rule()
    def repair(self):
        self.length = 0
        self.repairs.append(len(self.requests))
        _, closing = self.send_closing_photo()
        if closing.status is Status.IN_REVIEW:
            self.answer(closing.id, confirmed=True)
        assert not self.open_findings
        assert not self.waiting, "the repair left a review of the crack waiting"

    @precondition(lambda self: self.open_findings)
    @rule(longer=st.integers(0, 1), by_mistake=st.booleans())
    def try_to_close_it_unrepaired(self, longer, by_mistake):
        self.length = min(self.length + longer, LONGEST)
        finding, closing = self.send_closing_photo()
        assert closing.status is Status.IN_REVIEW, "a photo of the crack closed its finding"
        self.answer(closing.id, confirmed=by_mistake)
        if by_mistake:
            reopening = finding_changes.FindingChanges(status="open", note="Still there")
            finding_changes.change_finding(self.backend, self.reviewer, finding.id, reopening)
        assert [each.id for each in self.open_findings] == [finding.id]
        assert self.present.check_id != closing.id, "the closing photo stayed the baseline"

    @property
    def present(self):
        return self.world.all(Baseline)[-1]

    def judge_outcome(self, check):
        if check.outcome is Outcome.UNCHANGED and (length := self.shots[check.id].wear):
            seen = (self.shot_in(each.references[0]).wear for each in self.world.all(Baseline))
            assert length in seen, "a length that nobody had seen passed"

    @invariant()
    def the_one_open_finding_has_grown_by_what_was_confirmed(self):
        confirmed = [check.id for check in self.world.all(Check) if check.outcome is Outcome.CONFIRMED]
        lengths = [self.shots[each].wear for each in confirmed if self.is_since_the_repair(each)]
        expected = [pytest.approx(max(lengths) / min(lengths), rel=0.01)] if lengths else []
        assert [finding.growth for finding in self.open_findings] == expected


def test_a_finding_keeps_the_invariants():
    run_state_machine_as_test(Wall, settings=seeded(examples=20, steps=16))


def test_growth_is_the_same_in_whatever_order_it_is_confirmed():
    for order in permutations(range(3)):
        wall = Wall()
        wall.begin()
        for longer in (2, 1, 2):
            wall.photograph(longer, None)
        waiting = wall.waiting
        for index in order:
            wall.answer(waiting[index].check_id, confirmed=True)
        (finding,) = wall.open_findings
        assert [size.area_share for size in finding.sizes] == pytest.approx([0.02, 0.03, 0.05], rel=0.01)
        assert wall.present.check_id == waiting[-1].check_id
        wall.teardown()
