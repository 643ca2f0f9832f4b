from contextlib import suppress

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule, run_state_machine_as_test

from relook.assets import next_baseline, register, reviews
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import View
from relook.platform.records import save, scan
from tests.invariants.machine import REFUSALS, Checking, picked, picks, seeded
from tests.invariants.script import MODEL, REPLIES, SEEN_FROM, SERIOUS_FROM, SPOILT, UNMATCHED_FROM, Shot
from tests.invariants.world import WAYS, Fault, faults

flaws = st.just("") | st.sampled_from(SPOILT)
answers = st.sampled_from(["confirm", "dismiss", "add"])


class Asset(Checking):
    """One view, which wears as time goes by."""

    @initialize(first=st.sampled_from(["", "", "dark", "crashes"]))
    def begin(self, first):
        self.id = register.create_subject(self.backend, self.reviewer, register.NewSubject(name="Tank")).id
        self.wear = 0
        self.photograph(0, first, None, wait=False)

    @property
    def view(self):
        return next(scan(self.world, View, View.at(self.id)))

    def shot(self, flaw):
        return Shot(len(self.requests), self.wear, flaw)

    @rule(worn=st.sampled_from([0, 1, 2, 3]), flaw=flaws, fault=faults, wait=st.booleans())
    def photograph(self, worn, flaw, fault, wait):
        self.wear += worn
        self.send(self.shot(flaw), fault, wait=wait, subject_id=self.id)

    @rule(flaw=st.sampled_from(["dark", "elsewhere"]))
    def photograph_badly_twice(self, flaw):
        for _ in range(2):
            self.photograph(0, flaw, None, wait=False)

    @rule(flaw=flaws, reply=st.sampled_from(REPLIES), fault=faults)
    def take_two_shots(self, flaw, reply, fault):
        MODEL.reply = reply
        self.photograph(0, "doubtful", None, wait=False)
        for first in (check for check in self.world.all(Check) if check.status is Status.AWAITING_SHOT):
            self.send(self.shot(flaw), fault, second_to=first.id)

    @rule(flaw=flaws, fault=faults, wait=st.booleans())
    def replace_the_baseline(self, flaw, fault, wait):
        self.send(self.shot(flaw), fault, wait=wait, caller=self.reviewer, subject_id=self.id, as_baseline=True)

    @rule(worn=st.sampled_from([3, 4]), how=answers)
    def let_a_person_see_wear(self, worn, how):
        self.photograph(worn, "", None, wait=False)
        if self.world.all(Review):
            self.decide(0, how, by_link=False, fault=None, wait=False)
        self.photograph(1, "", None, wait=False)

    @precondition(lambda self: self.world.all(Review))
    @rule(
        pick=picks,
        how=answers,
        by_link=st.booleans(),
        fault=faults,
        wait=st.booleans(),
    )
    def decide(self, pick, how, by_link, fault, wait):
        review = picked(self.open_reviews_first(), pick)
        caller = self.by_link(review) if by_link else self.reviewer

        def decide(reason):
            answer = reviews.NewAnswer(confirmed=how == "confirm", add_reference=how == "add", reason=reason)
            reviews.decide(self.backend, caller, review.check_id, answer)

        self.deciding(review.check_id, fault, decide, wait=wait)

    @rule(severity=st.sampled_from(["low", "medium"]))
    def change_the_policy(self, severity):
        save(self.world, self.view.but(policy={"review": {"review_severity": severity}}))

    @rule(number=st.integers(1, 3))
    def go_back_to_a_baseline(self, number):
        view = self.view
        with suppress(*REFUSALS):
            why = next_baseline.Rollback(reason="Wrong photo", on_baseline=view.baseline)
            next_baseline.restore_baseline(self.backend, self.reviewer, self.id, view.id, number, why)

    def judge(self, before, now):
        super().judge(before, now)
        if isinstance(now, Baseline):
            self.present = now
        if isinstance(now, Review) and now.answer and now.critical:
            assert now.answer.signed_in

    def judge_outcome(self, check):
        answer, shot = self.answer_to(check), self.shots[check.id]
        assert bool(answer) or check.outcome not in (Outcome.CONFIRMED, Outcome.DISMISSED), "nobody decided"
        if check.outcome in (Outcome.UNCHANGED, Outcome.LOGGED):
            assert not shot.flaw, f"a photo that is {shot.flaw} passed"
            self._judge_pass(check, shot, SEEN_FROM if check.outcome is Outcome.UNCHANGED else SERIOUS_FROM)
        if check.new_baseline and answer:
            assert answer.confirmed or answer.add_reference, "a dismissed photo became the baseline"
        elif check.new_baseline:
            assert check.new_baseline == 1 or check.as_baseline, "the baseline moved without a person"
            assert shot.flaw not in ("dark", "crashes", "cut off")

    def _judge_pass(self, check, shot, limit):
        def gap_to(baseline):
            return min(abs(shot.wear - self.shot_in(photo).wear) for photo in baseline.references)

        assert check.basis.baseline == self.present.number, "it passed against a superseded baseline"
        assert gap_to(self.present) < limit
        anchor = self.world.latest(Baseline.at(self.id, check.view_id, self.present.anchor))
        decided = filter(self.answer_to, self.world.all(Check))
        seen = {self.shot_in(each.evidence).wear for each in decided if each.photo}
        assert gap_to(anchor) < (UNMATCHED_FROM if shot.wear in seen else limit), "decay hid in the baseline"


def test_an_asset_keeps_the_invariants(script):
    run_state_machine_as_test(Asset, settings=seeded(examples=25, steps=20))


def test_no_spoilt_photo_passes(script):
    for flaw in SPOILT:
        asset = Asset()
        asset.begin("")
        asset.photograph(0, flaw, None, wait=False)
        asset.teardown()


@pytest.mark.parametrize("how", WAYS)
def test_a_photo_and_its_decision_outlast_a_fault_at_each_write(script, how):
    for write in range(14):  # a changed photo takes fewer, up to its mail
        asset = Asset()
        asset.begin("")
        asset.photograph(3, "", Fault(how, write), wait=False)
        if asset.world.all(Review):
            asset.decide(0, "confirm", by_link=False, fault=Fault(how, write % 3), wait=False)
        asset.teardown()


@pytest.mark.parametrize("how", ["confirm", "add"])
def test_a_photo_that_cannot_be_matched_with_the_anchor_goes_to_a_person_who_can_renew_it(script, how):
    asset = Asset()
    asset.begin("")
    for _ in range(2):
        asset.let_a_person_see_wear(worn=3, how="confirm")
    lost = asset.world.all(Check)[-1]
    assert (lost.status, lost.verdict, lost.reason, asset.view.anchor) == ("in_review", "unsure", "drift", 1)
    asset.decide(0, how, by_link=False, fault=None, wait=False)
    asset.photograph(0, "", None, wait=False)
    assert (asset.world.all(Check)[-1].outcome, asset.view.anchor) == ("unchanged", asset.view.baseline)
    asset.teardown()
