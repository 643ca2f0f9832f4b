"""A file as rows of text, before anything is known of its columns."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from relook.assets.importing.options import MAX_COLUMNS, UnreadableTable
from relook.messages import Message

DELIMITERS = ",;\t|"
_WIDEST_SHEET = 16_384  # columns, as in Excel
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u00ad\x1a"))
_FORMULA_TEXT = re.compile(r'="(.*)"')
# The apostrophe by which an export marks a cell as text. Not that of 's-Hertogenbosch, or of a name in quotes.
_TEXT_MARK = re.compile(r"^'(?![a-z][ -][A-Z]|[^\W\d].*')|(?<=;)'(?=[\s\"]*[-=+@])")
# How spreadsheets write a date into a CSV file: 1-Mar, Dec-10, 3/1/2027, 2027-03-01. Never in capitals, as in MAR-12.
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|ene|abr|ago|dic"
_MONTH = f"(?:{_MONTHS}|{_MONTHS.title()})"
_DAY, _YEAR = "[0-3]?[0-9]", "(?:19|20)[0-9]{2}"
_DATE = re.compile(
    rf"{_DAY}-{_MONTH}(?:-[0-9]{{2}}|-{_YEAR})?|{_MONTH}-[0-9]{{2}}"
    rf"|(?:{_DAY}[-/.]{_DAY}[-/.]{_YEAR}|{_DAY}/{_DAY}/[0-9]{{2}}|{_YEAR}[-/][01][0-9][-/][0-3][0-9])"
    r"(?: 0?0:00(?::00)?)?"
)


class DateCell(str):
    """A cell that a spreadsheet has turned into a date, as it does with a tag such as 3-1."""


@dataclass(frozen=True)
class Line:
    number: int  # as the person's spreadsheet counts rows
    cells: list[str]


def tidy(cell: str) -> str:
    """A cell's text without invisible characters or runs of spaces."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
    return " ".join(cell.split())


def text_of(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise UnreadableTable(
            Message(
                "The file is not {encoding} text. Save it as xlsx or as “CSV UTF-8”, or give its encoding. "
                "In western Europe and the Americas, Excel's plain “CSV” is windows-1252. "
                "Its “Unicode Text” is utf-16.",
                encoding=encoding,
            ),
            "encoding",
        ) from None


def csv_lines(text: str, delimiter: str, *, strict: bool = True) -> Iterator[Line]:
    """The rows of a CSV file. Unless `strict`, it stops at a fault instead of raising UnreadableTable."""
    number = delimiters = 0

    def narrow_lines() -> Iterator[str]:
        """The lines, until a row has too many delimiters. They are counted before the reader makes a cell of each."""
        nonlocal delimiters
        for line in io.StringIO(text, newline=""):
            if (delimiters := delimiters + line.count(delimiter)) < _WIDEST_SHEET:
                yield line
            elif strict:
                raise UnreadableTable(
                    Message("Row {row} has more columns than a spreadsheet can hold.", row=number + 1)
                )
            else:
                return

    try:
        rows = csv.reader(narrow_lines(), delimiter=delimiter, skipinitialspace=True, strict=strict)
        for number, cells in enumerate(rows, 1):
            delimiters = 0
            yield Line(number, [_cell_text(tidy(cell)) for cell in cells[:MAX_COLUMNS]])
    except csv.Error:
        if strict:
            raise UnreadableTable(
                Message(
                    "Row {row} has a quotation mark that is not closed at the end of its cell. "
                    "Correct it, or save the file again from a spreadsheet.",
                    row=number + 1,
                )
            ) from None


def _cell_text(cell: str) -> str:
    """A cell without the marks by which an export keeps it as text. One that has none may be a `DateCell`."""
    if "'" not in cell and not cell.startswith("="):
        return DateCell(cell) if _DATE.fullmatch(cell) else cell
    return match[1] if (match := _FORMULA_TEXT.fullmatch(cell)) else _TEXT_MARK.sub("", cell)
