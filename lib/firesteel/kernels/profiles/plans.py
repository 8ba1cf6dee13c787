"""What the second pass will count in each column, decided from the first."""

from collections.abc import Sequence
from math import frexp, ldexp
from typing import NamedTuple

import numpy as np

from firesteel.kernels.profiles.bins import Bins, choose_bins
from firesteel.kernels.profiles.coding import Coded
from firesteel.kernels.profiles.tallies import Survey

MOST_LEVELS = 200
CUTS = 2048

_FAR_OUT = 3  # interquartile ranges beyond the quartiles (Tukey)


class Scale(NamedTuple):
    """How a column's numbers are binned, centred and ranked."""

    bins: Bins
    fences: tuple[float, float] | None  # outliers are below the first, or at or above the second
    cuts: np.ndarray  # the edges, the fences, and every value or else many quantiles
    center: float  # the median, which is near enough to the mean for sums of powers not to cancel
    unit: float  # a power of two, so that dividing loses nothing and no power overflows
    points: np.ndarray
    ranks: np.ndarray  # of `points`, from -0.5 to 0.5

    def centered(self, numbers: np.ndarray) -> np.ndarray:
        return numbers / self.unit - self.center / self.unit

    def restored(self, centered: np.ndarray) -> np.ndarray:
        return (centered + self.center / self.unit) * self.unit

    def ranked(self, numbers: np.ndarray) -> np.ndarray:
        """NaN for a number that is not finite."""
        return np.where(np.isfinite(numbers), np.interp(numbers, self.points, self.ranks), np.nan)


class ColumnPlan(NamedTuple):
    levels: np.ndarray  # the commonest keys, ascending
    scale: Scale | None  # None for text, and where there is no finite number

    @property
    def cells(self) -> int:
        """Spans between cuts, or for text the levels. Then one for the rest, and one for none."""
        return (len(self.scale.cuts) + 1 if self.scale else len(self.levels)) + 2

    def cells_of(self, column: Coded) -> np.ndarray:
        """The cell for each of a block's codes."""
        if self.scale is None:
            return np.append(places_in(self.levels, column.keys), self.cells - 1)
        spans = self.scale.cuts.searchsorted(column.keys, "right")
        return np.append(np.where(np.isfinite(column.keys), spans, self.cells - 2), self.cells - 1)


class Plan(NamedTuple):
    columns: list[ColumnPlan]
    numbers: Sequence[int] = ()  # the columns to correlate
    categories: Sequence[int] = ()  # the columns to cross-tabulate
    by: int | None = None  # the column that divides the rows into populations
    groups: np.ndarray = np.empty(0)  # its keys that are populations; the rest and none follow
    sample_share: float = 0


def plan_column(own: Survey, pooled: Survey, is_time: bool) -> ColumnPlan:
    """`pooled` also covers the data that this is compared with, which must share its cells."""
    levels = np.union1d(*(one.tally.keys[one.commonest(MOST_LEVELS)] for one in (own, pooled)))
    if not pooled.finite:
        return ColumnPlan(levels, None)
    return ColumnPlan(levels, _scale(own if own.finite else pooled, pooled, is_time))


def places_in(ascending: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place in `ascending`, or its length for a key that is not there."""
    places = ascending.searchsorted(keys)
    found = np.append(ascending, keys[:1])[places] == keys
    return np.where(found, places, len(ascending))


def _scale(own: Survey, pooled: Survey, is_time: bool) -> Scale:
    bins = choose_bins(pooled, is_time)
    lower, median, upper = map(float, own.quantiles([0.25, 0.5, 0.75]))
    reach = _FAR_OUT * (upper - lower)
    fences = (lower - reach, float(np.nextafter(upper + reach, np.inf))) if reach else None
    fine = pooled.distribution[0]
    if len(fine) > CUTS:
        fine = pooled.quantiles(np.linspace(0, 1, CUTS))
    cuts = np.unique(np.concatenate([bins.edges, fences or [], fine]))
    unit = ldexp(0.5, frexp(max(abs(float(end)) for end in pooled.ends))[1])
    points, weights = own.distribution
    ranks = (np.cumsum(weights) - weights / 2) / own.finite - 0.5
    return Scale(bins, fences, cuts, median, unit, points.astype(float), ranks)
