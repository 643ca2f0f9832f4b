"""A file's bytes as a table of assets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from relook.assets.importing.grids import DELIMITERS, Line, csv_lines, text_of
from relook.assets.importing.headings import Header, best_header, require_usable
from relook.assets.importing.options import MAX_FILE_BYTES, Reading, Unclear, Unit
from relook.assets.importing.rows import Remark, Row, RowReader
from relook.assets.importing.workbooks import Sheet, sheets_of
from relook.platform.inputs import search_form

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_START = 200_000  # characters, among which the headings are


@dataclass(frozen=True)
class Table:
    header: Header
    unit: Unit | None  # of intervals that are bare numbers
    rows: list[Row]
    remarks: list[Remark]


def read_table(data: bytes, reading: Reading, tell: Callable[[int], None]) -> Table:
    """`tell` hears each row's number. Raises Unclear."""
    if len(data) > MAX_FILE_BYTES:
        raise Unclear(f"The file is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it, or remove other sheets.")
    if data.startswith(_OLD_EXCEL):
        raise Unclear("This is an old xls file, or it has a password. Save it as xlsx without one, or as CSV.")
    if data.startswith(_ZIP):
        with sheets_of(data) as sheets:
            sheet, header = _the_sheet(sheets, reading)
            return _table(header, sheet.lines(), reading, tell, delimited=False)
    text = text_of(data, reading.encoding)
    headers = {each: best_header(csv_lines(text[:_START], each, strict=False), reading.columns) for each in DELIMITERS}
    delimiter = max(headers, key=lambda each: headers[each].merit)
    return _table(headers[delimiter], csv_lines(text, delimiter), reading, tell, delimited=True)


def _the_sheet(sheets: list[Sheet], reading: Reading) -> tuple[Sheet, Header]:
    titles = tuple(sheet.title for sheet in sheets)
    if reading.sheet and not (
        sheets := [sheet for sheet in sheets if search_form(sheet.title) == search_form(reading.sheet)]
    ):
        raise Unclear(f"No sheet is named “{reading.sheet}”. The sheets are: {', '.join(titles)}.", "sheet", titles)
    headed = [(sheet, best_header(sheet.lines(), reading.columns)) for sheet in sheets]
    filled = [pair for pair in headed if pair[1].headings]
    likely = [pair for pair in filled if pair[1].names_assets] or filled
    if len(likely) > 1:
        titles = tuple(sheet.title for sheet, _ in likely)
        raise Unclear(f"Several sheets may list assets. Say which to read: {', '.join(titles)}.", "sheet", titles)
    if not likely:
        raise Unclear("The file is empty.")
    return likely[0]


def _table(
    header: Header, lines: Iterable[Line], reading: Reading, tell: Callable[[int], None], *, delimited: bool
) -> Table:
    require_usable(header, reading.columns)
    reader = RowReader(header, reading, delimited=delimited)
    table = Table(header, reader.unit, [], [])
    for read in reader.read(lines):
        if isinstance(read, Row):
            tell(read.number)
            table.rows.append(read)
        else:
            table.remarks.append(read)
    if not (table.rows or table.remarks):
        raise Unclear(f"There is nothing below the headings in row {header.line.number}.")
    return table
