"""What the end of a check does to its job. This is the only place where a step is proved; Record saves it."""

from dataclasses import replace

from relook.checks.records.baselines import Baseline, Origin
from relook.checks.records.checks import Check, Outcome
from relook.checks.records.proofs import Proof, Purpose, Work
from relook.checks.records.reviews import Answer, Review
from relook.checks.records.subjects import View
from relook.checks.routes import Branch
from relook.checks.rules import Effect
from relook.jobs import gate
from relook.jobs.gate import Assurance, is_complete
from relook.jobs.records.jobs import Happened, Job, Passage, Scene
from relook.platform.backends import Backend
from relook.platform.records import Record, find, load


def effect_on_job(backend: Backend, check: Check, view: View) -> Effect:
    job = load(backend.store, Job, Job.at(check.subject_id))
    review = find(backend.store, Review, Review.at(check.id))
    answer = review.answer if review else None
    at_gate = job.open_check == check.id
    job, entries = _vouched_for(job.but(open_check="") if at_gate else job, check, answer)
    if check.proof and at_gate and not (job.hazards or job.abandoned) and _passes(check, check.proof, answer):
        effect = _passed(backend, job, check, view.but(refusals=0), answer)
        return replace(effect, records=(*effect.records, *entries))
    if gate.is_hazard(check):
        return Effect(check.but(outcome=Outcome.CLEARED), view, (job, *entries))
    shown = job if job.open_check or job.passage else job.but(last_check=check.id)
    return Effect(check.but(outcome=Outcome.SENT_BACK), view, (shown, *entries))


def _passes(check: Check, proof: Proof, answer: Answer | None) -> bool:
    """Worked out again from the evidence, whichever branch led here."""
    if answer:
        return answer.confirmed and check.photo is not None and is_complete(check)
    if check.events[-1].branch is not Branch.PROVED:
        return False
    return (proof.purpose is Purpose.ATTESTATION and check.photo is None) or gate.model_pass_counts(check)


def _vouched_for(job: Job, check: Check, answer: Answer | None) -> tuple[Job, list[Record]]:
    """Lifts the stops that the person answered."""
    entries: list[Record] = []
    if answer and (proof := check.proof):
        said = {"person": answer.person, "text": answer.reason, "step": proof.step, "check_id": check.id}
        if Assurance.CLEARED in proof.ticked:
            job = job.but(hazards=tuple(other for other in job.hazards if other != check.id))
            job, entry = job.logged(answer.at, Happened.CLEARED, **said)
            entries.append(entry)
        if checked := [name for name in proof.disturbed if f"{Assurance.DISTURBED}:{name}" in proof.ticked]:
            job, entry = job.logged(answer.at, Happened.KEEP_CHECKED, places=checked, **said)
            entries.append(entry)
    return job, entries


def _passed(backend: Backend, job: Job, check: Check, view: View, answer: Answer | None) -> Effect:
    proof, photo, now = check.proof, check.photo, backend.now()
    assert proof
    job, entry = job.logged(now, _HAPPENED[proof.purpose], **_particulars(job, check, proof, answer))
    if photo is None:
        return Effect(check.but(outcome=Outcome.PROVED), view, (job.but(passage=Passage(check_id=check.id)), entry))

    first, number = proof.purpose is Purpose.FIRST_PHOTO, view.baseline + 1
    baseline = Baseline(
        subject_id=view.subject_id,
        view_id=view.id,
        number=number,
        references=(photo,),
        origin=Origin.FIRST_PHOTO if first else Origin.STEP,
        check_id=check.id,
        created_at=now,
    )
    if first:
        job = job.but(scene=Scene(baseline=number, photo=photo), since=now)
    else:
        placed = check.comparison.photo_to_baseline if check.comparison else None
        passage = Passage(check_id=check.id, baseline=number, photo=photo, photo_to_scene=placed)
        job = job.but(passage=passage.but(written_on=proof.new_writing))
    return Effect(
        check.but(outcome=Outcome.BASELINE if first else Outcome.PROVED, new_baseline=number),
        view.but(baseline=number, anchor=number, picture_key=photo.picture_key),
        (job, entry, baseline),
        {"baseline_written": number, "origin": baseline.origin.value, "step": proof.step},
    )


_HAPPENED = {
    Purpose.FIRST_PHOTO: Happened.FIRST_PHOTO,
    Purpose.STEP: Happened.PROVED,
    Purpose.ATTESTATION: Happened.ATTESTED,
}


def _particulars(job: Job, check: Check, proof: Proof, answer: Answer | None) -> dict[str, object]:
    """Who or what confirmed it. A model is named only where it said yes."""
    opinion = check.opinion if check.opinion and check.opinion.verdict == "pass" else None
    return {
        "person": answer.person if answer else "" if check.photo else check.sender,
        "model": opinion.model if opinion else "",
        "measured": proof.work is Work.CHANGED and gate.cleared_by_opencv(check),
        "step": proof.step,
        "title": job.present.title if job.present and proof.step else "",
        "claim": proof.claim,
        "text": answer.reason if answer else opinion.reason if opinion else "",
        "places": [name for name in proof.keep if name not in proof.kept] if check.photo else [],
        "check_id": check.id,
        "picture_key": check.photo.picture_key if check.photo else "",
    }
