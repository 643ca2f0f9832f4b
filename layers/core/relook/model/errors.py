"""The one way in which asking a model goes wrong."""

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
    """The question goes to a person. The message is for them; `detail` is for whoever runs the product."""

    def __init__(self, cause: Cause, detail: str = "", usage: Usage | None = None) -> None:
        super().__init__(_MESSAGES[cause])
        self.cause: Cause = cause
        self.detail = detail
        self.usage = usage or Usage()  # an answer that could not be used is still paid for

    def facts(self) -> dict[str, str | int | bool]:
        return {"no_answer": self.cause, **(self.usage.facts() if self.usage.requests else {})}
