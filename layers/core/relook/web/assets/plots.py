"""Lays out a line chart of values over time, in percentages of the plot, so its text keeps its size on a phone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

Point = tuple[float, float]


@dataclass(frozen=True)
class Plot:
    values: list[tuple[datetime, float]]
    dots: list[Point]
    line: list[Point]
    ticks: list[tuple[float, float]]  # a value and its height
    limit: float | None  # its height
    start: datetime
    end: datetime


def plot(
    values: Sequence[tuple[datetime, float]], *, limit: float | None = None, until: datetime | None = None
) -> Plot | None:
    """The chart, or None without values. Its scale runs from zero past `limit`, and its line runs on to `until`."""
    if not values:
        return None
    ordered = sorted(values)
    start, end = ordered[0][0], max(ordered[-1][0], until or ordered[-1][0])
    top = _round_up(max(*(value for _, value in ordered), limit or 0) or 1)

    def height(value: float) -> float:
        return round(100 * (1 - value / top), 2)

    def across(at: datetime) -> float:
        return round(100 * (at - start) / (end - start), 2) if end > start else 50

    dots = [(across(at), height(value)) for at, value in ordered]
    return Plot(
        values=ordered,
        dots=dots,
        line=[*dots, (100, dots[-1][1])] if end > ordered[-1][0] else dots,
        ticks=[(value, height(value)) for value in (0, top / 2, top)],
        limit=None if limit is None else height(limit),
        start=start,
        end=end,
    )


def _round_up(value: float) -> float:
    """The next round number above the value, for the top of the scale."""
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1.2, 2, 3, 4, 6, 8, 10, 12) if step * unit > value)
