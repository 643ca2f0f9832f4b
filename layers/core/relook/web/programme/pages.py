"""The pages for inspection routes, and the overview of the programme."""

from fastapi import APIRouter, Request, Response

from relook.platform.access import Caller, everyone
from relook.platform.backends import Backend
from relook.platform.records.people import Access
from relook.platform.sites import time_zone_of
from relook.programme.coverage_figures import months_after
from relook.programme.inspection_routes import MAX_STOPS
from relook.web.dependencies import BackendDep, CallerDep, PathId
from relook.web.programme import api
from relook.web.programme.api import MonthQuery, SiteQuery
from relook.web.programme.shapes import FullInspectionRouteOut
from relook.web.rendering import render

router = APIRouter()


@router.get("/routes")
def inspection_routes_page(request: Request, backend: BackendDep, caller: CallerDep) -> Response:
    return render(request, "inspection_routes", routes=api.list_inspection_routes(backend, caller))


@router.get("/routes/new")
def new_inspection_route_page(request: Request, backend: BackendDep, caller: CallerDep) -> Response:
    caller.require(Access.ADMIN)
    return _editor(request, backend, caller, None)


@router.get("/routes/{route_id}")
def inspection_route_page(request: Request, backend: BackendDep, caller: CallerDep, route_id: PathId) -> Response:
    return render(request, "inspection_route", route=api.get_inspection_route(backend, caller, route_id))


@router.get("/routes/{route_id}/edit")
def edit_inspection_route_page(request: Request, backend: BackendDep, caller: CallerDep, route_id: PathId) -> Response:
    caller.require(Access.ADMIN)
    return _editor(request, backend, caller, api.get_inspection_route(backend, caller, route_id))


def _editor(request: Request, backend: Backend, caller: Caller, route: FullInspectionRouteOut | None) -> Response:
    site, now = route.site if route else caller.person.site, backend.now()
    owner_id = route.owner_id if route else ""
    known = (each for each in everyone(backend) if caller.person.covers(each.site) or each.id == owner_id)
    may_own = (each for each in known if each.active(now) and (route is None or each.covers(site)))
    return render(
        request,
        "inspection_route_editor",
        route=route,
        owners=sorted(may_own, key=lambda person: person.name.casefold()),
        today=now.astimezone(time_zone_of(backend.store, site)).date(),
        max_stops=MAX_STOPS,
    )


@router.get("/overview")
def overview_page(
    request: Request, backend: BackendDep, caller: CallerDep, site: SiteQuery = None, month: MonthQuery = None
) -> Response:
    overview = api.get_overview(backend, caller, site, month)
    shown, present = overview.coverage.month, f"{backend.now():%Y-%m}"
    return render(
        request,
        "overview",
        overview=overview,
        at=site,
        month_before=months_after(shown, -1) if shown > f"{overview.coverage.since:%Y-%m}" else None,
        month_after=months_after(shown, 1) if shown < present else None,
    )
