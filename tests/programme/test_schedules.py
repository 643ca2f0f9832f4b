"""The days of a route, and the time in which each round counts."""

from datetime import UTC, date, datetime
from itertools import islice, pairwise

import pytest

from relook.checks.records.schedules import OnRoute, Schedule


def on_route(zone="UTC", **schedule):
    schedule = Schedule(**{"first_day": date(2031, 3, 3), **schedule})
    return OnRoute(id="r", schedule=schedule, time_zone=zone, since=schedule.first_day)


@pytest.mark.parametrize(
    ("schedule", "days"),
    [
        ({"unit": "day", "every": 3}, "03-03 03-06 03-09 03-12"),
        ({}, "03-03 03-10 03-17 03-24"),
        ({"first_day": "2031-03-05", "every": 2, "weekdays": (4, 0)}, "03-07 03-17 03-21 03-31"),
        ({"first_day": "2031-01-31", "unit": "month"}, "01-31 02-28 03-31 04-30"),
        ({"first_day": "2030-11-15", "unit": "month", "every": 3}, "11-15 02-15 05-15 08-15"),
    ],
)
def test_the_days_of_a_schedule(schedule, days):
    route = on_route(**schedule)
    assert " ".join(f"{day:%m-%d}" for day in islice(route.schedule.days_from(date(2000, 1, 1)), 4)) == days


@pytest.mark.parametrize("days_allowed", [None, 2, 60])
@pytest.mark.parametrize("schedule", [{"unit": "day"}, {}, {"weekdays": (0, 1, 3)}, {"unit": "month"}])
def test_one_photo_never_counts_for_two_rounds(schedule, days_allowed):
    route = on_route("Europe/Madrid", days_allowed=days_allowed, **schedule)
    for one, following in pairwise(islice(route.windows_after(None), 40)):
        assert one.opens_at <= one.due_at < one.overdue_at <= following.opens_at
        assert next(route.windows_after(one.opens_at)) == following


def test_a_round_begins_at_the_sites_midnight_when_the_clocks_change():
    before, after = islice(on_route("Europe/Madrid", first_day="2031-03-24").windows_after(None), 2)
    assert (before.due_at, after.due_at) == (
        datetime(2031, 3, 23, 23, tzinfo=UTC),
        datetime(2031, 3, 30, 22, tzinfo=UTC),
    )
