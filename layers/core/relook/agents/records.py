"""One person's conversation with the guide about one asset or job."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from relook.checks.records.subjects import in_subject
from relook.messages import MessageStr
from relook.model.records import Usage
from relook.platform.backends.store import Key
from relook.platform.records import Record, Value, sortable_time
from relook.results import Decision, Verdict


class CallEnding(StrEnum):
    """How a tool call ended."""

    DONE = "done"
    REFUSED = "refused"  # by the operation
    CANCELLED = "cancelled"  # by the gate, before it ran


class ToolCall(Value):
    """One call of a tool, as code saw it. Only `tool` and `arguments` come from the model."""

    tool: str
    arguments: str = Field(description="As JSON, cut short.")
    ended: CallEnding
    message: MessageStr
    check_id: str = ""
    verdict: Verdict | None = Field(default=None, description="Of an asset's check.")
    decisions: tuple[Decision, ...] = Field(default=(), description="OpenCV's, the last ones if there are many.")


class Ending(StrEnum):
    """How a turn ended."""

    ANSWERED = "answered"
    WITHHELD = "withheld"  # the model's words did not match the evidence
    HAZARD = "hazard"
    NO_ANSWER = "no_answer"


class Turn(Record):
    """One question to the guide, and its answer."""

    id: str
    subject_id: str
    person_id: str
    at: datetime
    question: str
    with_photo: bool
    photo_checked: bool
    calls: tuple[ToolCall, ...]
    ending: Ending
    answer: str = Field(description="The model's words if it is `answered`, and otherwise relook's own.")
    result: str = Field(description="The one that the answer reports: a verdict, `passed` or `none`.")
    warned: bool = Field(description="The question speaks of a hazard.")
    usage: Usage

    @staticmethod
    def all(subject_id: str, person_id: str) -> Key:
        return in_subject(subject_id, f"guide#{person_id}#")

    @property
    def key(self) -> Key:
        return in_subject(self.subject_id, f"guide#{self.person_id}#{sortable_time(self.at)}#{self.id}")
