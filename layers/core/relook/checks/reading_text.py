"""The words for readings that pages, reports, mail and findings share."""

from collections.abc import Iterable

from relook.checks.records.questions import Reading, ReadingState, ViewQuestion
from relook.messages import Message
from relook.platform.i18n import current_language


def number_text(number: float, unit: str = "") -> str:
    """A number with the reader's decimal mark. Thousands are not grouped, so it has one meaning."""
    digits = f"{number:.15g}"
    return f"{digits.replace('.', ',') if current_language() == 'es' else digits} {unit}".rstrip()


def value_text(reading: Reading) -> Message:
    match reading.value:
        case None:
            return Message("No answer")
        case bool(yes):
            return Message("Yes") if yes else Message("No")
        case str(choice):
            return Message("{0}", **{"0": choice})
        case number:
            return Message("{0}", **{"0": number_text(number, reading.question.unit)})


def limits_text(question: ViewQuestion) -> str:
    """What is within limits. Empty if any answer is."""
    low, high, unit = question.minimum, question.maximum, question.unit
    if low is not None and high is not None:
        return Message("From {low} to {high}", low=number_text(low), high=number_text(high, unit))
    if low is not None:
        return Message("At least {low}", low=number_text(low, unit))
    if high is not None:
        return Message("At most {high}", high=number_text(high, unit))
    if question.expected is not None:
        return Message("Should be yes") if question.expected else Message("Should be no")
    return Message("Should not be: {choices}", choices=", ".join(question.failing)) if question.failing else ""


def fault_lines(faults: Iterable[Reading]) -> list[Message]:
    """A sentence for each reading that is out of limits or missing."""
    return [
        Message("“{question}” was not answered.", question=reading.question.text)
        if reading.state is ReadingState.MISSING
        else Message(
            "“{question}” is out of limits: {value}. {limits}.",
            question=reading.question.text,
            value=value_text(reading),
            limits=limits_text(reading.question),
        )
        for reading in faults
    ]
