"""The options for reading a spreadsheet, and reading an interval such as “2 weeks” from a cell."""

import re
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from relook.messages import Message
from relook.platform.errors import Invalid
from relook.platform.inputs import SiteName, search_form
from relook.platform.records import Value

MAX_FILE_BYTES = 20_000_000
MAX_ROWS = 100_000
MAX_COLUMNS = 256  # those further to the right are not looked at
MAX_HEADING_LENGTH = 200

Heading = Annotated[str, StringConstraints(max_length=MAX_HEADING_LENGTH)]
Choice = Literal["", "encoding", "sheet", "columns"]


class Column(StrEnum):
    TAG = "tag"
    NAME = "name"
    SITE = "site"
    VIEW = "view"
    INTERVAL = "interval"
    THERMAL = "thermal"


class Unit(StrEnum):
    DAYS = "days"
    WEEKS = "weeks"
    MONTHS = "months"
    YEARS = "years"


def _is_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(Message("is not a text encoding; try windows-1252 or utf-16")) from None
    return name


class ReadOptions(Value):
    """What a person can say about a file where its content leaves it open."""

    encoding: Annotated[str, StringConstraints(max_length=40), AfterValidator(_is_encoding)] = Field(
        default="utf-8", description="Of a CSV file."
    )
    sheet: Heading = Field(default="", description="Needed where several sheets of a workbook list assets.")
    columns: dict[Column, Heading] = Field(
        default_factory=dict, description="The heading to read each from; an empty one for none."
    )
    skip_columns: tuple[Heading, ...] = Field(
        default=(),
        max_length=MAX_COLUMNS,
        description="The headings of other columns that are not to be kept as fields.",
    )
    interval_unit: Unit | None = Field(default=None, description="Of intervals that are bare numbers.")
    site: SiteName = Field(default="", description="For rows that name none.")


class UnreadableTable(Invalid):
    """The file as a whole cannot be read. `choice` names the option that would help, and `among` its values."""

    def __init__(self, message: str, choice: Choice = "", among: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.choice, self.among = choice, among


LONGEST_DAYS = 3650

_DAYS_IN = {Unit.DAYS: 1, Unit.WEEKS: 7, Unit.MONTHS: 365 / 12, Unit.YEARS: 365}
_SPELLINGS = {
    Unit.DAYS: "d day days dia dias",
    Unit.WEEKS: "w wk wks week weeks semana semanas",
    Unit.MONTHS: "m mo mos mth mths month months mes meses",
    Unit.YEARS: "y yr yrs year years ano anos",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
# Not biweekly, bimonthly or biannual, each of which has two meanings.
_WORDS = {
    **dict.fromkeys(("daily", "diario", "diaria"), 1),
    **dict.fromkeys(("weekly", "semanal"), 7),
    "fortnightly": 14,
    "quincenal": 15,
    **dict.fromkeys(("monthly", "mensual"), 30),
    "bimestral": 60,
    **dict.fromkeys(("quarterly", "trimestral"), 91),
    **dict.fromkeys(("semiannual", "semiannually", "halfyearly", "semestral"), 182),
    **dict.fromkeys(("annual", "annually", "yearly", "anual"), 365),
}
_AMOUNT = re.compile(r"(?:every |cada )?\+?(?P<number>[0-9][0-9., ']{0,12}?)?[ -]?(?P<unit>[a-z]+)?\.?")
_SCIENTIFIC = re.compile(r"[0-9]([.,][0-9]+)?e\+0?[0-3]")
_GROUPED = re.compile(r"[1-9][., ']([0-9]{3})(?:[.,]0+)?")


def unit_in(words: str) -> Unit | None:
    """The unit in which a heading ends, if any."""
    last = words.rpartition(" ")[2]
    return _UNITS.get(last) if len(last) > 1 or last == "d" else None


def days_in(cell: str, unit: Unit | None) -> int:
    """An interval in days. `unit` is that of a bare number. Raises ValueError with a sentence for the person."""
    text = search_form(cell)
    if days := _WORDS.get(re.sub("[ -]", "", text)):
        return days
    if _SCIENTIFIC.fullmatch(text):
        text = f"{float(text.replace(',', '.')):g}"
    amount = _AMOUNT.fullmatch(text)
    if not amount or not (amount["unit"] in _UNITS if amount["unit"] else amount["number"]):
        raise ValueError(Message("“{cell}” is not an interval. Write it like 30 days, 2 weeks or monthly.", cell=cell))
    if (unit := _UNITS.get(amount["unit"], unit)) is None:
        raise ValueError(
            Message("“{cell}” has no unit. Write it like 30 days, or give the unit of the whole column.", cell=cell)
        )
    exact = _number(amount["number"] or "1", cell) * _DAYS_IN[unit]
    if not 1 <= exact <= LONGEST_DAYS or (unit is Unit.DAYS and exact % 1):
        raise ValueError(
            Message(
                "“{cell}” is not a whole number of days from 1 to {most}. Leave it empty for none.",
                cell=cell,
                most=LONGEST_DAYS,
            )
        )
    return int(exact + 1e-6)  # rounded down, so that nothing is inspected later than was asked


def _number(digits: str, cell: str) -> float:
    """A number with a decimal point or comma, or a separator of thousands. Raises ValueError if it could be both."""
    grouped = _GROUPED.fullmatch(digits)
    if grouped and grouped[1] != "000":  # as a fraction it would be no interval that anyone means
        return float(digits[0] + grouped[1])
    if grouped or not re.fullmatch(r"[0-9]+([.,][0-9]+)?", digits):
        raise ValueError(Message("“{cell}” can be read as more than one number. Write it in digits alone.", cell=cell))
    return float(digits.replace(",", "."))
