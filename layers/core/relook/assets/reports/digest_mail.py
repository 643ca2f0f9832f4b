"""Mailing the digest: to each reviewer and administrator at most once a day, however often the sweep runs."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache

from relook.assets.records import DIGEST_CLOCK, DigestClock, subscription_of
from relook.assets.reports.digest import Changes, Digest, SiteDigest, digest_of
from relook.platform.backends import Backend, Mail
from relook.platform.backends.store import Conflict
from relook.platform.i18n import _, translate, use_language
from relook.platform.records import find, retrying, save, scan
from relook.platform.records.people import PEOPLE, Person, language_of

log = logging.getLogger(__name__)

DAY = timedelta(days=1)
SETTLED_AFTER = timedelta(minutes=10)  # past midnight UTC, when the last checks of the day have been written
TRY_AGAIN_AFTER = timedelta(minutes=30)
MOST_DAYS = 7  # that a digest makes up for, after the server was off
MOST_SITES = 30  # which keeps a mail below SNS's 256 KB


def send_digests(backend: Backend) -> None:
    now = backend.now()
    clock = find(backend.store, DigestClock, DIGEST_CLOCK) or DigestClock(wake_at=now)
    if now < clock.wake_at:
        return
    today = (now.astimezone(UTC) - SETTLED_AFTER).date()
    since = cache(lambda first_day: digest_of(backend, first_day, today - DAY))
    readers = (each for each in scan(backend.store, Person, PEOPLE) if each.gets_reviews and each.active(now))
    settled = [_settle(backend, person, today, since) for person in readers]
    tomorrow = datetime.combine(today + DAY, time(), UTC) + SETTLED_AFTER
    with suppress(Conflict):
        save(backend.store, clock.but(wake_at=tomorrow if all(settled) else now + TRY_AGAIN_AFTER))


def _settle(backend: Backend, person: Person, today: date, since: Callable[[date], Digest]) -> bool:
    """False if it is to be tried again today."""
    subscription = subscription_of(backend.store, person.id)
    if subscription.tried_on >= today or person.created_at.date() >= today:
        return True
    told_through = max(subscription.told_through or person.created_at.date() - DAY, today - DAY * (MOST_DAYS + 1))
    digest = since(told_through + DAY).at_site(person.site)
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
        _note(backend, person, tried_on=subscription.tried_on)
        return False
    _note(backend, person, told_through=digest.last_day)
    return True


def _note(backend: Backend, person: Person, **changes: date) -> None:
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
    counts = {
        _("Checks finished"): site.checks,
        _("Unchanged"): site.unchanged,
        _("Photos sent back"): site.sent_back,
        _("Reviews waiting"): site.waiting_reviews,
        _("Views overdue"): site.overdue_views,
    }
    yield from (f"{label}: {count}" for label, count in counts.items() if count)
    yield from _changes(_("Changes confirmed"), site.confirmed, url)
    yield from _changes(_("Small changes"), site.logged, url)


def _changes(label: str, changes: Changes, url: str) -> Iterator[str]:
    if changes.count:
        yield f"{label}: {changes.count}"
    for change in changes.named:
        severity = f" ({translate(change.severity)})" if change.severity else ""
        yield f"  - {change.name}{severity}: {url}/checks/{change.check_id}"
