"""Where assets and jobs meet: an asset's jobs, and the findings that a phone can repair with no signal."""

from datetime import datetime
from itertools import islice

from fastapi import APIRouter
from pydantic import Field

from relook.assets import findings
from relook.assets.findings import FindingSearch
from relook.checks.lookup import get_subject
from relook.checks.records.asset_jobs import JobStatus, jobs_of_asset
from relook.checks.wording import JOB_STATUS_LABELS, kind_name
from relook.jobs import details, steps
from relook.jobs.records.jobs import Job, State
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.paging import Window
from relook.web import roles
from relook.web.dependencies import BackendDep, CallerDep, PathId
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape, picture_url

api = APIRouter(tags=["jobs"])

MAX_LISTED = 30  # of each: the caller's jobs, the caller's findings, and the most severe findings


class AssetJobOut(Shape):
    """A job in its asset's list."""

    id: str
    finding_id: str
    title: str
    status: JobStatus
    status_tone: str
    status_text: TranslatedStr
    person: str
    created_at: datetime
    signed_off_by: str


class RepairOut(Shape):
    """An open finding, or one of the caller's simple jobs, as a phone keeps it."""

    title: str
    finding_id: str
    mine: bool = Field(description="The caller owns the finding, or opened the job.")
    ghost_url: str | None = Field(description="The picture to line the photos up with.")
    job_id: str = Field(default="", description="Empty for a finding that the caller has no job for.")
    state: State = State.NEEDS_PHOTO
    remark: TranslatedStr = Field(default="", description="Why its last photo was sent back, or who else is at it.")


@api.get("/subjects/{subject_id}/jobs", openapi_extra=roles.CAPTURE)
def list_asset_jobs(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> list[AssetJobOut]:
    """List an asset's jobs, newest first."""
    jobs = jobs_of_asset(backend.store, get_subject(backend, caller, subject_id).id)
    labelled = ((job, JOB_STATUS_LABELS[job.status]) for job in jobs)
    return [AssetJobOut.like(job, status_tone=label.tone, status_text=label.text) for job, label in labelled]


@api.get("/repairs", openapi_extra=roles.CAPTURE)
def list_repairs(backend: BackendDep, caller: CallerDep) -> list[RepairOut]:
    """List the caller's simple jobs that are under way, their open findings, and the most severe of the others."""
    entries = islice(steps.jobs_under_way(backend, caller), MAX_LISTED)
    jobs = (steps.get_job(backend, caller, entry.id) for entry in entries)
    repairs = [_of_job(backend, caller, job) for job in jobs if job.simple]
    for search in (FindingSearch(mine=True), FindingSearch()):
        for asset, view, finding in findings.list_findings(backend, caller, Window(limit=MAX_LISTED), search).items:
            if view.retired or any(repair.finding_id == finding.id for repair in repairs):
                continue
            others = (job for job in jobs_of_asset(backend.store, asset.id, finding.id) if not job.status.is_over)
            repairs.append(
                RepairOut(
                    title=f"{asset.name} · {view.name} · {kind_name(finding.kind)}",
                    finding_id=finding.id,
                    mine=finding.owner_id == caller.person.id,
                    ghost_url=picture_url(backend.blobs, view.picture_key),
                    remark=next((Message("{who} has a job open for this.", who=job.person) for job in others), ""),
                )
            )
    return repairs


def _of_job(backend: Backend, caller: Caller, job: Job) -> RepairOut:
    found = details.job_details(backend, caller, job)
    refusal = found.sent_back.refusal if found.sent_back else None
    return RepairOut(
        title=job.title,
        finding_id=job.finding_id,
        mine=True,
        ghost_url=picture_url(backend.blobs, found.ghost_key),
        job_id=job.id,
        state=job.state,
        remark=refusal.instruction if refusal else "",
    )
