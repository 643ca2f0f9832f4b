"""The data folder: its layout, its format, its secrets, and the lock that keeps it to one server."""

import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from relook.platform.backends import DiskSpace
from relook.platform.backends.local.disk import release_reserve, space_at
from relook.platform.backends.local.files import write_whole

FORMAT = "relook-data 2"
_EARLIER_FORMATS = ("relook-data 1",)
_OWN_NAMES = {"scratch", "keys", "lost+found", ".DS_Store"}  # what a folder may hold before it is one of ours


class UnusableFolder(Exception):
    """The folder cannot serve as a data folder. The message says why, and what to do."""


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    def create(self) -> None:
        """Make the folder if it is new or empty. The format file comes last, so a crash here leaves no half."""
        if not (self.root / "format").exists():
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if any(path.name not in _OWN_NAMES for path in self.root.iterdir()):
                raise UnusableFolder(f"{self.root} holds other files. Name a new or empty folder with --data.")
            self.root.chmod(0o700)
            self.scratch.mkdir(exist_ok=True)
            for name in ("traces", "urls"):
                write_whole(self.root / "keys" / name, secrets.token_bytes(32), self.scratch)
            write_whole(self.root / "format", f"{FORMAT}\n".encode(), self.scratch)
        self.require()

    def require(self) -> None:
        """Raises UnusableFolder unless this is a data folder in a format that this relook reads."""
        if not (self.root / "format").is_file():
            raise UnusableFolder(f"{self.root} is not a relook data folder. `relook serve` makes one.")
        if (found := (self.root / "format").read_text().strip()) not in (FORMAT, *_EARLIER_FORMATS):
            newer = " A newer relook wrote it: upgrade this one." if re.fullmatch(r"relook-data \d+", found) else ""
            raise UnusableFolder(f"{self.root} is in the format {found!r}, and this relook reads {FORMAT!r}.{newer}")
        if space_at(self.root) is DiskSpace.FULL:
            release_reserve(self.root)  # even opening the records takes a little room
        self.scratch.mkdir(exist_ok=True)
        if found != FORMAT:  # only the records differ, and they migrate themselves
            with self.locked():  # not under an earlier relook that is still serving it
                write_whole(self.root / "format", f"{FORMAT}\n".encode(), self.scratch)

    def signing_key(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes((self.root / "keys/traces").read_bytes())

    def url_secret(self) -> bytes:
        return (self.root / "keys/urls").read_bytes()

    def public_url(self) -> str:
        """Where the folder was last served, for commands that make links."""
        path = self.root / "url"
        return path.read_text("utf-8") if path.exists() else ""

    def remember_url(self, url: str) -> None:
        if url != self.public_url():
            write_whole(self.root / "url", url.encode(), self.scratch)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the folder for this process. The lock is a SQLite transaction, which ends with the process."""
        with closing(sqlite3.connect(self.root / "server.lock", timeout=0, isolation_level=None)) as lock:
            try:
                lock.execute("PRAGMA journal_mode = MEMORY")  # so that it needs no room on the disk
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise UnusableFolder(
                    f"Another relook server is using {self.root} ({self.public_url()}). "
                    "Stop it, or name another folder with --data."
                ) from None
            for leftover in self.scratch.iterdir():
                with suppress(OSError):
                    leftover.unlink()
            yield
