"""The sheets of an xlsx file, with each cell as the person sees it."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, time, timedelta
from itertools import islice
from typing import IO, Any
from xml.parsers import expat

from relook.assets.importing.grids import DateCell, Line, tidy
from relook.assets.importing.options import MAX_COLUMNS, UnreadableTable
from relook.messages import Message

MAX_UNPACKED_BYTES = 200_000_000  # 100,000 rows of 40 columns
# openpyxl reads rows and shared texts one at a time, and holds all else in memory, at up to 1 KB an element.
MAX_HELD_ELEMENTS = 250_000  # Excel's most cell formats take about 200,000
MAX_HELD_BYTES = 20_000_000
MAX_ROW_ELEMENTS = 4 * 16_384  # Excel's widest row, with a formula and a value in each cell
MAX_ROWS_OR_TEXTS = 2_000_000
_LAST_ROW = 1_048_576  # of any sheet; a damaged file may number a row in the billions
_CHUNK_BYTES = 65_536
_READ_ONE_BY_ONE = {("worksheet", "row"), ("sst", "si")}  # the root element, and the element in it
# A number format that says more than the number, such as 00000, "P-"000 or 0 "weeks".
_FORMAT = re.compile(r'(?P<before>(?:"[^"]*"|\\.)*)(?:(?P<zeros>0+)|0\.0+|#|General)(?P<after>(?:"[^"]*"|\\.| )*)')
_TOO_LARGE = Message("The workbook is too large. Save the sheet of assets by itself, or as CSV.")


class Sheet:
    def __init__(self, worksheet: Any, merged_ranges: list[str]) -> None:
        self._worksheet, self._merged_ranges = worksheet, merged_ranges
        self.title: str = worksheet.title

    def lines(self) -> Iterator[Line]:
        """The sheet's rows. A cell that is merged down a column, such as a site beside its assets, is in each."""
        carried: dict[int, tuple[int, str]] = {}  # by column: the last row, and the text
        self._worksheet.reset_dimensions()  # many programs write a wrong size
        with _reporting_damage():
            merged = self._merged_by_row()
            for number, row in enumerate(islice(self._worksheet.iter_rows(), _LAST_ROW), 1):
                cells = [_displayed_text(cell) for cell in row[:MAX_COLUMNS]]
                carried = {column: span for column, span in carried.items() if number <= span[0]}
                for column, last in merged.get(number, ()):
                    if column < len(cells):
                        carried[column] = (last, cells[column])
                for column, (_, text) in carried.items():
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
                yield Line(number, cells)

    def _merged_by_row(self) -> dict[int, list[tuple[int, int]]]:
        """The column and the last row of each merged range, by its first row."""
        from openpyxl.utils import range_boundaries

        merged = defaultdict(list)
        for column, first, _, last in map(range_boundaries, self._merged_ranges):
            if column and first and last:
                merged[first].append((column - 1, last))
        return merged


class _XmlScan:
    """One quick pass over an XML file of a workbook. It raises UnreadableTable where openpyxl would need gigabytes.

    It also notes the merged ranges, which openpyxl gives only in a mode that holds every cell.
    """

    def __init__(self, source: IO[bytes]) -> None:
        self.merged_ranges: list[str] = []
        self._root = ""
        self._held_elements = self._held_bytes = self._rows = 0
        self._in_row: int | None = None  # the elements so far in the open row or shared text
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        while chunk := source.read(_CHUNK_BYTES):
            self._held_bytes += len(chunk)
            parser.Parse(chunk)
            too_much_held = self._held_elements > MAX_HELD_ELEMENTS or self._held_bytes > MAX_HELD_BYTES
            if too_much_held or (self._in_row or 0) > MAX_ROW_ELEMENTS or self._rows > MAX_ROWS_OR_TEXTS:
                raise UnreadableTable(_TOO_LARGE)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if self._in_row is not None:
            self._in_row += 1
            return
        name = name.rpartition(" ")[2]
        self._root = self._root or name
        if (self._root, name) in _READ_ONE_BY_ONE:
            self._in_row = 0
            return
        self._held_elements += 1
        if name == "mergeCell":
            self.merged_ranges.append(attributes["ref"])

    def _end(self, name: str) -> None:
        if name.endswith((" row", " si")) and self._in_row is not None:
            self._in_row, self._held_bytes, self._rows = None, 0, self._rows + 1


class _ScannedArchive(zipfile.ZipFile):
    """A workbook's zip file, which scans each member before it lets openpyxl read it."""

    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self.scans: dict[str, _XmlScan] = {}
        if sum(member.file_size for member in self.infolist()) > MAX_UNPACKED_BYTES:
            raise UnreadableTable(_TOO_LARGE)

    def open(self, name: Any, *arguments: Any, **options: Any) -> IO[bytes]:
        if name not in self.scans:
            with super().open(name) as source:
                self.scans[name] = _XmlScan(source)
        return super().open(name, *arguments, **options)


@contextmanager
def sheets_of(data: bytes) -> Iterator[list[Sheet]]:
    """The workbook's sheets that are not hidden."""
    from openpyxl.reader.excel import ExcelReader

    with _reporting_damage():
        archive = _ScannedArchive(data)
        # What `load_workbook` does, but the reader also tells where in the archive each sheet lies.
        reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        reader.archive = archive
        reader.read()
        members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        visible = (each for each in reader.wb.worksheets if each.sheet_state == "visible")
        sheets = [Sheet(each, archive.scans[members[each.title]].merged_ranges) for each in visible]
    with closing(reader.wb):
        yield sheets


@contextmanager
def _reporting_damage() -> Iterator[None]:
    """Turns any failure into UnreadableTable. A zip file can hold anything, and openpyxl fails as its parsers do."""
    try:
        yield
    except UnreadableTable:
        raise
    except Exception as error:
        if isinstance(error.__cause__, UnreadableTable):  # openpyxl wraps it in an error of its own
            raise error.__cause__ from None
        raise UnreadableTable(
            "The file is not an xlsx workbook, or is damaged. Save it again as xlsx or as CSV."
        ) from None


def _displayed_text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return tidy(value or "")
    if isinstance(value, date | time | timedelta):
        return DateCell(str(value).removesuffix(" 00:00:00"))
    number = str(value if isinstance(value, bool) or value != int(value) else int(value))
    if parts := _FORMAT.fullmatch(cell.number_format or ""):
        shown = parts["before"] + number.zfill(len(parts["zeros"] or "")) + parts["after"]
        return tidy(re.sub(r'["\\]', "", shown))
    return number
