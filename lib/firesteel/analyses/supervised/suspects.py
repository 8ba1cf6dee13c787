"""Columns that can make a model look better than it is: counters, and copies of the label."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F
from scipy import sparse

from firesteel.analyses.features.encoders import one_hot, usable_scale
from firesteel.analyses.features.sources import Source
from firesteel.analyses.features.statistics import Statistics
from firesteel.analyses.supervised.parts import Part
from firesteel.analyses.supervised.targets import Target
from firesteel.engine.columns import column
from firesteel.engine.passes import fold

_FEWEST_ROWS = 50
_MOST_NAMED = 5
_REACH, _FINEST = 8, 16  # a number's bands: standard deviations each way, and bands in each
_BANDS = 2 * _REACH * _FINEST + 4  # more than a category's levels
_TELLING_MISTAKES, _TELLING_VARIANCE = 0.05, 0.02  # left of what a fixed guess has

Column = tuple[Source, Statistics]


def suspects(
    train: Part, target: Target, sources: Sequence[Source], statistics: Sequence[Statistics]
) -> list[str]:
    """Findings on such columns. They stay in the model, since only the user can know."""
    plain = [
        (source, found)
        for source, found in zip(sources, statistics, strict=True)
        if source.kind in ("number", "date", "category") and found.present
    ]
    if target.rows < _FEWEST_ROWS or not plain:
        return []
    leaks = [
        f"{name!r} alone gives the label away. If it will not be known when you predict, "
        "exclude it: with it, the scores are too good to be true."
        for name in _telling(train, target, plain)
    ]
    counters = [
        f"{name!r} counts the rows, as an id does. Exclude it, unless their order has a meaning."
        for name in _counting(train, plain)
    ]
    return leaks[:_MOST_NAMED] + counters[:_MOST_NAMED]


def _counting(train: Part, columns: Sequence[Column]) -> list[str]:
    """Whole numbers that never repeat, with no more gaps than holding rows out leaves."""
    dense = {
        source.column: found.present
        for source, found in columns
        if source.kind == "number" and source.type.endswith("int")
        if _FEWEST_ROWS <= found.present <= found.high - found.low + 1 <= 2.2 * found.present
    }
    if not dense:
        return []
    [distinct] = train.rows.select([F.count_distinct(column(name)) for name in dense]).collect()
    return [name for name, count in zip(dense, distinct, strict=True) if count == dense[name]]


def _telling(train: Part, target: Target, columns: Sequence[Column]) -> Iterator[str]:
    """Those whose bands of values leave almost nothing of the label to guess."""
    fields = {field.name: field for field in train.rows.schema}
    values = [f"{each.sql(fields[each.column])} as c{at}" for at, (each, _) in enumerate(columns)]
    rows = train.rows.select(train.actual.alias("label"), *map(F.expr, values))
    sums = fold(rows, partial(_band_sums, [found for _, found in columns], target))
    for at, (source, _) in enumerate(columns):
        if _tells(sums[at * _BANDS : (at + 1) * _BANDS].toarray(), target):
            yield source.column


def _tells(sums: np.ndarray, target: Target) -> bool:
    """A band of one row would be right by definition."""
    if target.classes:
        alone = sums.sum(axis=1) == 1
        mistakes = target.rows - sums[~alone].max(axis=1).sum() - sums[alone].sum(axis=0).max()
        return mistakes <= _TELLING_MISTAKES * (target.rows - target.counts.max())
    rows, total, squares = sums[sums[:, 0] > 1].T
    left = ((squares - total**2 / rows) * rows / (rows - 1)).sum()
    # Lone rows lie in a number's tails, where even a copy of the label has some.
    return rows.sum() > 0.8 * target.rows and left <= _TELLING_VARIANCE * rows.sum()


def _band_sums(
    statistics: Sequence[Statistics], target: Target, table: pa.Table
) -> sparse.csr_array:
    """For each band of each column: the rows of each class, or the label's first three moments."""
    labels = table["label"].to_numpy()
    if target.classes:
        outcomes = one_hot(labels.astype(np.intp), len(target.classes))
    else:
        outcomes = np.vander((labels - target.mean) / target.spread, 3, increasing=True)
    fineness = min(_FINEST, np.ceil(target.rows**0.5 / 2))
    banded = (
        one_hot(_bands(values, found, fineness), _BANDS)
        for values, found in zip(table.columns[1:], statistics, strict=True)
    )
    return sparse.vstack([sparse.csr_array(each.T @ outcomes) for each in banded], format="csr")


def _bands(values: pa.ChunkedArray, found: Statistics, fineness: float) -> np.ndarray:
    """Missing values have a band of their own, and so has a number's least value, often 0."""
    missing = values.is_null().to_numpy(zero_copy_only=False)
    if found.levels:
        places = pc.index_in(values, value_set=pa.array(list(found.levels), values.type))
        return np.where(missing, 0, places.fill_null(-1).to_numpy() + 2)
    numbers = values.fill_null(found.low).to_numpy()
    deviations = np.nan_to_num((numbers - found.mean) / usable_scale(found.deviation))
    bands = ((deviations.clip(-_REACH, _REACH) + _REACH) * fineness).astype(np.intp) + 2
    return np.where(missing, 0, np.where(numbers == found.low, 1, bands))
