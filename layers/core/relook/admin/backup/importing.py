"""Restoring an archive's records and blobs, and building a new data folder from them."""

import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from relook.admin.backup.container import (
    AT_ONCE,
    BLOBS,
    FOLDER,
    FOLDER_FILE,
    PUBLIC_KEYS,
    TRACE_KEY,
    Counts,
    Reader,
    counts_in,
    records_in,
)
from relook.checks.records.trace_keys import save_earlier_keys
from relook.platform.backends import Backend
from relook.platform.backends.blobs import Blobs
from relook.platform.backends.local import open_local
from relook.platform.backends.local.files import write_whole
from relook.platform.backends.local.folder import DataFolder, UnusableFolder
from relook.platform.backends.store import MAX_ITEM_BYTES, MAX_TRANSACTION_BYTES, MAX_WRITES, Item, Put, Store
from relook.platform.records.data_format import migrate
from relook.platform.tasks.work import ProgressReporter


def put_blobs(archive: Reader, blobs: Blobs, pace: ProgressReporter) -> None:
    keys = archive.under(BLOBS)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for done in range(0, len(keys), AT_ONCE):
            pace.progress(done, len(keys), "Writing files")
            batch = keys[done : done + AT_ONCE]
            list(pool.map(blobs.put, batch, [archive.read(BLOBS + key) for key in batch]))


def vouch_for_public_keys(archive: Reader, backend: Backend) -> None:
    """Lets the traces of an archive that holds no private key be verified under the backend's own key."""
    if archive.has(PUBLIC_KEYS):
        save_earlier_keys(backend.store, backend.signer, archive.read(PUBLIC_KEYS).decode().split())


def put_items(items: Iterable[Item], store: Store, pace: ProgressReporter, total: int = 0) -> None:
    """Writes items in transactions that are as large as the store allows."""
    batch: list[Put] = []
    size = 0
    for done, item in enumerate(items):
        batch.append(Put(item))
        size += len((item.key.partition + item.key.sort + item.body).encode())
        if len(batch) == MAX_WRITES or size > MAX_TRANSACTION_BYTES - MAX_ITEM_BYTES:
            pace.progress(done, total, "Writing records")
            store.transact(batch)
            batch, size = [], 0
    store.transact(batch)


# The folder is built here, inside the target, which may be a disk of its own. `relook serve` refuses it meanwhile.
_WORKSPACE = "unfinished-import"
_NOT_DATA = {_WORKSPACE, "lost+found", ".DS_Store"}


def require_empty_folder(root: Path) -> None:
    if root.exists() and any(path.name not in _NOT_DATA for path in root.iterdir()):
        raise UnusableFolder(f"{root} is not empty, and an import overwrites nothing. Name a new folder with --data.")


def import_into_folder(archive: Reader, root: Path, pace: ProgressReporter) -> Counts:
    """Builds a data folder from the archive, and moves it into place. The file `format` comes last."""
    require_empty_folder(root)
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    root.chmod(0o700)
    workspace = DataFolder(root / _WORKSPACE)
    workspace.scratch.mkdir(parents=True, exist_ok=True)
    with workspace.locked():  # against a second import
        built = DataFolder(workspace.root / "data")
        shutil.rmtree(built.root, ignore_errors=True)  # what a crash has left
        try:
            counts = _build(archive, built, pace)
            require_empty_folder(root)
            for path in sorted(built.root.iterdir(), key=lambda path: path.name == "format"):
                path.rename(root / path.name)
        finally:
            shutil.rmtree(workspace.root, ignore_errors=True)
    return counts


def _build(archive: Reader, folder: DataFolder, pace: ProgressReporter) -> Counts:
    folder.create()
    if archive.has(TRACE_KEY):
        write_whole(folder.root / "keys/traces", archive.read(TRACE_KEY), folder.scratch)
    for name in filter(FOLDER_FILE.fullmatch, archive.under(FOLDER)):
        write_whole(folder.root / name, archive.read(FOLDER + name), folder.scratch)
    counts = counts_in(archive)
    with open_local(folder, lambda _backend, _check_id: None) as backend:
        put_blobs(archive, backend.blobs, pace)
        put_items(records_in(archive), backend.store, pace, counts.records)
        vouch_for_public_keys(archive, backend)
        migrate(backend.store)
    return counts
