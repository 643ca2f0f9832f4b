"""The tools that the guide can use in one turn, and the record of the calls that it made."""

import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import JsonValue

from relook.agents.records import CallEnding, ToolCall
from relook.agents.tools import REFUSALS
from relook.agents.tools.memory import ToolContext
from relook.agents.tools.shapes import Answer, Checked
from relook.messages import shortened
from relook.platform.errors import SERVER_FAILED, Invalid
from relook.policy.ledger import Refusal

log = logging.getLogger(__name__)

MOST_CALLS = 12  # in a turn; a model may ask for any number at once
KEPT_DECISIONS = 40  # of a call, which keeps a turn within one record
DECISIONS_FOR_MODEL = 4  # the last ones settle a stage, and each costs tokens in every later round

Arguments = Mapping[str, JsonValue]


@dataclass(frozen=True)
class Action:
    description: str
    schema: dict[str, Any]
    run: Callable[[Arguments], Answer]


class Toolbox(ABC):
    role: str  # the part of the system prompt that is about these tools
    photo_tool: str  # the tool that checks the attached photo
    of_a_job: bool

    def __init__(self, context: ToolContext, subject_id: str, turn_id: str, photo_key: str) -> None:
        self.context, self.subject_id, self.turn_id, self.photo_key = context, subject_id, turn_id, photo_key
        self.calls: list[ToolCall] = []
        self.answers: list[Answer] = []

    @abstractmethod
    def offered_tools(self) -> dict[str, Action]:
        """The tools, by name."""

    @abstractmethod
    def briefing(self) -> dict[str, JsonValue]:
        """What the model is told before it calls anything."""

    @abstractmethod
    def hazard(self) -> str:
        """What to tell the person if a hazard ends the turn, else empty."""

    @abstractmethod
    def supported_results(self) -> Collection[str]:
        """The results that the guide may state."""

    def required_result(self) -> str:
        """The result that the answer must report, if there is one."""
        return ""

    def why_not_allowed(self, tool: str) -> Refusal | None:
        """Why this tool must not run now, or None if it may."""
        return None

    @cached_property
    def actions(self) -> dict[str, Action]:
        return self.offered_tools()

    @property
    def photo_checked(self) -> bool:
        return any(call.tool == self.photo_tool and call.ended is CallEnding.DONE for call in self.calls)

    def use(self, tool: str, arguments: Arguments) -> tuple[bool, str]:
        """Runs a tool. Returns whether it worked, and what the model is told."""
        try:
            answer = self.actions[tool].run(arguments)
        except Exception as error:
            if not (foreseen := isinstance(error, REFUSALS)):
                log.exception("The guide's %s failed", tool)
            message = str(error) if foreseen else SERVER_FAILED
            self.note(tool, arguments, CallEnding.REFUSED, message)
            return False, message
        self.answers.append(answer)
        self.note(tool, arguments, CallEnding.DONE, answer.message, answer)
        for_model = answer.but(decisions=answer.decisions[-DECISIONS_FOR_MODEL:])
        return True, for_model.model_dump_json(exclude={"url", "cursor", "stages"})

    def note(self, tool: str, arguments: object, ended: CallEnding, message: str, answer: Answer | None = None) -> None:
        """Records a call, for the turn's account of what was done."""
        call = ToolCall(
            tool=tool[:60],
            arguments=json.dumps(arguments, ensure_ascii=False)[:200] if arguments else "",
            ended=ended,
            message=shortened(message, 600),
            check_id=getattr(answer, "check_id", ""),
            verdict=answer.verdict if isinstance(answer, Checked) else None,
            decisions=answer.decisions[-KEPT_DECISIONS:] if answer else (),
        )
        self.calls.append(call)

    def require_photo(self) -> None:
        if not self.photo_key:
            raise Invalid("No photo is attached to this message.")
