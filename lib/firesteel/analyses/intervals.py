"""95% confidence intervals for figures that are measured on independent test rows."""

import math
from collections.abc import Mapping

Interval = tuple[float, float]

Z = 1.959963984540054


def of_share(share: float, count: float) -> Interval:
    """Wilson's interval, which stays honest at 0, at 1 and for few rows."""
    if not count:
        return 0.0, 1.0
    pull = Z**2 / count
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def of_mean(mean: float, mean_square: float, count: int) -> Interval | None:
    """The normal interval for a mean of values that are never negative. One value has none."""
    if count < 2:
        return None
    half = Z * math.sqrt(max(0.0, mean_square - mean * mean) / (count - 1))
    return max(0.0, mean - half), mean + half


def as_metrics(intervals: Mapping[str, Interval | None]) -> dict[str, float | None]:
    """The interval of `auc` as `auc_low` and `auc_high`."""
    return {
        f"{name}_{end}": interval and float(interval[place])
        for name, interval in intervals.items()
        for place, end in enumerate(("low", "high"))
    }
