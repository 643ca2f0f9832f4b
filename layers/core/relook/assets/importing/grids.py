"""A file as rows of text, before anything is known of its columns."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from relook.assets.importing.options import MAX_COLUMNS, Unclear
from relook.messages import Message

DELIMITERS = ",;\t|"
_WIDEST_SHEET = 16_384  # columns, as in Excel
_UNSEEN = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u00ad\x1a"))
_FORMULA_TEXT = re.compile(r'="(.*)"')
# An export's mark that what follows is text. Not that of 's-Hertogenbosch, or of a name in quotes.
_SHIELD = re.compile(r"^'(?![a-z][ -][A-Z]|[^\W\d].*')|(?<=;)'(?=[\s\"]*[-=+@])")


class Mangled(str):
    """A cell that a spreadsheet has turned into a date."""


@dataclass(frozen=True)
class Line:
    number: int  # as the person's spreadsheet counts rows
    cells: list[str]


def tidy(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", cell.translate(_UNSEEN))
    return " ".join(cell.split())


def text_of(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise Unclear(
            Message(
                "The file is not {encoding} text. Save it as xlsx or as “CSV UTF-8”, or give its encoding. "
                "In western Europe and the Americas, Excel's plain “CSV” is windows-1252. "
                "Its “Unicode Text” is utf-16.",
                encoding=encoding,
            ),
            "encoding",
        ) from None


def csv_lines(text: str, delimiter: str, *, strict: bool = True) -> Iterator[Line]:
    number = delimiters = 0

    def narrow_lines() -> Iterator[str]:
        """Counted before the reader makes a string of each cell. A row may run over many lines."""
        nonlocal delimiters
        for line in io.StringIO(text, newline=""):
            if (delimiters := delimiters + line.count(delimiter)) < _WIDEST_SHEET:
                yield line
            elif strict:
                raise Unclear(Message("Row {row} has more columns than a spreadsheet can hold.", row=number + 1))
            else:
                return

    try:
        rows = csv.reader(narrow_lines(), delimiter=delimiter, skipinitialspace=True, strict=strict)
        for number, cells in enumerate(rows, 1):
            delimiters = 0
            yield Line(number, [_unshielded(tidy(cell)) for cell in cells[:MAX_COLUMNS]])
    except csv.Error:
        if strict:
            raise Unclear(
                Message(
                    "Row {row} has a quotation mark that is not closed at the end of its cell. "
                    "Correct it, or save the file again from a spreadsheet.",
                    row=number + 1,
                )
            ) from None


def _unshielded(cell: str) -> str:
    if "'" not in cell and not cell.startswith("="):
        return cell
    return match[1] if (match := _FORMULA_TEXT.fullmatch(cell)) else _SHIELD.sub("", cell)
