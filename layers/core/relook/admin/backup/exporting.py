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
    PUBLIC_KEYS,
    TRACE_KEY,
    Counts,
    Writer,
    add_records,
    line_of,
)
from relook.admin.records import IDENTITY_PROVIDER, WEBHOOKS
from relook.checks.records.checks import Check
from relook.checks.records.health import HEALTH
from relook.checks.records.photos import upload_key
from relook.checks.records.trace_keys import earlier_keys
from relook.platform.backends import Backend
from relook.platform.backends.blobs import STAGING, Blob, Blobs, MissingBlob
from relook.platform.backends.store import Item, Store
from relook.platform.errors import UnusableData
from relook.platform.records import parse_item
from relook.platform.records.data_format import TABLE_STATE
from relook.platform.records.tasks import TASK_FILES, Task
from relook.platform.tasks.work import ProgressReporter

_TRIES = 5
_CACHES = ("prepared/",)  # made again from the photos when they are next needed
_TEMPORARY = (f"{STAGING}/", f"{TASK_FILES}/", "exhibits/")  # whatever reads these copes with their being gone
# A record may pin one version of an upload. That id means nothing elsewhere, so the archive holds only that version.
_PIN = re.compile(r'"(upload_version|input_version)":"[^"]*"')


@dataclass(frozen=True)
class Source:
    backend: Backend
    trace_key: bytes = field(repr=False)
    folder: Path | None = None  # None for a stack, whose table cannot be read as of one moment


def export(source: Source, archive: Writer, pace: ProgressReporter) -> Counts:
    """Writes the records, blobs and keys into the archive, and returns how many.

    The records are read first, since a blob is written before the record that names it. If a blob is deleted before
    it is copied, the records are out of date, so they are read again and the rest is copied.
    """
    blobs, copied, gone = source.backend.blobs, dict[str, str](), set[str]()
    with tempfile.TemporaryFile() as lines:
        for _ in range(_TRIES):
            pace.progress(0, 0, "Reading records")
            wanted = _blob_keys(blobs)
            pins = _dump_consistent_records(source, lines, secrets=archive.is_encrypted)
            wanted |= _blob_keys(blobs)
            missed = _copy_blobs(blobs, sorted(wanted - gone - copied.keys()), pins, archive, copied, pace)
            gone |= missed
            if all(key.startswith(_TEMPORARY) for key in missed):
                break
        else:
            raise _too_busy("Photos kept being deleted")
        if any(copied.get(key, version) != version for key, version in pins.items()):
            raise _too_busy("An upload was replaced")
        lines.seek(0)
        records = add_records(archive, lines)
    _add_trace_keys(source, archive)
    if source.folder:
        _add_folder_files(source.folder, archive)
    archive.finish(withdrawn=[BLOBS + key for key in copied.keys() - wanted])
    return Counts(records, len(copied.keys() & wanted))


def _blob_keys(blobs: Blobs) -> set[str]:
    return {key for key in blobs.every_key() if not key.startswith(_CACHES)}


def _dump_consistent_records(source: Source, lines: IO[bytes], *, secrets: bool) -> dict[str, str]:
    """As `_dump_records`, but repeated until two scans agree, and so show one moment. Returns the pins."""
    earlier = None
    for _ in range(_TRIES + 1):
        checksum, pins = _dump_records(source.backend.store, lines, secrets=secrets)
        if source.folder or checksum == earlier:
            return pins
        earlier = checksum
    raise _too_busy("The records kept changing")


def _dump_records(store: Store, lines: IO[bytes], *, secrets: bool) -> tuple[int, dict[str, str]]:
    """Writes every record to `lines`. Returns a checksum that ignores their order, and each pinned upload's version."""
    lines.seek(0)
    lines.truncate()
    checksum, pins = 0, {}
    for item in filter(_is_exported, store.everything()):
        body, pinned = _PIN.subn(r'"\1":""', item.body)
        if pinned:
            pins.update(_pins_in(item))
        if not secrets and item.key.partition in (WEBHOOKS.partition, IDENTITY_PROVIDER.partition):
            body = json.dumps(json.loads(body) | {"secret": ""}, separators=(",", ":"), ensure_ascii=False)
        lines.write(line := line_of(replace(item, body=body)))
        checksum ^= int.from_bytes(hashlib.sha256(line).digest())
    return checksum, pins


def _is_exported(item: Item) -> bool:
    """False for what only fits this installation: the canary's result, the table's state, task tokens, rate counts."""
    return item.key not in (HEALTH, TABLE_STATE) and not item.key.partition.startswith(("walk#", "changes#"))


def _pins_in(item: Item) -> dict[str, str]:
    """The upload versions that a record pins. A check is read as bare JSON, so a damaged one stops no backup."""
    own_id = item.key.partition.partition("#")[2]
    if item.key == Check.at(own_id):
        version = (json.loads(item.body)["photo"] or {}).get("upload_version")
        return {upload_key(own_id): version} if version else {}
    if item.key == Task.at(own_id) and (task := parse_item(Task, item)).input_version:
        return {task.input_key: task.input_version}
    return {}


def _copy_blobs(
    blobs: Blobs,
    keys: list[str],
    pins: Mapping[str, str],
    archive: Writer,
    copied: dict[str, str],
    pace: ProgressReporter,
) -> set[str]:
    """Copies blobs into the archive, and notes their versions in `copied`. Returns the keys that no longer exist."""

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


def _add_trace_keys(source: Source, archive: Writer) -> None:
    """Adds the private key to an encrypted archive, and only the public keys to any other."""
    if archive.is_encrypted:
        archive.add(TRACE_KEY, source.trace_key)
    else:
        public = source.backend.signer.public_key()
        keys = (*earlier_keys(source.backend.store, public), public.public_bytes_raw().hex())
        archive.add(PUBLIC_KEYS, "\n".join(keys).encode())


def _add_folder_files(root: Path, archive: Writer) -> None:
    """Adds the folder's address. Its HTTPS keys, and its outbox with the review links, need a passphrase."""
    patterns = ("url", "keys/*", "outbox/*") if archive.is_encrypted else ("url",)
    for path in sorted(path for pattern in patterns for path in root.glob(pattern)):
        if FOLDER_FILE.fullmatch(name := path.relative_to(root).as_posix()):
            archive.add(FOLDER + name, path.read_bytes())


def _too_busy(what: str) -> UnusableData:
    return UnusableData(f"{what} during the export, so it would not show one moment. Try again at a quieter time.")
