"""The daily digest: what happened at each site and what waits there. Each reviewer is mailed at most one a day."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache, partial
from itertools import takewhile
from typing import Self

from pydantic import BaseModel, Field

from relook.assets.records import DIGEST_CLOCK, DigestClock, subscription_of
from relook.assets.round import overdue_among
from relook.checks.records.checks import LogEntry, Outcome
from relook.checks.records.reviews import QUEUE, QueueEntry
from relook.checks.records.subjects import DUE, DueEntry, Subject
from relook.platform.access import Caller
from relook.platform.backends import Backend, Mail
from relook.platform.backends.store import Conflict, Store
from relook.platform.errors import Invalid
from relook.platform.i18n import _, translate, use_language
from relook.platform.inputs import search_form
from relook.platform.local_time import start_of
from relook.platform.records import find, retrying, save, scan
from relook.platform.records.people import PEOPLE, Access, Person, language_of
from relook.platform.sites import time_zones
from relook.programme.coverage_figures import settled_by_site
from relook.results import Severity

DAY = timedelta(days=1)
MOST_NAMED = 20  # of each kind of change at one site; the rest are counted


class Change(BaseModel):
    check_id: str
    name: str = Field(description="The asset's.")
    severity: Severity | None


class Changes(BaseModel):
    count: int = 0
    named: list[Change] = Field(default=[], description=f"The first {MOST_NAMED}.")


class SiteDigest(BaseModel):
    site: str = ""
    checks: int = 0
    unchanged: int = 0
    sent_back: int = 0
    confirmed: Changes = Changes()
    logged: Changes = Field(default=Changes(), description="No reviewer was asked, so this is where they are seen.")
    waiting_reviews: int = Field(default=0, description="At `as_of`, and not on the digest's days.")
    overdue_views: int = Field(default=0, description="At `as_of`, and not on the digest's days.")
    month_on_time: int = Field(default=0, description="Inspections, in the month of the last day, as of `as_of`.")
    month_missed: int = Field(default=0, description="Inspections, in the month of the last day, as of `as_of`.")

    def counts(self) -> list[tuple[str, int, str]]:
        """Each count with its label in the reader's language and its tone, for the page and the mail."""
        return [
            (_("Checks finished"), self.checks, ""),
            (_("Unchanged"), self.unchanged, "good"),
            (_("Photos sent back"), self.sent_back, ""),
            (_("Reviews waiting now"), self.waiting_reviews, "warn"),
            (_("Views overdue now"), self.overdue_views, "bad"),
            (_("On time that month"), self.month_on_time, "good"),
            (_("Missed that month"), self.month_missed, "bad"),
        ]

    def changes(self) -> list[tuple[str, Changes]]:
        """The two lists of changes with their labels, for the page and the mail."""
        return [(_("Changes confirmed"), self.confirmed), (_("Changes logged without a review"), self.logged)]


class Digest(BaseModel):
    first_day: date
    last_day: date
    as_of: datetime = Field(description="When it was made.")
    sites: list[SiteDigest] = Field(description="Only those with something to tell.")

    def at_site(self, site: str) -> "Digest":
        """The digest of one site alone, or of all if `site` is empty."""
        return self.model_copy(update={"sites": [each for each in self.sites if site in ("", each.site)]})


@dataclass(frozen=True)
class DigestDays:
    """When days begin at each site. For an empty name, which is no site or every site, as at the last of them."""

    zones: dict[str, tzinfo]

    @classmethod
    def of(cls, store: Store) -> Self:
        return cls(time_zones(store))

    def start(self, site: str, day: date) -> datetime:
        return max(start_of(day, zone) for zone in self._zones_of(site))

    def today(self, site: str, now: datetime) -> date:
        return min(now.astimezone(zone).date() for zone in self._zones_of(site))

    def next_midnight(self, now: datetime) -> datetime:
        """When a day next begins at any site."""
        return min(start_of(now.astimezone(zone).date() + DAY, zone) for zone in self._zones_of(""))

    def _zones_of(self, site: str) -> set[tzinfo]:
        return {self.zones[site]} if site in self.zones else set(self.zones.values()) or {UTC}


def digest_of(backend: Backend, days: DigestDays, first_day: date, last_day: date) -> Digest:
    """The checks that finished on these days at each site, by its own clock, and what waits there now."""
    sites: defaultdict[str, SiteDigest] = defaultdict(SiteDigest)
    spans = {site: (days.start(site, first_day), days.start(site, last_day + DAY)) for site in ("", *days.zones)}
    log_day, end = min(start for start, _end in spans.values()).date(), spans[""][1]
    while start_of(log_day, UTC) < end:  # the log is kept by the days of UTC
        for entry in scan(backend.store, LogEntry, LogEntry.all(log_day)):
            since, until = spans.get(entry.site, spans[""])
            if since <= entry.finished_at < until:
                _count(backend, sites[entry.site], entry)
        log_day += DAY
    for review in scan(backend.store, QueueEntry, QUEUE):
        sites[review.site].waiting_reviews += 1
    now = backend.now()
    due = takewhile(lambda view: view.due_at <= now, scan(backend.store, DueEntry, DUE))
    for view in overdue_among(backend.store, due, now):
        sites[view.site].overdue_views += 1
    for name, counts in settled_by_site(backend.store, f"{last_day.year:04}-{last_day.month:02}").items():
        if name in sites:  # by themselves they are no news
            sites[name].month_on_time, sites[name].month_missed = counts.on_time, counts.missed
    named = [sites[site].model_copy(update={"site": site}) for site in sorted(sites, key=search_form)]
    return Digest(first_day=first_day, last_day=last_day, as_of=now, sites=named)


def _count(backend: Backend, site: SiteDigest, entry: LogEntry) -> None:
    site.checks += 1
    site.unchanged += entry.outcome is Outcome.UNCHANGED
    site.sent_back += entry.outcome is Outcome.SENT_BACK
    lists = {Outcome.CONFIRMED: site.confirmed, Outcome.READING_CONFIRMED: site.confirmed, Outcome.LOGGED: site.logged}
    if changes := lists.get(entry.outcome):
        changes.count += 1
        if len(changes.named) < MOST_NAMED and (subject := find(backend.store, Subject, Subject.at(entry.subject_id))):
            changes.named.append(Change(check_id=entry.id, name=subject.name, severity=entry.severity))


def get_digest(backend: Backend, caller: Caller, day: date | None) -> Digest:
    caller.require(Access.REVIEW)
    days = DigestDays.of(backend.store)
    day = day or days.today(caller.person.site, backend.now())
    if not date.min + DAY < day < date.max - DAY * 2:
        raise Invalid("Choose a day nearer to today.", field="day")
    return digest_of(backend, days, day, day).at_site(caller.person.site)


def wants_digest(backend: Backend, caller: Caller) -> bool:
    caller.require(Access.REVIEW)
    return subscription_of(backend.store, caller.person.id).wanted


def choose_digest(backend: Backend, caller: Caller, wanted: bool) -> None:
    caller.require(Access.REVIEW)
    retrying(lambda: save(backend.store, subscription_of(backend.store, caller.person.id).but(wanted=wanted)))


log = logging.getLogger(__name__)

SETTLED_AFTER = timedelta(minutes=10)  # past midnight, when the last checks of the day have been written
TRY_AGAIN_AFTER = timedelta(minutes=30)
MOST_DAYS = 7  # that a digest makes up for, after the server was off
MOST_SITES = 30  # which keeps a mail below SNS's 256 KB


def send_digests(backend: Backend) -> None:
    """Mails every reviewer the days that they have not had yet. The sweep calls this; it acts after each midnight."""
    now = backend.now()
    clock = find(backend.store, DigestClock, DIGEST_CLOCK) or DigestClock(wake_at=now)
    if now < clock.wake_at:
        return
    days, settled = DigestDays.of(backend.store), now - SETTLED_AFTER
    digest_for = cache(partial(digest_of, backend, days))
    readers = (each for each in scan(backend.store, Person, PEOPLE) if each.gets_reviews and each.active(now))
    sent = [_send_if_due(backend, person, days, settled, digest_for) for person in readers]
    wake_at = days.next_midnight(settled) + SETTLED_AFTER
    with suppress(Conflict):
        save(backend.store, clock.but(wake_at=wake_at if all(sent) else now + TRY_AGAIN_AFTER))


def _send_if_due(
    backend: Backend, person: Person, days: DigestDays, now: datetime, digest_for: Callable[[date, date], Digest]
) -> bool:
    """Mails a person their digest, unless they have had today's. Returns False if it is to be tried again today."""
    subscription = subscription_of(backend.store, person.id)
    today, joined_on = days.today(person.site, now), days.today(person.site, person.created_at)
    if subscription.tried_on >= today or joined_on >= today:
        return True
    told_through = max(subscription.told_through or joined_on - DAY, today - DAY * (MOST_DAYS + 1))
    digest = digest_for(told_through + DAY, today - DAY).at_site(person.site)
    try:
        save(backend.store, subscription.but(tried_on=today))
    except Conflict:
        return False
    try:
        if subscription.wanted and digest.sites and backend.notifier.reaches(person.email):
            with use_language(language_of(backend.store, person.id)):
                backend.notifier.notify(_compose(person, digest, backend.public_url))
    except Exception:
        log.exception("The digest for %s failed; it will be tried again", person.id)
        _update_subscription(backend, person, tried_on=subscription.tried_on)
        return False
    _update_subscription(backend, person, told_through=digest.last_day)
    return True


def _update_subscription(backend: Backend, person: Person, **changes: date) -> None:
    retrying(lambda: save(backend.store, subscription_of(backend.store, person.id).but(**changes)))


def _compose(person: Person, digest: Digest, url: str) -> Mail:
    days = " / ".join(map(str, dict.fromkeys([digest.first_day, digest.last_day])))
    paragraphs = ["\n".join(_lines(site, url)) for site in digest.sites[:MOST_SITES]]
    if len(digest.sites) > MOST_SITES:
        paragraphs.append(_("Further sites: {count}", count=len(digest.sites) - MOST_SITES))
    paragraphs.append(_("See all of it, or stop this mail: {link}", link=f"{url}/reports"))
    return Mail(person.email, _("Daily digest, {days}", days=days), "\n\n".join(paragraphs) + "\n")


def _lines(site: SiteDigest, url: str) -> Iterator[str]:
    yield f"== {site.site or _('No site')} =="
    yield from (f"{label}: {count}" for label, count, _tone in site.counts() if count)
    for label, changes in site.changes():
        yield from _changes(label, changes, url)


def _changes(label: str, changes: Changes, url: str) -> Iterator[str]:
    if changes.count:
        yield f"{label}: {changes.count}"
    for change in changes.named:
        severity = f" ({translate(change.severity)})" if change.severity else ""
        yield f"  - {change.name}{severity}: {url}/checks/{change.check_id}"
