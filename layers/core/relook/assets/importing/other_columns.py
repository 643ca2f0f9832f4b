"""The columns of a file that say nothing of an asset's name, place or views. They are kept as its fields."""

from collections.abc import Collection
from dataclasses import dataclass

from relook.assets.fields import MAX_FIELD_NAME_LENGTH
from relook.assets.importing.headings import Header
from relook.assets.importing.options import MAX_HEADING_LENGTH
from relook.assets.reports.export import FIELD_PREFIX, TABLES, TableName
from relook.messages import Message
from relook.platform.inputs import is_one_line, search_form

_EXPORTED = TABLES[TableName.ASSETS].head
_SIGNS_OF_AN_EXPORT = {"inspected_at", "due_at", "provisional"}


@dataclass(frozen=True)
class OtherColumn:
    at: int
    heading: str
    fault: str  # why its cells cannot be kept, if they cannot

    @property
    def name(self) -> str:
        """The name of its field."""
        return self.heading.removeprefix(FIELD_PREFIX)


def exported_columns(header: Header) -> dict[str, int]:
    """The positions of the columns that relook wrote, by their headings. Empty unless the file is its export."""
    found = {cell: at for at, cell in enumerate(header.line.cells) if cell in _EXPORTED}
    return found if len(_SIGNS_OF_AN_EXPORT & found.keys()) > 1 else {}


def other_columns(header: Header, read_at: Collection[int], skipped: Collection[str]) -> list[OtherColumn]:
    """The columns that are neither at `read_at`, nor an export's own, nor have a heading in `skipped`."""
    passed_over, unwanted = {*read_at, *exported_columns(header).values()}, set(map(search_form, skipped))
    columns: list[OtherColumn] = []
    for at, cell in enumerate(header.line.cells):
        heading = cell[:MAX_HEADING_LENGTH]
        if at not in passed_over and search_form(heading) not in unwanted:
            columns.append(OtherColumn(at, heading, _fault_of(heading.removeprefix(FIELD_PREFIX), columns)))
    return columns


def _fault_of(name: str, earlier: list[OtherColumn]) -> str:
    if not name:
        return Message("The column has no heading.")
    if len(name) > MAX_FIELD_NAME_LENGTH or not is_one_line(name):
        return Message("A field's name is plain text of at most {most} characters.", most=MAX_FIELD_NAME_LENGTH)
    if any(search_form(name) == search_form(column.name) for column in earlier):
        return Message("An earlier column has the same heading.")
    return ""
