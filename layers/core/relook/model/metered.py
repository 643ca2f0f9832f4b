"""Wraps the provider's Strands model, so that every request is timed, priced and checked for unblurred pictures."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from functools import cached_property
from typing import Any

from botocore.exceptions import ClientError, ConnectTimeoutError, ReadTimeoutError
from pydantic import ValidationError
from strands import Agent
from strands.models import Model, ModelInfo
from strands.tools.executors import SequentialToolExecutor
from strands.types.content import Message, Messages
from strands.types.exceptions import EventLoopException, MaxTokensReachedException, ModelThrottledException
from strands.types.streaming import StreamEvent

from relook.model.errors import Cause, NoAnswer
from relook.model.pictures import BlurredJpeg
from relook.model.providers import adapt_parameters, provider
from relook.model.records import Usage
from relook.model.settings import Settings

MAX_PICTURES = 20  # in one request: Bedrock's limit, and a bound on its price
PAUSES_S = (0.5, 2.0)  # before asking a busy or failing server again; someone is waiting, so not for long
# A reasoning model's thoughts count against the limit on its reply, so each limit on an answer is raised by this much.
THINKING_TOKENS = 2000
_WORDS = {"text", "json", "toolUse", "reasoningContent"}
_BLOCKED = {"content_filtered", "guardrail_intervened", "refusal"}


class Metered(Model):
    def __init__(self, settings: Settings, max_tokens: int, schema: dict[str, Any] | None) -> None:
        self._settings, self._max_tokens, self._schema = settings, max_tokens + THINKING_TOKENS, schema
        self.usage = settings.priced(0, 0)

    def agent(
        self, system: str, tools: Sequence[Any] = (), hooks: Sequence[Any] = (), history: Sequence[Message] = ()
    ) -> Agent:
        return Agent(
            model=self,
            system_prompt=system,
            messages=list(history),
            tools=list(tools),
            hooks=list(hooks),
            tool_executor=SequentialToolExecutor(),  # so that a hook sees what the tool before it did
            context_manager=False,  # it would trim or summarise, which is one more paid request
            retry_strategy=None,
            callback_handler=None,
        )

    async def stream(self, messages: Messages, *args: Any, **kwargs: Any) -> AsyncGenerator[StreamEvent, None]:
        if (pictures := sum(_pictures_in(message["content"]) for message in messages)) > MAX_PICTURES:
            raise NoAnswer("failed", f"a request holds at most {MAX_PICTURES} pictures, not {pictures}")
        model = self._provider
        try:
            events = await asyncio.wait_for(
                self._request_with_retries(model, messages, *args, **kwargs), self._settings.timeout_s
            )
        except TimeoutError:
            raise NoAnswer("timeout", f"RELOOK_MODEL_TIMEOUT_S is {self._settings.timeout_s:g}") from None
        for event in events:
            if used := event.get("metadata", {}).get("usage"):
                self.usage += self._settings.priced(used["inputTokens"], used["outputTokens"])
        if blocked := _BLOCKED & {event["messageStop"]["stopReason"] for event in events if "messageStop" in event}:
            raise NoAnswer("malformed", f"the provider withheld the answer: {blocked.pop()}")
        for event in events:
            yield event

    async def _request_with_retries(self, model: Model, *args: Any, **kwargs: Any) -> list[StreamEvent]:
        pauses = list(PAUSES_S)
        while True:
            self.usage += Usage(requests=1)
            try:
                return [event async for event in model.stream(*args, **kwargs)]
            except Exception as error:
                if adapt_parameters(model, error):
                    continue
                if not pauses or not _is_transient(error):
                    raise
            await asyncio.sleep(pauses.pop(0))

    @cached_property
    def _provider(self) -> Model:
        return provider(self._settings, self._max_tokens, self._schema)

    @property
    def model_info(self) -> ModelInfo:
        """The provider's. Without it Strands strips the signed thinking that Claude needs with a tool's result."""
        return self._provider.model_info

    def get_config(self) -> dict[str, Any]:
        return {"model_id": self._settings.model_id}

    def update_config(self, **model_config: Any) -> None:
        raise NotImplementedError("the model is chosen by the settings alone")

    def structured_output(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("typed answers go through Advisor.ask")


def no_answer_from(error: BaseException, usage: Usage) -> NoAnswer:
    """Any error of a call as a NoAnswer with its cause."""
    while isinstance(error, EventLoopException):
        error = error.original_exception
    if isinstance(error, NoAnswer):
        return NoAnswer(error.cause, error.detail, usage)
    return NoAnswer(_cause_of(error), f"{type(error).__name__}: {error}"[:500], usage)


def _cause_of(error: BaseException) -> Cause:
    if isinstance(error, ModelThrottledException):
        return "throttled"
    if isinstance(error, ValidationError | MaxTokensReachedException):
        return "malformed"
    late = isinstance(error, ReadTimeoutError | ConnectTimeoutError)
    return "timeout" if late or _status_of(error) in (408, 504) else "failed"


def _is_transient(error: Exception) -> bool:
    return isinstance(error, ModelThrottledException) or _status_of(error) in (429, 500, 502, 503, 529)


def _status_of(error: BaseException) -> int | None:
    if isinstance(error, ClientError):
        return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(error, "status_code", None)


def _pictures_in(blocks: Sequence[Any]) -> int:
    """The number of pictures. Raises NoAnswer at anything but words and blurred pictures, since it may show a face."""
    count = 0
    for block in blocks:
        for kind, body in block.items():
            if kind == "toolResult":
                count += _pictures_in(body["content"])
            elif kind == "image" and isinstance(body["source"].get("bytes"), BlurredJpeg):
                count += 1
            elif kind not in _WORDS:
                raise NoAnswer("faces", f"a block of kind {kind!r} did not come from relook.model.crops")
    return count
