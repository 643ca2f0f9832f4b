"""A count out of a total, with the interval in which the true share lies."""

import math
from dataclasses import dataclass
from typing import Self

Z_95 = 1.959964


@dataclass(frozen=True)
class Rate:
    """So many of so many. `low` and `high` are the ends of the share's 95% interval."""

    count: int
    total: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, count: int, total: int) -> Self | None:
        """None if nothing was counted."""
        if not total:
            return None
        low, high = wilson_interval(count, total)
        return cls(count, total, round(count / total, 4), round(low, 4), round(high, 4))


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share. Unlike the normal approximation, it holds for few cases and for 0 or 100%."""
    middle = count + Z_95**2 / 2
    reach = Z_95 * math.sqrt(count * (total - count) / total + Z_95**2 / 4)
    return max(0.0, (middle - reach) / (total + Z_95**2)), min(1.0, (middle + reach) / (total + Z_95**2))
