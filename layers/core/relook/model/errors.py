"""The error that every failed call to a model raises."""

from typing import Literal

from relook.messages import Message
from relook.model.records import Usage

Cause = Literal["unconfigured", "cap", "timeout", "throttled", "failed", "malformed", "faces"]

_MESSAGES: dict[Cause, str] = {
    "unconfigured": Message("No model is set up."),
    "cap": Message("Today's limit on model calls is used up."),
    "timeout": Message("The model did not answer in time."),
    "throttled": Message("The model is too busy to answer."),
    "failed": Message("The model could not be asked."),
    "malformed": Message("The model's answer could not be used."),
    "faces": Message("Faces could not be blurred, so nothing was sent to the model."),
}


class NoAnswer(Exception):
    """The model gave no usable answer, so a person is asked. The message is for them, and `detail` for the log."""

    def __init__(self, cause: Cause, detail: str = "", usage: Usage | None = None) -> None:
        super().__init__(_MESSAGES[cause])
        self.cause: Cause = cause
        self.detail = detail
        self.usage = usage or Usage()  # an answer that could not be used is still paid for

    def facts(self) -> dict[str, str | int | bool]:
        return {"no_answer": self.cause, **(self.usage.facts() if self.usage.requests else {})}
