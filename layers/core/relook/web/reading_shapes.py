"""The answers about a view's questions and its readings."""

from collections.abc import Iterable
from datetime import datetime
from typing import Self

from pydantic import Field

from relook.checks.reading_text import limits_text, value_text
from relook.checks.records.questions import Reading, ReadingState, ReadingValue, ViewQuestion
from relook.checks.records.readings import ReadingsEntry
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape


class QuestionsOut(Shape):
    """What a view asks beside its photo."""

    questions: tuple[ViewQuestion, ...]
    questions_version: int = Field(description="Send it with the `readings` of a check.")


class ReadingOut(Shape):
    """One answer."""

    question: ViewQuestion = Field(description="As it stood when it was answered.")
    value: ReadingValue
    state: ReadingState
    value_text: TranslatedStr
    limits_text: TranslatedStr

    @classmethod
    def of_all(cls, readings: Iterable[Reading]) -> list[Self]:
        return [
            cls.like(each, value_text=value_text(each), limits_text=limits_text(each.question)) for each in readings
        ]


class ReadingsOut(Shape):
    """The answers that came with one photo."""

    check_id: str
    captured_at: datetime
    sender: str
    readings: list[ReadingOut]

    @classmethod
    def of(cls, entry: ReadingsEntry) -> Self:
        return cls.like(entry, readings=ReadingOut.of_all(entry.readings))
