from collections import Counter
from contextlib import suppress

from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule, run_state_machine_as_test
from pydantic import ValidationError

from relook.checks.records.reviews import Review
from relook.parts import ingest, lots, part_types, results
from relook.parts.records.lots import Lot, lot_id_of
from relook.parts.records.results import PartOutcome, PartResult
from relook.platform.records import find
from tests.invariants.machine import REFUSALS, Installation, picked, picks, seeded
from tests.invariants.world import faults

FATES = (PartOutcome.PASS, PartOutcome.HOLD, PartOutcome.REVIEW, PartOutcome.REJECT, PartOutcome.REFUSED)


class Line(Installation):
    """Part number N has the fate N % 5, and every seventh was never inspected."""

    @initialize()
    def begin(self):
        new = part_types.NewPartType(name="Plate", view_width_mm=100)
        self.id = part_types.create_part_type(self.backend, self.reviewer, new).subject.id
        self.station, self.received = self.person("capture"), set()

    @property
    def lot(self):
        return find(self.world, Lot, Lot.at(lot_id_of(self.id, "L1")))

    def _report(self, number):
        at = "2030-01-01T00:00:00Z"
        step = {"at": at, "act": "inspect", "by": "model", "denied": "" if number % 7 else "too dark"}
        about = {"id": f"p-{number:024x}", "station": "One", "lot": "L1", "taken_at": at, "captures": 1, "version": "1"}
        return about | {"outcome": FATES[number % 5], "reason": "", "message": "", "steps": [step]}

    @rule(first=st.integers(1, 35), count=st.sampled_from([1, 3, 10]), fault=faults)
    def a_batch_comes(self, first, count, fault):
        with self.world.under(fault), suppress(ValidationError):
            batch = ingest.Batch(results=[self._report(number) for number in range(first, first + count)])
            ingest.ingest(self.backend, self.station, self.id, batch)
            self.received |= {report.id for report in batch.results}

    @precondition(lambda self: self.world.all(Review))
    @rule(pick=picks, defective=st.booleans(), hold=st.booleans(), by_link=st.booleans(), fault=faults)
    def decide(self, pick, defective, hold, by_link, fault):
        review = picked(self.world.all(Review), pick)
        caller = self.by_link(review) if by_link else self.reviewer

        def decide(reason):
            answer = results.NewPartAnswer(defective=defective, reason=reason, hold_lot=hold)
            results.decide_part(self.backend, caller, review.check_id, answer)

        self.deciding(review.check_id, fault, decide)

    @precondition(lambda self: self.world.all(PartResult))
    @rule(held=st.booleans(), fault=faults)
    def hold_or_release(self, held, fault):
        with self.world.under(fault), suppress(*REFUSALS):
            lots.change_hold(self.backend, self.reviewer, self.lot.id, lots.NewHoldChange(reason="Seen"), held=held)
            assert self.lot.held == held
            assert held or all(each.fate is not PartOutcome.HOLD for each in self.world.all(PartResult))

    def judge(self, before, now):
        if isinstance(now, PartResult):
            number = int(now.id.removeprefix("p-"), 16)
            assert now.answer or now.fate is FATES[number % 5], "a part's fate changed without a person"
            assert now.answer or now.fate is not PartOutcome.PASS or number % 7, "a part passed without an inspection"
            assert not now.answer or now.answer.signed_in or FATES[number % 5] is not PartOutcome.HOLD

    def at_rest(self):
        super().at_rest()
        stored = self.world.all(PartResult)
        assert self.received <= {each.id for each in stored}
        assert (self.lot.counts if stored else {}) == Counter(each.fate for each in stored)
        asked = {review.check_id for review in self.world.all(Review) if not review.answer}
        assert asked == {each.id for each in stored if each.fate in (PartOutcome.HOLD, PartOutcome.REVIEW)}


def test_a_line_of_parts_keeps_the_invariants(script):
    run_state_machine_as_test(Line, settings=seeded(examples=15, steps=12))
