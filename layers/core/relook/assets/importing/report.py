"""What an import did, or would do."""

from typing import Literal

from pydantic import Field

from relook.assets.importing.options import Column, Unit
from relook.platform.records import Value

SHOWN_REMARKS = 200  # of each kind; the rest are in the task's file
SHOWN_ASSETS = 20


class ShownView(Value):
    name: str
    interval_days: int | None
    thermal: bool


class ShownAsset(Value):
    row: int
    action: Literal["add", "update"]
    tag: str
    name: str
    site: str
    views: tuple[ShownView, ...] = Field(description="Those that are new or changed.")


class RowRemark(Value):
    row: int = Field(description="As a spreadsheet counts, headings included.")
    message: str


class NotKept(Value):
    """The cells of one column that did not become fields, for one reason."""

    column: str
    message: str
    cells: int
    first_row: int


class Tally(Value):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    assets: tuple[ShownAsset, ...] = Field(default=(), description="The first that are added or updated.")
    not_kept: tuple[NotKept, ...] = Field(default=(), description="Their assets are imported without them.")

    @property
    def count(self) -> int:
        return self.added + self.updated + self.unchanged


class ImportReport(Tally):
    written: bool = Field(default=False, description="False after a dry run, and where errors stopped the import.")
    fault: str = Field(default="", description="Why the file as a whole could not be read.")
    choice: Literal["", "encoding", "sheet", "columns", "elsewhere", "new_tag"] = Field(
        default="", description="The option that would settle the fault, or some of the errors."
    )
    sheets: tuple[str, ...] = Field(default=(), description="To choose among.")
    new_sites: tuple[str, ...] = Field(default=(), description="The first of the sites that the file adds.")
    headings: tuple[str, ...] = ()
    columns: dict[Column, str] = Field(default_factory=dict, description="The heading that each was read from.")
    fields: tuple[str, ...] = Field(default=(), description="The headings of the columns that are kept as fields.")
    interval_unit: Unit | None = None
    error_count: int = 0
    errors: tuple[RowRemark, ...] = ()
    skipped_count: int = 0
    skipped: tuple[RowRemark, ...] = Field(default=(), description="Rows that are no asset, or say nothing new.")
