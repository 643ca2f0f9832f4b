"""Writing an installation into an archive, as it was at one moment, while it goes on running."""

import hashlib
import json
import re
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from relook.admin.backup.container import (
    AT_ONCE,
    BLOBS,
    FOLDER,
    FOLDER_FILE,
    TRACE_KEY,
    Counts,
    Writer,
    add_records,
    line_of,
)
from relook.checks.records.checks import Check
from relook.checks.records.health import HEALTH
from relook.checks.records.photos import upload_key
from relook.platform.backends import Backend
from relook.platform.backends.blobs import STAGING, Blob, Blobs, MissingBlob
from relook.platform.backends.store import Item, Store
from relook.platform.errors import UnusableData
from relook.platform.records import parse_item
from relook.platform.records.data_format import TABLE_STATE
from relook.platform.records.tasks import TASK_FILES, Task
from relook.platform.tasks.work import ProgressReporter

_TRIES = 5
_REMADE = ("prepared/",)  # from the photos, when they are next wanted
_PASSING = (f"{STAGING}/", f"{TASK_FILES}/", "exhibits/")  # whatever reads these copes with their being gone
# A blob's version means nothing in another place. The archive holds the pinned bytes as the only version instead.
_PIN = re.compile(r'"(upload_version|input_version)":"[^"]*"')


@dataclass(frozen=True)
class Source:
    backend: Backend
    trace_key: bytes = field(repr=False)
    folder: Path | None = None  # None for a stack, whose table cannot be read as of one moment


def export(source: Source, archive: Writer, pace: ProgressReporter) -> Counts:
    """Records first, since a blob is written before the record that names it.

    If a blob is deleted before it is copied, the records are too old, so they are read again and the rest is copied.
    """
    blobs, copied, gone = source.backend.blobs, dict[str, str](), set[str]()
    with tempfile.TemporaryFile() as lines:
        for _ in range(_TRIES):
            pace.progress(0, 0, "Reading records")
            wanted = _keys_in(blobs)
            pins = _spool_steady(source, lines)
            wanted |= _keys_in(blobs)
            missed = _copy(blobs, sorted(wanted - gone - copied.keys()), pins, archive, copied, pace)
            gone |= missed
            if all(key.startswith(_PASSING) for key in missed):
                break
        else:
            raise _too_busy("Photos kept being deleted")
        if any(copied.get(key, version) != version for key, version in pins.items()):
            raise _too_busy("An upload was replaced")
        lines.seek(0)
        records = add_records(archive, lines)
    archive.add(TRACE_KEY, source.trace_key)
    if source.folder:
        _add_folder_files(source.folder, archive)
    archive.finish(withdrawn=[BLOBS + key for key in copied.keys() - wanted])
    return Counts(records, len(copied.keys() & wanted))


def _keys_in(blobs: Blobs) -> set[str]:
    return {key for key in blobs.every_key() if not key.startswith(_REMADE)}


def _spool_steady(source: Source, lines: IO[bytes]) -> dict[str, str]:
    """Two scans in a row that agree show the table as it was between them."""
    earlier = None
    for _ in range(_TRIES + 1):
        checksum, pins = _spool(source.backend.store, lines)
        if source.folder or checksum == earlier:
            return pins
        earlier = checksum
    raise _too_busy("The records kept changing")


def _spool(store: Store, lines: IO[bytes]) -> tuple[int, dict[str, str]]:
    """Gives a checksum that does not depend on the items' order, and the version at which each upload is pinned."""
    lines.seek(0)
    lines.truncate()
    checksum, pins = 0, {}
    for item in filter(_travels, store.everything()):
        body, pinned = _PIN.subn(r'"\1":""', item.body)
        if pinned:
            pins.update(_pins_in(item))
        lines.write(line := line_of(replace(item, body=body)))
        checksum ^= int.from_bytes(hashlib.sha256(line).digest())
    return checksum, pins


def _travels(item: Item) -> bool:
    """The canary's finding is about one machine, a task token wakes one walk, and a count of requests is brief."""
    return item.key not in (HEALTH, TABLE_STATE) and not item.key.partition.startswith(("walk#", "changes#"))


def _pins_in(item: Item) -> dict[str, str]:
    """Read from the bare JSON, so that a record which is damaged otherwise does not prevent a backup."""
    own_id = item.key.partition.partition("#")[2]
    if item.key == Check.at(own_id):
        version = (json.loads(item.body)["photo"] or {}).get("upload_version")
        return {upload_key(own_id): version} if version else {}
    if item.key == Task.at(own_id) and (task := parse_item(Task, item)).input_version:
        return {task.input_key: task.input_version}
    return {}


def _copy(
    blobs: Blobs,
    keys: list[str],
    pins: Mapping[str, str],
    archive: Writer,
    copied: dict[str, str],
    pace: ProgressReporter,
) -> set[str]:
    """Notes in `copied` the version of each, and gives those that were no longer there."""

    def fetch(key: str) -> Blob | None:
        try:
            return blobs.get(key, pins.get(key))
        except MissingBlob:
            return None

    with ThreadPoolExecutor(AT_ONCE) as pool:
        for done in range(0, len(keys), AT_ONCE):
            pace.progress(done, len(keys), "Copying files")
            batch = keys[done : done + AT_ONCE]
            for key, blob in zip(batch, pool.map(fetch, batch), strict=True):
                if blob:
                    archive.add(BLOBS + key, blob.data)
                    copied[key] = blob.version
    return set(keys) - copied.keys()


def _add_folder_files(root: Path, archive: Writer) -> None:
    for path in sorted((*root.glob("url"), *root.glob("keys/*"), *root.glob("outbox/*"))):
        if FOLDER_FILE.fullmatch(name := path.relative_to(root).as_posix()):
            archive.add(FOLDER + name, path.read_bytes())


def _too_busy(what: str) -> UnusableData:
    return UnusableData(f"{what} during the export, so it would not show one moment. Try again at a quieter time.")
