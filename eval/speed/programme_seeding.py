"""Adds an inspection programme to a large installation: routes, a year of due inspections, and dismissed reviews."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from relook.checks.records.schedules import Schedule
from relook.checks.records.subjects import View
from relook.platform.access import Caller, everyone
from relook.platform.backends import Backend
from relook.platform.records import Record
from relook.programme.inspection_routes import NewInspectionRoute, NewStop, create_route
from relook.programme.records import (
    Cause,
    Counted,
    CoverageClock,
    Dismissal,
    Dismissals,
    DueInspection,
    InspectionRoute,
    MonthTally,
    Stop,
    Timeliness,
)

YEAR = timedelta(days=365)
STOPS = 50  # of a route


def seed_routes(backend: Backend, caller: Caller, views: Sequence[View]) -> list[InspectionRoute]:
    """Puts every other view of each site on a route. All have a round today, which is the most that can be due."""
    schedule, people, routes = Schedule(first_day=backend.now().date()), everyone(backend), []
    for site in dict.fromkeys(view.site for view in views):
        stops = [NewStop(subject_id=view.subject_id, view_id=view.id) for view in views if view.site == site][1::2]
        owners = [person for person in people if person.site == site]
        for number, first in enumerate(range(0, len(stops), STOPS)):
            new = NewInspectionRoute(
                name=f"Route {number + 1}",
                site=site,
                owner_id=owners[number % len(owners)].id,
                schedule=schedule,
                stops=tuple(stops[first : first + STOPS]),
            )
            routes.append(create_route(backend, caller, new))
    return routes


def programme_history(
    views: Sequence[View], routes: Sequence[InspectionRoute], inspections: int, now: datetime
) -> Iterator[Record]:
    """So many inspections over a year, a tenth of them missed. A third of the views have had dismissed reviews."""
    route_at = {stop: route for route in routes for stop in route.stops}
    each, counts = inspections // len(views), Counter[Counted | None]()
    yield CoverageClock(since=now - YEAR, through=now)
    for number, view in enumerate(views):
        of = {"subject_id": view.subject_id, "view_id": view.id, "site": view.site}
        route = route_at.get(Stop(view.subject_id, view.id))
        for step in range(each):
            due_at = now - YEAR * (step + number / len(views)) / each - timedelta(days=1)
            inspection = DueInspection(
                day=due_at.date(),
                due_at=due_at,
                overdue_at=due_at + timedelta(days=1),
                route_id=route.id if route else "",
                owner_id=route.owner_id if route else "",
                timeliness=Timeliness.ON_TIME if (number // 7 + step) % 10 else Timeliness.MISSED,
                **of,
            )
            counts[inspection.counted] += 1
            yield inspection.but(tallied=inspection.counted)
        if number % 3 == 0:
            times = (now - timedelta(days=20 * ago) for ago in range(number % 8, -1, -1))
            yield Dismissals(recent=tuple(Dismissal(check_id="0", at=at, cause=Cause.CHANGE) for at in times), **of)
    yield from _tallies(counts)


def _tallies(counts: Counter[Counted | None]) -> Iterator[MonthTally]:
    by_month: defaultdict[tuple[str, str], dict[str, dict[Timeliness, int]]] = defaultdict(dict)
    for counted in filter(None, counts):
        by_month[counted.month, counted.site].setdefault(counted.owner_id, {})[counted.timeliness] = counts[counted]
    return (MonthTally(month=month, site=site, counts=own) for (month, site), own in by_month.items())
