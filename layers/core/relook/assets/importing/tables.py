"""Reading a file as a table of assets: one `Row` for each line that lists one, and a `Remark` for any other."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from relook.assets.fields import MAX_FIELD_VALUE_LENGTH
from relook.assets.importing.grids import DELIMITERS, DateCell, Line, csv_lines, text_of
from relook.assets.importing.headings import Header, best_header, implies_days, require_usable, units_column, words_of
from relook.assets.importing.options import (
    MAX_FILE_BYTES,
    MAX_ROWS,
    Column,
    ReadOptions,
    Unit,
    UnreadableTable,
    days_in,
    unit_in,
)
from relook.assets.importing.other_columns import OtherColumn, exported_columns, other_columns
from relook.assets.importing.workbooks import Sheet, sheets_of
from relook.messages import Message
from relook.platform.inputs import MAX_NAME_LENGTH, MAX_TAG_LENGTH, is_one_line, search_form

_BLANKS = {"", "-", "--", "\u2013", "\u2014", "n/a", "N/A", "NULL", "null", "\\N"}
_NO_VALUE = {"na", "nan", "none", "never", "ninguno", "ninguna", "nunca"}  # as a site, NA may be a continent
_YES = {"yes", "y", "true", "t", "1", "1.0", "x", "si", "s", "verdadero", "✓", "✔"}
_NO = {"no", "n", "false", "f", "0", "0.0", "falso"}
_FAILED_FORMULA = re.compile(r"#(?:N/[AD]|¡?REF!|¡?VAL(?:UE|OR)!|NAME\?|¿NOMBRE\?|¡?DIV/0!|¡?NUM!|NULL!|SPILL!|##+)")
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
# Excel writes a number of 12 digits or more like this. With a smaller exponent it is a quantity that someone meant.
_ROUNDED_LONG_NUMBER = re.compile(r"[0-9](?:[.,][0-9]+)?E\+(?:1[1-9]|[2-9][0-9])")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_TOTAL = re.compile(r"(?:grand |sub ?)?total(?:es|s| general)?:?(?: [0-9]+(?: \w+)?)?", re.IGNORECASE)


class FieldCell(NamedTuple):
    """A filled cell of a column that is kept as a field."""

    row: int
    name: str
    value: str
    fault: str  # why it is not kept, if it is not


@dataclass(frozen=True)
class Row:
    """One row of the file. An empty cell leaves the stored value as it is."""

    number: int
    tag: str
    name: str
    site: str
    views: tuple[str, ...]
    interval_days: int | None
    thermal: bool | None
    other_cells: int = 0  # a hash of the cells of all other columns, whether they are kept or not
    fields: tuple[FieldCell, ...] = ()


@dataclass(frozen=True)
class Remark:
    """An error in a row, or why it was skipped."""

    row: int
    message: str
    is_error: bool = True  # otherwise the row was passed over, for the reason given


class RowReader:
    """Turns the lines below a header into rows and remarks."""

    def __init__(self, header: Header, options: ReadOptions, *, delimited: bool) -> None:
        self._header, self._site, self._delimited = header, options.site, delimited
        self._read_at = set(header.columns.values())
        interval = header.heading(Column.INTERVAL) if Column.INTERVAL in header.columns else ""
        stated = unit_in(words_of(interval)) or options.interval_unit
        self._units_at = None if stated else units_column(header)
        self.unit = stated or (Unit.DAYS if implies_days(interval) and self._units_at is None else None)
        view = words_of(header.heading(Column.VIEW)) if Column.VIEW in header.columns else ""
        self._between_views = "[;|,]" if view.endswith("s") else "[;|]"
        self._retired_at = exported_columns(header).get("retired")
        read_at = self._read_at if self._units_at is None else {*self._read_at, self._units_at}
        self.other_columns = other_columns(header, read_at, options.skip_columns)

    def read(self, lines: Iterable[Line]) -> Iterator[Row | Remark]:
        count, after_gap, sparse = 0, False, False  # sparse: an asset has already had one cell alone
        for line in lines:
            filled = [cell for cell in line.cells if cell]
            if line.number <= self._header.line.number:
                continue
            if not any(map(_LETTER_OR_DIGIT.search, filled)):  # empty, or a rule of dashes
                after_gap = count > 0 and not sparse
                continue
            if (count := count + 1) > MAX_ROWS:
                raise UnreadableTable(
                    Message("The file has more than {most} rows. Split it, for example by site.", most=f"{MAX_ROWS:,}")
                )
            if why := self._reason_to_skip(line, filled, after_gap):
                yield Remark(line.number, why, is_error=False)
                continue
            after_gap, sparse = False, sparse or len(filled) == 1
            try:
                yield self._row(line)
            except ValueError as error:
                yield Remark(line.number, str(error))

    def _reason_to_skip(self, line: Line, filled: list[str], after_gap: bool) -> str:
        """Why a line is no asset, such as a total or a footer. Empty if it is one."""
        if tuple(filled) == self._header.headings:
            return Message("It repeats the headings.")
        if self._retired_at is not None and search_form(_raw_cell(line, self._retired_at)) in _YES:
            return Message("It is retired, and stays so.")
        if _TOTAL.fullmatch(filled[0]) and not any(re.search(r"[^\W\d]", cell) for cell in filled[1:]):
            return Message("It is a total.")
        if len(filled) == 1 and len(self._header.headings) > 1:
            # Such as a footer, or the name of a group above its assets.
            unlike_a_tag = Column.NAME in self._header.columns and not re.search(r"\d", filled[0])
            prose = filled[0].count(" ") > 1 or unlike_a_tag
            as_tag = line.cells.index(filled[0]) == self._header.columns.get(Column.TAG)
            if after_gap or (prose and as_tag) or filled[0].startswith("# "):
                return Message(
                    "“{text}” stands alone, like a note. If it is an asset, fill in another of its cells.",
                    text=filled[0][:60],
                )
        return ""

    def _row(self, line: Line) -> Row:
        if self._delimited and any(line.cells[len(self._header.line.cells) :]):
            raise ValueError(
                Message("The row has more cells than there are headings. Put quotes around text with a comma.")
            )
        cells = {column: _cell(line, at) for column, at in self._header.columns.items()}
        tag, name, site = (_text(cells, column) for column in (Column.TAG, Column.NAME, Column.SITE))
        if not (tag or name):
            raise ValueError(Message("The row has neither a name nor a tag."))
        if _ROUNDED.fullmatch(tag):
            raise ValueError(
                Message(
                    "The spreadsheet has rounded the tag to {tag}. Format the column as text, and type it in.", tag=tag
                )
            )
        views = re.split(self._between_views, cells.get(Column.VIEW, ""))
        interval, thermal = (cells.get(column, "") for column in (Column.INTERVAL, Column.THERMAL))
        if self._units_at is not None and interval[-1:].isdigit():
            interval = f"{interval} {_cell(line, self._units_at)}".strip()
        return Row(
            line.number,
            tag,
            name,
            site or self._site,
            tuple(_within(view.strip(), MAX_NAME_LENGTH) for view in views if view.strip()),
            _days(interval, self.unit),
            _yes_or_no(thermal),
            hash(tuple((at, cell) for at, cell in enumerate(line.cells) if cell and at not in self._read_at)),
            tuple(_field_cells(line, self.other_columns)),
        )


def _field_cells(line: Line, columns: list[OtherColumn]) -> Iterator[FieldCell]:
    for column in columns:
        if (cell := _raw_cell(line, column.at)) not in _BLANKS:
            yield FieldCell(line.number, column.name, str(cell), column.fault or _fault_of_field(cell))


def _fault_of_field(cell: str) -> str:
    """Why a cell cannot be a field's value. That is no error of its row, whose asset is imported without it."""
    if len(cell) > MAX_FIELD_VALUE_LENGTH:
        return Message("A field holds at most {most} characters.", most=MAX_FIELD_VALUE_LENGTH)
    if _FAILED_FORMULA.fullmatch(cell) or "\ufffd" in cell or not (cell.isprintable() or is_one_line(cell)):
        return Message("A formula has failed, or the cell holds something that is not text.")
    if _ROUNDED_LONG_NUMBER.fullmatch(cell):
        return Message("The spreadsheet has rounded a long number. Format the column as text, and type it in.")
    return ""


def _raw_cell(line: Line, at: int) -> str:
    return line.cells[at] if at < len(line.cells) else ""


def _cell(line: Line, at: int) -> str:
    """A cell's text. Raises ValueError if a spreadsheet has spoiled it."""
    cell = _raw_cell(line, at)
    if isinstance(cell, DateCell):
        raise ValueError(
            Message(
                "The spreadsheet has made a date of a cell: {cell}. Format the column as text, and type it in. "
                "If it is right as it stands, put ' before it.",
                cell=cell,
            )
        )
    if _FAILED_FORMULA.fullmatch(cell):
        raise ValueError(Message("A formula has failed with {cell}. Correct it, or empty the cell.", cell=cell))
    if "\ufffd" in cell or min(cell, default=" ") < " " or "\x7f" in cell:
        raise ValueError(Message("A cell holds a character that is not text. Type the cell in again."))
    return "" if cell in _BLANKS else cell


def _text(cells: dict[Column, str], column: Column) -> str:
    return _within(cells.get(column, ""), MAX_TAG_LENGTH if column is Column.TAG else MAX_NAME_LENGTH)


def _within(text: str, length: int) -> str:
    if len(text) > length:
        raise ValueError(
            Message("“{text}…” is longer than {length} characters. Shorten it.", text=text[:30], length=length)
        )
    return text


@lru_cache(maxsize=256)
def _days(cell: str, unit: Unit | None) -> int | None:
    return days_in(cell[:60], unit) if cell and search_form(cell) not in _NO_VALUE else None


def _yes_or_no(cell: str) -> bool | None:
    word = search_form(cell)
    if not word or word in _NO_VALUE:
        return None
    if word not in _YES and word not in _NO:
        raise ValueError(
            Message("“{cell}” does not say whether the camera is thermal. Write yes or no.", cell=cell[:60])
        )
    return word in _YES


_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HEADINGS_WITHIN = 200_000  # characters


@dataclass(frozen=True)
class Table:
    header: Header
    unit: Unit | None  # of intervals that are bare numbers
    other_columns: list[OtherColumn]
    rows: list[Row]
    remarks: list[Remark]


def read_table(data: bytes, options: ReadOptions, on_row: Callable[[int], None]) -> Table:
    """The table in a CSV or xlsx file. `on_row` is called with each row's number. Raises UnreadableTable."""
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableTable(
            Message(
                "The file is larger than {most} MB. Split it, or remove other sheets.", most=MAX_FILE_BYTES // 1_000_000
            )
        )
    if data.startswith(_OLD_EXCEL):
        raise UnreadableTable("This is an old xls file, or it has a password. Save it as xlsx without one, or as CSV.")
    if data.startswith(_ZIP):
        with sheets_of(data) as sheets:
            sheet, header = _choose_sheet(sheets, options)
            return _table(header, sheet.lines(), options, on_row, delimited=False)
    text = text_of(data, options.encoding)
    headers = {
        each: best_header(csv_lines(text[:_HEADINGS_WITHIN], each, strict=False), options.columns)
        for each in DELIMITERS
    }
    delimiter = max(headers, key=lambda each: headers[each].score)
    return _table(headers[delimiter], csv_lines(text, delimiter), options, on_row, delimited=True)


def _choose_sheet(sheets: list[Sheet], options: ReadOptions) -> tuple[Sheet, Header]:
    titles = tuple(sheet.title for sheet in sheets)
    if options.sheet:
        sheets = [sheet for sheet in sheets if search_form(sheet.title) == search_form(options.sheet)]
    if options.sheet and not sheets:
        raise UnreadableTable(
            Message(
                "No sheet is named “{sheet}”. The sheets are: {titles}.", sheet=options.sheet, titles=", ".join(titles)
            ),
            "sheet",
            titles,
        )
    headed = [(sheet, best_header(sheet.lines(), options.columns)) for sheet in sheets]
    filled = [pair for pair in headed if pair[1].headings]
    likely = [pair for pair in filled if pair[1].names_assets] or filled
    if len(likely) > 1:
        titles = tuple(sheet.title for sheet, _ in likely)
        raise UnreadableTable(
            Message("Several sheets may list assets. Say which to read: {titles}.", titles=", ".join(titles)),
            "sheet",
            titles,
        )
    if not likely:
        raise UnreadableTable("The file is empty.")
    return likely[0]


def _table(
    header: Header, lines: Iterable[Line], options: ReadOptions, on_row: Callable[[int], None], *, delimited: bool
) -> Table:
    require_usable(header, options.columns)
    reader = RowReader(header, options, delimited=delimited)
    table = Table(header, reader.unit, reader.other_columns, [], [])
    for read in reader.read(lines):
        if isinstance(read, Row):
            on_row(read.number)
            table.rows.append(read)
        else:
            table.remarks.append(read)
    if not (table.rows or table.remarks):
        raise UnreadableTable(Message("There is nothing below the headings in row {row}.", row=header.line.number))
    return table
