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
from relook.checks.records.asset_jobs import jobs_of_asset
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
from relook.programme.counting import uncount
from relook.programme.inspection_routes import leave_routes

# A blob of a subject is named FOLDER/ID..., by the id of the subject or of something that belongs to it.
BLOB_FOLDERS = ("uploads", "working", "pictures", "prepared", "exhibits", "parts", "jobs", "subjects", STAGING)
_RANDOM_ID = re.compile(r"[0-9a-f]{16,32}")  # no other id begins with one of these
_KEYS_AT_ONCE = 100


def erase(backend: Backend, subject_id: str, report: Callable[[int, int], None] = lambda *_: None) -> None:
    """Deletes all that belongs to a subject. `report` is told how many of its checks and results are gone."""
    store, subject_key = backend.store, Subject.at(subject_id)
    leave_routes(store, subject_id)
    uncount(store, subject_id)
    _delete_descriptors(backend, subject_id)
    # Repeated, in case a check that was under way wrote something meanwhile.
    while owned := _owned_deepest_first(store, subject_id):
        for done in range(0, len(owned), _KEYS_AT_ONCE):
            report(done, len(owned))
            _erase_owned(backend, subject_key.partition, owned[done : done + _KEYS_AT_ONCE])
    _delete_descriptors(backend, subject_id)
    backend.blobs.delete_under(blob_prefixes(subject_id))
    _delete_under(store, Key(subject_key.partition, ""), lambda key: key == subject_key)
    _delete_under(store, subject_key)


def _owned_deepest_first(store: Store, subject_id: str) -> list[Key]:
    """The keys outside the subject's own partition, each before the one that points to it."""
    _own_partition, *others = owned_keys(store, subject_id)
    return others[::-1]


def _erase_owned(backend: Backend, owner: str, owned: Sequence[Key]) -> None:
    """Deletes the records and blobs under these keys, and then the owner's pointers to them."""
    for key in owned:
        _delete_under(backend.store, key, OwnedKey.is_at)
    for key in owned:
        kind, _, check_id = key.partition.partition("#")
        if kind == "check":
            backend.runner.wake(check_id)  # an execution that waited for its review finds no check, and ends
    # After the records, so that a stage which is still running has nothing left to go on with.
    ids = (key.partition.partition("#")[2] for key in owned if not key.sort)
    backend.blobs.delete_under([prefix for each in ids if _RANDOM_ID.fullmatch(each) for prefix in blob_prefixes(each)])
    for key in owned:
        _delete_under(backend.store, key)
    pointers = (OwnedKey(owner=owner, partition=key.partition, sort=key.sort) for key in owned)
    backend.store.transact([Delete(pointer.key) for pointer in pointers])


def blob_prefixes(owner_id: str) -> list[str]:
    """The beginnings of the keys of all blobs that belong to a subject, a check or a result."""
    return [f"{folder}/{owner_id}{'' if _RANDOM_ID.fullmatch(owner_id) else '/'}" for folder in BLOB_FOLDERS]


def _delete_descriptors(backend: Backend, subject_id: str) -> None:
    """Takes the subject's views out of identification, and tells every index in memory to load again."""
    store = backend.store
    for item in list(items_under(store, Descriptor.at(subject_id, ""))):
        change = DescriptorChange(written_at=backend.now(), subject_id="", view_id="")
        retrying(partial(_delete_descriptor, store, item.key, Put(Item(change.key, change.model_dump_json()))))


def _delete_descriptor(store: Store, key: Key, notice: Put) -> None:
    if (item := store.get(key)) and (descriptor := record_in(item)):
        store.transact([*writes_for(delete=[descriptor]), notice])


def _delete_under(store: Store, under: Key, stays: Callable[[Key], bool] = lambda _: False) -> None:
    """Deletes the items under a key with their list entries, except those that `stays` picks."""

    def attempt() -> None:
        batch: dict[Key, Write] = {}
        doomed = (item for item in items_at(store, under) if not stays(item.key))
        for write in (write for item in doomed for write in _deletions(item) if not stays(write.key)):
            batch[write.key] = write
            if len(batch) == MAX_WRITES:
                store.transact(list(batch.values()))
                batch = {}
        if batch:
            store.transact(list(batch.values()))

    retrying(attempt)


def _deletions(item: Item) -> list[Write]:
    """The writes that delete an item. A record's list entries come first, since they may need several transactions."""
    record = record_in(item)
    return writes_for(delete=[record])[::-1] if record else [Delete(item.key)]


LONGEST_WAIT_S = 120  # for a photo that is being compared; no stage takes this long


class Deletion(Value):
    subject_id: str


def start_deletion(backend: Backend, caller: Caller, subject_id: str) -> Task:
    """Retires a subject, and starts the task that erases it. Asking again finishes a deletion that failed."""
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

    def report(done: int, total: int) -> None:
        work.progress(done, total)
        work.keep(order)

    if subject := find(backend.store, Subject, Subject.at(order.subject_id)):
        job_ids = {job.id for job in jobs_of_asset(backend.store, subject.id)}  # they are erased with it
        _wait_for_running_checks(work, {subject.id, *job_ids})
        unlink(backend, subject.replaces, "replaced_by", subject)
        unlink(backend, subject.replaced_by, "replaces", subject)
        _delete_manuals(backend, {subject.id, *job_ids})
        erase(backend, subject.id, report)


def _delete_manuals(backend: Backend, job_ids: set[str]) -> None:
    """Deletes the manuals that these jobs were given, unless another job uses them. One that a search found stays."""
    store, own = backend.store, {manual for job_id in job_ids for manual in manuals_of_job(backend, job_id)}
    for other in scan(store, JobEntry, JOBS) if own else ():
        if other.id not in job_ids:
            own -= manuals_of_job(backend, other.id)
    for manual_id in own:
        if (manual := find(store, Manual, Manual.at(manual_id))) and manual.provenance in ("upload", "url"):
            backend.blobs.delete(manual.text_key)
            save(store, delete=[manual])


def manuals_of_job(backend: Backend, job_id: str) -> set[str]:
    if (job := find(backend.store, Job, Job.at(job_id))) is None:
        return set()
    return {job.manual_id, job.plan.source.manual_id if job.plan and job.plan.source else ""} - {""}


def _wait_for_running_checks(work: Work, subject_ids: set[str]) -> None:
    """Waits for the subjects' running checks, which could otherwise write a picture after the erasure."""
    backend, until = work.backend, time.monotonic() + LONGEST_WAIT_S
    for timer in list(scan(backend.store, Timer, Timer.all("checks"))):
        while _is_running(backend, timer.check_id, subject_ids) and time.monotonic() < until:
            work.progress(0, 0)
            time.sleep(0.2)


def _is_running(backend: Backend, check_id: str, subject_ids: set[str]) -> bool:
    check = find(backend.store, Check, Check.at(check_id))
    ours = check and check.subject_id in subject_ids and check.status is Status.RUNNING
    return bool(ours) and backend.blobs.exists(upload_key(check_id))
