"""Writes rows as CSV or xlsx, so that a spreadsheet takes no text for a formula, a date or a number."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime

Cell = str | int | float | bool | datetime | None  # a time is written as its own zone's clock shows it

# Also after a semicolon, where a spreadsheet that is set up for Spanish begins a new cell whatever the quotes say.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|ene|abr|ago|dic)"
# Any one of these makes a workbook unreadable.
_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_SURVIVES = re.compile(r"0|[1-9][0-9]{0,10}")  # a longer number is shown with an exponent, and loses digits
_REINTERPRETED = re.compile(
    rf"[\d\s.,:/%$€()-]*\d[\d\s.,:/%$€()-]*(e[+-]?\d+|[ap]m)?|{_MONTH}[ /-]?\d{{1,4}}"
    rf"|\d{{1,2}}[ /-]?{_MONTH}([ /-]\d{{2,4}})?"
    r"|true|false|verdadero|falso|'.*",
    re.IGNORECASE | re.DOTALL,
)


def as_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """The rows as UTF-8 with a byte order mark, without which Excel reads it as Latin-1."""
    file = io.StringIO()
    csv.writer(file).writerows([_for_csv(cell) for cell in row] for row in rows)
    return file.getvalue().encode("utf-8-sig", errors="replace")


def _for_csv(cell: Cell) -> Cell:
    """The cell for a CSV file. Text that would become a formula, a date or another number gets an apostrophe."""
    if isinstance(cell, datetime):
        return f"{cell:%Y-%m-%d %H:%M:%S}"
    if isinstance(cell, bool):
        return str(cell).upper()
    if not isinstance(cell, str):
        return cell
    guarded = _FORMULA.sub(r"\1'", cell)
    mangled = len(cell) <= 200 and _REINTERPRETED.fullmatch(cell) and not _SURVIVES.fullmatch(cell)
    return f"'{guarded}" if mangled and not _FORMULA.match(cell) else guarded


def as_xlsx(rows: Iterable[Sequence[Cell]], title: str) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ERROR_CODES

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for column in "ABCDEFGHIJKLMNOP":
        sheet.column_dimensions[column].width = 20  # a time shows as ### in the usual width

    def typed(cell: Cell) -> object:
        if isinstance(cell, datetime):
            return cell.replace(tzinfo=None, microsecond=0)
        if not isinstance(cell, str):
            return cell
        text = _NOT_IN_XML.sub(" ", cell)
        if not text.startswith("=") and text not in ERROR_CODES:
            return text or None
        literal = WriteOnlyCell(sheet, text)
        literal.data_type = "s"
        return literal

    file = io.BytesIO()
    try:
        for row in rows:
            sheet.append([typed(cell) for cell in row])
    finally:
        book.save(file)  # which also removes its temporary file
    return file.getvalue()
