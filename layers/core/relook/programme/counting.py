"""Writing down each inspection that a schedule asked for, as done on time or missed.

A check writes its own inspection. The sweep writes those whose time ran out, and adds all of them to the monthly
tallies. Nothing is worked out backwards from a view's present schedule, which need not be the one that it had.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import count, islice, takewhile

from relook.checks.records.checks import Check, CheckEntry, Outcome, Status
from relook.checks.records.damage import REPORTED
from relook.checks.records.schedules import DAY, DueWindow
from relook.checks.records.subjects import DUE, DueEntry, View
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.records import find, retrying, save, scan, sortable_time
from relook.platform.sites import time_zone_of
from relook.programme.inspection_routes import find_route
from relook.programme.records import (
    COVERAGE_CLOCK,
    UNTALLIED,
    Counted,
    CoverageClock,
    DueInspection,
    MonthTally,
    Timeliness,
    Untallied,
)

_AT_ONCE = 24  # inspections; with their list entries and tallies, they fit one transaction
_MOST_IN_A_CHECK = 16  # that share the transaction of a check


def coverage_clock(store: Store, now: datetime) -> CoverageClock:
    """The sweep's clock. Before the first sweep, counting begins now."""
    return find(store, CoverageClock, COVERAGE_CLOCK) or CoverageClock(since=now, through=now)


def due_windows(view: View, after: datetime) -> Iterator[DueWindow]:
    """The inspections that the view owes if no photo comes, from the first whose time runs out after `after`."""
    if view.due_at is None or view.overdue_at is None:
        return iter(())
    if view.on_route:
        long_before = after - DAY * (view.on_route.schedule.days_to_walk + 2)
        windows = view.on_route.windows_after(max(long_before, view.inspected_at or long_before))
    else:
        windows = _by_interval(view.due_at, view.overdue_at, DAY * (view.interval_days or 1), after)
    return (window for window in windows if window.overdue_at > after)


def _by_interval(due_at: datetime, overdue_at: datetime, interval: timedelta, after: datetime) -> Iterator[DueWindow]:
    """A view that is left alone owes one inspection for each interval. Only the first can be done early."""
    for n in count(max(0, (after - overdue_at) // interval)):
        opens_at = due_at + n * interval if n else due_at - interval / 2
        yield DueWindow(opens_at, due_at + n * interval, overdue_at + n * interval)


def counted_by_check(backend: Backend, check: Check, before: View, after: View) -> list[DueInspection]:
    """The records to save with a check that moved its view's last inspection on."""
    at, store = after.inspected_at, backend.store
    if at is None or at == before.inspected_at or check.loaded or before.due_at is None:
        return []
    clock = coverage_clock(store, backend.now())
    # Once the view has moved on, the sweep can no longer see what it had missed since the last pass.
    lapsed = takewhile(lambda window: window.overdue_at <= at, due_windows(before, clock.through))
    records = list(_lapsed(store, before, islice(lapsed, _MOST_IN_A_CHECK)))
    window = next(due_windows(before, at))
    if window.opens_at <= at and window.overdue_at > clock.since:
        on_time = _inspection(store, before, window)
        records.append(on_time.but(timeliness=Timeliness.ON_TIME, check_id=check.id, sender=check.sender))
    if window.overdue_at <= clock.through and not after.on_route:
        records = [*_never_due(store, after, at, clock.through), *records]
    return list({record.key: record for record in records}.values())


def _never_due(store: Store, view: View, inspected_at: datetime, through: datetime) -> list[DueInspection]:
    """The misses to take back when a photo has come late, or has waited for a reviewer.

    The sweep went on counting by the inspection before. This one starts the interval again, so fewer may have run out.
    """
    newest_first = scan(store, DueInspection, DueInspection.all(view.subject_id, view.id), reverse=True)
    since = takewhile(lambda each: each.due_at > inspected_at, newest_first)
    missed = [each for each in since if each.timeliness is Timeliness.MISSED and not each.route_id]
    owed = sum(1 for _ in takewhile(lambda window: window.overdue_at <= through, due_windows(view, inspected_at)))
    return [each.but(timeliness=None) for each in missed[owed:][:_MOST_IN_A_CHECK]]


def _inspection(store: Store, view: View, window: DueWindow) -> DueInspection:
    """The stored record of this inspection, or else a new one that is not counted yet."""
    day = window.due_at.astimezone(time_zone_of(store, view.site)).date()
    if found := find(store, DueInspection, DueInspection.at(view.subject_id, view.id, day)):
        return found
    route = find_route(store, view.on_route.id) if view.on_route else None
    return DueInspection(
        subject_id=view.subject_id,
        view_id=view.id,
        site=view.site,
        day=day,
        due_at=window.due_at,
        overdue_at=window.overdue_at,
        route_id=route.id if route else "",
        owner_id=route.owner_id if route else "",
        timeliness=None,
    )


def _lapsed(store: Store, view: View, windows: Iterable[DueWindow]) -> Iterator[DueInspection]:
    """New records for inspections whose time has run out. A photo that waits for a reviewer came on time."""
    for window in windows:
        inspection = _inspection(store, view, window)
        if inspection.timeliness:
            continue
        if photo := _waiting_photo(store, view, window):
            yield inspection.but(timeliness=Timeliness.ON_TIME, check_id=photo.id, sender=photo.sender)
        else:
            yield inspection.but(timeliness=Timeliness.MISSED)


def _waiting_photo(store: Store, view: View, window: DueWindow) -> CheckEntry | None:
    history = CheckEntry.all(view.subject_id, view.id)
    since = scan(store, CheckEntry, history, after=history.sort + sortable_time(window.opens_at), first_read=5)
    in_time = takewhile(lambda entry: entry.captured_at < window.overdue_at, since)
    waiting = (entry for entry in in_time if entry.status is Status.IN_REVIEW or entry.outcome is Outcome.JOINED)
    return next((entry for entry in waiting if entry.usable and entry.reason != REPORTED), None)


def counting_steps(backend: Backend) -> Iterator[None]:
    """For the sweep: looks for missed inspections once an hour, and tallies. It yields whenever it may be stopped."""
    yield from _miss_steps(backend.store, backend.now())
    untallied = scan(backend.store, Untallied, UNTALLIED)
    while entries := list(islice(untallied, _AT_ONCE)):
        keys = (DueInspection.at(entry.subject_id, entry.view_id, entry.day) for entry in entries)
        _tally(backend.store, list(filter(None, (find(backend.store, DueInspection, key) for key in keys))))
        yield


def _miss_steps(store: Store, now: datetime) -> Iterator[None]:
    hour = now.replace(minute=0, second=0, microsecond=0)
    if (clock := find(store, CoverageClock, COVERAGE_CLOCK)) is None:
        save(store, CoverageClock(since=now, through=now))
    elif clock.through > now + DAY:  # the server's clock was ahead, and has been set back
        save(store, clock.but(since=min(clock.since, now), through=now, until=None, after=None))
    while (clock := coverage_clock(store, now)).through < hour:
        until = clock.until or now
        entries = _due_by(store, until, clock.after)
        for entry in entries:
            if entry.overdue_at <= until:
                retrying(partial(_write_lapsed, store, entry, clock.through, until))
        if entries:
            save(store, clock.but(until=until, after=entries[-1].key.sort))
        else:
            save(store, clock.but(through=until, until=None, after=None))
        yield


def _due_by(store: Store, until: datetime, after: str | None) -> list[DueEntry]:
    """The next hundred views that were due by then."""
    entries = islice(scan(store, DueEntry, DUE, after=after, first_read=100), 100)
    return [entry for entry in entries if entry.due_at <= until]


def _write_lapsed(store: Store, entry: DueEntry, since: datetime, until: datetime) -> None:
    if view := find(store, View, View.at(entry.subject_id, entry.view_id)):
        windows = takewhile(lambda window: window.overdue_at <= until, due_windows(view, since))
        for inspection in _lapsed(store, view, windows):
            save(store, inspection, unchanged=[view])


def _tally(store: Store, inspections: list[DueInspection]) -> None:
    """Brings the tallies in line with these inspections, and notes that in each, in one transaction."""
    changes: Counter[Counted | None] = Counter(each.counted for each in inspections)
    changes.subtract(each.tallied for each in inspections)
    tallies: dict[tuple[str, str], MonthTally] = {}
    for counted, change in changes.items():
        if counted and change:
            blank = MonthTally(month=counted.month, site=counted.site)
            tally = tallies.get(counted[:2]) or find(store, MonthTally, blank.key) or blank
            tallies[counted[:2]] = _with_change(tally, counted, change)
    save(
        store,
        *(each.but(tallied=each.counted) for each in inspections if each.counted),
        *(tally for tally in tallies.values() if tally.counts),
        delete=[
            *(each for each in inspections if not each.counted),
            *(tally for tally in tallies.values() if not tally.counts),
        ],
    )


def _with_change(tally: MonthTally, counted: Counted, change: int) -> MonthTally:
    own = Counter(tally.counts.get(counted.owner_id, {}))
    own[counted.timeliness] += change
    counts = tally.counts | {counted.owner_id: dict(+own)}
    return tally.but(counts={owner_id: each for owner_id, each in counts.items() if each})


def uncount(store: Store, subject_id: str) -> None:
    """Takes an asset's inspections out of the tallies and deletes them, before the asset is erased."""

    def attempt() -> None:
        while some := list(islice(scan(store, DueInspection, DueInspection.all(subject_id)), _AT_ONCE)):
            _tally(store, [each.but(timeliness=None) for each in some])

    retrying(attempt)
