"""What is stored of a view's questions and readings over time."""

from datetime import datetime

from relook.checks.records.questions import Reading, ViewQuestion
from relook.checks.records.subjects import in_subject
from relook.platform.backends.store import Key
from relook.platform.records import Record, Stored, sortable_time


class EarlierQuestions(Record):
    """A version of a view's questions that has been replaced. A phone with no signal may still answer it."""

    subject_id: str
    view_id: str
    version: int
    questions: tuple[ViewQuestion, ...]
    replaced_at: datetime

    @staticmethod
    def all(subject_id: str, view_id: str) -> Key:
        return in_subject(subject_id, f"questions#{view_id}#")

    @property
    def key(self) -> Key:
        under = self.all(self.subject_id, self.view_id)
        return Key(under.partition, f"{under.sort}{self.version:06}")


class ReadingsEntry(Stored):
    """A check's readings in its view's history. A retake that repeats them has no entry."""

    check_id: str
    subject_id: str
    view_id: str
    captured_at: datetime
    sender: str
    readings: tuple[Reading, ...]

    @staticmethod
    def all(subject_id: str, view_id: str = "") -> Key:
        return in_subject(subject_id, f"readings#{view_id}#" if view_id else "readings#")

    @property
    def key(self) -> Key:
        under = self.all(self.subject_id, self.view_id)
        return Key(under.partition, f"{under.sort}{sortable_time(self.captured_at)}#{self.check_id}")
