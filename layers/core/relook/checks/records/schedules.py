"""The calendar of an inspection route, and the copy of it that each view on the route holds."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import count, pairwise
from typing import Annotated, Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import Field

from relook.platform.local_time import start_of
from relook.platform.records import Value

DAY = timedelta(days=1)
# Maintenance plans commonly count work as on time within a tenth of its interval; a round needs a day in any case.
GRACE_SHARE = 0.1
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30}


class DueWindow(NamedTuple):
    """The time in which one inspection is on time. Before `opens_at`, a photo is an extra one."""

    opens_at: datetime
    due_at: datetime
    overdue_at: datetime


class Schedule(Value):
    """The days on which a route is walked."""

    first_day: date = Field(ge=date(2000, 1, 1), le=date(2100, 1, 1))
    every: int = Field(default=1, ge=1, le=60)
    unit: Literal["day", "week", "month"] = Field(
        default="week", description="A month keeps the day of `first_day`, or its own last day if it is shorter."
    )
    weekdays: tuple[Annotated[int, Field(ge=0, le=6)], ...] = Field(
        default=(), max_length=7, description="For weeks: 0 is Monday. Empty for the weekday of `first_day`."
    )
    days_allowed: int | None = Field(
        default=None,
        ge=1,
        le=60,
        description="How many days a round may take, at most until the next. Null for a tenth of the time between two.",
    )

    @property
    def days_of_week(self) -> list[int]:
        return sorted(set(self.weekdays)) or [self.first_day.weekday()]

    @property
    def period_days(self) -> int:
        """About how many days lie between two rounds, where they are nearest."""
        period = self.every * _UNIT_DAYS[self.unit]
        days = self.days_of_week if self.unit == "week" else [0]
        return min(later - earlier for earlier, later in pairwise([*days, days[0] + period]))

    @property
    def days_to_walk(self) -> int:
        return self.days_allowed or max(1, round(self.period_days * GRACE_SHARE))

    def falls_on(self, day: date) -> bool:
        first = self.first_day
        if day < first:
            return False
        if self.unit == "day":
            return (day - first).days % self.every == 0
        if self.unit == "week":
            weeks = ((day - first).days + first.weekday()) // 7
            return weeks % self.every == 0 and day.weekday() in self.days_of_week
        months = 12 * (day.year - first.year) + day.month - first.month
        return months % self.every == 0 and day.day == min(first.day, monthrange(day.year, day.month)[1])

    def days_from(self, day: date) -> Iterator[date]:
        """The days of its rounds from this one on, without end."""
        start = max(day, self.first_day)
        return filter(self.falls_on, (start + DAY * n for n in count()))


class OnRoute(Value):
    """What a view holds of its route, so that the view alone says when it is due."""

    id: str
    schedule: Schedule
    time_zone: str
    since: date  # when the view came onto this schedule; no earlier round is asked of it

    def windows_after(self, moment: datetime | None) -> Iterator[DueWindow]:
        """The rounds that a photo at this moment is too early for. For None, all of them."""
        day = moment.astimezone(ZoneInfo(self.time_zone)).date() if moment else self.since
        windows = map(self._window, self.schedule.days_from(max(day, self.since)))
        return (window for window in windows if moment is None or window.opens_at > moment)

    def _window(self, day: date) -> DueWindow:
        """A round may begin a day early, unless that day still belongs to the round before."""
        schedule, zone = self.schedule, ZoneInfo(self.time_zone)
        allowed = [DAY * n for n in range(1, schedule.days_to_walk + 1)]
        opens = day if any(schedule.falls_on(day - each) for each in allowed) else day - DAY
        ends = next((day + each for each in allowed if schedule.falls_on(day + each)), day + allowed[-1])
        return DueWindow(start_of(opens, zone), start_of(day, zone), start_of(ends, zone))
