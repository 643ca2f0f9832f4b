"""Assets, their settings and zones, and what is due."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from relook.assets import register
from relook.assets.findings import list_findings
from relook.assets.search import EVERY_ASSET
from relook.checks.records.subjects import Use, policy_of
from relook.checks.reviewing import list_queue
from relook.platform.records.people import Access
from relook.web.api import samples as samples_api
from relook.web.api import subjects as subjects_api
from relook.web.api.subjects import VIEW
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.pages import GLANCE
from relook.web.rendering import render
from relook.web.searching import DueSearched, Searched

router = APIRouter()

_HOMES = {Use.JOB: "/jobs", Use.PART: "/parts"}


@router.get("/")
def subjects_page(
    request: Request, backend: BackendDep, caller: CallerDep, window: Paging, wanted: Searched
) -> Response:
    page = subjects_api.list_subjects(backend, caller, window, wanted)
    home = wanted == EVERY_ASSET and not window.cursor
    return render(
        request,
        "subjects",
        subjects=page,
        wanted=wanted,
        home=home,
        walks={each.id: samples_api.walk_of(backend, caller, each) for each in page.items if not each.retired_at},
        queue=list_queue(backend, caller, GLANCE) if home and caller.has(Access.REVIEW) else None,
        findings=list_findings(backend, caller, GLANCE) if home else None,
        due=register.list_due(backend, caller, GLANCE) if home else None,
    )


@router.get("/subjects/new")
def new_subject_page(request: Request, caller: CallerDep) -> Response:
    caller.require(Access.ADMIN)
    return render(request, "new_subject")


@router.get("/subjects/{subject_id}")
def subject_page(request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId) -> Response:
    subject = subjects_api.get_subject(backend, caller, subject_id)
    if subject.deleting:
        return render(request, "subject_deleting", subject=subject)
    if home := _HOMES.get(subject.use):
        return RedirectResponse(f"{home}/{subject.id}", 303)
    return render(request, "subject", subject=subject, walk=samples_api.walk_of(backend, caller, subject))


@router.get("/subjects/{subject_id}/settings")
def subject_settings_page(request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId) -> Response:
    subject = register.changeable_asset(backend, caller, subject_id)
    return render(request, "subject_settings", subject=subject, inherited=subjects_api.default_thresholds(caller))


@router.get(VIEW + "/settings")
def view_settings_page(
    request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId
) -> Response:
    subject = register.changeable_asset(backend, caller, subject_id)
    view = subjects_api.get_view(backend, caller, subject_id, view_id)
    inherited = policy_of(subject.policy).model_dump(mode="json")
    return render(request, "view_settings", subject=subject, view=view, inherited=inherited)


@router.get(VIEW + "/zones")
def zones_page(
    request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId
) -> Response:
    subject = register.changeable_asset(backend, caller, subject_id)
    return render(
        request, "view_zones", subject=subject, view=subjects_api.get_view(backend, caller, subject_id, view_id)
    )


@router.get("/due")
def due_page(request: Request, backend: BackendDep, caller: CallerDep, window: Paging, which: DueSearched) -> Response:
    return render(request, "due", due=subjects_api.list_due(backend, caller, window, which), which=which)
