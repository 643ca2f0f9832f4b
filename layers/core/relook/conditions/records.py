"""A condition report as the server keeps it. Its result and its pictures are blobs."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from relook.platform.backends.blobs import STAGING
from relook.platform.backends.store import Key
from relook.platform.records import Record, Stored, Value, sortable_time

CONDITION_FILES = "conditions"  # the folder among the blobs
CONDITION_UPLOADS = f"{STAGING}/{CONDITION_FILES}"
CONDITION_REPORTS = Key("conditions", "")
MAX_NOTE_LENGTH = 200


class ChangeDecision(Value):
    """What a person made of one change."""

    accepted: bool = Field(description="False strikes it. It then stays in the report, shown as struck.")
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NOTE_LENGTH)] = ""


class Decided(Value):
    """The decisions on all of a report's changes, by their ids."""

    by: str = Field(description="The person's name.")
    at: datetime
    changes: dict[str, ChangeDecision]


class ConditionEntry(Stored):
    """A list entry for a condition report."""

    id: str
    title: str
    person_id: str
    created_at: datetime
    decided: bool

    @property
    def key(self) -> Key:
        return Key(CONDITION_REPORTS.partition, f"{sortable_time(self.created_at)}#{self.id}")


class ConditionReport(Record):
    id: str
    title: str
    person_id: str  # of its maker, whose site is the report's
    created_at: datetime
    task_id: str = ""  # of the comparison, once it was started
    compared: bool = False
    decided: Decided | None = None

    @staticmethod
    def at(report_id: str) -> Key:
        return Key(f"condition#{report_id}", "report")

    @property
    def key(self) -> Key:
        return self.at(self.id)

    @property
    def folder(self) -> str:
        """The beginning of the keys of its result and its pictures."""
        return f"{CONDITION_FILES}/{self.id}/"

    @property
    def result_key(self) -> str:
        return f"{self.folder}result"

    @property
    def staging(self) -> str:
        """The beginning of the keys of what is needed only until the photos are compared."""
        return f"{CONDITION_UPLOADS}/{self.id}/"

    def listings(self) -> Iterator[Stored]:
        yield ConditionEntry(
            id=self.id,
            title=self.title,
            person_id=self.person_id,
            created_at=self.created_at,
            decided=bool(self.decided),
        )
