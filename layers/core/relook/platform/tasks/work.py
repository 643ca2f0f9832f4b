"""`Work`: a running task's handle on its input, its progress and its output file."""

import re
import time
import unicodedata
from datetime import timedelta
from functools import cached_property
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Conflict
from relook.platform.errors import Forbidden
from relook.platform.records import find, load, save
from relook.platform.records.people import Person
from relook.platform.records.tasks import Task, TaskStatus

Bookmark = TypeVar("Bookmark", bound=BaseModel)


class ProgressReporter(Protocol):
    """Where a long operation reports progress and saves its place: a task's `Work`, or a command's progress bar."""

    def progress(self, done: int, total: int, note: str = "") -> None: ...

    def bookmark(self, kind: type[Bookmark]) -> Bookmark | None: ...

    def keep(self, bookmark: BaseModel) -> None: ...


LONGEST_RUN = timedelta(minutes=10)  # a worker Lambda's time-out
WORKER_DEAD_AFTER = LONGEST_RUN + timedelta(minutes=1)
UNCLAIMED_AFTER = timedelta(minutes=1)  # a queued task is then handed to a worker again
TURN_S = 300  # after this a task that keeps a bookmark queues again, well before its Lambda is stopped
REPORT_EVERY_S = 0.5  # no page asks more often


class Interrupted(BaseException):
    """This run of the task ends, and another continues it. It is no Exception, so no task catches it."""


class Work:
    """The first argument of every task."""

    def __init__(self, backend: Backend, task: Task) -> None:
        self.backend, self.id, self._task = backend, task.id, task
        self._began_s, self._reported_s = time.monotonic(), -REPORT_EVERY_S

    @cached_property
    def caller(self) -> Caller:
        """Whoever started it, with the rights that they have now."""
        person = find(self.backend.store, Person, Person.at(self._task.person_id))
        if person is None or not person.active(self.backend.now()):
            raise Forbidden("The access of whoever started this was revoked or has expired.")
        return Caller(person)

    def input(self) -> bytes:
        """The uploaded file, the same on every run."""
        blob = self.backend.blobs.get(self._task.input_key, self._task.input_version)
        if self._task.input_version is None:
            self.update(input_version=blob.version)
        return blob.data

    def progress(self, done: int, total: int, note: str = "") -> None:
        """Reports progress. It is cheap enough to call for every item."""
        if self.backend.workers.stopping:
            self._requeue(starts=self._task.starts - 1)
        if note != self._task.note or time.monotonic() - self._reported_s >= REPORT_EVERY_S:
            self._reported_s = time.monotonic()
            self.update(done=done, total=total, note=note)
        else:
            self._task = self._task.but(done=done, total=total)

    def bookmark(self, kind: type[Bookmark]) -> Bookmark | None:
        """The bookmark that an earlier run of this task saved with `keep`, if any."""
        return kind.model_validate_json(self._task.bookmark) if self._task.bookmark else None

    def keep(self, bookmark: BaseModel) -> None:
        """Saves how far the work has come. The run may end here, and the next one starts with this bookmark."""
        if time.monotonic() - self._began_s > TURN_S:
            self._requeue(bookmark=bookmark.model_dump_json(), starts=0)
        self.update(bookmark=bookmark.model_dump_json(), starts=1)

    def attach(self, file_name: str, data: bytes) -> None:
        """Stores the one file that the task hands out. Its name is reduced to ASCII."""
        earlier = self._task
        self.update(file_name=_ascii_file_name(file_name))  # first, so that the sweep knows of every file there is
        if earlier.file_name:
            self.backend.blobs.delete(earlier.file_key)
        self.backend.blobs.put(self._task.file_key, data)

    def update(self, **changes: Any) -> None:
        """Saves changes to the task's record. Raises Interrupted if another run has taken the task over."""
        task, now = self._task, self.backend.now()
        if task.wake_at < now + LONGEST_RUN:  # moving a timer is two more writes, so it moves once a minute
            task = task.but(wake_at=now + WORKER_DEAD_AFTER)
        try:
            save(self.backend.store, task.but(**changes))
        except Conflict:
            raise Interrupted from None
        self._task = load(self.backend.store, Task, task.key)

    def _requeue(self, **changes: Any) -> None:
        self.update(status=TaskStatus.QUEUED, wake_at=self.backend.now() + UNCLAIMED_AFTER, **changes)
        raise Interrupted


def _ascii_file_name(file_name: str) -> str:
    stem, _, suffix = unicodedata.normalize("NFKD", file_name).encode("ascii", "ignore").decode().rpartition(".")
    words = re.findall(r"[A-Za-z0-9]+", stem)
    return f"{'-'.join(words)[:80] or 'relook'}.{re.sub(r'[^A-Za-z0-9]', '', suffix)[:8]}"
