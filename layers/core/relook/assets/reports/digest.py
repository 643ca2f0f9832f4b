"""The daily digest: what happened at each site and what waits there. Each reviewer is mailed at most one a day."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import takewhile

from pydantic import BaseModel, Field

from relook.assets.records import DIGEST_CLOCK, DigestClock, subscription_of
from relook.assets.round import overdue_among
from relook.checks.records.checks import LogEntry, Outcome
from relook.checks.records.reviews import QUEUE, QueueEntry
from relook.checks.records.subjects import DUE, DueEntry, Subject
from relook.platform.access import Caller
from relook.platform.backends import Backend, Mail
from relook.platform.backends.store import Conflict
from relook.platform.i18n import _, translate, use_language
from relook.platform.inputs import search_form
from relook.platform.records import find, retrying, save, scan
from relook.platform.records.people import PEOPLE, Access, Person, language_of
from relook.results import Severity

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

    def counts(self) -> list[tuple[str, int, str]]:
        """Each count with its label in the reader's language and its tone, for the page and the mail."""
        return [
            (_("Checks finished"), self.checks, ""),
            (_("Unchanged"), self.unchanged, "good"),
            (_("Photos sent back"), self.sent_back, ""),
            (_("Reviews waiting now"), self.waiting_reviews, "warn"),
            (_("Views overdue now"), self.overdue_views, "bad"),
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


def digest_of(backend: Backend, first_day: date, last_day: date) -> Digest:
    """The checks that finished on these days (UTC) at each site, and what waits there now."""
    sites: defaultdict[str, SiteDigest] = defaultdict(SiteDigest)
    for offset in range((last_day - first_day).days + 1):
        for entry in scan(backend.store, LogEntry, LogEntry.all(first_day + timedelta(days=offset))):
            _count(backend, sites[entry.site], entry)
    for review in scan(backend.store, QueueEntry, QUEUE):
        sites[review.site].waiting_reviews += 1
    now = backend.now()
    due = takewhile(lambda view: view.due_at <= now, scan(backend.store, DueEntry, DUE))
    for view in overdue_among(backend.store, due, now):
        sites[view.site].overdue_views += 1
    named = [sites[site].model_copy(update={"site": site}) for site in sorted(sites, key=search_form)]
    return Digest(first_day=first_day, last_day=last_day, as_of=now, sites=named)


def _count(backend: Backend, site: SiteDigest, entry: LogEntry) -> None:
    site.checks += 1
    site.unchanged += entry.outcome is Outcome.UNCHANGED
    site.sent_back += entry.outcome is Outcome.SENT_BACK
    if changes := {Outcome.CONFIRMED: site.confirmed, Outcome.LOGGED: site.logged}.get(entry.outcome):
        changes.count += 1
        if len(changes.named) < MOST_NAMED and (subject := find(backend.store, Subject, Subject.at(entry.subject_id))):
            changes.named.append(Change(check_id=entry.id, name=subject.name, severity=entry.severity))


def get_digest(backend: Backend, caller: Caller, day: date | None) -> Digest:
    caller.require(Access.REVIEW)
    day = day or backend.now().astimezone(UTC).date()
    return digest_of(backend, day, day).at_site(caller.person.site)


def wants_digest(backend: Backend, caller: Caller) -> bool:
    caller.require(Access.REVIEW)
    return subscription_of(backend.store, caller.person.id).wanted


def choose_digest(backend: Backend, caller: Caller, wanted: bool) -> None:
    caller.require(Access.REVIEW)
    retrying(lambda: save(backend.store, subscription_of(backend.store, caller.person.id).but(wanted=wanted)))


log = logging.getLogger(__name__)

DAY = timedelta(days=1)
SETTLED_AFTER = timedelta(minutes=10)  # past midnight UTC, when the last checks of the day have been written
TRY_AGAIN_AFTER = timedelta(minutes=30)
MOST_DAYS = 7  # that a digest makes up for, after the server was off
MOST_SITES = 30  # which keeps a mail below SNS's 256 KB


def send_digests(backend: Backend) -> None:
    """Mails every reviewer the days that they have not had yet. The sweep calls this, and it acts once a day."""
    now = backend.now()
    clock = find(backend.store, DigestClock, DIGEST_CLOCK) or DigestClock(wake_at=now)
    if now < clock.wake_at:
        return
    today = (now.astimezone(UTC) - SETTLED_AFTER).date()
    digest_since = cache(lambda first_day: digest_of(backend, first_day, today - DAY))
    readers = (each for each in scan(backend.store, Person, PEOPLE) if each.gets_reviews and each.active(now))
    sent = [_send_if_due(backend, person, today, digest_since) for person in readers]
    tomorrow = datetime.combine(today + DAY, time(), UTC) + SETTLED_AFTER
    with suppress(Conflict):
        save(backend.store, clock.but(wake_at=tomorrow if all(sent) else now + TRY_AGAIN_AFTER))


def _send_if_due(backend: Backend, person: Person, today: date, digest_since: Callable[[date], Digest]) -> bool:
    """Mails a person their digest, unless they have had today's. Returns False if it is to be tried again today."""
    subscription = subscription_of(backend.store, person.id)
    if subscription.tried_on >= today or person.created_at.date() >= today:
        return True
    told_through = max(subscription.told_through or person.created_at.date() - DAY, today - DAY * (MOST_DAYS + 1))
    digest = digest_since(told_through + DAY).at_site(person.site)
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
