"""One run of a piece of long work, such as a report or an import."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum

from relook.messages import MessageStr
from relook.platform.backends.store import Key
from relook.platform.i18n import Language
from relook.platform.records import Record, Stored, sortable_time

TASK_FILES = "tasks"  # the folder among the blobs
TASK_TIMERS = Key("timers#tasks", "")


class TaskStatus(StrEnum):
    WAITING = "waiting"  # for its input file
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class TaskTimer(Stored):
    """A list entry that tells the sweep when to look at a task again."""

    at: datetime
    task_id: str

    @property
    def key(self) -> Key:
        return Key(TASK_TIMERS.partition, f"{sortable_time(self.at)}#{self.task_id}")


class UnfinishedTask(Stored):
    """A list entry for a person's task that has not ended. Each person may have only so many."""

    id: str
    person_id: str

    @staticmethod
    def all(person_id: str) -> Key:
        return Key(f"tasks#{person_id}", "")

    @property
    def key(self) -> Key:
        return Key(self.all(self.person_id).partition, self.id)


class Task(Record):
    id: str
    name: str  # of its definition, as module:attribute
    person_id: str
    language: Language
    order: str  # JSON, like the bookmark and the result; the definition knows their types
    status: TaskStatus
    wake_at: datetime  # when the sweep starts it again or, once it has ended, deletes it
    starts: int = 0  # since the bookmark last moved
    max_input_bytes: int = 0
    input_version: str | None = None  # the upload that was read first, should another follow it
    done: int = 0
    total: int = 0
    note: MessageStr = ""
    bookmark: str = ""
    result: str = "null"
    file_name: str = ""
    error: MessageStr = ""

    @staticmethod
    def at(task_id: str) -> Key:
        return Key(f"task#{task_id}", "task")

    @property
    def key(self) -> Key:
        return self.at(self.id)

    @property
    def ended(self) -> bool:
        return self.status in (TaskStatus.DONE, TaskStatus.FAILED)

    @property
    def input_key(self) -> str:
        return f"{TASK_FILES}/in/{self.id}"

    @property
    def file_key(self) -> str:
        """The key of the task's output. It ends in the file's name, after which a browser names the download."""
        return f"{TASK_FILES}/out/{self.id}/{self.file_name}"

    def listings(self) -> Iterator[Stored]:
        yield TaskTimer(at=self.wake_at, task_id=self.id)
        if not self.ended:
            yield UnfinishedTask(id=self.id, person_id=self.person_id)
