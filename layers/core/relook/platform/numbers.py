"""Reading a number as a person typed it, with a decimal point or a decimal comma. static/numbers.js does the same."""

import re

from relook.messages import Message

MAX_NUMBER = 1e12
NOT_A_NUMBER = Message("Enter a number, such as 3.5 or 3,5.")

# Each way to write a number, with the marks that only group its digits.
_NOTATIONS = (
    (re.compile(r"[0-9]+|[0-9]*[.,][0-9]+"), ""),
    (re.compile(r"[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]+)?"), " "),
    (re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?"), ","),
    (re.compile(r"[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]+)?"), "."),
)


def meanings_of(text: str) -> list[float]:
    """Every number that the text can mean. "1,234" has two meanings, and what is no number has none."""
    text = " ".join(text.replace("\u2212", "-").split())
    sign, digits = (text[0], text[1:]) if text.startswith(("-", "+")) else ("", text)
    plain = (digits.replace(grouping, "") for pattern, grouping in _NOTATIONS if pattern.fullmatch(digits))
    return [float(sign + each.replace(",", ".")) for each in plain]


def to_number(given: object) -> float:
    """A JSON number, or a text with one meaning. Raises ValueError with a sentence for the field."""
    meanings = meanings_of(given) if isinstance(given, str) else [given]
    if len(meanings) == 2:
        values = {"text": given, "small": f"{meanings[0]:.4f}", "large": f"{meanings[1]:.0f}"}
        raise ValueError(Message("Does {text} have decimals? Write {small} if so, and {large} if not.", **values))
    number = meanings[0] if meanings else None
    if isinstance(number, bool) or not isinstance(number, int | float) or not abs(number) <= MAX_NUMBER:
        raise ValueError(NOT_A_NUMBER)
    return float(number) or 0.0  # never -0.0
