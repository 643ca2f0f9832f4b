"""The sheets of an xlsx file, with each cell as the person sees it."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, time, timedelta
from itertools import islice
from typing import Any

from relook.assets.importing.grids import Line, Mangled, tidy
from relook.assets.importing.options import MAX_COLUMNS, Unclear

MAX_UNPACKED_BYTES = 200_000_000  # 100,000 rows of 40 columns
_LAST_ROW = 1_048_576  # of any sheet; a damaged file may number a row in the billions
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})"')
# A number format that says more than the number, such as 00000, "P-"000 or 0 "weeks".
_DRESSED = re.compile(r'(?P<before>(?:"[^"]*"|\\.)*)(?:(?P<zeros>0+)|0\.0+|#|General)(?P<after>(?:"[^"]*"|\\.| )*)')


class Sheet:
    def __init__(self, worksheet: Any, archive: zipfile.ZipFile, member: str) -> None:
        """`member` names the sheet's XML in the workbook's archive."""
        self._worksheet, self._archive, self._member = worksheet, archive, member
        self.title: str = worksheet.title

    def lines(self) -> Iterator[Line]:
        """A cell that is merged down a column, such as a site beside its assets, counts in each of its rows."""
        merged = self._merged()
        carried: dict[int, tuple[int, str]] = {}
        self._worksheet.reset_dimensions()  # many programs write a wrong size
        with _readable():
            for number, row in enumerate(islice(self._worksheet.iter_rows(), _LAST_ROW), 1):
                cells = [_shown(cell) for cell in row[:MAX_COLUMNS]]
                carried = {column: span for column, span in carried.items() if number <= span[0]}
                for column, last in merged.get(number, ()):
                    if column < len(cells):
                        carried[column] = (last, cells[column])
                for column, (_, text) in carried.items():
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
                yield Line(number, cells)

    def _merged(self) -> dict[int, list[tuple[int, int]]]:
        """By first row, the column and the last row. Only openpyxl's slow mode, which holds every cell, gives them."""
        from openpyxl.utils import column_index_from_string

        merged = defaultdict(list)
        with _readable(), self._archive.open(self._member) as source:
            for column, first, last in _MERGED.findall(source.read()):
                merged[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
        return merged


@contextmanager
def sheets_of(data: bytes) -> Iterator[list[Sheet]]:
    """The workbook's sheets that are not hidden."""
    from openpyxl.reader.excel import ExcelReader

    with _readable():
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise Unclear("The workbook is too large. Save the sheet of assets by itself, or as CSV.")
        # What `load_workbook` does, but the reader also tells where in the archive each sheet lies.
        reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        reader.read()
        members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    with closing(reader.wb) as workbook:
        visible = (each for each in workbook.worksheets if each.sheet_state == "visible")
        yield [Sheet(worksheet, reader.archive, members[worksheet.title]) for worksheet in visible]


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except Unclear:
        raise
    except Exception:  # a zip file can hold anything, and openpyxl fails as its parsers do
        raise Unclear("The file is not an xlsx workbook, or is damaged. Save it again as xlsx or as CSV.") from None


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return tidy(value or "")
    if isinstance(value, date | time | timedelta):
        return Mangled(str(value).removesuffix(" 00:00:00"))
    number = str(value if isinstance(value, bool) or value != int(value) else int(value))
    if dressed := _DRESSED.fullmatch(cell.number_format or ""):
        shown = dressed["before"] + number.zfill(len(dressed["zeros"] or "")) + dressed["after"]
        return tidy(re.sub(r'["\\]', "", shown))
    return number
