"""The archive as a file: a zip of named members between a header and a checksum, encrypted if there is a passphrase."""

import gzip
import hashlib
import json
import re
import secrets
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from pydantic import BaseModel, Field, ValidationError

import relook
from relook.platform.backends.store import Item, Key
from relook.platform.errors import UnusableData
from relook.platform.records import FORMAT
from relook.platform.tasks.work import ProgressReporter

_HEADER, _END = "relook-archive.json", "end.json"
_NONCE_BYTES = 12
# What zipfile raises for damage, by where it lies: in a name, a flag, a method, an offset or the data.
_DAMAGE = (BadZipFile, KeyError, EOFError, ValueError, RuntimeError, OSError, zlib.error)


class Header(BaseModel):
    """An archive's first member, never encrypted. Later formats keep these fields, so a refusal can say why."""

    format: int
    version: str  # of the relook that wrote it
    made_at: datetime
    salt: str = Field(default="", pattern="^([0-9a-f]{32})?$")  # empty without a passphrase


class _End(BaseModel):
    """An archive's last member."""

    sha256: str
    withdrawn: list[str]  # written, and then deleted from the installation before the export ended


class _Cipher:
    """Encrypts members under a passphrase. Without one, it leaves them as they are."""

    def __init__(self, passphrase: str, salt: str) -> None:
        scrypt = Scrypt(bytes.fromhex(salt), length=32, n=2**17, r=8, p=1)  # OWASP's minimum
        self._key = AESGCM(scrypt.derive(passphrase.encode())) if passphrase else None

    def encrypt(self, name: str, data: bytes) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._key.encrypt(nonce, data, name.encode()) if self._key else data

    def decrypt(self, name: str, data: bytes) -> bytes:
        return self._key.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], name.encode()) if self._key else data


class Writer:
    """Writes an archive from front to back, so the file may be a pipe. It is valid only after `finish`."""

    def __init__(self, zipped: ZipFile, made_at: datetime, passphrase: str) -> None:
        salt = secrets.token_hex(16) if passphrase else ""
        self._zipped, self._cipher, self._checksum = zipped, _Cipher(passphrase, salt), hashlib.sha256()
        self.is_encrypted = bool(passphrase)
        header = Header(format=FORMAT, version=relook.__version__, made_at=made_at, salt=salt)
        self._store(_HEADER, header.model_dump_json().encode())

    def add(self, name: str, data: bytes) -> None:
        self._store(name, self._cipher.encrypt(name, data))

    def finish(self, withdrawn: Collection[str]) -> None:
        self._checksum.update("\n".join(sorted(withdrawn)).encode())
        self.add(_END, _End(sha256=self._checksum.hexdigest(), withdrawn=sorted(withdrawn)).model_dump_json().encode())

    def _store(self, name: str, data: bytes) -> None:
        self._checksum.update(_checksum_entry(name, data))
        self._zipped.writestr(name, data)


class Reader:
    """An archive that has been verified. The constructor reads all of it, and raises UnusableData for any fault."""

    def __init__(self, zipped: ZipFile, passphrase: str, pace: ProgressReporter) -> None:
        self._zipped, self.header = zipped, header_in(zipped)
        if bool(passphrase) != bool(self.header.salt):
            raise UnusableData(
                f"{zipped.filename} is encrypted. Give its passphrase in RELOOK_PASSPHRASE."
                if self.header.salt
                else f"{zipped.filename} is not encrypted, so no passphrase vouches for it. Unset RELOOK_PASSPHRASE."
            )
        self._cipher = _Cipher(passphrase, self.header.salt)
        try:
            end = _End.model_validate_json(self.read(_END))
        except ValidationError:
            raise _damaged(zipped.filename, "its checksum cannot be read") from None
        names, checksum = [name for name in zipped.namelist() if name != _END], hashlib.sha256()
        for done, name in enumerate(names):
            pace.progress(done, len(names), "Verifying")
            checksum.update(_checksum_entry(name, _raw_member(zipped, name)))
        checksum.update("\n".join(end.withdrawn).encode())
        if checksum.hexdigest() != end.sha256:
            raise _damaged(zipped.filename, "its checksum differs")
        withdrawn = set(end.withdrawn)
        self.checksum, self._names = end.sha256, [name for name in names if name not in withdrawn]

    def under(self, folder: str) -> list[str]:
        """The names of the members in a folder, without the folder."""
        return [name.removeprefix(folder) for name in self._names if name.startswith(folder)]

    def has(self, name: str) -> bool:
        return name in self._names

    def read(self, name: str) -> bytes:
        try:
            return self._cipher.decrypt(name, _raw_member(self._zipped, name))
        except (InvalidTag, ValueError):
            raise UnusableData(f"The passphrase is wrong, or {self._zipped.filename} was altered.") from None


@contextmanager
def writing(file: IO[bytes], made_at: datetime, passphrase: str) -> Iterator[Writer]:
    with ZipFile(file, "w") as zipped:
        yield Writer(zipped, made_at, passphrase)


@contextmanager
def unzipped(path: Path) -> Iterator[ZipFile]:
    with path.open("rb") as file:
        try:
            zipped = ZipFile(file)
        except _DAMAGE:
            raise UnusableData(f"{path} is cut off, or is not an archive that `relook export` wrote.") from None
        with zipped:
            yield zipped


def header_in(zipped: ZipFile) -> Header:
    if _HEADER not in zipped.namelist():
        raise UnusableData(f"{zipped.filename} is not an archive that `relook export` wrote.")
    try:
        header = Header.model_validate_json(_raw_member(zipped, _HEADER))
    except ValidationError:
        raise _damaged(zipped.filename, "its header cannot be read") from None
    if header.format > FORMAT:
        raise UnusableData(
            f"{zipped.filename} is in archive format {header.format}, and this relook reads format {FORMAT}. "
            f"relook {header.version} wrote it: upgrade this one."
        )
    return header


def _raw_member(zipped: ZipFile, name: str) -> bytes:
    try:
        if zipped.getinfo(name).compress_type:  # so no member can unpack to more than the file holds
            raise BadZipFile
        return zipped.read(name)
    except _DAMAGE:
        raise _damaged(zipped.filename, f"{name!r} is missing or damaged") from None


def _checksum_entry(name: str, data: bytes) -> bytes:
    return f"{name}\n{hashlib.sha256(data).hexdigest()}\n".encode()


def _damaged(file_name: str | None, cause: str) -> UnusableData:
    return UnusableData(f"{file_name} is incomplete or was altered: {cause}.")


RECORDS = "records/"  # numbered files of JSON lines, gzipped
BLOBS = "blobs/"
TRACE_KEY = "keys/traces"
PUBLIC_KEYS = "keys/public"  # in its place, if there is no passphrase: the keys that verify the traces, in hex
FOLDER = "folder/"  # the files of a data folder that a stack has no use for
FOLDER_FILE = re.compile(r"url|keys/https-[\w.-]+\.pem|outbox/[\w-]+\.eml", re.ASCII)

AT_ONCE = 8  # blobs in flight: S3 is slow to answer and quick to send, and each is held in memory
_CHUNK_BYTES = 4_000_000


@dataclass(frozen=True)
class Counts:
    records: int
    blobs: int


def line_of(item: Item) -> bytes:
    fields = {"partition": item.key.partition, "sort": item.key.sort, "version": item.version, "body": item.body}
    return json.dumps(fields).encode() + b"\n"


def add_records(archive: Writer, lines: IO[bytes]) -> int:
    """Adds records from a file of JSON lines, and returns their number."""
    records = number = 0
    while chunk := lines.readlines(_CHUNK_BYTES):
        records, number = records + len(chunk), number + 1
        archive.add(f"{RECORDS}{number:06}.jsonl.gz", gzip.compress(b"".join(chunk), compresslevel=3))
    return records


def records_in(archive: Reader) -> Iterator[Item]:
    for name in archive.under(RECORDS):
        for fields in map(json.loads, gzip.decompress(archive.read(RECORDS + name)).splitlines()):
            yield Item(Key(fields["partition"], fields["sort"]), fields["body"], fields["version"])


def counts_in(archive: Reader) -> Counts:
    return Counts(sum(1 for _ in records_in(archive)), len(archive.under(BLOBS)))
