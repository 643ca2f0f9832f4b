"""Finding the row of headings, and which column holds what."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from relook.assets.importing.grids import Line
from relook.assets.importing.options import MAX_COLUMNS, Column, UnreadableTable, unit_in
from relook.messages import Message
from relook.platform.inputs import search_form

ROWS_SEARCHED = 50  # rows, for the headings

_THING = "(?:asset|equipment|equip|item|activo|equipo)"
_OF_THING = "(?: (?:de |del )?(?:activo|equipo))?"
_NUMBER = "(?:id|no|nr|num|number|code|ref)"
# Of each column's patterns, an earlier one wins: a name is read from Description only where there is no Name.
_PATTERNS = {
    Column.TAG: (
        f"(?:{_THING} )?tag(?: {_NUMBER})?|etiqueta{_OF_THING}",
        f"{_THING} ?{_NUMBER}|(?:id|codigo|no|numero) (?:de |del )?(?:activo|equipo)",
        "id|identifier|code|codigo|identificador",
    ),
    Column.NAME: (
        f"(?:{_THING} ?)?name|nombre{_OF_THING}",
        f"(?:{_THING} )?(?:description|desc|title)|(?:descripcion|denominacion){_OF_THING}",
    ),
    Column.SITE: (
        "site(?: ?name)?|sitio|emplazamiento",
        "plant|facility|planta|instalacion|sede|centro",
        "location(?: name)?|ubicacion",
    ),
    Column.VIEW: ("views?(?: ?names?)?|vistas?",),
    Column.INTERVAL: (
        "(?:inspection |check )?interval|(?:inspect |check )?every|intervalo(?: de inspeccion)?|cada",
        "(?:inspection |check )?(?:frequency|period)|(?:frecuencia|periodicidad)(?: de inspeccion)?",
    ),
    Column.THERMAL: ("thermal(?: camera)?|(?:camara )?termic[ao]",),
}
_NAME_OR_TAG = re.compile("asset|equipment|activo|equipo")  # its name, or beside a name its tag
_LAST_WORD = re.compile(r" (?:in |en )?\w+$")
_UNITS_OF_INTERVAL = re.compile("(?:interval|frequency|period) (?:units?|uom)|unidad de (?:intervalo|frecuencia)")
_UNITS = re.compile("units?|uom|unidad(?:es)?")  # anywhere but straight after the interval, it may be a plant's unit


@dataclass(frozen=True)
class Header:
    """A row that may be the headings, and the position of each column that was recognised in it."""

    line: Line
    columns: Mapping[Column, int]

    @property
    def names_assets(self) -> bool:
        return Column.NAME in self.columns or Column.TAG in self.columns

    @property
    def score(self) -> tuple[bool, int, int]:
        """How likely this row is to be the headings. Where nothing is recognised, the widest row wins."""
        return self.names_assets, len(self.columns), sum(map(bool, self.line.cells))

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(cell[:200] for cell in self.line.cells[:MAX_COLUMNS] if cell)

    def heading(self, column: Column) -> str:
        return self.line.cells[self.columns[column]]


def words_of(heading: str) -> str:
    """A heading as plain lower-case words: “assetNo.” gives “asset no”."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200]).replace("#", " no ").replace("°", "o")
    return " ".join(re.findall(r"[^\W_]+", search_form(spaced)))


def best_header(lines: Iterable[Line], chosen: Mapping[Column, str]) -> Header:
    """The likeliest row of headings. `chosen` holds the headings that the person named."""
    headers = (Header(line, _columns(line.cells[:MAX_COLUMNS], chosen)) for line in islice(lines, ROWS_SEARCHED))
    return max(headers, key=lambda header: header.score, default=Header(Line(1, []), {}))


def require_usable(header: Header, chosen: Mapping[Column, str]) -> None:
    """Raises UnreadableTable unless the headings say clearly which columns to read."""
    if not header.headings:
        raise UnreadableTable("The file is empty.")
    found = ", ".join(header.headings[:12])
    for column, heading in chosen.items():
        if heading and column not in header.columns:
            raise UnreadableTable(
                Message("No column is headed “{heading}”. The headings are: {found}.", heading=heading, found=found),
                "columns",
                header.headings,
            )
    if not header.names_assets:
        raise UnreadableTable(
            Message(
                "No column is headed Name or Tag. Add such a heading, or say which of these columns to read: {found}.",
                found=found,
            ),
            "columns",
            header.headings,
        )
    for column in header.columns:
        if [search_form(cell) for cell in header.line.cells].count(search_form(header.heading(column))) > 1:
            raise UnreadableTable(
                Message(
                    "Two columns are headed “{heading}”. Rename the one that is not to be read.",
                    heading=header.heading(column),
                )
            )


def implies_days(heading: str) -> bool:
    """Whether a bare number under this heading is days. An interval of 30 is; a frequency of 4 may be times a year."""
    return not unit_in(words_of(heading)) and words_of(heading).removeprefix("inspection ").startswith("interval")


def units_column(header: Header) -> int | None:
    """The position of a column that holds each interval's unit, as maintenance systems export it."""
    if (interval_at := header.columns.get(Column.INTERVAL)) is None:
        return None
    for at, words in enumerate(map(words_of, header.line.cells)):
        if _UNITS_OF_INTERVAL.fullmatch(words) or (at == interval_at + 1 and _UNITS.fullmatch(words)):
            return at
    return None


def _without_unit(words: str) -> str:
    return _LAST_WORD.sub("", words) if unit_in(words) or words.endswith((" optional", " opcional")) else words


def _columns(cells: Sequence[str], chosen: Mapping[Column, str]) -> dict[Column, int]:
    """The position of each column that these headings name."""
    exact = {search_form(cell): at for at, cell in enumerate(cells) if cell}
    columns = {
        column: exact[search_form(heading)] for column, heading in chosen.items() if search_form(heading) in exact
    }
    words = [_without_unit(words_of(cell)) for cell in cells]

    def take(column: Column, pattern: str | re.Pattern[str]) -> None:
        if column not in columns and column not in chosen:
            fitting = (at for at, each in enumerate(words) if re.fullmatch(pattern, each))
            if (at := next((at for at in fitting if at not in columns.values()), None)) is not None:
                columns[column] = at

    for column, patterns in _PATTERNS.items():
        for pattern in patterns:
            take(column, pattern)
    take(Column.NAME, _NAME_OR_TAG)
    take(Column.TAG, _NAME_OR_TAG)
    return {column: columns[column] for column in Column if column in columns}
