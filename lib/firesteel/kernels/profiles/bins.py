"""Where a histogram's bins begin and end: at round numbers, and around the bulk of the values."""

from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from firesteel.kernels.profiles.tallies import Survey, quantiles

DAY = 86_400_000_000  # microseconds

_TIME_UNITS = (7 * DAY, DAY, DAY // 24, 60_000_000, 1_000_000, 1000)
_FEWEST_BINS, _MOST_BINS = 8, 40
_FEWEST_FOR_A_TAIL = 50
# How much further from the median the last percentile is than the quartile, where a tail is long.
# It is 3.4 for a normal distribution, 5.6 for an exponential and 9.6 for a standard log-normal.
_LONG_TAIL = 7


class Bins(NamedTuple):
    edges: np.ndarray  # a bin holds its lower edge
    logarithmic: bool = False


def has_long_tail(column: Survey) -> bool:
    values, rows = column.distribution
    if len(values) and (middle := np.unique(column.quantiles([0.25, 0.75]))).size == 1:
        # Where one value, such as zero, fills the middle half, the tail is that of the others.
        values, rows = values[values != middle], rows[values != middle]
    if rows.sum() < _FEWEST_FOR_A_TAIL:
        return False
    first, lower, median, upper, last = quantiles(values, rows, [0.01, 0.25, 0.5, 0.75, 0.99]) / 2
    reach = max((upper - lower) / 2, upper - median, median - lower)
    return bool(reach > 0 and max(last - median, median - first) / _LONG_TAIL > reach)


def choose_bins(column: Survey, is_time: bool) -> Bins:
    """Bins for a column that has some finite number. Far outliers fall outside them."""
    least, greatest = map(float, column.ends)
    most = int(np.clip(2 * column.finite**0.5, _FEWEST_BINS, _MOST_BINS))
    whole = bool(np.all(column.distribution[0] % 1 == 0))
    if not is_time and 0 < 1e3 * least <= greatest < 1e300 and has_long_tail(column):
        return Bins(_geometric(least, greatest, most, whole), logarithmic=True)
    first, last = map(float, column.quantiles([0.01, 0.99]))
    margin = (last - first) / 2 or np.inf
    low, high = max(least, first - margin), min(greatest, last + margin)
    step = high / most - low / most
    if is_time:
        finest = DAY if np.all(column.distribution[0] % DAY == 0) else 1000
        unit = max(finest, next((unit for unit in _TIME_UNITS if unit <= 2 * step), 0))
        return Bins(_even(low, high, unit * ceil(max(1, step / unit))))
    if whole and step <= 1 and abs(high) < 2**50:
        return Bins(np.arange(low - 0.5, high + 1))
    return Bins(_even(low, high, _rounded_up(max(step, 1e-14 * abs(high), 1e-300) if step else 1)))


def _rounded_up(step: float) -> float:
    power = 10.0 ** floor(log10(step))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= step)


def _even(low: float, high: float, step: float) -> np.ndarray:
    multiples = range(floor(low / step) - 1, floor(high / step) + 3)
    # Through text, because 3 * 0.1 is above 0.3, whose rows would fall into the bin before.
    edges = [float(f"{multiple * step:.15g}") for multiple in multiples]
    return _spanning(edges, low, high)


def _geometric(low: float, high: float, most: int, whole: bool) -> np.ndarray:
    decades = log10(high) - log10(low)
    step = 1 / floor(most / decades) if decades <= most else ceil(decades / most)
    if whole and low < 10:
        step = max(step, log10(2))  # narrower bins would fall between the integers
    powers = _even(log10(low), log10(high), step)
    return _spanning([float(f"{10**power:.12g}") for power in powers], low, high)


def _spanning(edges: list[float], low: float, high: float) -> np.ndarray:
    """Those of `edges` that it takes to hold every value from `low` to `high`."""
    edges = [edge for edge in edges if abs(edge) < np.inf]
    start = max((edge for edge in edges if edge <= low), default=low)
    stop = min((edge for edge in edges if edge > high), default=np.nextafter(high, np.inf))
    return np.unique([start, *(edge for edge in edges if start < edge < stop), stop])
