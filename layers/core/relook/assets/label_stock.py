"""Common sheets of adhesive labels. On each, the block of labels is centred on the paper."""

from dataclasses import dataclass
from enum import StrEnum

A4_MM, LETTER_MM = (210.0, 297.0), (215.9, 279.4)


class StockName(StrEnum):
    """Avery's numbers, which other makers quote too."""

    L7160 = "L7160"
    L7163 = "L7163"
    L7165 = "L7165"
    US5160 = "5160"
    US5163 = "5163"


@dataclass(frozen=True)
class Stock:
    paper_mm: tuple[float, float]
    label_mm: tuple[float, float]
    columns: int
    rows: int
    gap_mm: float  # between columns; the rows touch

    @property
    def paper(self) -> str:
        return "A4" if self.paper_mm == A4_MM else "Letter"

    @property
    def count(self) -> int:
        return self.columns * self.rows

    def corner_mm(self, place: int) -> tuple[float, float]:
        """The top left corner of a label, from the paper's. Labels are numbered from 0 in reading order."""
        (paper_width, paper_height), (width, height) = self.paper_mm, self.label_mm
        row, column = divmod(place, self.columns)
        left = (paper_width - self.columns * width - (self.columns - 1) * self.gap_mm) / 2
        return left + column * (width + self.gap_mm), (paper_height - self.rows * height) / 2 + row * height


STOCKS = {
    StockName.L7160: Stock(A4_MM, (63.5, 38.1), 3, 7, 2.54),
    StockName.L7163: Stock(A4_MM, (99.06, 38.1), 2, 7, 2.54),
    StockName.L7165: Stock(A4_MM, (99.06, 67.73), 2, 4, 2.54),
    StockName.US5160: Stock(LETTER_MM, (66.675, 25.4), 3, 10, 3.175),
    StockName.US5163: Stock(LETTER_MM, (101.6, 50.8), 2, 5, 4.7625),
}
