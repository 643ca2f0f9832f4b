"""What a finished check does to its job. Only here is a step proved; the Record stage saves the result."""

from dataclasses import replace

from relook.checks.records.baselines import Baseline, Origin
from relook.checks.records.checks import Check, Outcome
from relook.checks.records.proofs import Proof, Purpose, Work
from relook.checks.records.reviews import Answer, Review
from relook.checks.records.subjects import View
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.checks.rules import Effect
from relook.jobs import gate
from relook.jobs.gate import Assurance, is_complete
from relook.jobs.records.jobs import Job, JobEvent, Scene, StepProof
from relook.platform.backends import Backend
from relook.platform.records import Record, find, load


def effect_on_job(backend: Backend, check: Check, view: View) -> Effect:
    job = load(backend.store, Job, Job.at(check.subject_id))
    review = find(backend.store, Review, Review.at(check.id))
    answer = review.answer if review else None
    is_open_check = job.open_check == check.id
    job, entries = _lift_stops(job.but(open_check="") if is_open_check else job, check, answer)
    if check.proof and is_open_check and not (job.hazards or job.abandoned) and _passes(check, check.proof, answer):
        effect = _pass_effect(backend, job, check, view.but(refusals=0), answer)
        return replace(effect, records=(*effect.records, *entries))
    if gate.is_hazard(check):
        return Effect(check.but(outcome=Outcome.CLEARED), view, (job, *entries))
    if answer and not answer.confirmed and gate.is_sign_off(check) and not job.abandoned:
        said = {"person": answer.person, "text": answer.reason, "step": job.step, "check_id": check.id}
        job, rejected = job.with_log_entry(answer.at, JobEvent.REJECTED, **said)
        entries.append(rejected)
    if not (job.open_check or job.passage):
        job = job.but(last_check=check.id)  # so that its page says why the photo was sent back
    return Effect(check.but(outcome=Outcome.SENT_BACK), view, (job, *entries))


def _passes(check: Check, proof: Proof, answer: Answer | None) -> bool:
    """Whether the check proves its step. This is worked out from the evidence again, whichever branch led here."""
    if answer:
        return answer.confirmed and check.photo is not None and is_complete(check)
    if check.events[-1].branch is Branch.BASELINE:
        return proof.sign_off and proof.purpose is Purpose.FIRST_PHOTO
    if check.events[-1].branch is not Branch.PROVED:
        return False
    return (proof.purpose is Purpose.ATTESTATION and check.photo is None) or gate.model_pass_counts(check)


def _lift_stops(job: Job, check: Check, answer: Answer | None) -> tuple[Job, list[Record]]:
    """The job without the stops that the person's answer lifted, and a log entry for each."""
    entries: list[Record] = []
    if answer and (proof := check.proof):
        fields = {"person": answer.person, "text": answer.reason, "step": proof.step, "check_id": check.id}
        if Assurance.CLEARED in proof.ticked:
            job = job.but(hazards=tuple(other for other in job.hazards if other != check.id))
            job, entry = job.with_log_entry(answer.at, JobEvent.CLEARED, **fields)
            entries.append(entry)
        if checked := [name for name in proof.disturbed if f"{Assurance.DISTURBED}:{name}" in proof.ticked]:
            job, entry = job.with_log_entry(answer.at, JobEvent.KEEP_CHECKED, places=checked, **fields)
            entries.append(entry)
    return job, entries


def _pass_effect(backend: Backend, job: Job, check: Check, view: View, answer: Answer | None) -> Effect:
    """The effect of a check that passed: its photo becomes the next baseline, and the step is logged as proved."""
    proof, photo, now = check.proof, check.photo, backend.now()
    assert proof
    event = (_SIGN_OFF_EVENTS if proof.sign_off else _EVENTS)[proof.purpose]
    job, entry = job.with_log_entry(now, event, **_entry_fields(job, check, proof, answer))
    qualified: Facts = {"qualified_for": " ".join(job.trades)} if job.trades else {}
    if photo is None:
        job = job.but(passage=StepProof(check_id=check.id))
        return Effect(check.but(outcome=Outcome.PROVED), view, (job, entry), qualified)

    first = proof.purpose is Purpose.FIRST_PHOTO
    number = view.baseline + 1
    baseline = Baseline(
        subject_id=view.subject_id,
        view_id=view.id,
        number=number,
        references=(photo,),
        origin=Origin.FIRST_PHOTO if first else Origin.STEP,
        check_id=check.id,
        created_at=now,
    )
    entries = [entry]
    if first:
        job = job.but(scene=Scene(baseline=number, photo=photo, places=proof.carried), reference=None, since=now)
    elif proof.sign_off:  # it is the last step, and nobody need come back to finish the job
        job = job.but(scene=Scene(baseline=number, photo=photo), step=job.step + 1, signed_off_by=entry.person)
        job, finished = job.with_log_entry(now, JobEvent.FINISHED, person=entry.person)
        entries.append(finished)
    else:
        photo_to_scene = check.comparison.photo_to_baseline if check.comparison else None
        passage = StepProof(check_id=check.id, baseline=number, photo=photo, photo_to_scene=photo_to_scene)
        job = job.but(passage=passage.but(written_on=proof.new_writing))
    return Effect(
        check.but(outcome=Outcome.BASELINE if first else Outcome.PROVED, new_baseline=number),
        view.but(baseline=number, anchor=number, picture_key=photo.picture_key),
        (job, *entries, baseline),
        {"baseline_written": number, "origin": baseline.origin.value, "step": proof.step, **qualified},
    )


_EVENTS = {
    Purpose.FIRST_PHOTO: JobEvent.FIRST_PHOTO,
    Purpose.STEP: JobEvent.PROVED,
    Purpose.ATTESTATION: JobEvent.ATTESTED,
}
_SIGN_OFF_EVENTS = {Purpose.FIRST_PHOTO: JobEvent.BEFORE_PHOTO, Purpose.STEP: JobEvent.SIGNED_OFF}


def _entry_fields(job: Job, check: Check, proof: Proof, answer: Answer | None) -> dict[str, object]:
    """The log entry's fields: who or what confirmed the step. A model is named only if it said yes."""
    opinion = check.opinion if check.opinion and check.opinion.verdict == "pass" else None
    if answer:
        person, text = answer.person, answer.reason
    elif opinion:
        person, text = "", opinion.reason
    else:  # an attestation, or a simple job's first photo
        person, text = check.sender, ""
    return {
        "person": person,
        "model": opinion.model if opinion else "",
        "measured": proof.work is Work.CHANGED and gate.cleared_by_opencv(check),
        "step": proof.step,
        "title": job.present.title if job.present and proof.step else "",
        "claim": proof.claim,
        "text": text,
        "places": [name for name in proof.keep if name not in proof.kept] if check.photo else [],
        "done_by": check.sender,
        "trades": job.trades,
        "check_id": check.id,
        "picture_key": check.photo.picture_key if check.photo else "",
    }
