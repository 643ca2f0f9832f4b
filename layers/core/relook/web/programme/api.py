"""The API for inspection routes, and for the overview of the programme."""

from typing import Annotated

from fastapi import APIRouter, Query

from relook.assets import route_rounds
from relook.assets.overview import overview_of
from relook.platform.inputs import SiteName
from relook.programme import inspection_routes
from relook.programme.coverage_figures import Month
from relook.programme.inspection_routes import InspectionRouteChanges, NewInspectionRoute
from relook.web import roles
from relook.web.dependencies import BackendDep, CallerDep, PathId
from relook.web.programme.shapes import FullInspectionRouteOut, InspectionRouteOut, OverviewOut

router = APIRouter(tags=["programme"])

SiteQuery = Annotated[SiteName | None, Query(description="Empty for what has no site.")]
MonthQuery = Annotated[Month | None, Query(description="Such as 2027-03. The default is the present one.")]


@router.get("/inspection-routes", openapi_extra=roles.CAPTURE)
def list_inspection_routes(backend: BackendDep, caller: CallerDep, site: SiteQuery = None) -> list[InspectionRouteOut]:
    """List the inspection routes, your own first."""
    return [InspectionRouteOut.of(each) for each in route_rounds.route_summaries(backend, caller, site)]


@router.post("/inspection-routes", status_code=201, openapi_extra=roles.ADMIN)
def create_inspection_route(backend: BackendDep, caller: CallerDep, new: NewInspectionRoute) -> FullInspectionRouteOut:
    """Add a route. Its views are then due on its days, whatever their own intervals are."""
    return get_inspection_route(backend, caller, inspection_routes.create_route(backend, caller, new).id)


@router.get("/inspection-routes/{route_id}", openapi_extra=roles.CAPTURE)
def get_inspection_route(backend: BackendDep, caller: CallerDep, route_id: PathId) -> FullInspectionRouteOut:
    """Read a route with its stops."""
    route = inspection_routes.get_route(backend, caller, route_id)
    return FullInspectionRouteOut.of_details(route_rounds.route_details(backend, route))


@router.patch("/inspection-routes/{route_id}", openapi_extra=roles.ADMIN)
def change_inspection_route(
    backend: BackendDep, caller: CallerDep, route_id: PathId, changes: InspectionRouteChanges
) -> FullInspectionRouteOut:
    """Change a route's name, owner, schedule or stops. What has been counted stays as it is."""
    inspection_routes.change_route(backend, caller, route_id, changes)
    return get_inspection_route(backend, caller, route_id)


@router.delete("/inspection-routes/{route_id}", status_code=204, openapi_extra=roles.ADMIN)
def delete_inspection_route(backend: BackendDep, caller: CallerDep, route_id: PathId) -> None:
    """Delete a route. Its views go back to their own intervals."""
    inspection_routes.delete_route(backend, caller, route_id)


@router.get("/overview", openapi_extra=roles.REVIEW)
def get_overview(
    backend: BackendDep, caller: CallerDep, site: SiteQuery = None, month: MonthQuery = None
) -> OverviewOut:
    """Read how many inspections were on time, the ages of open findings, and the views with needless reviews."""
    return OverviewOut.of(overview_of(backend, caller, site, month))
