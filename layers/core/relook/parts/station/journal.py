"""The station's folder: results that the server has not confirmed, their pictures, and what a restart needs."""

import logging
import sqlite3
import threading
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from relook.parts.records.results import Report
from relook.platform.errors import BadInput

log = logging.getLogger(__name__)

FORMAT = 2
FORGET_AFTER_DAYS = 30  # on which the station ran and missed a file; a share that is away for less loses nothing
_LAST_FINGERPRINT, _LAST_FORGOTTEN = "last fingerprint", "files last forgotten"
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS results (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, part TEXT, report TEXT, refusal TEXT DEFAULT '',
    spare_bytes INTEGER -- null unless it was taken with no server, and so may make way for newer ones
);
CREATE TABLE IF NOT EXISTS pictures (owner TEXT, sha256 TEXT, data BLOB, PRIMARY KEY (owner, sha256));
CREATE TABLE IF NOT EXISTS files (stamp TEXT PRIMARY KEY, days_missed INTEGER DEFAULT 0);
-- Format 1 knew a file by its whole path. The rtrim gives the folder's share of that.
CREATE TABLE IF NOT EXISTS seen (mark TEXT PRIMARY KEY);
INSERT OR IGNORE INTO files (stamp) SELECT substr(mark, length(rtrim(mark, replace(mark, '/', ''))) + 1) FROM seen;
DROP TABLE seen;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT);
CREATE INDEX IF NOT EXISTS spare ON results (number, spare_bytes) WHERE spare_bytes;
UPDATE results SET refusal = '' WHERE refusal != '';
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Unsent:
    """Results of one part type that wait for the server."""

    part: str
    reports: list[Report]


class Journal:
    """One SQLite file, so that a result, its pictures and the stamp of its file are written together or not at all.

    It is held by one station at a time. Opening it gives results that the server refused another try.
    With no server to empty it, it takes `keep_bytes`: beyond that, the oldest results that were taken so are dropped.
    """

    def __init__(self, folder: Path, keep_bytes: int | None = None) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder, self._keep_bytes, self._lock = folder, keep_bytes, threading.Lock()
        self._db = sqlite3.connect(folder / "journal.sqlite", timeout=0, check_same_thread=False)
        try:
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            if self._rows("PRAGMA user_version")[0][0] > FORMAT:
                self._db.close()
                raise BadInput(f"A newer relook wrote the journal in {folder}: upgrade this one.")
            self._db.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            self._db.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise BadInput(f"Another station is using {folder}. Name another folder with --data.") from None
            raise BadInput(f"The station's journal in {folder} cannot be used: {error}.") from error
        self.waiting: int = self._rows("SELECT count(*) FROM results")[0][0]
        self._spare_bytes: float = self._rows("SELECT total(spare_bytes) FROM results WHERE spare_bytes")[0][0]
        self._dropping = False

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def add(
        self, part: str, report: Report, pictures: Mapping[str, bytes], file_stamp: str = "", fingerprint: str = ""
    ) -> int:
        """Writes a result to disk, and returns its number, which counts on across restarts."""
        text = report.stored_json()
        spare_bytes = self._keep_bytes and len(text) + sum(map(len, pictures.values()))
        try:
            with self._lock, self._db:
                self._make_room(spare_bytes or 0)
                self._keep(report.id, pictures)
                if file_stamp:
                    self._db.execute("INSERT OR IGNORE INTO files (stamp) VALUES (?)", (file_stamp,))
                self._write_note(_LAST_FINGERPRINT, fingerprint)
                insert = "INSERT INTO results (id, part, report, spare_bytes) VALUES (?, ?, ?, ?)"
                number = self._db.execute(insert, (report.id, part, text, spare_bytes)).lastrowid
                self.waiting += 1
        except sqlite3.OperationalError as error:
            raise BadInput(f"The station stops, since it cannot write a result to {self._folder}: {error}.") from error
        assert number
        return number

    def last_fingerprint(self) -> str:
        """The fingerprint of the latest part's picture."""
        return self.note(_LAST_FINGERPRINT)

    def has_seen(self, file_stamp: str) -> bool:
        """Whether this file has had its result."""
        return bool(self._rows("SELECT 1 FROM files WHERE stamp = ?", file_stamp))

    def forget_absent_files(self, present: Collection[str]) -> None:
        """Once a day, counts a miss for each file that is not present, and forgets those that were missed too often."""
        if (today := _today()) == self.note(_LAST_FORGOTTEN):
            return
        with self._lock, self._db:
            self._db.execute("UPDATE files SET days_missed = days_missed + 1")
            self._db.executemany("UPDATE files SET days_missed = 0 WHERE stamp = ?", ([stamp] for stamp in present))
            self._db.execute("DELETE FROM files WHERE days_missed > ?", (FORGET_AFTER_DAYS,))
            self._write_note(_LAST_FORGOTTEN, today)

    def unsent(self, most: int) -> Unsent | None:
        """The oldest results that wait for the server, as far as they are of one part type."""
        rows = self._rows("SELECT part, report FROM results WHERE refusal = '' ORDER BY number LIMIT ?", most)
        if not rows:
            return None
        return Unsent(rows[0][0], [Report.model_validate_json(text) for part, text in rows if part == rows[0][0]])

    def confirm(self, result_ids: Iterable[str]) -> None:
        with self._lock, self._db:
            for result_id in result_ids:
                self._remove(result_id)

    def set_aside(self, result_id: str, refusal: str) -> None:
        """Keeps a refused result, but lets those after it go first."""
        with self._lock, self._db:
            self._db.execute("UPDATE results SET refusal = ? WHERE id = ?", (refusal, result_id))

    def pictures(self, owner: str) -> dict[str, bytes]:
        return dict(self._rows("SELECT sha256, data FROM pictures WHERE owner = ?", owner))

    def picture(self, owner: str, sha256: str) -> bytes:
        return bytes(self._rows("SELECT data FROM pictures WHERE owner = ? AND sha256 = ?", owner, sha256)[0][0])

    def picture_names(self, owner: str) -> set[str]:
        return {sha256 for (sha256,) in self._rows("SELECT sha256 FROM pictures WHERE owner = ?", owner)}

    def add_picture(self, owner: str, sha256: str, picture: bytes) -> None:
        with self._lock, self._db:
            self._keep(owner, {sha256: picture})

    def note(self, name: str) -> str:
        """The text that was kept under this name, or else an empty one."""
        return next((str(value) for (value,) in self._rows("SELECT value FROM notes WHERE name = ?", name)), "")

    def keep_note(self, name: str, value: str, pictures: Collection[str] = ()) -> None:
        """Keeps a text under a name. Of the pictures that the name owns, only those given here stay."""
        unused = self.picture_names(name).difference(pictures)
        with self._lock, self._db:
            self._write_note(name, value)
            self._db.executemany(
                "DELETE FROM pictures WHERE owner = ? AND sha256 = ?", [(name, each) for each in unused]
            )

    def _write_note(self, name: str, value: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def _make_room(self, new_bytes: int) -> None:
        self._spare_bytes += new_bytes
        query = "SELECT id, spare_bytes FROM results WHERE spare_bytes ORDER BY number LIMIT 1"
        while self._keep_bytes and self._spare_bytes > self._keep_bytes and (row := self._db.execute(query).fetchone()):
            if not self._dropping:
                log.warning("The journal has reached --keep-mb, so its oldest results now make way for new ones.")
            self._remove(row[0])
            self._spare_bytes, self._dropping = self._spare_bytes - row[1], True

    def _remove(self, result_id: str) -> None:
        self.waiting -= self._db.execute("DELETE FROM results WHERE id = ?", (result_id,)).rowcount
        self._db.execute("DELETE FROM pictures WHERE owner = ?", (result_id,))

    def _keep(self, owner: str, pictures: Mapping[str, bytes]) -> None:
        self._db.executemany("INSERT INTO pictures VALUES (?, ?, ?)", [(owner, *each) for each in pictures.items()])

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()


def _today() -> str:
    return datetime.now().astimezone().date().isoformat()
