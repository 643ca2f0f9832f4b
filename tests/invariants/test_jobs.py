from contextlib import suppress

from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule, run_state_machine_as_test

from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, Outcome
from relook.checks.records.proofs import Purpose
from relook.checks.records.reviews import Question, Review
from relook.jobs import answers, steps, templates
from relook.jobs.gate import checklist
from relook.jobs.opening import NewJob, create_job
from relook.jobs.records.jobs import Job, State
from relook.jobs.records.templates import Template
from relook.platform.records import load
from tests.invariants.machine import REFUSALS, Checking, picked, picks, seeded
from tests.invariants.script import FLAWS, IN_A_JOB, MODEL, REPLIES, SEEN_FROM, SPOILT, Shot
from tests.invariants.world import faults
from tests.support.jobs import CRATES, KEEP_BOX, WORK_BOX, zone

LONG_JOB = CRATES | {"steps": CRATES["steps"] * 4}
flaws = st.just("") | st.sampled_from(IN_A_JOB) | st.sampled_from(SPOILT)
replies = st.just("pass") | st.sampled_from(REPLIES)


class GuidedJob(Checking):
    """Work is wear: a step is done when the wear differs from that of the photo before."""

    @initialize(flaw=st.sampled_from(["", "", "dark"]), reply=replies)
    def begin(self, flaw, reply):
        template = Template.model_validate({"id": "crates", "plans": {"en": LONG_JOB}})
        templates.save_template(self.backend, self.reviewer, template)
        self.id = create_job(self.backend, self.sender, NewJob(template_id="crates")).id
        self.proved, self.hazards = set(), set()
        self.photograph(worked=False, flaw=flaw, reply=reply, fault=None, wait=False)

    @property
    def job(self):
        return load(self.world, Job, Job.at(self.id))

    def move(self, operation, fault=None):
        with self.world.under(fault), suppress(*REFUSALS):
            operation(self.backend, self.sender, self.id, self.job.step)
            self.world.work()

    @rule(worked=st.sampled_from([True, True, False]), flaw=flaws, reply=replies, fault=faults, wait=st.booleans())
    def photograph(self, worked, flaw, reply, fault, wait):
        MODEL.reply, job = reply, self.job
        if job.state is State.WORKING and job.present.work and not job.zones:
            marks = steps.Marks(step=job.step, zones=[zone("Left", WORK_BOX), zone("Right", KEEP_BOX)])
            steps.mark(self.backend, self.sender, self.id, marks)
        wear = self.shot_in(job.scene.photo).wear if job.scene else 0
        self.send(
            Shot(len(self.requests) % 256, 3 - wear if worked else wear, flaw), fault, wait=wait, subject_id=self.id
        )

    @rule(worked=st.sampled_from([True, True, False]), flaw=flaws, reply=replies)
    def get_to_work_and_photograph(self, worked, flaw, reply):
        """So that most photos meet an open gate."""
        self.world.work()
        for _ in (review for review in self.world.all(Review) if not review.answer):
            self.answer(0, confirmed=False, untick=0, who="reviewer", fault=None)
        for operation in (steps.advance, steps.attest, steps.advance):
            self.move(operation)
        self.photograph(worked, flaw, reply, None, wait=False)

    @rule()
    def raise_an_alarm_while_the_model_looks(self):
        MODEL.meanwhile.append(lambda: self.raise_an_alarm(None))
        self.get_to_work_and_photograph(worked=True, flaw="", reply="pass")

    @rule(flaws=st.permutations(IN_A_JOB))
    def vouch_for_flawed_photos(self, flaws):
        for flaw in flaws:
            self.get_to_work_and_photograph(worked=True, flaw=flaw, reply="pass")
            if self.world.all(Review):
                self.answer(0, confirmed=True, untick=0, who="sender", fault=None)

    @rule(reply=st.sampled_from(["fail", "pass"]))
    def be_refused_three_times(self, reply):
        for _ in range(3):
            self.photograph(worked=reply == "fail", flaw="", reply=reply, fault=None, wait=False)

    @rule(operation=st.sampled_from([steps.advance, steps.attest, steps.go_back]), fault=faults)
    def press(self, operation, fault):
        self.move(operation, fault)

    @rule(fault=faults)
    def raise_an_alarm(self, fault):
        with self.world.under(fault):
            answers.raise_alarm(self.backend, self.sender, self.id, answers.Alarm(what="Smoke"))
            assert self.job.hazards

    @precondition(lambda self: self.world.all(Review))
    @rule(
        pick=picks,
        confirmed=st.booleans(),
        untick=st.integers(0, 1),
        who=st.sampled_from(["reviewer", "sender", "link"]),
        fault=faults,
    )
    def answer(self, pick, confirmed, untick, who, fault):
        review = picked(self.open_reviews_first(), pick)
        check = self.world.latest(Check.at(review.check_id))
        caller = self.by_link(review) if who == "link" else getattr(self, who)

        def answer(reason):
            ticked = [item.key for item in checklist(check)][untick:]
            given = answers.StepAnswer(confirmed=confirmed, ticked=ticked, reason=reason)
            answers.answer(self.backend, caller, check.id, given)

        if check.proof:
            self.deciding(check.id, fault, answer)
        self.world.work()

    def judge(self, before, now):
        if isinstance(now, Check) and now.proof and not now.outcome:
            if now.proof.purpose is Purpose.ALARM or (now.opinion and now.opinion.hazards):
                self.hazards.add(now.id)
        elif isinstance(now, Review) and now.answer and now.question is Question.HAZARD:
            assert (now.answer.person_id, now.answer.signed_in) == (self.reviewer.person.id, True)
        super().judge(before, now)

    def judge_outcome(self, check):
        answer = self.answer_to(check)
        if answer:
            self.hazards.discard(check.id)
        if check.outcome not in (Outcome.PROVED, Outcome.BASELINE):
            assert not check.new_baseline
            return
        assert not self.hazards, "a step was proved while a hazard stood"
        self.proved.add(check.proof.step)
        if check.photo is None:
            assert LONG_JOB["steps"][check.proof.step - 1].get("attested"), "a person's word closed a photo's step"
        elif answer:
            assert answer.confirmed, "a person was overruled"
            if check.proof.step and self.shots[check.id].flaw in ("keep hidden", "keep changed"):
                assert {"uncompared:Right", "disturbed:Right"} & set(check.proof.ticked), "nobody vouched for it"
        else:
            self._judge_a_models_pass(check, self.shots[check.id])

    def _judge_a_models_pass(self, check, shot):
        assert check.opinion.verdict == "pass", "silence passed"
        assert shot.flaw not in ("dark", "crashes", "cut off")
        if check.proof.step:
            start = self.world.latest(Baseline.at(self.id, check.view_id, check.basis.baseline))
            assert not shot.flaw, f"a model passed a photo that is {shot.flaw}"
            assert abs(shot.wear - self.shot_in(start.references[0]).wear) >= SEEN_FROM, "a model passed undone work"

    @invariant()
    def no_step_is_skipped(self):
        self.every_write_keeps_the_invariants()
        assert set(range(1, self.job.step)) <= self.proved

    def at_rest(self):
        super().at_rest()
        if self.job.state in (State.CHECKING, State.STOPPED):
            assert any(not review.answer for review in self.world.all(Review)), "the job waits for nobody"


def test_a_job_keeps_the_invariants(script):
    run_state_machine_as_test(GuidedJob, settings=seeded(examples=15, steps=15))


def test_a_model_that_always_says_yes_passes_no_flawed_photo(script):
    for flaw in FLAWS:
        job = GuidedJob()
        job.begin(flaw="", reply="pass")
        job.photograph(worked=True, flaw=flaw, reply="pass", fault=None, wait=False)
        assert (job.job.state is State.PROVED) == (not flaw)
        job.teardown()
