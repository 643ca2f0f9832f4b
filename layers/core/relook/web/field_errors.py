"""Words each fault of a request as a plain sentence, which a form shows beside its field. See static/forms.js."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from relook.platform.i18n import _, translate

MAX_FIELD_ERRORS = 20

Fault = Mapping[str, Any]  # one of pydantic's


class FieldError(BaseModel):
    """What is wrong with one field of a request."""

    path: list[str | int] = Field(description="The keys and the indexes, from 0, that lead to the field.")
    message: str = Field(description="A sentence to show beside the field.")
    standalone: bool = Field(description="The sentence makes sense without the field's name.")


def field_errors(faults: Sequence[Fault]) -> list[FieldError]:
    """The first faults, in the reader's language."""
    faults = list(_unnested(faults[:MAX_FIELD_ERRORS]))[:MAX_FIELD_ERRORS]
    # A list whose items failed is also reported as too short, which would only mislead.
    parents = {fault["loc"][:length] for fault in faults for length in range(len(fault["loc"]))}
    return [
        FieldError(
            path=list(map(_as_key, fault["loc"])), message=_sentence(fault), standalone=fault["type"] == "value_error"
        )
        for fault in faults
        if not (fault["type"] == "too_short" and fault["loc"] in parents)
    ]


def _unnested(faults: Sequence[Fault]) -> Iterator[Fault]:
    """The faults, with one that a validator raised from a `ValidationError` replaced by that error's own."""
    for fault in faults:
        cause = getattr(fault.get("ctx", {}).get("error"), "__cause__", None)
        if isinstance(cause, ValidationError):
            yield from ({**inner, "loc": (*fault["loc"], *inner["loc"])} for inner in cause.errors())
        else:
            yield fault


def _as_key(key: str | int) -> str | int:
    return _encodable(key) if isinstance(key, str) else key


def _encodable(text: str) -> str:
    """The text without the halves of surrogate pairs that a request may hold, and an answer cannot."""
    return text.encode(errors="replace").decode()


def _sentence(fault: Fault) -> str:
    context = fault.get("ctx", {})
    match fault["type"]:
        case "value_error":
            phrase = _encodable(translate(str(context["error"])))
            return f"{phrase[:1].upper()}{phrase[1:].removesuffix('.')}."
        case "missing" | "string_too_short":
            return _("Fill this in.")
        case "string_too_long":
            return _("Use at most {n} characters.", n=context["max_length"])
        case "string_pattern_mismatch":
            return _pattern_sentence(context["pattern"])
        case "too_short":
            return _("Give at least {n}.", n=context["min_length"])
        case "too_long":
            return _("Give at most {n}.", n=context["max_length"])
        case "greater_than":
            return _("Enter a number above {n}.", n=_limit(context["gt"]))
        case "greater_than_equal":
            return _("Enter {n} or more.", n=_limit(context["ge"]))
        case "less_than":
            return _("Enter a number below {n}.", n=_limit(context["lt"]))
        case "less_than_equal":
            return _("Enter {n} or less.", n=_limit(context["le"]))
        case "int_type" | "int_parsing" | "int_from_float":
            return _("Enter a whole number.")
        case "float_type" | "float_parsing" | "finite_number":
            return _("Enter a number.")
        case "enum" | "literal_error":
            return _("Choose one of the options.")
        case "extra_forbidden":
            return _("There is no such field.")
        case str(kind) if kind.startswith(("date", "timezone")):
            return _("Enter a valid date.")
        case _:
            return _("This value cannot be used here.")


def _pattern_sentence(pattern: str) -> str:
    if "@" in pattern:
        return _("Enter one email address, such as name@example.com.")
    if "https?" in pattern:
        return _("Enter a web address that starts with https://.")
    return _("This value cannot be used here.")


def _limit(limit: object) -> str:
    return f"{limit:g}" if isinstance(limit, float) else str(limit)
