from functools import partial

from fastapi import APIRouter

from relook.jobs import answers, closeout, planner, planning, steps
from relook.jobs.answers import Abandonment, Alarm, StepAnswer
from relook.jobs.planner import Replan
from relook.jobs.steps import AtStep, Marks, NewJob
from relook.web.context import BackendDep, CallerDep, Paging, PathId, Reviewer
from relook.web.shapes import PageOut, paged
from relook.web.shapes.jobs import JobOut, JobSummaryOut, ProgressOut, QuestionOut, waiting_checks
from relook.web.shapes.tasks import TaskOut

router = APIRouter(tags=["jobs"])


@router.get("/jobs")
def list_jobs(backend: BackendDep, caller: CallerDep, window: Paging) -> PageOut[JobSummaryOut]:
    """Those under way first, and the newest first."""
    return paged(steps.list_jobs(backend, caller, window), partial(JobSummaryOut.of_entry, backend))


@router.post("/jobs", status_code=201)
def create_job(backend: BackendDep, caller: CallerDep, new: NewJob) -> JobOut:
    """Send its photos as checks, with the job's id as `subject_id`."""
    return JobOut.of(backend, caller, steps.create_job(backend, caller, new))


@router.get("/jobs/{job_id}")
def get_job(backend: BackendDep, caller: CallerDep, job_id: PathId) -> JobOut:
    return JobOut.of(backend, caller, steps.get_job(backend, caller, job_id))


@router.get("/jobs/{job_id}/progress")
def get_progress(backend: BackendDep, caller: CallerDep, job_id: PathId) -> ProgressOut:
    """For polling."""
    job = steps.get_job(backend, caller, job_id)
    return ProgressOut.of_job(job, waiting_checks(backend, job))


@router.post("/jobs/{job_id}/plan")
def replan(backend: BackendDep, caller: CallerDep, job_id: PathId, new: Replan) -> JobOut:
    """A plan for what is left, from a template or from the model."""
    return JobOut.of(backend, caller, planner.replan(backend, caller, job_id, new))


@router.delete("/jobs/{job_id}/planning")
def stop_planning(backend: BackendDep, caller: CallerDep, job_id: PathId) -> JobOut:
    """Stop waiting for the model's plan. An earlier plan stays."""
    return JobOut.of(backend, caller, planning.stop_planning(backend, caller, job_id))


@router.put("/jobs/{job_id}/zones")
def mark(backend: BackendDep, caller: CallerDep, job_id: PathId, marks: Marks) -> JobOut:
    return JobOut.of(backend, caller, steps.mark(backend, caller, job_id, marks))


@router.post("/jobs/{job_id}/attest")
def attest(backend: BackendDep, caller: CallerDep, job_id: PathId, at: AtStep) -> JobOut:
    """Say that a step which no photo can show is done."""
    return JobOut.of(backend, caller, steps.attest(backend, caller, job_id, at.step))


@router.post("/jobs/{job_id}/advance")
def advance(backend: BackendDep, caller: CallerDep, job_id: PathId, at: AtStep) -> JobOut:
    """Go on from a proved step. Otherwise 409, with what stands in the way."""
    return JobOut.of(backend, caller, steps.advance(backend, caller, job_id, at.step))


@router.post("/jobs/{job_id}/back")
def go_back(backend: BackendDep, caller: CallerDep, job_id: PathId, at: AtStep) -> JobOut:
    return JobOut.of(backend, caller, steps.go_back(backend, caller, job_id, at.step))


@router.post("/jobs/{job_id}/alarm")
def raise_alarm(backend: BackendDep, caller: CallerDep, job_id: PathId, alarm: Alarm) -> JobOut:
    """Something is wrong: stop the job until a reviewer clears it."""
    return JobOut.of(backend, caller, answers.raise_alarm(backend, caller, job_id, alarm))


@router.post("/jobs/{job_id}/abandon")
def abandon(backend: BackendDep, caller: CallerDep, job_id: PathId, why: Abandonment) -> JobOut:
    return JobOut.of(backend, caller, answers.abandon(backend, caller, job_id, why))


@router.post("/jobs/{job_id}/closeout", status_code=202)
def start_closeout(backend: BackendDep, caller: CallerDep, job_id: PathId) -> TaskOut:
    """The PDF of a job that is over, as a task."""
    return TaskOut.of(backend, closeout.start_closeout(backend, caller, job_id))


@router.get("/reviews/{check_id}/job")
def get_question(backend: BackendDep, caller: Reviewer, check_id: PathId) -> QuestionOut:
    review, check, _ = answers.get_question(backend, caller, check_id)
    return QuestionOut.of(backend, caller, review, check)


@router.post("/reviews/{check_id}/job")
def answer(backend: BackendDep, caller: Reviewer, check_id: PathId, new: StepAnswer) -> QuestionOut:
    """Answer a job's checklist."""
    answers.answer(backend, caller, check_id, new)
    return get_question(backend, caller, check_id)
