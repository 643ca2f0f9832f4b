"""What happened at each site over some days, and what is waiting there now."""

from collections import defaultdict
from datetime import UTC, date, timedelta
from itertools import takewhile

from pydantic import BaseModel, Field

from relook.assets.records import subscription_of
from relook.checks.records.checks import LogEntry, Outcome
from relook.checks.records.reviews import QUEUE, QueueEntry
from relook.checks.records.subjects import DUE, DueEntry, Subject
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.inputs import search_form
from relook.platform.records import find, retrying, save, scan
from relook.platform.records.people import Access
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
    logged: Changes = Field(default=Changes(), description="Too small for a review, so this is where they are seen.")
    waiting_reviews: int = 0
    overdue_views: int = 0


class Digest(BaseModel):
    first_day: date
    last_day: date
    sites: list[SiteDigest] = Field(description="Only those with something to tell.")

    def at_site(self, site: str) -> "Digest":
        """Empty for every site."""
        return self.model_copy(update={"sites": [each for each in self.sites if site in ("", each.site)]})


def digest_of(backend: Backend, first_day: date, last_day: date) -> Digest:
    """Days are UTC's."""
    sites: defaultdict[str, SiteDigest] = defaultdict(SiteDigest)
    for offset in range((last_day - first_day).days + 1):
        for entry in scan(backend.store, LogEntry, LogEntry.all(first_day + timedelta(days=offset))):
            _count(backend, sites[entry.site], entry)
    for review in scan(backend.store, QueueEntry, QUEUE):
        sites[review.site].waiting_reviews += 1
    now = backend.now()
    for due in takewhile(lambda due: due.due_at <= now, scan(backend.store, DueEntry, DUE)):
        if due.overdue_at <= now:
            sites[due.site].overdue_views += 1
    named = [sites[site].model_copy(update={"site": site}) for site in sorted(sites, key=search_form)]
    return Digest(first_day=first_day, last_day=last_day, sites=named)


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
