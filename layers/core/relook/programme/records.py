"""What is stored about inspection routes, inspections that fell due, and needless reviews."""

from collections.abc import Iterator
from datetime import date, datetime
from enum import StrEnum
from typing import Literal, NamedTuple

from relook.checks.records.schedules import Schedule
from relook.checks.records.subjects import in_subject
from relook.platform.backends.store import Key
from relook.platform.records import Record, Stored, Value
from relook.results import Box

INSPECTION_ROUTES = Key("inspection-routes", "")
COVERAGE_CLOCK = Key("service", "coverage")
TALLIES = Key("coverage", "")
UNTALLIED = Key("untallied", "")
NEEDLESS = Key("needless", "")
MAX_DISMISSALS = 50  # kept for a view


class Stop(NamedTuple):
    subject_id: str
    view_id: str


class InspectionRouteEntry(Stored):
    """A route in the list of all, without its stops."""

    id: str
    name: str
    site: str
    owner_id: str
    schedule: Schedule
    time_zone: str
    stop_count: int
    is_spreading: bool

    @property
    def key(self) -> Key:
        return Key(INSPECTION_ROUTES.partition, self.id)


class InspectionRoute(Record):
    """Views in the order in which someone walks them, with that person and the days."""

    format: Literal[1, 2] = 2
    id: str
    name: str
    site: str
    owner_id: str
    schedule: Schedule
    time_zone: str  # the site's
    scheduled_on: date  # when the stops or the schedule last changed
    stops: tuple[Stop, ...]
    revision: int = 1  # counts the changes of its stops
    # Its views are too many for one transaction, so a change is saved here first and then spread to them.
    is_spreading: bool = True
    dropped: tuple[Stop, ...] = ()  # taken off, but their views may not know yet
    deleting: bool = False

    @staticmethod
    def at(route_id: str) -> Key:
        return Key(f"inspection-route#{route_id}", "route")

    @property
    def key(self) -> Key:
        return self.at(self.id)

    @property
    def stop_count(self) -> int:
        return len(self.stops)

    def listings(self) -> Iterator[Stored]:
        yield InspectionRouteEntry.model_validate(self, from_attributes=True)


class Timeliness(StrEnum):
    ON_TIME = "on_time"
    MISSED = "missed"


class Counted(NamedTuple):
    """The count to which one inspection belongs."""

    month: str  # such as 2027-03
    site: str
    owner_id: str
    timeliness: Timeliness


class Untallied(Stored):
    """A due inspection that the tallies do not have yet as it is now. Whoever reads them adds these."""

    subject_id: str
    view_id: str
    day: date
    was: Counted | None
    now: Counted | None

    @property
    def key(self) -> Key:
        return Key(UNTALLIED.partition, f"{self.subject_id}#{self.view_id}#{self.day}")


class DueInspection(Record):
    """One inspection that a view's schedule asked for, and whether it was done on time."""

    format: Literal[1, 2] = 2
    subject_id: str
    view_id: str
    site: str
    day: date  # on which it fell due, at its site
    due_at: datetime
    overdue_at: datetime
    route_id: str = ""
    owner_id: str = ""  # of the route, at that time
    timeliness: Timeliness | None  # None once it is to count no more; it is then deleted
    check_id: str = ""  # this and the next are of the photo that came on time
    sender: str = ""
    tallied: Counted | None = None

    @staticmethod
    def all(subject_id: str, view_id: str = "") -> Key:
        return in_subject(subject_id, f"due#{view_id}#" if view_id else "due#")

    @staticmethod
    def at(subject_id: str, view_id: str, day: date) -> Key:
        return in_subject(subject_id, f"due#{view_id}#{day}")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id, self.view_id, self.day)

    @property
    def counted(self) -> Counted | None:
        return Counted(f"{self.day:%Y-%m}", self.site, self.owner_id, self.timeliness) if self.timeliness else None

    def listings(self) -> Iterator[Stored]:
        if self.tallied != self.counted or self.counted is None:
            yield Untallied(
                subject_id=self.subject_id, view_id=self.view_id, day=self.day, was=self.tallied, now=self.counted
            )


class MonthTally(Record):
    """The due inspections of one site and month. Only the sweep adds to it, so that checks never conflict over it."""

    format: Literal[1, 2] = 2
    month: str
    site: str
    counts: dict[str, dict[Timeliness, int]] = {}  # noqa: RUF012 (by the owner's id; pydantic copies defaults)

    @property
    def key(self) -> Key:
        return Key(TALLIES.partition, f"{self.month}#{self.site}")


class CoverageClock(Record):
    """How far the sweep has looked for missed inspections. Nothing that ran out before `since` is counted."""

    format: Literal[1, 2] = 2
    since: datetime
    through: datetime
    until: datetime | None = None  # what `through` becomes when the pass that is under way ends
    after: str | None = None  # the sort key of the last due view that this pass has dealt with

    @property
    def key(self) -> Key:
        return COVERAGE_CLOCK


class Cause(StrEnum):
    """Why a dismissed photo was sent to a reviewer."""

    CHANGE = "change"  # in one or more places
    WHOLE_VIEW = "whole_view"
    DRIFT = "drift"
    UNUSABLE = "unusable"


class Dismissal(Value):
    check_id: str
    at: datetime
    cause: Cause
    box: Box | None = None  # of its strongest region, on the baseline
    mended: bool = False  # the reviewer also drew an ignore zone, or added the photo to the baseline


class NeedlessEntry(Stored):
    """A view in the list of those with dismissed reviews, most first. The count may include some that have aged out."""

    subject_id: str
    view_id: str
    site: str
    times: tuple[datetime, ...]

    @property
    def key(self) -> Key:
        return Key(NEEDLESS.partition, f"{MAX_DISMISSALS - len(self.times):02}#{self.subject_id}#{self.view_id}")


class Dismissals(Record):
    """The recent reviews of one view that ended in a dismissal, oldest first."""

    format: Literal[1, 2] = 2
    subject_id: str
    view_id: str
    site: str
    recent: tuple[Dismissal, ...] = ()

    @staticmethod
    def at(subject_id: str, view_id: str) -> Key:
        return in_subject(subject_id, f"dismissals#{view_id}")

    @property
    def key(self) -> Key:
        return self.at(self.subject_id, self.view_id)

    def listings(self) -> Iterator[Stored]:
        times = tuple(each.at for each in self.recent)
        yield NeedlessEntry(subject_id=self.subject_id, view_id=self.view_id, site=self.site, times=times)
