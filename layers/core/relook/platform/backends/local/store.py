"""The `Store` in SQLite."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from relook.platform.backends.local.disk import release_reserve
from relook.platform.backends.store import (
    ABSENT,
    MAX_PAGE_BYTES,
    Conflict,
    Delete,
    Item,
    Key,
    Page,
    Put,
    Write,
    enforce_limits,
)
from relook.platform.errors import NoRoom

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -64000;  -- KB: enough for the entries of every list, which lie scattered among the checks
CREATE TABLE IF NOT EXISTS items (
    part TEXT NOT NULL, sort TEXT NOT NULL, version INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (part, sort)
);
"""
_LAST_CHARACTER = "\U0010ffff"


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def get(self, key: Key) -> Item | None:
        with self._lock:
            return self._get(key)

    def list(
        self, partition: str, prefix: str = "", *, cursor: str | None = None, limit: int = 1000, reverse: bool = False
    ) -> Page:
        low, high = prefix, prefix + _LAST_CHARACTER
        if cursor is not None:
            low, high = (low, min(high, cursor)) if reverse else (max(low, cursor + "\0"), high)
        order = "DESC" if reverse else "ASC"
        query = f"SELECT sort, body, version FROM items WHERE part = ? AND sort >= ? AND sort < ? ORDER BY sort {order}"
        items: list[Item] = []
        size = 0
        with self._lock, closing(self._db.execute(query, (partition, low, high))) as rows:
            for sort, body, version in rows:
                if len(items) == limit or size >= MAX_PAGE_BYTES:
                    return Page(tuple(items), items[-1].key.sort)
                items.append(Item(Key(partition, sort), body, version))
                size += len(body)
        return Page(tuple(items), None)

    def everything(self) -> Iterator[Item]:
        with closing(sqlite3.connect(self._path)) as db:  # its own connection, so that writes go on meanwhile
            for partition, sort, body, version in db.execute("SELECT part, sort, body, version FROM items"):
                yield Item(Key(partition, sort), body, version)

    def transact(self, writes: Sequence[Write]) -> None:
        enforce_limits(writes)
        try:
            self._transact(writes)
        except NoRoom:
            if not release_reserve(self._path.parent):
                raise
            self._transact(writes)

    def _transact(self, writes: Sequence[Write]) -> None:
        try:
            with self._lock, self._db:
                self._db.execute("BEGIN IMMEDIATE")
                for write in writes:
                    self._apply(write)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE):  # the second for a quota
                raise NoRoom from error
            raise

    def _apply(self, write: Write) -> None:
        key = write.key
        if write.expected is not None:
            found = self._get(key)
            if (found.version if found else ABSENT) != write.expected:
                raise Conflict(f"{key.partition} {key.sort}")
        if isinstance(write, Put):
            row = (key.partition, key.sort, write.item.version, write.item.body)
            self._db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?)", row)
        elif isinstance(write, Delete):
            self._db.execute("DELETE FROM items WHERE part = ? AND sort = ?", (key.partition, key.sort))

    def _get(self, key: Key) -> Item | None:
        query = "SELECT body, version FROM items WHERE part = ? AND sort = ?"
        row = self._db.execute(query, (key.partition, key.sort)).fetchone()
        return Item(key, *row) if row else None
