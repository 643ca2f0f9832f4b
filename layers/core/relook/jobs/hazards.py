"""Stopping a job for a hazard. The stop is saved with whatever found it, so no photo can pass in between."""

from dataclasses import dataclass

from relook.checks.progress import STUCK_AFTER, advance
from relook.checks.records.checks import Check
from relook.checks.records.proofs import Proof, Purpose
from relook.checks.routes import Branch
from relook.jobs.records.jobs import JOB_VIEW, Entry, Happened, Job
from relook.model.records import Hazard
from relook.platform.backends import Backend
from relook.platform.records import load, new_id, retrying, save

MAX_OPEN_HAZARDS = 10  # each mails the reviewers, and one is enough to stop the job


@dataclass(frozen=True)
class Reporter:
    person_id: str = ""
    person: str = ""
    model: str = ""


def stop_for_hazard(backend: Backend, job_id: str, what: str, hazards: tuple[Hazard, ...], witness: Reporter) -> Job:
    """Stops the job at once, in whatever state it is. The same words again, while they stand, add nothing."""

    def attempt() -> Job:
        job = load(backend.store, Job, Job.at(job_id))
        standing = (load(backend.store, Check, Check.at(check_id)).proof for check_id in job.hazards)
        if len(job.hazards) >= MAX_OPEN_HAZARDS or any(proof and proof.claim == what for proof in standing):
            return job
        step = job.step if job.scene and job.present else 0
        check = check_without_photo(backend, job, witness.person_id, witness.person or witness.model).but(
            proof=Proof(purpose=Purpose.ALARM, step=step, claim=what, hazards=hazards, language=job.language)
        )
        facts = {"sender": check.sender, "alarm": what, "hazards": " ".join(hazards)}
        job, entry = stopped(backend, job, check, what, witness)
        save(backend.store, job, entry, advance(backend, check, Branch.REVIEW, facts=facts))
        backend.runner.start(check.id)
        return job

    return retrying(attempt)


def stopped(backend: Backend, job: Job, check: Check, text: str, witness: Reporter) -> tuple[Job, Entry]:
    step = check.proof.step if check.proof else 0
    said = {"person": witness.person, "model": witness.model, "text": text, "step": step, "check_id": check.id}
    return job.but(hazards=(*job.hazards, check.id)).logged(backend.now(), Happened.STOPPED, **said)


def check_without_photo(backend: Backend, job: Job, sender_id: str, sender: str) -> Check:
    """A check for an alarm or an attestation, so that these too have a signed trace."""
    now = backend.now()
    return Check(
        id=new_id(),
        subject_id=job.id,
        view_id=JOB_VIEW,
        site=job.site,
        sender_id=sender_id,
        sender=sender,
        created_at=now,
        captured_at=now,
        upload_until=now,
        wake_at=now + STUCK_AFTER,
    )
