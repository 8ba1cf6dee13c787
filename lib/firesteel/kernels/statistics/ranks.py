"""What rank tests need from one range of values."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from firesteel.kernels.statistics.tallies import Range, Tally, pooled

Cdf = Callable[[np.ndarray], np.ndarray]

_MOST_UNTHINNED = 10_000
_THINNING = 1e-3


class RankSums(NamedTuple):
    centered: np.ndarray  # for each group, the sum of its ranks' distances from the middle rank
    ties: float  # Σ t³ - t, over the runs of t equal values


def rank_sums(part: Range, rows: int) -> RankSums:
    """Equal values share their mean rank."""
    pool = pooled(part.groups)
    ranks = pool.below + pool.counts.cumsum() - (pool.counts + rows) / 2
    sums = [group.counts @ ranks[pool.values.searchsorted(group.values)] for group in part.groups]
    runs = pool.counts.astype(float)
    return RankSums(np.array(sums), float((runs**3 - runs).sum()))


def widest_gaps(part: Range, sizes: Sequence[int]) -> list[tuple[int, int]]:
    """Two groups' running counts where the first most leads the second, and most trails it."""
    first, second = part.groups
    found = []
    for values in (first.values, second.values):
        a, b = first.up_to(values), second.up_to(values)
        gaps = a / sizes[0] - b / sizes[1]
        found += [(int(a[i]), int(b[i])) for i in (gaps.argmax(), gaps.argmin())] if len(a) else []
    return found


def gaps_from(
    part: Range, cdf: Cdf, rows: int, total: int, start: float, discrete: bool
) -> tuple[float, float]:
    """How far the top `rows` of `total`, from `start` up, rise above `cdf` and fall below it."""
    tally = part.groups[0].at_least(start)
    seen = (tally.below - (total - rows) + tally.counts.cumsum()) / rows
    at = cdf(tally.values)
    before = cdf(tally.values - 1) if discrete else at
    return (seen - at).max(initial=0), (before - seen + tally.counts / rows).max(initial=0)


def values_at(part: Range, ranks: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each group, the values of those of its ascending `ranks` (from 0) that lie here."""
    found = []
    for tally, wanted in zip(part.groups, ranks, strict=True):
        here = wanted[(wanted >= tally.below) & (wanted < tally.below + tally.rows)] - tally.below
        found.append(tally.values[tally.counts.cumsum().searchsorted(here, "right")])
    return found


def counts_up_to(part: Range, edges: np.ndarray) -> np.ndarray:
    """For each group, how many of the rows here are at most each edge."""
    return np.array([tally.up_to(edges) - tally.below for tally in part.groups])


def sizes(part: Range) -> list[int]:
    return [tally.rows for tally in part.groups]


def thinned_tail(part: Range, rows: int) -> Tally:
    """If the values are many, runs of 0.1% of the rows above them take their lowest value."""
    tally = part.groups[0]
    if len(tally.values) <= _MOST_UNTHINNED:
        return tally
    from_top = rows - tally.below - tally.counts.cumsum() + tally.counts
    starts = np.flatnonzero(np.diff(np.log(from_top) // _THINNING, prepend=np.inf))
    return Tally(tally.values[starts], np.add.reduceat(tally.counts, starts))


def weighted_sum(part: Range, function: Cdf, start: float) -> float:
    """The sum of `function` over the rows from `start` up."""
    tally = part.groups[0].at_least(start)
    return float(tally.counts @ function(tally.values))
