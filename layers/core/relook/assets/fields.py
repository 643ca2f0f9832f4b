"""An asset's fields: what its owner's own register says of it, such as a serial number or a room, as text."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from relook.messages import Message
from relook.platform.errors import Invalid
from relook.platform.inputs import OneLine, search_form

MAX_FIELDS = 30
MAX_FIELD_NAME_LENGTH = 60
MAX_FIELD_VALUE_LENGTH = 500
MAX_FIELDS_LENGTH = 2000  # of all names and values of one asset, since a search reads those of every asset


def _single_spaced(text: str) -> str:
    """Text as an import reads it, so that importing an export changes nothing."""
    return " ".join(text.split())


FieldName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_FIELD_NAME_LENGTH),
    AfterValidator(_single_spaced),
    OneLine,
]
FieldValue = Annotated[
    str, StringConstraints(max_length=MAX_FIELD_VALUE_LENGTH), AfterValidator(_single_spaced), OneLine
]
FieldChanges = Annotated[dict[FieldName, FieldValue | None], Field(max_length=2 * MAX_FIELDS)]


def with_fields(fields: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    """The fields with single ones set, or removed where a change is empty. Raises Invalid if they would not fit."""
    changed, refused = fit_fields(fields, changes)
    if refused:
        raise Invalid(next(iter(refused.values())), field="fields")
    return changed


def fit_fields(fields: Mapping[str, str], changes: Mapping[str, str | None]) -> tuple[dict[str, str], dict[str, str]]:
    """The fields with each change that fits, and why each other does not, by its name.

    A name that differs from a field's only in case or accents means that field.
    """
    spellings = {search_form(name): name for name in fields}
    given = {spellings.setdefault(search_form(name), name): value or "" for name, value in changes.items()}
    # What makes room comes first, so that the order of the changes does not matter.
    shorter = {name: value for name, value in given.items() if len(value) <= len(fields.get(name, ""))}
    kept, refused = {name: value for name, value in {**fields, **shorter}.items() if value}, dict[str, str]()
    for name in (name for name in given if name not in shorter):
        if why := _excess_of(grown := kept | {name: given[name]}):
            refused[name] = why
        else:
            kept = grown
    return kept, refused


def _excess_of(fields: Mapping[str, str]) -> str:
    if len(fields) > MAX_FIELDS:
        return Message("An asset has at most {most} fields.", most=MAX_FIELDS)
    if sum(map(len, fields)) + sum(map(len, fields.values())) > MAX_FIELDS_LENGTH:
        return Message("An asset's fields hold at most {most} characters together.", most=MAX_FIELDS_LENGTH)
    return ""
