"""Stops a job for a hazard. The stop is saved with the check that found it, so no photo can pass in between."""

from dataclasses import dataclass

from relook.checks.progress import STUCK_AFTER, advance
from relook.checks.records.checks import Check
from relook.checks.records.proofs import Proof, Purpose
from relook.checks.routes import Branch
from relook.jobs.records.jobs import JOB_VIEW, Job, JobEvent, LogEntry
from relook.model.records import Hazard
from relook.platform.backends import Backend
from relook.platform.records import load, new_id, retrying, save

MAX_OPEN_HAZARDS = 10  # each mails the reviewers, and one is enough to stop the job


@dataclass(frozen=True)
class Reporter:
    """The person or the model that reported a hazard."""

    person_id: str = ""
    person: str = ""
    model: str = ""


def stop_for_hazard(backend: Backend, job_id: str, what: str, hazards: tuple[Hazard, ...], reporter: Reporter) -> Job:
    """Stops the job at once, in any state. Repeating the words of a hazard that is still open adds nothing."""

    def attempt() -> Job:
        job = load(backend.store, Job, Job.at(job_id))
        open_proofs = (load(backend.store, Check, Check.at(check_id)).proof for check_id in job.hazards)
        if len(job.hazards) >= MAX_OPEN_HAZARDS or any(proof and proof.claim == what for proof in open_proofs):
            return job
        step = job.step if job.scene and job.present else 0
        check = check_without_photo(backend, job, reporter.person_id, reporter.person or reporter.model).but(
            proof=Proof(purpose=Purpose.ALARM, step=step, claim=what, hazards=hazards, language=job.language)
        )
        facts = {"sender": check.sender, "alarm": what, "hazards": " ".join(hazards)}
        job, entry = stop_with_entry(backend, job, check, what, reporter)
        save(backend.store, job, entry, advance(backend, check, Branch.REVIEW, facts=facts))
        backend.runner.start(check.id)
        return job

    return retrying(attempt)


def stop_with_entry(backend: Backend, job: Job, check: Check, text: str, reporter: Reporter) -> tuple[Job, LogEntry]:
    """The job stopped by this check's hazard, and the log entry that says so. Save both together."""
    step = check.proof.step if check.proof else 0
    said = {"person": reporter.person, "model": reporter.model, "text": text, "step": step, "check_id": check.id}
    return job.but(hazards=(*job.hazards, check.id)).with_log_entry(backend.now(), JobEvent.STOPPED, **said)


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
