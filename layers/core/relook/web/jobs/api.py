"""The API for jobs: their steps, their questions, their templates and their manuals."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from relook.checks.records.proofs import PHOTO_PATTERN
from relook.jobs import answers, closeout, details, manuals, opening, planner, references, steps, templates
from relook.jobs.answers import Abandonment, Alarm, StepAnswer
from relook.jobs.manuals import NewManual
from relook.jobs.opening import NewJob
from relook.jobs.planner import Replan
from relook.jobs.records.jobs import Job
from relook.jobs.records.manuals import Manual
from relook.jobs.records.templates import LatestTemplate, Template, TemplateVersion
from relook.jobs.steps import AtStep, Marks
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.i18n import Language
from relook.platform.records import Value
from relook.web import roles
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId, ReviewerDep
from relook.web.jobs.shapes import JobOut, JobSummaryOut, ProgressOut, QuestionOut
from relook.web.shapes import PageOut, TaskOut, paged, picture_url

router = APIRouter(tags=["jobs"])
manuals_router = APIRouter(tags=["manuals"])
ROUTERS = [router, manuals_router]


Version = Annotated[int | None, Query(ge=1, le=99999, description="The latest by default.")]
UpToDate = Annotated[list[Language] | None, Query(description="Languages whose plans are right as they are sent.")]


def job_out(backend: Backend, caller: Caller, job: Job) -> JobOut:
    return JobOut.of(backend.blobs, details.job_details(backend, caller, job))


# Jobs


@router.get("/jobs", openapi_extra=roles.CAPTURE)
def list_jobs(backend: BackendDep, caller: CallerDep, window: PagingDep) -> PageOut[JobSummaryOut]:
    """List jobs: those under way first, and the newest first."""
    return paged(steps.list_jobs(backend, caller, window), partial(JobSummaryOut.of_entry, backend.blobs))


@router.post("/jobs", status_code=201, openapi_extra=roles.CAPTURE)
def create_job(backend: BackendDep, caller: CallerDep, new: NewJob) -> JobOut:
    """Open a job. Send its photos as checks, with the job's id as `subject_id`."""
    return job_out(backend, caller, opening.create_job(backend, caller, new))


@router.get("/jobs/{job_id}", openapi_extra=roles.CAPTURE)
def get_job(backend: BackendDep, caller: CallerDep, job_id: PathId) -> JobOut:
    """Read a job, with its plan, its open questions and its log."""
    return job_out(backend, caller, steps.get_job(backend, caller, job_id))


@router.get("/jobs/{job_id}/progress", openapi_extra=roles.CAPTURE)
def get_progress(backend: BackendDep, caller: CallerDep, job_id: PathId) -> ProgressOut:
    """Read a job's state alone, which is cheap to poll."""
    job = steps.get_job(backend, caller, job_id)
    return ProgressOut.of_job(job, details.progress_of(backend, job))


@router.post("/jobs/{job_id}/plan", openapi_extra=roles.CAPTURE)
def replan(backend: BackendDep, caller: CallerDep, job_id: PathId, new: Replan) -> JobOut:
    """Plan the rest of a job again, from a template or by the model."""
    return job_out(backend, caller, planner.replan(backend, caller, job_id, new))


@router.delete("/jobs/{job_id}/planning", openapi_extra=roles.CAPTURE)
def stop_planning(backend: BackendDep, caller: CallerDep, job_id: PathId) -> JobOut:
    """Stop waiting for the model's plan. An earlier plan stays."""
    return job_out(backend, caller, planner.stop_planning(backend, caller, job_id))


@router.put("/jobs/{job_id}/zones", openapi_extra=roles.CAPTURE)
def mark(backend: BackendDep, caller: CallerDep, job_id: PathId, marks: Marks) -> JobOut:
    """Draw the present step's work and keep zones."""
    return job_out(backend, caller, steps.mark(backend, caller, job_id, marks))


@router.post("/jobs/{job_id}/attest", openapi_extra=roles.CAPTURE)
def attest(backend: BackendDep, caller: CallerDep, job_id: PathId, at: AtStep) -> JobOut:
    """State that a step which no photo can show is done."""
    return job_out(backend, caller, steps.attest(backend, caller, job_id, at.step))


@router.post("/jobs/{job_id}/advance", openapi_extra=roles.CAPTURE)
def advance(backend: BackendDep, caller: CallerDep, job_id: PathId, at: AtStep) -> JobOut:
    """Go on from a proved step. If it is not proved, the answer is 409 and says why."""
    return job_out(backend, caller, steps.advance(backend, caller, job_id, at.step))


@router.post("/jobs/{job_id}/back", openapi_extra=roles.CAPTURE)
def go_back(backend: BackendDep, caller: CallerDep, job_id: PathId, at: AtStep) -> JobOut:
    """Go back to the step before."""
    return job_out(backend, caller, steps.go_back(backend, caller, job_id, at.step))


@router.post("/jobs/{job_id}/alarm", openapi_extra=roles.CAPTURE)
def raise_alarm(backend: BackendDep, caller: CallerDep, job_id: PathId, alarm: Alarm) -> JobOut:
    """Report a hazard. The job stops until a reviewer clears it."""
    return job_out(backend, caller, answers.raise_alarm(backend, caller, job_id, alarm))


@router.post("/jobs/{job_id}/abandon", openapi_extra=roles.CAPTURE)
def abandon(backend: BackendDep, caller: CallerDep, job_id: PathId, why: Abandonment) -> JobOut:
    """Give a job up. It cannot be taken up again."""
    return job_out(backend, caller, answers.abandon(backend, caller, job_id, why))


@router.post("/jobs/{job_id}/closeout", status_code=202, openapi_extra=roles.CAPTURE)
def start_closeout(backend: BackendDep, caller: CallerDep, job_id: PathId) -> TaskOut:
    """Make the close-out of a finished or abandoned job. The task's file is a PDF."""
    return TaskOut.of(backend.blobs, closeout.start_closeout(backend, caller, job_id))


@router.get("/reviews/{check_id}/job", openapi_extra=roles.CAPTURE | roles.MAILED_LINK)
def get_question(backend: BackendDep, caller: ReviewerDep, check_id: PathId) -> QuestionOut:
    """Read a question about a job's photo or hazard, with its checklist."""
    review, check, _ = answers.get_question(backend, caller, check_id)
    return QuestionOut.of(backend.blobs, details.question_details(backend, caller, review, check))


@router.post("/reviews/{check_id}/job", openapi_extra=roles.CAPTURE | roles.MAILED_LINK)
def answer(backend: BackendDep, caller: ReviewerDep, check_id: PathId, new: StepAnswer) -> QuestionOut:
    """Answer a job's checklist. Only a reviewer can sign a job off, clear a hazard, or pass a refused photo."""
    answers.answer(backend, caller, check_id, new)
    return get_question(backend, caller, check_id)


# Templates


class Retirement(Value):
    retired: bool


@router.get("/job-templates", openapi_extra=roles.CAPTURE)
def list_templates(backend: BackendDep, caller: CallerDep) -> list[LatestTemplate]:
    """List the latest version of every job template."""
    return templates.list_templates(backend, caller)


@router.post("/job-templates", status_code=201, openapi_extra=roles.ADMIN_OF_ALL_SITES)
def save_template(backend: BackendDep, caller: CallerDep, template: Template, up_to_date: UpToDate = None) -> Template:
    """Save a new job template, or the next version of one.

    If one language's plan changes, each other that does not is `outdated`, and starts no jobs until it is translated.
    """
    return templates.save_template(backend, caller, template, up_to_date or ())


@router.post("/job-templates/photos", status_code=202, openapi_extra=roles.ADMIN_OF_ALL_SITES)
def begin_reference_photo(backend: BackendDep, caller: CallerDep) -> TaskOut:
    """Upload a reference photo for a job template. The task's result is a `reference` with no places yet."""
    return TaskOut.of(backend.blobs, references.begin_reference_photo(backend, caller))


class PictureOut(BaseModel):
    url: str | None = Field(description="Signed afresh on every request, and good for half an hour.")


@router.get("/job-templates/photos/{photo}", openapi_extra=roles.CAPTURE)
def get_reference_photo(
    backend: BackendDep, caller: CallerDep, photo: Annotated[str, Path(pattern=PHOTO_PATTERN)]
) -> PictureOut:
    """Get the address of a template's reference photo."""
    return PictureOut(url=picture_url(backend.blobs, references.picture_key_of(backend, caller, photo)))


@router.get("/job-templates/{template_id}", response_model_exclude_none=True, openapi_extra=roles.CAPTURE)
def get_template(backend: BackendDep, caller: CallerDep, template_id: PathId, version: Version = None) -> Template:
    """Read a job template, as a file that can be kept, edited and posted back."""
    return templates.get_template(backend, caller, template_id, version)


@router.patch("/job-templates/{template_id}", openapi_extra=roles.ADMIN_OF_ALL_SITES)
def retire_template(backend: BackendDep, caller: CallerDep, template_id: PathId, change: Retirement) -> Retirement:
    """Retire a job template, so that it starts no more jobs, or bring it back."""
    templates.retire_template(backend, caller, template_id, retired=change.retired)
    return change


@router.get("/job-templates/{template_id}/versions", openapi_extra=roles.CAPTURE)
def list_versions(backend: BackendDep, caller: CallerDep, template_id: PathId) -> list[TemplateVersion]:
    """List the versions of a job template."""
    return templates.list_versions(backend, caller, template_id)


# Manuals


@manuals_router.post("/manuals", status_code=202, openapi_extra=roles.CAPTURE)
def begin_manual(backend: BackendDep, caller: CallerDep, new: NewManual) -> TaskOut:
    """Add a manual by search, address or upload.

    The task's result is the manual, whose `id` is a new job's `manual_id`.
    """
    return TaskOut.of(backend.blobs, manuals.begin_manual(backend, caller, new))


@manuals_router.get("/manuals/{manual_id}", openapi_extra=roles.CAPTURE)
def get_manual(backend: BackendDep, caller: CallerDep, manual_id: PathId) -> Manual:
    """Read a manual's title, source and number of pages."""
    return manuals.get_manual(backend, caller, manual_id)
