"""Importing into a stack that is deployed and running. It can be run again until it has ended.

The sweep acts on a timer at once, so timers are written after all that their work needs. Records come before blobs,
since an upload that finds no check is deleted.
"""

from collections.abc import Iterator
from enum import Enum, auto

from relook.admin.backup.container import TRACE_KEY, Counts, Reader, counts_in, records_in
from relook.admin.backup.importing import put_blobs, put_items, vouch_for_public_keys
from relook.admin.records import BOOKMARKS
from relook.platform.access import everyone
from relook.platform.backends.aws import AwsBackend
from relook.platform.backends.aws.signer import SecretSigner
from relook.platform.backends.store import MAX_WRITES, Delete, Item, Store
from relook.platform.errors import UnusableData
from relook.platform.records import retrying, save, writes_for
from relook.platform.records.data_format import migrate, require_readable
from relook.platform.tasks.work import ProgressReporter

# Partitions, by their first word. A deploy leaves such items in a new stack: its clocks, its first administrator, and
# from the doctor's photo the default settings and a notice to the index.
_OF_A_NEW_STACK = {"service", "people", "credential", "profile", "mailed", "changes", "snapshot", "descriptor-changes"}
_STARTING_WORK = {"timers", "news", "webhooks", "moves", "service", "inspection-routes", "untallied"}


class _Phase(Enum):
    """When an item is written."""

    PLAIN = auto()
    STARTS_WORK = auto()
    SIGNS_IN = auto()


def require_empty_stack(backend: AwsBackend) -> None:
    """Raises UnusableData if the stack holds data, unless that is from an import which has not ended."""
    if require_readable(backend.store).importing:
        return
    used = any(_family(item) not in _OF_A_NEW_STACK for item in backend.store.everything())
    if used or any(backend.blobs.every_key()):
        raise UnusableData("The stack holds data already, and an import overwrites nothing. Deploy a new stack for it.")


def import_into_stack(archive: Reader, backend: AwsBackend, pace: ProgressReporter) -> Counts:
    store, counts = backend.store, counts_in(archive)
    require_empty_stack(backend)
    retrying(lambda: _lock_out(store, archive.checksum))
    assert isinstance(backend.signer, SecretSigner)
    if archive.has(TRACE_KEY):
        backend.signer.adopt(archive.read(TRACE_KEY))
    put_items(_records(archive, _Phase.PLAIN), store, pace, counts.records)
    put_blobs(archive, backend.blobs, pace)
    store.transact(
        [Delete(key) for key in BOOKMARKS]
    )  # the deleting of old photos begins again, at the archive's first day
    put_items(_records(archive, _Phase.STARTS_WORK), store, pace)
    vouch_for_public_keys(archive, backend)
    put_items(_records(archive, _Phase.SIGNS_IN), store, pace)
    _reopen(store, pace)
    for person in everyone(backend):
        if person.gets_reviews and person.active(backend.now()):
            backend.notifier.enrol(person.email)
    return counts


def _lock_out(store: Store, checksum: str) -> None:
    """Marks the table as being imported, and takes the stack's own credentials out of use in the same transaction."""
    state = require_readable(store)
    if state.importing not in ("", checksum):
        raise UnusableData("An import of another archive has not ended here. Finish that one, or deploy a new stack.")
    if not state.importing:
        held = tuple(item for item in store.everything() if _phase_of(item) is _Phase.SIGNS_IN)
        if len(held) >= MAX_WRITES:
            raise UnusableData("The stack is in use: many people have signed in to it. Deploy a new stack.")
        noted = writes_for(state.but(importing=checksum, held=held))
        store.transact([*noted, *(Delete(item.key) for item in held)])


def _reopen(store: Store, pace: ProgressReporter) -> None:
    """Puts the stack's own credentials back, and marks the import as ended."""
    state = require_readable(store)
    put_items(state.held, store, pace)
    save(store, state.but(importing="", held=(), migrated_to=1))  # the archive may be in an earlier format
    migrate(store)


def _records(archive: Reader, phase: _Phase) -> Iterator[Item]:
    return (item for item in records_in(archive) if _phase_of(item) is phase)


def _phase_of(item: Item) -> _Phase:
    if _family(item) == "credential":
        return _Phase.SIGNS_IN
    return _Phase.STARTS_WORK if _family(item) in _STARTING_WORK else _Phase.PLAIN


def _family(item: Item) -> str:
    return item.key.partition.partition("#")[0]
