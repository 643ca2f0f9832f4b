"""`Message`: a sentence for a person, kept as a template and its values so that it can be translated when it is shown.

Logic never reads a sentence. It branches on a `reason` code, or on the class of an error.
"""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler
    from pydantic_core import CoreSchema, core_schema

BLANK = re.compile(r"\{(\w+)\}")
# Pass this as pydantic's `context` to JSON that relook itself will read back. Any other JSON holds the English alone.
KEEP_TEMPLATES = {"keep_templates": True}
_MAX_NESTING = 8


class Message(str):
    """A string that holds the English, and remembers the catalog entry and the values that it was made from.

    `Message("Row {row} is empty.", row=3)` equals "Row 3 is empty.". A value that is a `Message` is translated along
    with it. Any other value, such as a name that a user typed, stays as it is.
    """

    template: str
    values: dict[str, str]

    def __new__(cls, template: str, /, **values: object) -> Self:
        texts = {name: str(value) for name, value in values.items()}
        message = super().__new__(cls, fill(template, texts))
        message.template, message.values = template, texts
        return message

    def __str__(self) -> str:
        """The message itself, so that `str(error)` can still be translated."""
        return self

    @classmethod
    def of(cls, sentence: object) -> "Message":
        """A sentence of ours, or an error's, as a message. A plain string is its own template."""
        text = str(sentence)
        return text if isinstance(text, Message) else cls(text)

    @classmethod
    def plural(cls, one: str, several: str, n: int, /, **values: object) -> Self:
        """The form that fits the count, which fills the blank `{n}`."""
        return cls(one if n == 1 else several, n=n, **values)

    @classmethod
    def joined(cls, sentences: Iterable[str], separator: str = " ") -> Self:
        """Several sentences as one message. Each is translated by itself."""
        numbered = {str(number): cls.of(sentence) for number, sentence in enumerate(sentences)}
        return cls(separator.join("{" + name + "}" for name in numbered), **numbered)


def fill(template: str, values: Mapping[str, str]) -> str:
    """The template with its blanks filled.

    A template may come from a station, so this is not `str.format`: a blank is only a name, and a value is used once.
    """
    unused = dict(values)
    return BLANK.sub(lambda blank: unused.pop(blank[1], blank[0]), template)


def shortened(text: str, max_length: int) -> str:
    """The text, cut to a length. A message that fits stays a message."""
    return text if len(text) <= max_length else text[:max_length]


def to_json(text: str) -> str | dict[str, Any]:
    """A message with values as `{"template", "values"}`. Any other text is its own template, and stays a string."""
    return _to_object(text) if isinstance(text, Message) and text.values else text


def _to_object(message: Message) -> dict[str, Any]:
    values = {
        name: _to_object(value) if isinstance(value, Message) else value for name, value in message.values.items()
    }
    return {"template": message.template, "values": values}


def from_json(data: object, nesting: int = 0) -> str:
    """The reverse of `to_json`. Raises `ValueError` for anything else."""
    match data:
        case str():
            return data
        case {"template": str(template), "values": dict(values)} if nesting < _MAX_NESTING:
            used = values.keys() & BLANK.findall(template)
            return Message(template, **{name: from_json(values[name], nesting + 1) for name in sorted(used)})
    raise ValueError(Message("must be a string, or a template with its values"))


class KeepsTemplate:
    """Marks a pydantic field of type `str` that keeps a `Message` whole. Its JSON schema stays that of a string."""

    def __get_pydantic_core_schema__(self, source: type, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        from pydantic_core import core_schema  # here, so that `relook --help` need not load pydantic

        serializer = core_schema.plain_serializer_function_ser_schema(_serialize, info_arg=True, when_used="json")
        return core_schema.no_info_wrap_validator_function(_validate, handler(source), serialization=serializer)


def _validate(given: object, validate_string: "core_schema.ValidatorFunctionWrapHandler") -> object:
    if isinstance(given, dict):
        given = from_json(given)
    text = validate_string(given)
    return given if isinstance(given, Message) else text


def _serialize(text: str, info: "core_schema.SerializationInfo[Any]") -> object:
    return to_json(text) if info.context == KEEP_TEMPLATES else text


MessageStr = Annotated[str, KeepsTemplate()]
