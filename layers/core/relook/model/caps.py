"""Daily caps on calls, and what each day's calls used. A day runs from midnight UTC."""

from datetime import date
from itertools import takewhile

from relook.model.errors import NoAnswer
from relook.model.records import DAYS, Cap, Day, Usage
from relook.platform.backends.store import Conflict, Store
from relook.platform.records import find, retrying, save, scan


def take(store: Store, day: date, cap: Cap, limit: int) -> None:
    """Counts one call before it is made. The write is conditional, so two callers cannot both take the last."""

    def attempt() -> None:
        counted = _counted(store, day, cap)
        if counted.calls >= limit:
            raise NoAnswer("cap", f"RELOOK_DAILY_{cap.upper()} is {limit}")
        save(store, counted.but(calls=counted.calls + 1))

    try:
        retrying(attempt)
    except Conflict:
        raise NoAnswer("throttled", "too many calls at once to count this one") from None


def add_usage(store: Store, day: date, cap: Cap, usage: Usage) -> None:
    def attempt() -> None:
        counted = _counted(store, day, cap)
        save(store, counted.but(usage=counted.usage + usage))

    retrying(attempt)


def recent_days(store: Store, today: date, days: int) -> list[Day]:
    """Newest first."""
    return list(takewhile(lambda counted: (today - counted.day).days < days, scan(store, Day, DAYS, reverse=True)))


def _counted(store: Store, day: date, cap: Cap) -> Day:
    empty = Day(day=day, cap=cap)
    return find(store, Day, empty.key) or empty
