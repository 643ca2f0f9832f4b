"""The time zone in which a page shows its times: that of the site which the page, or a row of it, is about."""

from collections.abc import Sequence
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache, partial

from relook.checks.records.subjects import Subject
from relook.platform.backends.store import Store
from relook.platform.records import find
from relook.platform.sites import time_zone_of


class PageTimes:
    """Gives a page its local times. It reads the store only when a time is shown, and once for each site."""

    def __init__(self, store: Store, values: Sequence[object]) -> None:
        """The page's site is that of the first of its `values` which has one, such as an asset or a list's filter."""
        self._values = values
        self._zone_of = cache(partial(time_zone_of, store))
        self._subject = cache(lambda subject_id: find(store, Subject, Subject.at(subject_id)))

    def at_site(self, moment: datetime, row: object) -> datetime | None:
        sites = map(self._site_of, self._values if row is None else [row])
        zone = self._zone_of(next(filter(None, sites), ""))
        return None if zone is UTC else moment.astimezone(zone)

    def _site_of(self, value: object) -> str:
        if isinstance(site := getattr(value, "site", None), str):
            return site
        subject_id = getattr(getattr(value, "check", value), "subject_id", "")
        return subject.site if subject_id and (subject := self._subject(subject_id)) else ""


page_times: ContextVar[PageTimes | None] = ContextVar("page_times", default=None)


def at_site(moment: datetime, row: object = None) -> datetime | None:
    """The moment at the row's site, or else the page's. None if that has no zone: the browser then uses its own."""
    times = page_times.get()
    return times.at_site(moment, row) if times else None
