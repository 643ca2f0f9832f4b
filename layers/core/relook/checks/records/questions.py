"""The questions that a view asks beside its photo, and the readings that answer them."""

import json
import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import count
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from relook.messages import Message
from relook.platform.inputs import Id, Name, Tag, search_form
from relook.platform.numbers import to_number
from relook.platform.records import Value

MAX_QUESTIONS = 20
MAX_CHOICES = 12
MAX_QUESTIONS_BYTES = 16_000  # a check and each of its seals repeat them, and a record holds 400 KB
_MAX_ID_STEM = 36  # which leaves room for a number

Limit = Annotated[float, BeforeValidator(to_number, json_schema_input_type=float | str)]
ReadingValue = bool | float | str | None


class QuestionKind(StrEnum):
    NUMBER = "number"
    YES_NO = "yes_no"
    CHOICE = "choice"


_FIELDS_OF_KIND = {
    QuestionKind.NUMBER: ("unit", "minimum", "maximum"),
    QuestionKind.YES_NO: ("expected",),
    QuestionKind.CHOICE: ("choices", "failing"),
}


class ViewQuestion(Value):
    """One thing that a view asks the photographer."""

    id: Id | None = Field(default=None, description="The key of its answer. Left out, it is made from `text`.")
    text: Name
    kind: QuestionKind = QuestionKind.NUMBER
    required: bool = True
    unit: Tag = ""
    minimum: Limit | None = Field(default=None, description="The lowest number that is within limits.")
    maximum: Limit | None = Field(default=None, description="The highest.")
    expected: bool | None = Field(default=None, description="For `yes_no`: the other answer is out of limits.")
    choices: tuple[Name, ...] = Field(default=(), max_length=MAX_CHOICES, validate_default=True)
    failing: tuple[Name, ...] = Field(default=(), max_length=MAX_CHOICES, description="The choices out of limits.")

    @field_validator("maximum")
    @classmethod
    def _not_below_minimum(cls, maximum: float | None, info: ValidationInfo) -> float | None:
        minimum = info.data.get("minimum")
        if maximum is not None and minimum is not None and maximum < minimum:
            raise ValueError(Message("The upper limit is below the lower one."))
        return maximum

    @field_validator("choices")
    @classmethod
    def _offers_a_choice(cls, choices: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        is_distinct = len(set(map(search_form, choices))) == len(choices)
        if info.data.get("kind") is QuestionKind.CHOICE and not (is_distinct and len(choices) > 1):
            raise ValueError(Message("Give at least two choices, each different from the others."))
        return choices

    @field_validator("failing")
    @classmethod
    def _among_the_choices(cls, failing: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if unknown := [each for each in failing if each not in info.data.get("choices", failing)]:
            raise ValueError(Message("“{choice}” is not one of the choices.", choice=unknown[0]))
        return failing

    @model_validator(mode="after")
    def _has_only_fields_of_its_kind(self) -> Self:
        foreign = (name for kind, names in _FIELDS_OF_KIND.items() if kind is not self.kind for name in names)
        if name := next((name for name in foreign if getattr(self, name) not in (None, "", ())), None):
            raise ValueError(Message("A question of the kind {kind} has no {field}.", kind=self.kind, field=name))
        return self

    def allows(self, value: bool | float | str) -> bool:
        """Whether an answer is within the limits. A number that equals a limit is."""
        if isinstance(value, bool):
            return self.expected in (None, value)
        if isinstance(value, str):
            return value not in self.failing
        return (self.minimum is None or value >= self.minimum) and (self.maximum is None or value <= self.maximum)


def _with_ids(questions: tuple[ViewQuestion, ...]) -> tuple[ViewQuestion, ...]:
    """The questions, each with an id of its own. Raises ValueError if they do not go together."""
    taken = [question.id for question in questions if question.id]
    if len(set(taken)) < len(taken):
        raise ValueError(Message("Two questions have the same id."))
    if len({search_form(question.text) for question in questions}) < len(questions):
        raise ValueError(Message("Two questions have the same words."))
    if sum(len(question.model_dump_json().encode()) for question in questions) > MAX_QUESTIONS_BYTES:
        raise ValueError(Message("Together these questions are too long. Shorten them, or give fewer choices."))
    named = []
    for question in questions:
        stem = "-".join(re.findall(r"[a-z0-9]+", search_form(question.text)))[:_MAX_ID_STEM] or "question"
        candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        taken.append(question.id or next(each for each in candidates if each not in taken))
        named.append(question.but(id=taken[-1]))
    return tuple(named)


Questions = Annotated[tuple[ViewQuestion, ...], Field(max_length=MAX_QUESTIONS), AfterValidator(_with_ids)]


class ReadingState(StrEnum):
    """How an answer stands, from the gravest. `wording.READING_LABELS` has the labels."""

    OUT_OF_LIMITS = "out_of_limits"
    MISSING = "missing"  # it is required
    OK = "ok"
    SKIPPED = "skipped"  # it is optional


class Reading(Value):
    """An answer, with its question as it then stood. So a later edit of the question cannot change its meaning."""

    question: ViewQuestion
    value: ReadingValue

    @property
    def state(self) -> ReadingState:
        if self.value is None:
            return ReadingState.MISSING if self.question.required else ReadingState.SKIPPED
        return ReadingState.OK if self.question.allows(self.value) else ReadingState.OUT_OF_LIMITS

    @property
    def is_fault(self) -> bool:
        return self.state in (ReadingState.OUT_OF_LIMITS, ReadingState.MISSING)


def gravest_state(readings: Iterable[Reading]) -> ReadingState | None:
    return min((reading.state for reading in readings), key=list(ReadingState).index, default=None)


class Checklist(Value):
    """All the readings that came with one photo."""

    readings: tuple[Reading, ...]
    asked: bool = True  # False if the photo came without any, as when its view was only found by the picture
    repeats: str = ""  # the check that first had these readings, if this photo is its retake
    reviewed_in: str = ""  # the earlier check whose review asks about them

    @property
    def faults(self) -> tuple[Reading, ...]:
        return tuple(reading for reading in self.readings if reading.is_fault)

    @property
    def is_complete(self) -> bool:
        return all(reading.state is not ReadingState.MISSING for reading in self.readings)

    @property
    def signed_text(self) -> str:
        """What a trace holds of it. Defaults are left out, so that a new field leaves old traces as they are."""
        return json.dumps(self.model_dump(mode="json", exclude_defaults=True), sort_keys=True, ensure_ascii=False)
