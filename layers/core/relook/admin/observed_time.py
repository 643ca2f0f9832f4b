"""Counting ages in the time that relook has seen pass, so that deleting does not follow a jump of the clock.

A jump cannot be told from a server that was off, so either counts as one day. What is older than the pause is then
deleted late, and what comes after it on time.
"""

from contextlib import suppress
from datetime import datetime, timedelta

from relook.admin.records import ClockGap, ObservedTime
from relook.checks.records.checks import LogEntry
from relook.platform.access import everyone
from relook.platform.backends import Backend
from relook.platform.backends.store import Conflict
from relook.platform.records import find, save, scan

LONGEST_STEP = timedelta(days=1)  # so a server that is off at night loses nothing
NOTED_EVERY = timedelta(minutes=30)
MAX_GAPS = 500  # a gap with this many after it was no error of the clock


def note_time(backend: Backend) -> None:
    """Records that the present has been seen. Retention calls it on each run."""
    now, before = backend.now(), _stored(backend)
    if before is None or abs(now - before.until) >= NOTED_EVERY:
        with suppress(Conflict):  # another run has just done so
            save(backend.store, _moved_to(before or _first_record(backend), now))


def observed_ago(backend: Backend, age: timedelta) -> datetime:
    """The moment since which relook has seen this much time pass. What is older may be deleted."""
    now = backend.now()
    moment = now - age
    for gap in reversed(_moved_to(_stored(backend) or _first_record(backend), now).gaps):
        if moment < gap.end:
            moment -= gap.end - gap.start
    return moment


def _moved_to(observed: ObservedTime, now: datetime) -> ObservedTime:
    """The record as of now: with a new gap after a long step, and without the future if the clock was set back."""
    gaps = [gap.but(end=min(gap.end, now)) for gap in observed.gaps if gap.start < now]
    if now - observed.until > LONGEST_STEP:
        gaps.append(ClockGap(start=observed.until + LONGEST_STEP, end=now))
    return observed.but(until=now, gaps=tuple(gaps[-MAX_GAPS:]))


def _stored(backend: Backend) -> ObservedTime | None:
    return find(backend.store, ObservedTime, ObservedTime(until=backend.now()).key)


def _first_record(backend: Backend) -> ObservedTime:
    """The record for data that has none yet: time was last seen when the newest check finished."""
    now, people = backend.now(), everyone(backend)
    began = people[0].created_at if people else now
    for days in range((now.date() - began.date()).days + 1):
        log = scan(backend.store, LogEntry, LogEntry.all(now.date() - timedelta(days)), reverse=True)
        if newest := next(log, None):
            return ObservedTime(until=newest.finished_at)
    return ObservedTime(until=began)
