"""A distributed sort, as tallies of distinct values.

The rows cross into Python once, and each table's tallies wait in Spark's cache. The driver sees
only their outlines, from which it cuts the values into ranges. Spark's shuffle then brings each
range to one task, which knows how many rows lie below it and so knows every rank.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np
from pyspark import RDD, StorageLevel

from firesteel.engine import tasks
from firesteel.engine.packing import over_tables
from firesteel.engine.placement import raise_mistakes
from firesteel.engine.session import in_effect
from firesteel.engine.workspace import census
from firesteel.errors import DataError
from firesteel.kernels.statistics import ranks, tallies
from firesteel.kernels.statistics.moments import GroupMoments
from firesteel.stats.samples import Sample, Selection
from firesteel.stats.variables import no_rows

T = TypeVar("T")

_TABLE_BYTES = 32 << 20
_LEAST_ENTRIES, _MOST_ENTRIES = 20_000, 2_000_000  # in one range


@dataclass(frozen=True)
class Ranking:
    sample: Sample
    ranges: RDD

    def map(self, kernel: Callable[..., T], *state: Any) -> list[T]:
        """`kernel(range, *state)` for each range, from the lowest values up."""
        in_use = census()

        def task(parts: Any) -> Iterator[tuple[list[int], T]]:
            results = ((ranks.sizes(part), kernel(part, *state)) for part in parts)
            return tasks.guarded(in_use, (), results)

        sizes, results = zip(*self.ranges.mapPartitions(task).collect(), strict=True)
        if np.sum(sizes, axis=0).tolist() != self.sample.sizes:
            raise DataError(
                "Spark had to compute the input again, and got other rows. Save it, or cache it, "
                "and test that."
            )
        return list(results)

    def at(self, wanted: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each group, its values at the `wanted` ranks, which count from 0."""
        ascending = [np.unique(each) for each in wanted]
        found = map(np.concatenate, zip(*self.map(ranks.values_at, ascending), strict=True))
        groups = zip(found, ascending, wanted, strict=True)
        return [values[known.searchsorted(each)] for values, known, each in groups]

    def quantiles(self, shares: Sequence[float]) -> list[np.ndarray]:
        """For each group, interpolated as NumPy's are."""
        places = [np.multiply(shares, n - 1) for n in self.sample.sizes]
        ends = self.at([np.array([np.floor(p), np.ceil(p)], np.int64) for p in places])
        return [low + (high - low) * (p % 1) for (low, high), p in zip(ends, places, strict=True)]

    def counts_up_to(self, edges: np.ndarray) -> np.ndarray:
        """For each group, how many of its values are at most each edge."""
        return np.sum(self.map(ranks.counts_up_to, edges), axis=0)


@contextmanager
def ranked(selection: Selection) -> Iterator[Ranking]:
    rows, value, by, _ = selection
    with in_effect(rows.sparkSession):
        work = partial(tallies.tally_tables, value=value, by=by)
        tallied = over_tables(rows, work, _TABLE_BYTES, census())
        tallied.persist(StorageLevel.MEMORY_AND_DISK)
        try:
            outlines = tallied.map(tallies.outline).collect()
            raise_mistakes(outlines)
            if not outlines:
                raise no_rows(value, by)
            moments = reduce(GroupMoments.merged, (one.moments for one in outlines))
            sample = Sample.of(moments, selection)
            yield Ranking(sample, _ranges(tallied, outlines, sample.labels))
        finally:
            tallied.unpersist()


def _ranges(tallied: RDD, outlines: Sequence[tallies.Outline], labels: Sequence[Any]) -> RDD:
    entries, cores = sum(one.entries for one in outlines), tallied.context.defaultParallelism
    wanted = max(entries // _MOST_ENTRIES + 1, min(cores, entries // _LEAST_ENTRIES))
    cuts = tallies.even_cuts(outlines, wanted)
    pieces: RDD = tallied.flatMap(partial(tallies.cut_up, labels=labels, cuts=cuts))
    return pieces.partitionBy(len(cuts) + 1, int).mapPartitionsWithIndex(tallies.assemble)
