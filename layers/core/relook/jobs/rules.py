"""How a job takes part in a check: the photo is to prove the present step, or to be the job's first."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from relook.checks.lookup import subject_of
from relook.checks.records.checks import Check
from relook.checks.records.proofs import Purpose, Work
from relook.checks.records.reviews import Question
from relook.checks.records.subjects import View
from relook.checks.routes import Branch
from relook.checks.rules import Admission, AfterModel, CheckRules, Effect, FirstMail, ReviewRequest
from relook.jobs import gate
from relook.jobs.effects import effect_on_job
from relook.jobs.hazards import Reporter, stop_with_entry
from relook.jobs.qualification import forbid, why_sender_not_qualified
from relook.jobs.records.jobs import Job
from relook.jobs.sign_off import defect_of
from relook.jobs.wording import mail_lines
from relook.model.records import Opinion, Usage
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.records import load
from relook.platform.records.people import Access
from relook.policy.ledger import Refusal
from relook.results import Comparison, Severity

if TYPE_CHECKING:
    from relook.checks.judging import CheckInputs, Judgement
    from relook.model.calls import Advisor
    from relook.model.pictures import Picture

FIRST_BASELINE = 1
NOT_SHOWN = Refusal("claim_not_shown", "The photo does not show the step done. Finish it, or show it more clearly.")


class JobRules(CheckRules):
    reads_labels = False  # what a job repairs may carry an asset's label
    baseline_can_move = False  # a job checks one photo at a time
    model_can_refuse = True

    def ensure_may_start(self, backend: Backend, check: Check) -> None:
        if check.as_baseline:
            raise Invalid("A job's baseline moves only when a step is proved.")
        job = load(backend.store, Job, Job.at(check.subject_id))
        forbid(why_sender_not_qualified(backend.store, job, check.sender_id))

    def admit(self, backend: Backend, check: Check, view: View) -> Admission | Refusal:
        """The baseline is the photo that the present step started from, under that step's zones.

        For a sign-off it is the job's first photo, so that the supervisor sees all that the job changed.
        """
        job = load(backend.store, Job, Job.at(check.subject_id))
        if refusal := gate.why_photo_refused(job, check) or why_sender_not_qualified(
            backend.store, job, check.sender_id
        ):
            return refusal
        job, check = gate.admit(job, check)
        start = job.scene.baseline if job.scene else 0
        start = FIRST_BASELINE if job.at_sign_off else start
        return Admission(check, view.but(zones=job.zones, baseline=start, anchor=start), (job,))

    def judge(self, inputs: "CheckInputs", first: Comparison | None = None) -> "Judgement":
        """A job takes any closer look within Compare, so `first` is never given."""
        from relook.jobs.judging import judge

        return judge(inputs)

    def ask_model(self, advisor: "Advisor", check: Check, crops: Sequence["Picture"]) -> tuple[Opinion, Usage]:
        from relook.model import verifier

        proof = check.proof
        assert proof
        if proof.purpose is Purpose.FIRST_PHOTO:
            seen = verifier.look_for_hazards(advisor, crops, proof.language)
            verdict = "stop" if seen.value.hazards else "pass"
            return Opinion(**dict(seen.value), verdict=verdict, model=seen.usage.model), seen.usage
        step = verifier.verify_step(advisor, proof.claim, crops, proof.work is not Work.UNALIGNED, proof.language)
        return Opinion(**dict(step.value), model=step.usage.model), step.usage

    def after_model(self, backend: Backend, check: Check) -> AfterModel:
        """A model can stop the job or refuse the photo. Its pass counts only where `gate.model_pass_counts`."""
        opinion = check.opinion
        assert opinion
        if gate.is_hazard(check):
            job = load(backend.store, Job, Job.at(check.subject_id))
            records = stop_with_entry(backend, job, check, opinion.reason, Reporter(model=opinion.model))
            return AfterModel(check, Branch.REVIEW, records)
        if opinion.verdict == "fail" and not gate.is_sign_off(check):  # there it is only advice to the supervisor
            return AfterModel(check.but(refusal=NOT_SHOWN), Branch.REFUSED)
        return AfterModel(check, Branch.PROVED if gate.model_pass_counts(check) else Branch.REVIEW)

    def question(self, backend: Backend, check: Check, view: View | None) -> ReviewRequest:
        assert view
        title = subject_of(backend.store, check).name
        # A check that failed before Compare is admitted here, so that a reviewer can still pass its step.
        admission = Admission(check, view) if check.proof else self.admit(backend, check, view)
        if isinstance(admission, Refusal):
            return ReviewRequest(check, title, Question.FAILED, Severity.MEDIUM)
        check = admission.check
        assert check.proof
        job = load(backend.store, Job, Job.at(check.subject_id))
        reported = tuple(mail_lines(job, check))
        if gate.is_hazard(check):
            return ReviewRequest(
                check,
                title,
                Question.HAZARD,
                Severity.CRITICAL,
                records=admission.records,
                reported=reported,
                picture_key=job.latest_picture_key,
            )
        if gate.is_sign_off(check):
            defect = defect_of(backend.store, job.finding_id)
            severity = defect.severity if defect else Severity.MEDIUM
            return ReviewRequest(
                check, title, Question.SIGN_OFF, severity, records=admission.records, reported=reported
            )
        # Whoever does the job stands in front of it, so reviewers are not mailed about what they can answer.
        worker_answers = gate.role_to_answer(check, passing=True) is Access.CAPTURE
        return ReviewRequest(
            check,
            title,
            Question.STEP,
            Severity.HIGH if check.proof.disturbed else Severity.MEDIUM,
            FirstMail.AT_REMINDER if worker_answers else FirstMail.NOW,
            admission.records,
            reported,
        )

    def effect(self, backend: Backend, check: Check, view: View | None) -> Effect:
        assert view
        return effect_on_job(backend, check, view)
