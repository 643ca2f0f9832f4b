"""After an asset has moved, the records that repeat its site, by which people are let in, follow it."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from relook.checks.owned_records import items_at, owned_keys, record_in
from relook.checks.records.subjects import Subject
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Key, Store
from relook.platform.records import Record, find, load, retrying, save
from relook.platform.tasks import Needs, Work, start_task, task


def move_all_records(store: Store, subject: Subject) -> None:
    """Doing it again finishes a move that was cut short."""
    for _ in move_records(store, subject):
        pass


def move_records(store: Store, subject: Subject) -> Iterator[Key]:
    """One place at a time, with the asset's own views and findings first."""
    for place in owned_keys(store, subject.id):
        for record in map(record_in, items_at(store, place)):
            if record and record.key != subject.key and _is_elsewhere(record, subject.site):
                retrying(partial(_move, store, record, subject.key))
        yield place


def _is_elsewhere(record: Record, site: str) -> bool:
    return "site" in type(record).model_fields and getattr(record, "site") != site  # noqa: B009


def _move(store: Store, stale: Record, subject_key: Key) -> None:
    """To where the asset is now, since it may have moved again."""
    subject = load(store, Subject, subject_key)
    if record := find(store, type(stale), stale.key):
        save(store, record.but(site=subject.site), unchanged=[subject])


MOVED_AT_ONCE = 100  # checks; on AWS each takes some five requests, and an answer is due in 30 s


def move_history(backend: Backend, caller: Caller, subject: Subject) -> None:
    if len(list(islice(move_records(backend.store, subject), MOVED_AT_ONCE))) == MOVED_AT_ONCE:
        start_task(backend, caller, move_the_rest, subject.id)


@task(Needs.PLAIN)
def move_the_rest(work: Work, subject_id: str) -> None:
    store = work.backend.store
    for done, _ in enumerate(move_records(store, load(store, Subject, Subject.at(subject_id)))):
        work.progress(done, 0)
