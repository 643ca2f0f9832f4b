"""Deleting the photos of routine checks once they are old. Records and traces stay.

It goes through the log of finished checks, so a photo that still waits for anything is never looked at.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from relook.admin.records import BOOKMARK, Bookmark
from relook.checks.records.checks import Check, LogEntry
from relook.checks.records.photos import upload_key
from relook.checks.routes import Stage
from relook.platform.backends import Backend
from relook.platform.records import find, load, save, scan
from relook.platform.records.people import PEOPLE, Person

CHECKS_PER_RUN = 2500  # some minutes of requests
_BOOKMARK_EVERY = 100


def expire_photos(backend: Backend, kept_for: timedelta) -> int:
    """Go on from the last run. Gives the number of checks whose photos were deleted."""
    store, until = backend.store, (backend.now() - kept_for).date()
    if find(store, Bookmark, BOOKMARK) is None:
        first_day = min((person.created_at for person in scan(store, Person, PEOPLE)), default=backend.now()).date()
        save(store, Bookmark(day=first_day))
    expired = 0
    for _ in range(CHECKS_PER_RUN // _BOOKMARK_EVERY):
        bookmark = load(store, Bookmark, BOOKMARK)
        entries = list(islice(_finished(backend, bookmark, until), _BOOKMARK_EVERY))
        expired += sum(_expire(backend, entry.id) for entry in entries)
        if len(entries) < _BOOKMARK_EVERY:
            if bookmark.day < until:
                save(store, bookmark.but(day=until, after=None))
            break
        save(store, bookmark.but(day=entries[-1].finished_at.date(), after=entries[-1].key.sort))
    return expired


def _finished(backend: Backend, bookmark: Bookmark, until: date) -> Iterator[LogEntry]:
    for days in range((until - bookmark.day).days):
        day = LogEntry.all(bookmark.day + timedelta(days))
        yield from scan(backend.store, LogEntry, day, after=None if days else bookmark.after)


def _expire(backend: Backend, check_id: str) -> int:
    if (check := find(backend.store, Check, Check.at(check_id))) is None:  # its subject was deleted meanwhile
        return 0
    # A photo that asked for a second shot may be that shot's evidence, so it can only go together with it.
    if _is_kept(check) or check.branch_from(Stage.ASK_AGAIN):
        return 0
    first = load(backend.store, Check, Check.at(check.second_to)) if check.second_to else None
    checks = [check, first] if first and first.second_shot == check.id and first.outcome else [check]
    for each in checks:
        # The record first, so that nothing looks for a photo that is gone. A run that stops here does this again.
        if not each.photos_expired:
            save(backend.store, each.but(photos_expired=True))
        derived = (each.photo.working_key, each.photo.picture_key) if each.photo else ()
        for key in filter(None, (upload_key(each.id), *derived, each.marked_key)):
            backend.blobs.delete(key)
    return len(checks)


def _is_kept(check: Check) -> bool:
    """Every baseline, superseded or not, and the evidence of every finding, open or closed."""
    return bool(check.new_baseline or check.finding_id)
