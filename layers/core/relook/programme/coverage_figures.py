"""How many inspections were due, done on time and missed. Pages, the API, reports and the digest all read it here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from itertools import takewhile
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, computed_field

from relook.checks.lookup import due_items
from relook.checks.records.subjects import DueEntry
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.i18n import _
from relook.platform.inputs import search_form
from relook.platform.records import parse_item, scan
from relook.platform.records.people import PEOPLE, Person
from relook.platform.sites import time_zones
from relook.programme.counting import coverage_clock
from relook.programme.inspection_routes import all_routes
from relook.programme.records import TALLIES, UNTALLIED, CoverageClock, MonthTally, Timeliness, Untallied

MONTHS_SHOWN = 12

Month = Annotated[str, StringConstraints(pattern=r"^2[0-9]{3}-(0[1-9]|1[0-2])$")]
State = Timeliness | Literal["open"]


class Counts(BaseModel):
    """Inspections, each in the month in which it fell due at its site."""

    on_time: int = 0
    missed: int = 0
    open: int = Field(default=0, description="Due, with time left.")

    @computed_field(description="The sum of the other three.")  # type: ignore[prop-decorator]
    @property
    def due(self) -> int:
        return self.on_time + self.missed + self.open

    @property
    def share_text(self) -> str:
        """The share on time, of those that are settled. It is rounded down, so that one miss never reads as 100%."""
        settled = self.on_time + self.missed
        return f"{100 * self.on_time // settled}%" if settled else ""

    def labelled(self) -> list[tuple[str, int, str]]:
        """Each count with its label in the reader's language, and its tone."""
        return [
            (_("Fell due"), self.due, ""),
            (_("On time"), self.on_time, "good"),
            (_("Missed"), self.missed, "bad"),
            (_("Time left"), self.open, "warn"),
        ]


class SiteCounts(Counts):
    site: str


class PersonCounts(Counts):
    person_id: str = Field(description="The route's owner at the time. Empty for views that were on no route.")
    name: str

    @property
    def label(self) -> str:
        return self.name if self.person_id else _("On no route")


class MonthCounts(Counts):
    month: str


class Coverage(BaseModel):
    since: datetime = Field(description="When counting began. Nothing is known of the time before.")
    month: str = Field(description="That of `total`, `by_site` and `by_person`.")
    total: Counts
    by_site: list[SiteCounts]
    by_person: list[PersonCounts]
    by_month: list[MonthCounts] = Field(description=f"That month and up to {MONTHS_SHOWN - 1} before, newest first.")


@dataclass(frozen=True)
class _Count:
    month: str
    site: str
    owner_id: str
    state: State
    inspections: int


def coverage_of(backend: Backend, site: str | None, month: str | None = None) -> Coverage:
    """The figures of one site, or of all for None. The month is the present one unless it is given."""
    store, now = backend.store, backend.now()
    clock, zones = coverage_clock(store, now), time_zones(store)
    month = month or present_month(zones, site, now)
    first = months_after(month, 1 - MONTHS_SHOWN)
    counts = [
        each
        for each in (*_settled(store, first, month), *_open(store, clock, zones, site, now))
        if site in (None, each.site) and first <= each.month <= month
    ]
    of_month = [each for each in counts if each.month == month]
    by_owner = _grouped(of_month, lambda each: each.owner_id)
    names = {person.id: person.name for person in scan(store, Person, PEOPLE)} if any(by_owner) else {}
    sites = (SiteCounts(site=name, **sums) for name, sums in _grouped(of_month, lambda each: each.site).items())
    people = (PersonCounts(person_id=each, name=names.get(each, ""), **sums) for each, sums in by_owner.items())
    months = (MonthCounts(month=name, **sums) for name, sums in _grouped(counts, lambda each: each.month).items())
    return Coverage(
        since=clock.since,
        month=month,
        total=Counts(**_grouped(of_month, lambda _each: "").get("", {})),
        by_site=sorted(sites, key=lambda each: (-each.missed, search_form(each.site))),
        by_person=sorted(people, key=lambda each: (not each.person_id, -each.missed, search_form(each.name))),
        by_month=sorted(months, key=lambda each: each.month, reverse=True),
    )


def settled_by_site(store: Store, month: str) -> dict[str, Counts]:
    """Each site's inspections of one month that were on time or missed. It spares reading every view that is due."""
    counts = [each for each in _settled(store, month, month) if each.month == month]
    return {site: Counts(**sums) for site, sums in _grouped(counts, lambda each: each.site).items()}


def present_month(zones: dict[str, tzinfo], site: str | None, now: datetime) -> str:
    """The month at a site. For all sites it is that of the last to get there, as with the digest's days."""
    among = list(zones.values()) if site is None else [zones.get(site, UTC)]
    return min(f"{now.astimezone(zone):%Y-%m}" for zone in among or [UTC])


def months_after(month: str, months: int) -> str:
    year, number = divmod(12 * int(month[:4]) + int(month[5:]) - 1 + months, 12)
    return f"{year:04}-{number + 1:02}"


def _grouped(counts: list[_Count], group_of: Callable[[_Count], str]) -> dict[str, dict[str, int]]:
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in counts:
        groups[group_of(each)][str(each.state)] += each.inspections
    return {name: dict(+sums) for name, sums in groups.items() if +sums}


def _settled(store: Store, first: str, last: str) -> Iterator[_Count]:
    """The tallies of these months, and all that the sweep has yet to add to them or take from them."""
    tallies = scan(store, MonthTally, TALLIES, after=first, first_read=1000)
    for tally in takewhile(lambda tally: tally.month <= last, tallies):
        for owner_id, counts in tally.counts.items():
            yield from (_Count(tally.month, tally.site, owner_id, *each) for each in counts.items())
    entries = list(scan(store, Untallied, UNTALLIED))
    changes = Counter(entry.now for entry in entries)
    changes.subtract(entry.was for entry in entries)
    yield from (_Count(*counted, change) for counted, change in changes.items() if counted)


def _open(
    store: Store, clock: CoverageClock, zones: dict[str, tzinfo], site: str | None, now: datetime
) -> Iterator[_Count]:
    """The views that are due, and whose time had not run out at the sweep's last pass."""
    entries = (parse_item(DueEntry, item) for item in due_items(store, now, site))
    owners = {route.id: route.owner_id for route in all_routes(store)}
    groups: Counter[tuple[int, int, str, str]] = Counter()
    for entry in entries:
        if entry.overdue_at > clock.through:
            day = entry.due_at.astimezone(zones.get(entry.site, UTC))
            groups[day.year, day.month, entry.site, owners.get(entry.route_id, "")] += 1
    for (year, month, at_site, owner_id), views in groups.items():
        yield _Count(f"{year}-{month:02}", at_site, owner_id, "open", views)
