"""Lays out a line chart of values over time, in percentages of the plot, so its text keeps its size on a phone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    bounds: tuple[tuple[float, float], ...] = ()  # limits that are labelled with their values, each with its height
    flagged: tuple[Point, ...] = ()  # the dots that stand out


def plot(
    values: Sequence[tuple[datetime, float]], *, limit: float | None = None, until: datetime | None = None
) -> Plot | None:
    """The chart, or None without values. Its scale runs from zero past `limit`, and its line runs on to `until`."""
    if not values:
        return None
    top = _round_up(max(*(value for _, value in values), limit or 0) or 1)
    chart = _on_scale(values, 0, top, until)
    return chart if limit is None else replace(chart, limit=_height(limit, 0, top))


def plot_between(values: Sequence[tuple[datetime, float, bool]], limits: Sequence[float]) -> Plot | None:
    """A chart whose scale just holds the values and the limits. Each value comes with whether to flag it."""
    if not values:
        return None
    numbers = [*(value for _, value, _ in values), *limits]
    low, high = min(numbers), max(numbers)
    span = max(high - low, abs(high) / 1e6, 1e-9) if high > low else max(abs(high), 1)
    step = 10.0 ** math.floor(math.log10(span / 2))
    bottom, top = (math.ceil(low / step) - 1) * step, (math.floor(high / step) + 1) * step
    chart = _on_scale([(at, value) for at, value, _ in values], bottom, top, None)
    flagged = (dot for dot, (_, _, is_flagged) in zip(chart.dots, sorted(values), strict=True) if is_flagged)
    return replace(chart, bounds=tuple((each, _height(each, bottom, top)) for each in limits), flagged=tuple(flagged))


def _height(value: float, bottom: float, top: float) -> float:
    return round(100 * (top - value) / (top - bottom), 2)


def _on_scale(values: Sequence[tuple[datetime, float]], bottom: float, top: float, until: datetime | None) -> Plot:
    ordered = sorted(values)
    start, end = ordered[0][0], max(ordered[-1][0], until or ordered[-1][0])

    def across(at: datetime) -> float:
        return round(100 * (at - start) / (end - start), 2) if end > start else 50

    dots = [(across(at), _height(value, bottom, top)) for at, value in ordered]
    return Plot(
        values=ordered,
        dots=dots,
        line=[*dots, (100, dots[-1][1])] if end > ordered[-1][0] else dots,
        ticks=[(value, _height(value, bottom, top)) for value in (bottom, (bottom + top) / 2, top)],
        limit=None,
        start=start,
        end=end,
    )


def _round_up(value: float) -> float:
    """The next round number above the value, for the top of the scale."""
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1.2, 2, 3, 4, 6, 8, 10, 12) if step * unit > value)
