"""One crack that grows, is reviewed in any order, is edited, rolled back, repaired and reopened, under faults."""

from collections import Counter
from contextlib import suppress
from itertools import permutations

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule, run_state_machine_as_test

from relook.assets import finding_changes, findings, next_baseline, register, reporting, reviews
from relook.assets.twin_reviews import adds_nothing
from relook.checks.geometry import IDENTITY, corners
from relook.checks.records.baselines import Baseline, Origin
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.reviews import Question, Review
from relook.checks.records.subjects import View
from relook.platform.backends.store import Put
from relook.platform.errors import TooLate
from relook.platform.records import scan
from relook.platform.records.events import WEBHOOK_EVENTS
from relook.results import Comparison, Kind, Region, Role, Severity, Verdict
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
    first_length = 0

    def __init__(self):
        super().__init__()
        self.events, self.pages, transact = Counter(), [], self.world.table.transact

        def counting(writes):
            transact(writes)
            puts = (write.key for write in writes if isinstance(write, Put))
            self.events.update(key.sort for key in puts if key.partition == WEBHOOK_EVENTS.partition)

        self.world.table.transact = counting

    @initialize()
    def begin(self):
        self.id = register.create_subject(self.backend, self.reviewer, register.NewSubject(name="Wall")).id
        self.length, self.repairs = self.first_length, []  # each repair is the number of its closing photo's shot
        self.photograph(0, None)
        self.after_first_photo()

    def after_first_photo(self):
        pass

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
        # Nobody knows what a failed check's photo shows, so its review stays.
        assert all(each.question is Question.FAILED for each in self.waiting), (
            "the repair left a review of the crack waiting"
        )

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

    @precondition(lambda self: self.open_findings)
    @rule(
        pick=picks,
        severity=st.sampled_from([Severity.MEDIUM, Severity.HIGH]),
        order=st.sampled_from("AB"),
        fault=faults,
    )
    def edit_from_a_page_of_any_age(self, pick, severity, order, fault):
        (before,) = self.open_findings
        self.pages.append(before)
        seen = picked([page for page in self.pages if page.id == before.id], pick)
        was = finding_changes.FindingValues(severity=seen.severity, work_order=seen.work_order)
        changes = finding_changes.FindingChanges(severity=severity, work_order=order, was=was)
        with self.world.under(fault), suppress(TooLate):
            finding_changes.change_finding(self.backend, self.reviewer, before.id, changes)
        (after,) = self.open_findings
        for name in ("severity", "work_order"):
            if getattr(after, name) != getattr(before, name):
                assert getattr(seen, name) == getattr(before, name), "an old page overwrote a value"
                assert after.updates[-1].before[name] == getattr(before, name)

    @invariant()
    def each_change_of_a_finding_is_one_event(self):
        assert set(self.events.values()) <= {1}, "an event was written twice"
        for finding in findings.findings_of(self.world, self.id):
            told = [key for key in self.events if "#finding." in key and key.endswith(finding.id)]
            assert len(told) == 1 + len(finding.updates)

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


class CrackedWall(Wall):
    """Its first photo shows the crack, which a reviewer marks."""

    first_length = 2

    def after_first_photo(self):
        (first,) = self.world.all(Check)
        new = reporting.NewDamageReport(box=(0.1, 0.45, 0.3, 0.55), kind=Kind.CRACK, severity=Severity.HIGH)
        report = reporting.report_damage(self.backend, self.reviewer, first.id, new)
        self.shots[report.id] = self.shots[first.id]
        self.requests.append(self.requests[0])  # the report is one more check of that photo
        self.world.work()

    @precondition(lambda self: not self.repairs)
    @rule()
    def try_to_close_it_as_it_was_at_first(self):
        (finding,) = self.open_findings
        self.send(Shot(len(self.requests), self.first_length), caller=self.reviewer, closes=finding.id)
        closing = self.world.all(Check)[-1]
        assert closing.status is Status.IN_REVIEW, "a photo like the damaged first one closed its finding"
        self.answer(closing.id, confirmed=False)

    def judge_outcome(self, check):
        super().judge_outcome(check)
        if check.outcome is Outcome.UNCHANGED and not self.repairs:
            assert check.has_known_damage


@pytest.mark.parametrize(("wall", "examples"), [(Wall, 16), (CrackedWall, 8)])
def test_a_finding_keeps_the_invariants(wall, examples):
    run_state_machine_as_test(wall, settings=seeded(examples=examples, steps=16))


def test_a_lasting_change_has_one_review_however_many_rounds_pass():
    wall = Wall()
    wall.begin()
    for longer in (4, *[0] * 12):
        wall.time_passes(7 * 24 * 60, None)
        wall.photograph(longer, None)
    assert [len(review.joined) for review in wall.waiting] == [12]
    for longer in (2, 0):
        wall.photograph(longer, None)
    assert [len(review.joined) for review in wall.waiting] == [12, 1]
    wall.teardown()


def test_only_a_faint_doubt_beside_the_reviewed_change_may_join_its_review():
    def region(left, **more):
        box = (left, 0.4, left + 0.1, 0.5)
        return Region(box, corners(box), 1, Kind.CRACK, Severity.HIGH, corners(box), **more)

    crack, stray = region(0.1), region(0.6, doubtful=True)
    assert adds_nothing([crack, stray], [crack])
    for more in ([stray], [crack, region(0.6)], [crack, region(0.6, doubtful=True, role=Role.CRITICAL)]):
        assert not adds_nothing(more, [crack])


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
