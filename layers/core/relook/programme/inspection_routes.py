"""Adding, changing and reading inspection routes, and keeping their views on their schedules."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import Field

from relook.checks.records.schedules import OnRoute, Schedule
from relook.checks.records.subjects import Subject, Use, View
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.errors import Invalid, NotFound, TooLate
from relook.platform.inputs import Id, Name, SiteName, search_form
from relook.platform.paging import at_site
from relook.platform.records import Value, find, new_id, retrying, save, scan
from relook.platform.records.people import Access, Person
from relook.platform.sites import site_to_save, site_to_show, time_zone_of
from relook.programme.records import INSPECTION_ROUTES, InspectionRoute, InspectionRouteEntry, Stop

MAX_STOPS = 200  # a day's walk, and one answer to a phone
_VIEWS_AT_ONCE = 25  # with their list entries, they fit one transaction


class NewStop(Value):
    subject_id: Id
    view_id: Id | None = Field(default=None, description="Null for each of the asset's views in use.")


NewStops = Annotated[tuple[NewStop, ...], Field(max_length=MAX_STOPS, description="In the order of the walk.")]


class NewInspectionRoute(Value):
    name: Name
    site: SiteName = Field(default="", description="All of its assets are there.")
    owner_id: Id = Field(description="The person who is to walk it.")
    schedule: Schedule
    stops: NewStops


class InspectionRouteChanges(Value):
    """What is left out stays as it is."""

    name: Name | None = None
    owner_id: Id | None = None
    schedule: Schedule | None = None
    stops: NewStops | None = None
    on_revision: int | None = Field(default=None, description="Refuse unless this is still the route's `revision`.")


@dataclass(frozen=True)
class StopDetails:
    position: int  # from 1
    subject: Subject
    view: View


def list_routes(backend: Backend, caller: Caller, site: str | None = None) -> list[InspectionRouteEntry]:
    """The routes that the caller may see: their own first, and then by site and name."""
    caller.require(Access.CAPTURE)
    site = site_to_show(backend.store, caller, site)
    routes = (each for each in all_routes(backend.store) if site in (None, each.site))
    return sorted(
        routes, key=lambda each: (each.owner_id != caller.person.id, *map(search_form, (each.site, each.name)))
    )


def all_routes(store: Store) -> Iterator[InspectionRouteEntry]:
    return scan(store, InspectionRouteEntry, INSPECTION_ROUTES, first_read=1000)


def find_route(store: Store, route_id: str) -> InspectionRoute | None:
    return find(store, InspectionRoute, InspectionRoute.at(route_id))


def get_route(backend: Backend, caller: Caller, route_id: str) -> InspectionRoute:
    caller.require(Access.CAPTURE)
    route = find_route(backend.store, route_id)
    if route is None or not caller.person.covers(route.site):
        raise NotFound("There is no such route.")
    return route


def stops_of(store: Store, route: InspectionRoute) -> Iterator[StopDetails]:
    """The route's stops in order, the retired ones too."""
    for position, stop in enumerate(route.stops, 1):
        subject, view = find(store, Subject, Subject.at(stop.subject_id)), find(store, View, View.at(*stop))
        if subject and view and subject.site == route.site:
            yield StopDetails(position, subject, view)


def create_route(backend: Backend, caller: Caller, new: NewInspectionRoute) -> InspectionRoute:
    caller.require(Access.ADMIN)
    site = site_to_save(backend.store, caller, site_to_show(backend.store, caller, new.site or None) or "")
    blank = InspectionRoute(
        id=new_id(),
        name="",
        site=site,
        owner_id="",
        schedule=new.schedule,
        time_zone="UTC",
        scheduled_on=backend.now().date(),
        stops=(),
        revision=0,
    )
    changes = InspectionRouteChanges(name=new.name, owner_id=new.owner_id, stops=new.stops)
    save(backend.store, _rescheduled(backend, _changed(backend, blank, changes)))
    spread(backend.store, blank.id)
    return get_route(backend, caller, blank.id)


def change_route(backend: Backend, caller: Caller, route_id: str, changes: InspectionRouteChanges) -> InspectionRoute:
    caller.require(Access.ADMIN)

    def attempt() -> None:
        route = get_route(backend, caller, route_id)
        if changes.on_revision not in (None, route.revision):
            raise TooLate("Someone has changed this route's stops meanwhile. Open it again in another tab to compare.")
        save(backend.store, _changed(backend, route, changes))

    retrying(attempt)
    spread(backend.store, route_id)
    return get_route(backend, caller, route_id)


def delete_route(backend: Backend, caller: Caller, route_id: str) -> None:
    """Deletes a route. Its views go back to their own intervals, and what was counted stays."""
    caller.require(Access.ADMIN)

    def attempt() -> None:
        route = _with_stops(get_route(backend, caller, route_id), ())
        save(backend.store, route.but(deleting=True, is_spreading=True))

    retrying(attempt)
    spread(backend.store, route_id)


def _changed(backend: Backend, route: InspectionRoute, changes: InspectionRouteChanges) -> InspectionRoute:
    before = (route.schedule, set(route.stops))
    if changes.name and changes.name != route.name:
        _require_free_name(backend.store, route, changes.name)
        route = route.but(name=changes.name)
    if changes.owner_id and changes.owner_id != route.owner_id:
        owner = find(backend.store, Person, Person.at(changes.owner_id))
        if not (owner and owner.active(backend.now()) and owner.covers(route.site)):
            raise Invalid("Choose someone who has access to the route's site.", field="owner_id")
        route = route.but(owner_id=owner.id)
    if changes.schedule:
        route = route.but(schedule=changes.schedule)
    if changes.stops is not None:
        route = _with_stops(route, _valid_stops(backend.store, route, changes.stops))
    return route if (route.schedule, set(route.stops)) == before else _rescheduled(backend, route)


def _rescheduled(backend: Backend, route: InspectionRoute) -> InspectionRoute:
    zone = time_zone_of(backend.store, route.site)
    return route.but(time_zone=str(zone), scheduled_on=backend.now().astimezone(zone).date(), is_spreading=True)


def _with_stops(route: InspectionRoute, stops: Sequence[Stop]) -> InspectionRoute:
    dropped = tuple(sorted({*route.dropped, *route.stops} - set(stops)))
    revision = route.revision + (tuple(stops) != route.stops)
    return route.but(stops=stops, dropped=dropped, revision=revision, is_spreading=route.is_spreading or bool(dropped))


def _require_free_name(store: Store, route: InspectionRoute, name: str) -> None:
    others = (each for each in all_routes(store) if each.site == route.site and each.id != route.id)
    if any(search_form(each.name) == search_form(name) for each in others):
        raise Invalid(Message("This site has a route named {name} already.", name=name), field="name")


def _valid_stops(store: Store, route: InspectionRoute, asked: Sequence[NewStop]) -> list[Stop]:
    stops: list[Stop] = []
    for number, each in enumerate(asked, 1):
        subject = find(store, Subject, Subject.at(each.subject_id))
        is_here = subject and subject.site == route.site and subject.use is Use.ASSET and not subject.deleting
        views = sorted(scan(store, View, View.at(each.subject_id)) if is_here else (), key=lambda view: view.created_at)
        views = [view for view in views if (view.id == each.view_id if each.view_id else not view.retired)]
        if subject is None or not views:
            raise Invalid(Message("Stop {n} is no view of an asset at the route's site.", n=number), field="stops")
        for view in views:
            name = f"{subject.name} · {view.name}"
            if (stop := Stop(subject.id, view.id)) in stops:
                raise Invalid(Message("{name} is on the route twice.", name=name), field="stops")
            if view.on_route and view.on_route.id != route.id and (other := find_route(store, view.on_route.id)):
                taken = Message("{name} is on the route {route}. Take it off there first.", name=name, route=other.name)
                raise Invalid(taken, field="stops")
            stops.append(stop)
    if len(stops) > MAX_STOPS:
        raise Invalid(Message("A route has at most {most} stops.", most=MAX_STOPS), field="stops")
    return stops


def spread(store: Store, route_id: str) -> None:
    """Brings the route's views in line with it, if it has changed. What is cut short, the sweep does again."""
    retrying(partial(_spread, store, route_id))


def _spread(store: Store, route_id: str) -> None:
    route = find_route(store, route_id)
    if route is None or not route.is_spreading:
        return
    kept, changed = [], []
    for stop in (*route.stops, *route.dropped):
        view = find(store, View, View.at(*stop))
        if view is None or (view.on_route and view.on_route.id != route.id):  # another route came first
            continue
        on_route = None if stop in route.dropped else _on_route(route, view.on_route)
        kept += [stop] if on_route else []
        changed += [view.but(on_route=on_route)] if on_route != view.on_route else []
    for first in range(0, len(changed), _VIEWS_AT_ONCE):
        save(store, *changed[first : first + _VIEWS_AT_ONCE], unchanged=[route])
    if route.deleting:
        save(store, delete=[route])
    else:
        save(store, _with_stops(route, kept).but(dropped=(), is_spreading=False))


def _on_route(route: InspectionRoute, before: OnRoute | None) -> OnRoute:
    """A view whose days stay the same still owes the rounds that it has missed."""
    since = before.since if before and before.schedule == route.schedule else route.scheduled_on
    return OnRoute(id=route.id, schedule=route.schedule, time_zone=route.time_zone, since=since)


def resume_routes(backend: Backend) -> None:
    """For the sweep: finishes changes that were cut short, and follows a site's new time zone."""
    store, routes = backend.store, list(all_routes(backend.store))
    zones = {site: str(time_zone_of(store, site)) for site in {entry.site for entry in routes}}
    for entry in routes:
        is_stale = entry.time_zone != zones[entry.site]
        if is_stale and (route := find_route(store, entry.id)):
            save(store, _rescheduled(backend, route))
        if is_stale or entry.is_spreading:
            spread(store, entry.id)


def move_routes(store: Store, old_site: str, site: str) -> None:
    """Gives a site's routes to the site that it was merged into, or renamed to."""
    for entry in scan(store, InspectionRouteEntry, INSPECTION_ROUTES, holding=at_site(old_site)):
        if route := find_route(store, entry.id):
            save(store, route.but(site=site))


def leave_routes(store: Store, subject_id: str, except_at: str | None = None) -> None:
    """Takes an asset off its routes, but for those at the site `except_at`."""

    def without_it(route: InspectionRoute) -> InspectionRoute:
        others = [stop for stop in route.stops if stop.subject_id != subject_id]
        return route if route.site == except_at else _with_stops(route, others)

    _edit_routes_of(store, subject_id, without_it)


def hand_over_stops(backend: Backend, old_id: str, successor_id: str) -> None:
    """Gives an asset's places on routes to the one that replaces it, whose views have the same ids."""

    def with_successor(route: InspectionRoute) -> InspectionRoute:
        stops = [Stop(successor_id, stop.view_id) if stop.subject_id == old_id else stop for stop in route.stops]
        return _rescheduled(backend, _with_stops(route, stops))

    _edit_routes_of(backend.store, old_id, with_successor)


def _edit_routes_of(store: Store, subject_id: str, edit: Callable[[InspectionRoute], InspectionRoute]) -> None:
    def attempt(route_id: str) -> None:
        if (route := find_route(store, route_id)) and (edited := edit(route)) != route:
            save(store, edited)

    for route_id in {view.route_id for view in scan(store, View, View.at(subject_id))} - {""}:
        retrying(partial(attempt, route_id))
        spread(store, route_id)
