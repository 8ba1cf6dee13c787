"""Fitting the biases, and then ALS to what they leave unexplained."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from firesteel.analyses.options import Engine
from firesteel.analyses.ratings import histories
from firesteel.analyses.ratings.factors import Factors, Ids, Side
from firesteel.engine.frames import to_table
from firesteel.engine.passes import fold
from firesteel.ml import ALS

RANK = 32

_BIAS_SWEEPS = 3
_PRIOR_RATINGS = 5  # a bias is shrunk as though it had this many more ratings, all average
_EXPLICIT = {"regParam": 0.15, "maxIter": 10}  # for residuals of standard deviation 1
_IMPLICIT = {"regParam": 0.1, "maxIter": 15, "implicitPrefs": True, "alpha": 2.0}


class _Census(NamedTuple):
    users: pa.Table  # (key, count)
    items: pa.Table
    total: float
    low: float
    high: float


def train(rows: DataFrame, implicit: bool, seed: int, engine: Engine) -> tuple[Factors, str]:
    """Fit to cached histories. Also gives the engine that ran ALS."""
    factors, spread = _unfitted(fold(rows, _census, _merge), implicit), 1.0
    if not implicit:
        factors, spread = _with_biases(rows, factors)
    numbered = rows.mapInArrow(
        partial(_targets, factors, spread), "user int, item int, rating float"
    )
    settings = _IMPLICIT if implicit else _EXPLICIT
    als = ALS(rank=RANK, seed=seed, engine=engine, **settings).fit(numbered)
    users = _with_vectors(factors.users, als.userFactors, spread)
    items = _with_vectors(factors.items, als.itemFactors, 1.0)
    return replace(factors, users=users, items=items), als.engine


def _census(table: pa.Table) -> _Census:
    items, ratings = histories.keys(table["history"])
    users = pa.table({"key": table["user"], "count": pc.list_value_length(table["history"])})
    counted = pa.table(pc.value_counts(items).flatten(), names=["key", "count"])
    return _Census(users, counted, ratings.sum(), ratings.min(), ratings.max())


def _merge(left: _Census, right: _Census) -> _Census:
    items = (
        pa.concat_tables([left.items, right.items]).group_by("key").aggregate([("count", "sum")])
    )
    return _Census(
        pa.concat_tables([left.users, right.users]),
        items.select(["key", "count_sum"]).rename_columns(["key", "count"]),
        left.total + right.total,
        min(left.low, right.low),
        max(left.high, right.high),
    )


def _unfitted(census: _Census, implicit: bool) -> Factors:
    def side(counted: pa.Table) -> Side:
        keys, counts = counted.sort_by("key").columns
        zeros = np.zeros(len(keys))
        return Side(Ids(keys.combine_chunks()), counts.to_numpy(), zeros, zeros[:, None])

    users, items = side(census.users), side(census.items)
    if implicit:
        return Factors(users, items, 0.0, None)
    mean = float(census.total / users.counts.sum())
    return Factors(users, items, mean, (float(census.low), float(census.high)))


class _Sweep(NamedTuple):
    user_biases: list[tuple[np.ndarray, np.ndarray]]  # numbers and values
    item_sums: np.ndarray
    squared_error: float


def _with_biases(rows: DataFrame, factors: Factors) -> tuple[Factors, float]:
    """Alternate between users and items. Also gives the spread of the residuals."""
    users = factors.users
    for _ in range(_BIAS_SWEEPS):
        swept = fold(rows, partial(_sweep, factors))
        item_biases = swept.item_sums / (factors.items.counts + _PRIOR_RATINGS)
        factors = replace(factors, items=replace(factors.items, biases=item_biases))
    user_biases = np.zeros(len(users.ids))
    for numbers, values in swept.user_biases:
        user_biases[numbers] = values
    spread = float(np.sqrt(swept.squared_error / users.counts.sum())) or 1.0
    return replace(factors, users=replace(users, biases=user_biases)), spread


def _sweep(factors: Factors, table: pa.Table) -> _Sweep:
    """A batch has all its users' ratings, so it can settle their biases alone."""
    owners, items, ratings = histories.entries(table["history"], factors.items.ids)
    centered = ratings - factors.mean
    left = centered - factors.items.biases[items]
    biases = np.bincount(owners, left) / (np.bincount(owners) + _PRIOR_RATINGS)
    return _Sweep(
        [(histories.user_numbers(table, factors.users.ids), biases)],
        np.bincount(items, centered - biases[owners], minlength=len(factors.items.ids)),
        np.square(left - biases[owners]).sum(),
    )


def _targets(
    factors: Factors, spread: float, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """What ALS fits. Counts have long tails, so confidence grows with their logarithm."""
    for batch in filter(len, batches):
        table = pa.Table.from_batches([batch])
        owners, items, ratings = histories.entries(table["history"], factors.items.ids)
        users = histories.user_numbers(table, factors.users.ids)[owners]
        if factors.limits is None:
            targets = np.log1p(ratings)
        else:
            targets = (ratings - factors.predict(users, items, biases_only=True)) / spread
        yield pa.record_batch(
            {"user": np.int32(users), "item": np.int32(items), "rating": np.float32(targets)}
        )


def _with_vectors(side: Side, found: DataFrame, scale: float) -> Side:
    table = to_table(found).sort_by("id")
    vectors = pc.list_flatten(table["features"]).to_numpy().reshape(len(side.ids), RANK)
    return replace(side, vectors=vectors * np.float32(scale))
