"""Validating what users send: the fields of requests, and JSON files."""

import codecs
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, StringConstraints, TypeAdapter, ValidationError

from relook.messages import Message
from relook.platform.errors import BadInput


def is_one_line(text: str) -> bool:
    return not any(character < " " or character in "\x7f\x85\u2028\u2029" for character in text)


def _one_line(text: str) -> str:
    if not is_one_line(text):
        raise ValueError(Message("must be one line, without control characters"))
    return text


# Pydantic's commonest faults, by their type, in its own English. Each takes its values from the fault's context.
_FAULTS: dict[str, Callable[[dict[str, Any]], str]] = {
    "value_error": lambda given: str(given["error"]),
    "missing": lambda given: Message("Field required"),
    "extra_forbidden": lambda given: Message("Extra inputs are not permitted"),
    "string_too_short": lambda given: Message.plural(
        "String should have at least {n} character", "String should have at least {n} characters", given["min_length"]
    ),
    "string_too_long": lambda given: Message("String should have at most {n} characters", n=given["max_length"]),
    "string_pattern_mismatch": lambda given: Message("String should match pattern '{pattern}'", **given),
    "greater_than": lambda given: Message("Input should be greater than {n}", n=_number(given["gt"])),
    "greater_than_equal": lambda given: Message("Input should be greater than or equal to {n}", n=_number(given["ge"])),
    "less_than_equal": lambda given: Message("Input should be less than or equal to {n}", n=_number(given["le"])),
}


def _number(limit: object) -> object:
    return int(limit) if isinstance(limit, float) and limit.is_integer() else limit


def explain(error: ValidationError) -> Message:
    """The first few faults in one line, such as "name: Field required". It leaves out the input, which may be a key."""
    return explain_faults(error.errors())


def explain_faults(faults: Sequence[Mapping[str, Any]]) -> Message:
    """As `explain`, for a list of pydantic's faults."""
    return Message.joined(map(_explain_fault, faults[:MAX_FAULTS_SHOWN]), "; ")


def _explain_fault(fault: Mapping[str, Any]) -> Message:
    word = _FAULTS.get(fault["type"])
    what = Message.of(word(fault.get("ctx", {})) if word else fault["msg"])
    where = ".".join(map(str, fault["loc"]))
    return Message("{where}: {what}", where=where, what=what) if where else what


ID_PATTERN = r"^[a-z0-9-]{1,40}$"
MAX_NAME_LENGTH = 120
MAX_TAG_LENGTH = 64

OneLine = AfterValidator(_one_line)

Id = Annotated[str, StringConstraints(pattern=ID_PATTERN)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH), AfterValidator(_one_line)
]
SiteName = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME_LENGTH), AfterValidator(_one_line)
]
Serial = SiteName  # of a part; it too is one line, and may be empty
Tag = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TAG_LENGTH), AfterValidator(_one_line)]
Email = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=254, pattern=r"^([\w.+'%=-]+@[\w-]+(\.[\w-]+)*)?$")
]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Days = Annotated[int, Field(ge=1, le=3650)]


Parsed = TypeVar("Parsed")

MAX_FAULTS_SHOWN = 5


def decode_text(data: bytes) -> str:
    """A text file in any encoding that Notepad saves: UTF-8 with or without its mark, UTF-16, or Windows-1252."""
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def read_json(path: Path, shape: TypeAdapter[Parsed], entry: str = "entry") -> Parsed:
    """`entry` is the word for one item, where the file holds a list."""
    try:
        return shape.validate_json(decode_text(path.read_bytes()))
    except OSError as error:
        raise BadInput(Message("Cannot read {path}: {cause}.", path=path, cause=error.strerror)) from error
    except ValidationError as error:
        # A list whose items failed is also reported as too short, which would only mislead.
        faults = [fault for fault in error.errors() if not _follows_from_another(fault["loc"], error)]
        lines = [f"{path}: {_place(fault['loc'], entry)}{fault['msg']}" for fault in faults[:MAX_FAULTS_SHOWN]]
        raise BadInput("\n".join(lines)) from error


def _follows_from_another(place: tuple[int | str, ...], error: ValidationError) -> bool:
    return any(len(other["loc"]) > len(place) and other["loc"][: len(place)] == place for other in error.errors())


def _place(steps: tuple[int | str, ...], entry: str) -> str:
    """Such as "zone 2, polygon[0][1]: "."""
    parts = []
    if steps and isinstance(steps[0], int):
        parts, steps = [f"{entry} {steps[0] + 1}"], steps[1:]
    if steps:
        parts.append("".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip("."))
    return f"{', '.join(parts)}: " if parts else ""


RequestId = Annotated[str, StringConstraints(min_length=1, max_length=200)]


# Phones and Word turn straight quotes and hyphens into these.
_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---")


def search_form(text: str) -> str:
    """Text as it is compared and searched: without case, accents, curly punctuation or runs of spaces."""
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
        text = text.translate(_PLAIN_PUNCTUATION)
    return " ".join(text.casefold().split())
