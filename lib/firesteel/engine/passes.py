"""Single passes of a NumPy function over a DataFrame, and keeping rows between passes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from typing import TypeVar

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame

from firesteel.engine.packing import over_tables
from firesteel.engine.partitions import merged_if_small
from firesteel.engine.placement import raise_mistakes
from firesteel.engine.session import in_effect
from firesteel.engine.workspace import census
from firesteel.errors import require_rows
from firesteel.kernels.merging import summed

T = TypeVar("T")

_TABLE_BYTES = 4 << 20


@contextmanager
def cached(df: DataFrame) -> Iterator[DataFrame]:
    """Keep `df` in Spark's cache for a while. What the caller had cached stays cached."""
    with ExitStack() as held:
        if df.storageLevel == StorageLevel.NONE:
            held.callback(df.persist().unpersist)
        partitions = df.select("*").rdd.getNumPartitions()  # planned afresh, on the cache
        scattered = partitions > 4 * df.sparkSession.sparkContext.defaultParallelism
        yield merged_if_small(df, df.count()) if scattered else df


def fold(
    df: DataFrame,
    kernel: Callable[[pa.Table], T],
    merge: Callable[[T, T], T] = summed,
    *,
    table_bytes: int = _TABLE_BYTES,
) -> T:
    """Merge `kernel(table)` over the rows of `df`, in order. There must be at least one row.

    Each table has about `table_bytes`, in one chunk. A kernel may raise a FiresteelError.
    """

    def partition(_: int, tables: Iterable[pa.Table]) -> Iterator[T]:
        results = (kernel(table.combine_chunks()) for table in tables)
        for first in results:
            yield reduce(merge, results, first)

    with in_effect(df.sparkSession):
        found = over_tables(df, partition, table_bytes, census()).collect()
    raise_mistakes(found)
    require_rows(len(found))
    return reduce(merge, found)
