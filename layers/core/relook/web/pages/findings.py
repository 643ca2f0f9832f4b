"""Findings."""

from fastapi import APIRouter, Request, Response

from relook.web import plots
from relook.web.api import findings as findings_api
from relook.web.api.findings import Chosen
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.rendering import render

router = APIRouter()


@router.get("/findings")
def findings_page(request: Request, backend: BackendDep, caller: CallerDep, window: Paging, choice: Chosen) -> Response:
    findings = findings_api.list_findings(backend, caller, window, choice)
    return render(request, "findings", findings=findings, choice=choice)


@router.get("/findings/{finding_id}")
def finding_page(request: Request, backend: BackendDep, caller: CallerDep, finding_id: PathId) -> Response:
    finding = findings_api.get_finding(backend, caller, finding_id)
    sizes = [(size.captured_at, 100 * size.area_share) for size in finding.sizes]
    # No growth was confirmed since, so the line runs level to the last inspection.
    until = finding.closure.at if finding.closure else finding.inspected_at
    return render(request, "finding", finding=finding, growth=plots.plot(sizes, until=until))
