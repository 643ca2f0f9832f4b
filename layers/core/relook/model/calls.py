"""The one way to call a model: counted against a cap first, timed, priced, and failing only with NoAnswer."""

import json
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from pydantic import BaseModel, ValidationError

from relook.model.errors import NoAnswer
from relook.model.pictures import Picture
from relook.model.records import DAYS, Cap, Day, Usage
from relook.model.settings import Settings, configured, require_ready
from relook.platform.backends import Backend, utc_now
from relook.platform.backends.store import Conflict, Store
from relook.platform.records import find, retrying, save, scan

if TYPE_CHECKING:
    from strands.agent import AgentResult
    from strands.types.content import ContentBlock, Message

    from relook.model.metered import Metered


def take(store: Store, day: date, cap: Cap, limit: int) -> None:
    """Counts one call before it is made, or raises NoAnswer at the cap. Two callers cannot both take the last call."""

    def attempt() -> None:
        counted = _day_count(store, day, cap)
        if counted.calls >= limit:
            raise NoAnswer("cap", f"RELOOK_DAILY_{cap.upper()} is {limit}")
        save(store, counted.but(calls=counted.calls + 1))

    try:
        retrying(attempt)
    except Conflict:
        raise NoAnswer("throttled", "too many calls at once to count this one") from None


def add_usage(store: Store, day: date, cap: Cap, usage: Usage) -> None:
    def attempt() -> None:
        counted = _day_count(store, day, cap)
        save(store, counted.but(usage=counted.usage + usage))

    retrying(attempt)


def recent_days(store: Store, today: date, days: int) -> list[Day]:
    """The counts of the last so many days, newest first."""
    return list(takewhile(lambda counted: (today - counted.day).days < days, scan(store, Day, DAYS, reverse=True)))


def _day_count(store: Store, day: date, cap: Cap) -> Day:
    empty = Day(day=day, cap=cap)
    return find(store, Day, empty.key) or empty


log = logging.getLogger(__name__)
T = TypeVar("T", bound=BaseModel)
Content = Sequence[str | Picture]

LANGUAGE_NAMES = {"en": "English", "es": "Spanish"}  # as a prompt names them

_THOUGHT = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)  # some local servers leave it in the reply
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


@dataclass(frozen=True)
class Answer(Generic[T]):
    """A model's typed answer, and what it cost."""

    value: T
    usage: Usage


@dataclass(frozen=True)
class Run:
    """The end of a conversation in which the model could use tools."""

    text: str
    messages: "list[Message]"  # the whole conversation, to give back as `history`
    result: "AgentResult"
    usage: Usage


@dataclass(frozen=True)
class Advisor:
    """A model that can be asked, under daily caps."""

    settings: Settings
    take: Callable[[Cap], None]  # counts a call, or raises NoAnswer
    note: Callable[[Cap, Usage], None] = lambda _cap, _usage: None
    on_call: Callable[[bool], None] = lambda _answered: None

    @classmethod
    def of(cls, backend: Backend) -> Self:
        """The configured model under the installation's daily caps."""
        if backend.isolated:
            raise NoAnswer("unconfigured")
        return replace(cls.counting_in(backend.store, backend.now), on_call=backend.on_model_call)

    @classmethod
    def counting_in(cls, store: Store, now: Callable[[], datetime] = utc_now) -> Self:
        """The configured model, with its calls counted in this store."""
        try:
            require_ready()
        except ValueError as error:
            log.error("%s", error)
            raise NoAnswer("unconfigured", str(error)) from error
        if (settings := configured()) is None:
            raise NoAnswer("unconfigured")
        return cls(
            settings,
            lambda cap: take(store, now().date(), cap, settings.daily(cap)),
            lambda cap, usage: add_usage(store, now().date(), cap, usage),
        )

    def ask(
        self, cap: Cap, system: str, content: Content, answer: type[T], max_tokens: int = 300, *, mend: bool = True
    ) -> Answer[T]:
        """A typed answer. With `mend`, one that does not fit the type is asked for once more, with what was wrong.

        It is asked for as JSON text, not through a forced tool, which some models refuse and all charge more for.
        """
        schema = _schema_of(answer)
        system += f"\nReply with one JSON object and nothing else. Schema: {json.dumps(schema, separators=(',', ':'))}"
        with self._call(cap, max_tokens, schema) as model:
            agent = model.agent(system)
            try:
                value = _parse_reply(_text_of(agent(_blocks(content), limits={"turns": 1})), answer)
            except ValidationError as error:
                if not mend:
                    raise
                faults = "; ".join(f"{'.'.join(map(str, f['loc']))} {f['msg']}" for f in error.errors()[:5])
                again = f"That did not fit ({faults}). Reply with the JSON object alone."
                value = _parse_reply(_text_of(agent(again, limits={"turns": 1})), answer)
        return Answer(value, model.usage)

    def run(
        self,
        cap: Cap,
        system: str,
        content: Content,
        *,
        tools: Sequence[Any] = (),
        hooks: Sequence[Any] = (),
        history: "Sequence[Message]" = (),
        max_rounds: int = 6,
        max_tokens: int = 1000,
    ) -> Run:
        """Lets the model use Strands tools, one at a time, until it answers in words or a hook interrupts it."""
        with self._call(cap, max_tokens) as model:
            agent = model.agent(system, tools, hooks, history)
            result = agent(_blocks(content), limits={"turns": max_rounds})
            text = _text_of(result)
        return Run(text, agent.messages, result, model.usage)

    @contextmanager
    def _call(self, cap: Cap, max_tokens: int, schema: dict[str, Any] | None = None) -> "Iterator[Metered]":
        from relook.model.metered import Metered, no_answer_from  # Strands takes a second to import

        self.take(cap)
        model = Metered(self.settings, max_tokens, schema)
        try:
            yield model
        except Exception as error:
            failure = no_answer_from(error, model.usage)
            log.warning("No answer from the model (%s): %s", failure.cause, failure.detail)
            self.on_call(False)
            raise failure from error
        else:
            self.on_call(True)
        finally:
            self._note(cap, model.usage)

    def _note(self, cap: Cap, usage: Usage) -> None:
        try:
            self.note(cap, usage)
        except Exception:  # the answer is paid for, and its usage still reaches the trace
            log.exception("The day's total could not be updated")


def _blocks(content: Content) -> "list[ContentBlock]":
    blocks: list[ContentBlock] = []
    for part in content:
        if isinstance(part, Picture):
            blocks += part.blocks()
        elif not isinstance(part, str):
            raise NoAnswer("faces", f"only text and blurred pictures may be sent, not {type(part).__name__}")
        elif part.strip():  # Bedrock refuses blank text
            blocks.append({"text": part})
    return blocks


def _text_of(result: "AgentResult") -> str:
    if result.stop_reason == "limit_turns":
        raise NoAnswer("malformed", "it went on calling tools in place of answering")
    return _THOUGHT.sub("", "".join(block.get("text", "") for block in result.message["content"])).strip()


def _parse_reply(text: str, answer: type[T]) -> T:
    """The reply as the answer's type. The whole reply must be the object: a quoted one may come from the photo."""
    return answer.model_validate_json(fenced[1] if (fenced := _FENCED.fullmatch(text)) else text)


def _schema_of(answer: type[BaseModel]) -> dict[str, Any]:
    """The answer's JSON schema, without the titles that repeat each name and would be paid for in every request."""

    def untitled(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: untitled(value) for key, value in node.items() if key != "title" or not isinstance(value, str)}
        return [untitled(item) for item in node] if isinstance(node, list) else node

    return dict(untitled(answer.model_json_schema()))
