"""Erasing a subject: its photos, its records, and every entry that lists one of them.

What points to a thing goes after it, so an erasure that is cut short can be run again and finds the rest.
"""

import re
import time
from collections.abc import Callable, Sequence
from functools import partial

from relook.assets.retiring import as_retired, retire_views, unlink
from relook.checks.lookup import get_subject
from relook.checks.owned_records import items_at, owned_keys, record_in
from relook.checks.records.baselines import Descriptor, DescriptorChange
from relook.checks.records.checks import Check, Status
from relook.checks.records.photos import upload_key
from relook.checks.records.subjects import Subject
from relook.jobs.records.jobs import JOBS, Job, JobEntry
from relook.jobs.records.manuals import Manual
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import STAGING
from relook.platform.backends.store import MAX_WRITES, Delete, Item, Key, Put, Store, Write
from relook.platform.records import OwnedKey, Timer, Value, find, items_under, retrying, save, scan, writes_for
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

# A blob of a subject is named FOLDER/ID..., by the id of the subject or of something that belongs to it.
BLOB_FOLDERS = ("uploads", "working", "pictures", "prepared", "exhibits", "parts", "jobs", "subjects", STAGING)
_RANDOM_ID = re.compile(r"[0-9a-f]{16,32}")  # no other id begins with one of these
_PLACES_AT_ONCE = 100


def erase(backend: Backend, subject_id: str, tell: Callable[[int, int], None] = lambda *_: None) -> None:
    """`tell` hears how many of its checks, and other such parts, are gone, and of how many."""
    store, subject_key = backend.store, Subject.at(subject_id)
    _forget_pictures(backend, subject_id)
    # Round again, in case a check that was under way wrote something meanwhile.
    while parts := list(owned_keys(store, subject_id))[:0:-1]:
        for done in range(0, len(parts), _PLACES_AT_ONCE):
            tell(done, len(parts))
            _erase_parts(backend, subject_key.partition, parts[done : done + _PLACES_AT_ONCE])
    _forget_pictures(backend, subject_id)
    backend.blobs.delete_under(_blob_prefixes(subject_id))
    _empty(store, Key(subject_key.partition, ""), lambda key: key == subject_key)
    _empty(store, subject_key)


def _erase_parts(backend: Backend, owner: str, parts: Sequence[Key]) -> None:
    for part in parts:
        _empty(backend.store, part, OwnedKey.is_at)
    # After the records, so that a stage which is still running has nothing left to go on with.
    ids = (part.partition.partition("#")[2] for part in parts if not part.sort)
    backend.blobs.delete_under(
        [prefix for each in ids if _RANDOM_ID.fullmatch(each) for prefix in _blob_prefixes(each)]
    )
    for part in parts:
        _empty(backend.store, part)
    pointers = (OwnedKey(owner=owner, partition=part.partition, sort=part.sort) for part in parts)
    backend.store.transact([Delete(pointer.key) for pointer in pointers])


def _blob_prefixes(owner_id: str) -> list[str]:
    return [f"{folder}/{owner_id}{'' if _RANDOM_ID.fullmatch(owner_id) else '/'}" for folder in BLOB_FOLDERS]


def _forget_pictures(backend: Backend, subject_id: str) -> None:
    """Out of identification, and a word to every warm index that it must look again."""
    store = backend.store
    for item in list(items_under(store, Descriptor.at(subject_id, ""))):
        change = DescriptorChange(written_at=backend.now(), subject_id="", view_id="")
        retrying(partial(_forget, store, item.key, Put(Item(change.key, change.model_dump_json()))))


def _forget(store: Store, key: Key, notice: Put) -> None:
    if (item := store.get(key)) and (descriptor := record_in(item)):
        store.transact([*writes_for(delete=[descriptor]), notice])


def _empty(store: Store, place: Key, stays: Callable[[Key], bool] = lambda _: False) -> None:
    def attempt() -> None:
        batch: dict[Key, Write] = {}
        going = (item for item in items_at(store, place) if not stays(item.key))
        for write in (write for item in going for write in _deletions(item) if not stays(write.key)):
            batch[write.key] = write
            if len(batch) == MAX_WRITES:
                store.transact(list(batch.values()))
                batch = {}
        if batch:
            store.transact(list(batch.values()))

    retrying(attempt)


def _deletions(item: Item) -> list[Write]:
    """A record comes after its list entries, which may be more than one transaction holds."""
    record = record_in(item)
    return writes_for(delete=[record])[::-1] if record else [Delete(item.key)]


PATIENCE_S = 120  # for a photo that is being compared; no stage takes this long


class Deletion(Value):
    subject_id: str


def start_deletion(backend: Backend, caller: Caller, subject_id: str) -> Task:
    """Asking again finishes a deletion that failed."""
    caller.require(Access.ADMIN)

    def attempt() -> Subject:
        subject = as_retired(backend, get_subject(backend, caller, subject_id)).but(deleting=True)
        save(backend.store, subject)
        return subject

    retire_views(backend, retrying(attempt))
    return start_task(backend, caller, delete_subject, Deletion(subject_id=subject_id))


@task(Needs.PLAIN)
def delete_subject(work: Work, order: Deletion) -> None:
    backend = work.backend

    def tell(done: int, total: int) -> None:
        work.progress(done, total)
        work.keep(order)

    if subject := find(backend.store, Subject, Subject.at(order.subject_id)):
        _let_checks_end(work, subject)
        unlink(backend, subject.replaces, "replaced_by", subject)
        unlink(backend, subject.replaced_by, "replaces", subject)
        _forget_manuals(backend, subject)
        erase(backend, subject.id, tell)


def _forget_manuals(backend: Backend, subject: Subject) -> None:
    """Those that a job was given, unless another follows them too. One that a search found is public, and stays."""
    store, own = backend.store, _manuals_of(backend, subject.id)
    for other in scan(store, JobEntry, JOBS) if own else ():
        if other.id != subject.id:
            own -= _manuals_of(backend, other.id)
    for manual_id in own:
        if (manual := find(store, Manual, Manual.at(manual_id))) and manual.provenance in ("upload", "url"):
            backend.blobs.delete(manual.text_key)
            save(store, delete=[manual])


def _manuals_of(backend: Backend, job_id: str) -> set[str]:
    if (job := find(backend.store, Job, Job.at(job_id))) is None:
        return set()
    return {job.manual_id, job.plan.source.manual_id if job.plan and job.plan.source else ""} - {""}


def _let_checks_end(work: Work, subject: Subject) -> None:
    """A stage that is under way could otherwise write a picture just after the pictures were deleted."""
    backend, until = work.backend, time.monotonic() + PATIENCE_S
    for timer in list(scan(backend.store, Timer, Timer.all("checks"))):
        while _is_moving(backend, timer.check_id, subject) and time.monotonic() < until:
            work.progress(0, 0)
            time.sleep(0.2)


def _is_moving(backend: Backend, check_id: str, subject: Subject) -> bool:
    check = find(backend.store, Check, Check.at(check_id))
    ours = check and check.subject_id == subject.id and check.status is Status.RUNNING
    return bool(ours) and backend.blobs.exists(upload_key(check_id))
