"""Arranges a view's readings by question, for the plots on its page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from relook.checks.records.questions import ReadingState, ViewQuestion
from relook.web.assets.plots import Plot, plot_between
from relook.web.reading_shapes import ReadingOut, ReadingsOut

_LATEST_NUMBERS = 4  # written out under a plot
_LATEST_OPTIONS = 8

Answered = tuple[ReadingsOut, ReadingOut]


@dataclass(frozen=True)
class Series:
    """One question's answers over time."""

    question: ViewQuestion  # as it stands now, or last stood
    plot: Plot | None  # of numbers only
    latest: list[Answered]  # oldest first


def series_of(questions: Sequence[ViewQuestion], newest_first: Sequence[ReadingsOut]) -> list[Series]:
    """A series for each of the view's questions, and then for each earlier one that has answers."""
    by_key = {_key_of(question): question for question in questions}
    answers: defaultdict[tuple[str, ...], list[Answered]] = defaultdict(list)
    for entry in newest_first:
        for reading in entry.readings:
            if reading.state is not ReadingState.SKIPPED:
                by_key.setdefault(_key_of(reading.question), reading.question)
                answers[_key_of(reading.question)].insert(0, (entry, reading))
    return [_series(question, answers[key]) for key, question in by_key.items()]


def _key_of(question: ViewQuestion) -> tuple[str, ...]:
    """Numbers are comparable while their unit stays. A yes means the same only while the question's words stay."""
    return question.id or "", question.kind, question.unit if question.kind == "number" else question.text


def _series(question: ViewQuestion, answers: list[Answered]) -> Series:
    numbers = [
        (entry.captured_at, reading.value, reading.state is ReadingState.OUT_OF_LIMITS)
        for entry, reading in answers
        if isinstance(reading.value, float)
    ]
    limits = [limit for limit in (question.minimum, question.maximum) if limit is not None]
    shown = _LATEST_NUMBERS if numbers else _LATEST_OPTIONS
    return Series(question, plot_between(numbers, limits), answers[-shown:])
