"""Deleting what is past its time: routine photos, photos that matched no view, and expired credentials.

Photos are found through the log of finished checks, so one that still waits for anything is never looked at. Their
checks' records and traces stay.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice, takewhile

from relook.admin.observed_time import note_time, observed_ago
from relook.admin.records import Bookmark, RetentionPass
from relook.checks.records.checks import Check, LogEntry
from relook.checks.records.photos import upload_key
from relook.checks.routes import Stage
from relook.platform.backends import Backend
from relook.platform.backends.store import Delete, Store
from relook.platform.records import find, load, save, scan, with_field
from relook.platform.records.people import CREDENTIAL_EXPIRIES, PEOPLE, Credential, CredentialExpiry, Person

UNMATCHED_KEPT_FOR = timedelta(days=7)  # time to say which asset it shows. It may show none, but a person
EXPIRED_CREDENTIAL_KEPT_FOR = timedelta(days=30)  # meanwhile its holder is told that it expired, and when
CHECKS_PER_RUN = 2500  # some minutes of requests
CREDENTIALS_PER_RUN = 1000
_BOOKMARK_EVERY = 100


def run_retention(backend: Backend, photos_kept_for: timedelta | None) -> int:
    """Goes on from the last run, and returns the number of checks whose photos were deleted.

    With no `photos_kept_for`, routine photos are kept for good.
    """
    note_time(backend)
    _delete_expired_credentials(backend)
    unmatched = _expire_photos(backend, "unmatched", UNMATCHED_KEPT_FOR)
    return unmatched + (_expire_photos(backend, "retention", photos_kept_for) if photos_kept_for else 0)


def _delete_expired_credentials(backend: Backend) -> None:
    store, before = backend.store, observed_ago(backend, EXPIRED_CREDENTIAL_KEPT_FOR)
    expired = takewhile(lambda entry: entry.at < before, scan(store, CredentialExpiry, CREDENTIAL_EXPIRIES))
    for entry in list(islice(expired, CREDENTIALS_PER_RUN)):
        if credential := find(store, Credential, Credential.at_hash(entry.sha256)):
            save(store, delete=[credential])
        else:
            store.transact([Delete(entry.key)])


def _expire_photos(backend: Backend, name: RetentionPass, kept_for: timedelta) -> int:
    store, until = backend.store, observed_ago(backend, kept_for).date()
    key = Bookmark(name=name, day=until).key
    if find(store, Bookmark, key) is None:
        first_day = min((person.created_at for person in scan(store, Person, PEOPLE)), default=backend.now()).date()
        save(store, Bookmark(name=name, day=first_day))
    expired = 0
    for _ in range(CHECKS_PER_RUN // _BOOKMARK_EVERY):
        bookmark = load(store, Bookmark, key)
        entries = list(islice(_log_after(store, bookmark, until), _BOOKMARK_EVERY))
        expired += sum(_delete_photos(backend, entry.id) for entry in entries)
        if len(entries) < _BOOKMARK_EVERY:
            if bookmark.day < until:
                save(store, bookmark.but(day=until, after=None))
            break
        save(store, bookmark.but(day=entries[-1].finished_at.date(), after=entries[-1].key.sort))
    return expired


def _log_after(store: Store, bookmark: Bookmark, until: date) -> Iterator[LogEntry]:
    """The entries that the bookmark's pass has yet to deal with, from before the day `until`."""
    holding = [with_field("view_id", "")] if bookmark.name == "unmatched" else []
    for days in range((until - bookmark.day).days):
        day = LogEntry.all(bookmark.day + timedelta(days))
        yield from scan(store, LogEntry, day, after=None if days else bookmark.after, holding=holding)


def _delete_photos(backend: Backend, check_id: str) -> int:
    """Deletes a routine check's photos, and its first shot's. Returns the number of checks that had them till now."""
    if (check := find(backend.store, Check, Check.at(check_id))) is None:  # its subject was deleted meanwhile
        return 0
    # A photo that asked for a second shot may be that shot's evidence, so it can only go together with it.
    if _is_baseline_or_evidence(check) or check.branch_from(Stage.ASK_AGAIN):
        return 0
    first = load(backend.store, Check, Check.at(check.second_to)) if check.second_to else None
    checks = [check, first] if first and first.second_shot == check.id and first.outcome else [check]
    for each in checks:
        # The record first, so that nothing looks for a photo that is gone. A run that stops here does this again.
        if not each.photos_expired:
            save(backend.store, each.but(photos_expired=True))
        picture_key = each.photo.picture_key if each.photo else ""
        for key in filter(None, (upload_key(each.id), picture_key, each.marked_key)):
            backend.blobs.delete(key)
    return sum(not each.photos_expired for each in checks)


def _is_baseline_or_evidence(check: Check) -> bool:
    """True for every baseline, superseded or not, and for the evidence of every finding, open or closed."""
    return bool(check.new_baseline or check.finding_id)
