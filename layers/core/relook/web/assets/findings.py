"""The API and the pages for findings."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from relook.assets import details, finding_changes, findings
from relook.assets.finding_changes import FindingChanges
from relook.assets.findings import FindingSearch
from relook.assets.records import Finding
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.web import roles
from relook.web.assets import plots
from relook.web.assets.shapes import FindingOut, FullFindingOut
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.rendering import render
from relook.web.repairs import list_asset_jobs
from relook.web.shapes import PageOut, paged, picture_url

api = APIRouter(tags=["findings"])
pages = APIRouter()

FindingSearchDep = Annotated[FindingSearch, Depends()]


def finding_out(backend: Backend, caller: Caller, finding: Finding) -> FullFindingOut:
    return FullFindingOut.of_details(backend.blobs, details.finding_details(backend, caller, finding))


@api.get("/findings", openapi_extra=roles.CAPTURE)
def list_findings(
    backend: BackendDep, caller: CallerDep, window: PagingDep, choice: FindingSearchDep
) -> PageOut[FindingOut]:
    """List open findings, most severe first. With `ended`, the closed and withdrawn ones, latest first."""
    page, is_overdue = findings.list_findings(backend, caller, window, choice), findings.overdue_test(backend)
    return paged(page, lambda row: FindingOut.of(*row, overdue=is_overdue(row[2])))


@api.get("/findings/{finding_id}", openapi_extra=roles.CAPTURE)
def get_finding(backend: BackendDep, caller: CallerDep, finding_id: PathId) -> FullFindingOut:
    """Read a finding, with its growth, its updates and its pictures."""
    return finding_out(backend, caller, findings.get_finding(backend, caller, finding_id))


@api.get(
    "/findings/{finding_id}/picture",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}},
    openapi_extra=roles.CAPTURE,
)
def get_finding_picture(backend: BackendDep, caller: CallerDep, finding_id: PathId) -> Response:
    """Get a finding's marked picture, as a JPEG. This address lasts, and needs a key."""
    return Response(findings.read_picture(backend, caller, finding_id), media_type="image/jpeg")


@api.patch("/findings/{finding_id}", openapi_extra=roles.REVIEW)
def change_finding(
    backend: BackendDep, caller: CallerDep, finding_id: PathId, changes: FindingChanges
) -> FullFindingOut:
    """Set a finding's owner, status, kind, severity, due date or work order, or add a note.

    Its owner may add a note or a work order and mark it planned, whatever their role. To close it, begin a check with
    `closes`. To reopen it, set `open` with a note.
    """
    return finding_out(backend, caller, finding_changes.change_finding(backend, caller, finding_id, changes))


@pages.get("/findings")
def findings_page(
    request: Request, backend: BackendDep, caller: CallerDep, window: PagingDep, choice: FindingSearchDep
) -> Response:
    return render(request, "findings", findings=list_findings(backend, caller, window, choice), choice=choice)


@pages.get("/findings/{finding_id}")
def finding_page(request: Request, backend: BackendDep, caller: CallerDep, finding_id: PathId) -> Response:
    found = details.finding_details(backend, caller, findings.get_finding(backend, caller, finding_id))
    finding = FullFindingOut.of_details(backend.blobs, found)
    sizes = [(size.captured_at, 100 * size.area_share) for size in finding.sizes]
    # No growth was confirmed since, so the line runs level to the last inspection.
    until = finding.closure.at if finding.closure else finding.inspected_at
    return render(
        request,
        "finding",
        finding=finding,
        facts=findings.facts_of(found.finding),
        history=findings.history_of(found.finding, found.notes),
        jobs=[job for job in list_asset_jobs(backend, caller, finding.subject_id) if job.finding_id == finding.id],
        baseline_url=picture_url(backend.blobs, found.view.picture_key),
        growth=plots.plot(sizes, until=until),
    )
