"""The API and the pages for reporting damage, and for looking new baselines over for damage that is there already."""

from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from relook.assets import reporting
from relook.assets.reporting import NewDamageReport
from relook.checks import lookup
from relook.platform.paging import Window
from relook.web import roles
from relook.web.assets import api as assets_api
from relook.web.assets.shapes import NamedViewOut
from relook.web.checks.api import check_out
from relook.web.checks.shapes import CheckOut
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.rendering import render
from relook.web.shapes import PageOut, paged

api = APIRouter(tags=["findings"])
pages = APIRouter()

FIRST_PHOTOS_SHOWN = 12


@api.post("/checks/{check_id}/findings", status_code=201, openapi_extra=roles.CAPTURE)
def report_damage(backend: BackendDep, caller: CallerDep, check_id: PathId, new: NewDamageReport) -> CheckOut:
    """Raise a finding on a check's photo. For a baseline's photo, use the baseline's `check_id`.

    The answer is a new check. A reviewer's ends with a `finding_id`, and anyone else's goes to review first.
    Sending this again gives the same check.
    """
    return check_out(backend, reporting.report_damage(backend, caller, check_id, new))


@api.get("/first-photos", openapi_extra=roles.REVIEW)
def list_first_photos(backend: BackendDep, caller: CallerDep, window: PagingDep) -> PageOut[NamedViewOut]:
    """List the views whose new baseline is yet to be looked over for damage. Accepting it takes a view off the list."""
    return paged(reporting.list_first_photos(backend, caller, window), partial(assets_api.new_baseline_out, backend))


@pages.get("/checks/{check_id}/report")
def report_page(request: Request, backend: BackendDep, caller: CallerDep, check_id: PathId) -> Response:
    check = reporting.reportable_check(backend, caller, check_id)
    subject = assets_api.get_subject(backend, caller, check.subject_id)
    view = next(view for view in subject.views if view.id == check.view_id)
    return render(request, "report_damage", check=check_out(backend, check), subject=subject, view=view)


@pages.get(assets_api.VIEW + "/report")
def baseline_report_page(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> Response:
    view = lookup.get_view(backend, caller, subject_id, view_id)
    photo = lookup.baseline_of(backend.store, view, view.baseline).references[0]
    return RedirectResponse(f"/checks/{photo.check_id}/report", 303)


@pages.get("/first-photos")
def first_photos_page(request: Request, backend: BackendDep, caller: CallerDep, window: PagingDep) -> Response:
    page = list_first_photos(backend, caller, Window(window.cursor, FIRST_PHOTOS_SHOWN))
    subjects = {each.view.subject_id for each in page.items}
    findings = [finding for each in subjects for finding in assets_api.get_subject(backend, caller, each).findings]
    return render(request, "first_photos", page=page, findings=findings)
