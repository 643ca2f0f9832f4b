"""A job's close-out: who or what confirmed each step, with its photos."""

from typing import TYPE_CHECKING

from relook.checks.records.checks import Check
from relook.jobs.records.jobs import Job, JobEvent, LogEntry, State
from relook.jobs.sign_off import CLOSING_SENTENCES, AssetLink, link_of
from relook.jobs.steps import confirmed_steps, get_job, log_of
from relook.jobs.wording import confirmed_by, done_by, entry_text, measured_text
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import TooLate
from relook.platform.i18n import _, translate
from relook.platform.local_time import clock_text, use_time_zone
from relook.platform.records import load
from relook.platform.records.tasks import Task
from relook.platform.sites import time_zone_of
from relook.platform.tasks import Needs, Work, start_task, task
from relook.platform.trades import trade_list

if TYPE_CHECKING:
    from relook.platform.pdf import Document


def start_closeout(backend: Backend, caller: Caller, job_id: str) -> Task:
    job = get_job(backend, caller, job_id)
    if not (job.state.over or job.finished):
        raise TooLate("A close-out is written once the job is finished or abandoned.")
    return start_task(backend, caller, write_closeout, job.id)


@task(Needs.PLAIN)
def write_closeout(work: Work, job_id: str) -> int:
    """Attaches the close-out PDF, and returns the number of confirmed steps."""
    job = get_job(work.backend, work.caller, job_id)
    with use_time_zone(time_zone_of(work.backend.store, job.site)):
        return _write_closeout(work, job)


def _write_closeout(work: Work, job: Job) -> int:
    from relook.platform.pdf import Document, Text, Tone

    log = log_of(work.backend, job)
    proofs = confirmed_steps(log)
    document = Document(job.title, _("Close-out of a job"))
    document.note(Text(_("This is no safety certificate. It records photos and what was said about them."), bold=True))
    if job.hazards:
        document.note(Text(_("A hazard was reported, and nobody has cleared it."), Tone.BAD, bold=True))
    document.facts(_facts(job, log, link_of(work.backend.store, job)))
    _add_steps(work.backend, document, log, proofs)
    if left := job.steps[job.step - 1 + bool(job.passage) :]:
        document.heading(_("Steps that were not done"))
        document.table([_("Step"), _("Claim")], ([step.title, step.claim] for step in left), [1, 2])
    document.heading(_("Log"))
    rows = ([clock_text(entry.at), entry_text(entry), entry.text] for entry in log)
    document.table([_("Time"), _("Event"), _("In their words")], rows, [1, 2.6, 2])
    work.attach(f"{job.title} close-out.pdf", document.to_bytes())
    return len(proofs)


def _facts(job: Job, log: list[LogEntry], link: AssetLink | None) -> list[tuple[str, str]]:
    results = {
        State.DONE: _("Finished"),
        State.ABANDONED: _("Abandoned"),
        State.PROFESSIONAL: _("Needs a professional"),
    }
    plan = job.plan
    return [
        (_("Result"), results.get(job.state, _("Stopped"))),
        (_("Reason"), translate(plan.professional) if plan else ""),
        (_("Site"), job.site),
        (_("Asset"), " · ".join(filter(None, (link.asset.name, link.asset.tag))) if link else ""),
        (_("Finding"), translate(CLOSING_SENTENCES[link.closing]) if link and link.closing else ""),
        (_("Licensed work"), translate(trade_list(job.trades)) if job.trades else ""),
        (_("Signed off by"), job.signed_off_by),
        (_("Opened"), f"{clock_text(job.created_at)}, {job.person}"),
        (_("Last entry"), clock_text(log[-1].at)),
        (_("Plan"), plan.author if plan else ""),
        (_("Manual"), f"{plan.source.title} {plan.source.url}" if plan and plan.source else ""),
    ]


def _add_steps(backend: Backend, document: "Document", log: list[LogEntry], proofs: list[LogEntry]) -> None:
    from relook.platform.pdf import Picture

    first_photos = (JobEvent.FIRST_PHOTO, JobEvent.BEFORE_PHOTO)
    first = before = next((entry.picture_key for entry in log if entry.what in first_photos), "")
    for number, entry in enumerate(proofs, 1):
        check = load(backend.store, Check, Check.at(entry.check_id))
        model_words = check.opinion.reason if check.opinion and check.opinion.verdict else ""
        with document.together():
            document.heading(f"{number}. {entry.title}")
            document.facts(
                [
                    (_("Done by"), done_by(entry)),
                    (_("Claim"), entry.claim),
                    (_("Confirmed by"), confirmed_by(entry)),
                    (_("The person said"), entry.text if entry.person else ""),
                    (_("The model said"), model_words),
                    (_("Measured by relook"), measured_text(check)),
                    (_("Vouched for by eye"), ", ".join(entry.places)),
                    (_("Time"), clock_text(entry.at)),
                    (_("Trace"), f"{entry.check_id} · {check.seal.head[:16] if check.seal else ''}"),
                ]
            )
            if entry.picture_key:
                before = first if entry.what is JobEvent.SIGNED_OFF else before
                pair = ((before, _("Before")), (entry.picture_key, _("After")))
                document.pictures([Picture.of(backend.blobs.get(key).data, caption) for key, caption in pair])
                before = entry.picture_key
