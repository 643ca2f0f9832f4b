"""Inspection routes with what is due on them, for their pages and for the round."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from zoneinfo import ZoneInfo

from relook.assets.round import AHEAD_DAYS, DueState, due_state, overdue_among
from relook.assets.search import DueSearch, due_entries
from relook.checks.records.subjects import Subject, View
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.paging import Window
from relook.platform.records import ListPage, find, load, scan
from relook.platform.records.people import PEOPLE, Person
from relook.programme.inspection_routes import StopDetails, get_route, list_routes, stops_of
from relook.programme.records import InspectionRoute, InspectionRouteEntry


@dataclass(frozen=True)
class RouteSummary:
    route: InspectionRoute | InspectionRouteEntry
    owner: str
    owner_has_access: bool
    next_day: date  # today, or later
    due: int  # stops, the overdue ones among them
    overdue: int


@dataclass(frozen=True)
class RouteDetails:
    summary: RouteSummary
    revision: int
    stops: list[tuple[StopDetails, DueState]]


def route_summaries(backend: Backend, caller: Caller, site: str | None) -> list[RouteSummary]:
    routes = list_routes(backend, caller, site)
    entries = [entry for entry in due_entries(backend, caller, DueSearch(site)) if entry.route_id]
    due = Counter(entry.route_id for entry in entries)
    overdue = Counter(entry.route_id for entry in overdue_among(backend.store, entries, backend.now()))
    people = {person.id: person for person in scan(backend.store, Person, PEOPLE)}
    return [_summary(backend, each, people.get(each.owner_id), due[each.id], overdue[each.id]) for each in routes]


def route_details(backend: Backend, route: InspectionRoute) -> RouteDetails:
    store = backend.store
    stops = [(stop, due_state(store, stop.view, backend.now())) for stop in stops_of(store, route)]
    states = Counter(state for _stop, state in stops)
    owner, due = find(store, Person, Person.at(route.owner_id)), len(stops) - states[DueState.NOT_DUE]
    return RouteDetails(_summary(backend, route, owner, due, states[DueState.OVERDUE]), route.revision, stops)


def _summary(
    backend: Backend, route: InspectionRoute | InspectionRouteEntry, owner: Person | None, due: int, overdue: int
) -> RouteSummary:
    now = backend.now()
    return RouteSummary(
        route,
        owner=owner.name if owner else "",
        owner_has_access=bool(owner and owner.active(now) and owner.covers(route.site)),
        next_day=next(route.schedule.days_from(now.astimezone(ZoneInfo(route.time_zone)).date())),
        due=due,
        overdue=overdue,
    )


def own_routes(backend: Backend, caller: Caller, site: str | None) -> list[InspectionRoute]:
    ids = (each.id for each in list_routes(backend, caller, site) if each.owner_id == caller.person.id)
    return [get_route(backend, caller, route_id) for route_id in ids]


def due_in_order(
    backend: Backend, caller: Caller, routes: Sequence[InspectionRoute], window: Window
) -> ListPage[tuple[Subject, View]]:
    """The stops of these routes that are due within a day, in the order of the walk."""
    if not (window.cursor or "0").isdecimal() or len(window.cursor) > 9:
        raise Invalid("The cursor is not one of this list's.")
    due = {(each.subject_id, each.view_id) for each in due_entries(backend, caller, DueSearch(within_days=AHEAD_DAYS))}
    stops = [stop for route in routes for stop in route.stops]
    # The cursor counts all stops, so that a stop which is done meanwhile moves no other off the next page.
    places = [place for place in range(int(window.cursor or 0), len(stops)) if stops[place] in due]
    shown, rest = [stops[place] for place in places[: window.limit]], places[window.limit :]
    store = backend.store
    pairs = [(load(store, Subject, Subject.at(stop.subject_id)), load(store, View, View.at(*stop))) for stop in shown]
    return ListPage(pairs, str(rest[0]) if rest else None)
