"""The answers about jobs: a job, its progress, its log and its questions."""

from datetime import datetime
from typing import Self

from pydantic import Field

from relook.checks.records.reviews import Answer
from relook.jobs import gate
from relook.jobs.details import JobDetails, Progress, QuestionDetails
from relook.jobs.plans import Plan
from relook.jobs.records.jobs import Job, JobEntry, JobEvent, LogEntry, State
from relook.jobs.sign_off import CLOSING_SENTENCES, Closing
from relook.jobs.wording import entry_text, hazard_names, item_text, measured_text
from relook.model.records import Opinion
from relook.platform.backends.blobs import Blobs
from relook.platform.trades import Trade
from relook.web.checks.shapes import CheckOut
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape, picture_url
from relook.zones import Zone


class JobSummaryOut(Shape):
    """A job as a row in a list."""

    id: str
    title: str
    site: str
    person: str
    state: State
    step: int = Field(description="The present one, counted from 1.")
    steps: int
    created_at: datetime
    asset_id: str = Field(description="The asset that it belongs to, if any.")
    finding_id: str = Field(description="The finding that its sign-off closes, if any.")
    awaits_sign_off: bool
    picture_url: str | None = Field(description="The photo that the present step starts from.")

    @classmethod
    def of_entry(cls, blobs: Blobs, entry: JobEntry) -> Self:
        return cls.like(entry, picture_url=picture_url(blobs, entry.picture_key))


class ItemOut(Shape):
    """One line of a checklist."""

    key: str
    text: str
    stops: bool = Field(description="It must be ticked even to send the photo back.")


class QuestionOut(Shape):
    """A question to a person about a job's photo or hazard."""

    check: CheckOut
    sign_off: bool = Field(description="A yes finishes the job. A no needs a reason.")
    measured: str = Field(description="What the comparison of the two photos showed.")
    hazard: bool
    hazards: str
    refusal: TranslatedStr = Field(
        description="Why the photo would have been sent back, had that not happened too often."
    )
    checklist: list[ItemOut]
    can_pass: bool = Field(description="A yes would close the step, or take the first photo.")
    may_pass: bool = Field(description="The caller may answer yes.")
    may_answer: bool
    mailed: bool = Field(description="Its mail has left for a reviewer's address, if one is due yet.")
    job_picture_url: str | None = Field(description="The job's newest photo, if the question has none of its own.")
    answer: Answer | None

    @classmethod
    def of(cls, blobs: Blobs, details: QuestionDetails) -> Self:
        check = details.check.check
        proof = check.proof
        assert proof
        return cls.like(
            details,
            check=CheckOut.of(blobs, details.check),
            sign_off=gate.is_sign_off(check),
            measured=measured_text(check),
            hazard=gate.is_hazard(check),
            hazards=hazard_names(check.opinion.hazards if check.opinion else proof.hazards),
            refusal=check.refusal.instruction if check.refusal else "",
            checklist=[ItemOut.like(item, text=item_text(item, proof)) for item in gate.checklist(check)],
            can_pass=bool(check.photo),
            job_picture_url=picture_url(blobs, details.job_picture_key),
            answer=details.review.answer,
        )


class EntryOut(Shape):
    """One entry in a job's log."""

    at: datetime
    what: JobEvent
    step: int
    summary: str
    person: str
    model: str
    measured: bool = Field(description="OpenCV found the work zone changed and every keep zone unchanged.")
    text: str = Field(description="The person's or the model's own words.")
    done_by: str = Field(description="Who did the step.")
    trades: tuple[Trade, ...] = Field(description="What they were qualified for then, of the job's trades.")
    check_id: str
    picture_url: str | None

    @classmethod
    def of(cls, blobs: Blobs, entry: LogEntry) -> Self:
        return cls.like(entry, summary=entry_text(entry), picture_url=picture_url(blobs, entry.picture_key))


class ProgressOut(Shape):
    """A job's state, for polling."""

    state: State
    step: int
    busy: bool = Field(description="A check or the planner is at work. Poll until this is false.")
    mark: str = Field(description="Changes whenever the job moves.")

    @classmethod
    def of_job(cls, job: Job, progress: Progress) -> Self:
        mark = f"{job.state} {job.entries} {job.last_check} {progress.busy} {progress.unsent_mails}"
        return cls(state=job.state, step=job.step, busy=progress.busy, mark=mark)


class JobOut(JobSummaryOut, ProgressOut):
    """A repair that is done step by step, each proved by a photo."""

    details: str
    manual_id: str
    simple: bool
    asset_name: str
    closing: Closing | None = Field(description="What it has done, or will do, to its finding.")
    closing_text: TranslatedStr
    closing_check_id: str = Field(description="The check of its last photo against the asset's baseline.")
    signed_off_by: str
    trades: tuple[Trade, ...] = Field(description="Whoever works on it must be qualified for all of these.")
    not_qualified: TranslatedStr = Field(description="Why the caller may not work on it. Empty if they may.")
    ghost_url: str | None = Field(description="The picture to line the next photo up with.")
    finished: bool = Field(description="Every step is done, even if a hazard was reported afterwards.")
    plan: Plan | None
    plan_fault: TranslatedStr = Field(description="Why the planner gave no plan.")
    obstacle: TranslatedStr = Field(description="Why `advance` would be refused. Empty once the step is proved.")
    zones: tuple[Zone, ...] = Field(description="The present step's places that are drawn, on `picture_url`.")
    questions: list[QuestionOut] = Field(description="Hazards first.")
    instruction: TranslatedStr = Field(description="What to do about this step's last photo, if it was sent back.")
    last_opinion: Opinion | None = Field(description="What a model said of that photo.")
    log: list[EntryOut]

    @classmethod
    def of(cls, blobs: Blobs, details: JobDetails) -> Self:
        job, sent_back = details.job, details.sent_back
        obstacle, link = gate.why_cannot_advance(job), details.link
        return cls.like(
            job,
            **dict(ProgressOut.of_job(job, details.progress)),
            steps=len(job.steps),
            asset_name=link.asset.name if link else "",
            closing=link.closing if link else None,
            closing_text=CLOSING_SENTENCES[link.closing] if link and link.closing else "",
            closing_check_id=link.closing_check_id if link else "",
            not_qualified=details.not_qualified.instruction if details.not_qualified else "",
            ghost_url=picture_url(blobs, details.ghost_key),
            picture_url=picture_url(blobs, job.scene.photo if job.scene else None),
            obstacle=obstacle.instruction if obstacle else "",
            questions=[QuestionOut.of(blobs, question) for question in details.questions],
            instruction=sent_back.refusal.instruction if sent_back and sent_back.refusal else "",
            last_opinion=sent_back.opinion if sent_back else None,
            log=[EntryOut.of(blobs, entry) for entry in details.log],
        )
