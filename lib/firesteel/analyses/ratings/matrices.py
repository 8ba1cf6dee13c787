"""A recommender's factors as matrices, which go whole to each Python worker."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T
from scipy.sparse import csr_array

from firesteel.analyses.ratings.factors import Constants, Factors, Side
from firesteel.analyses.ratings.ids import NEW, Ids
from firesteel.engine.appending import append_column
from firesteel.engine.frames import to_frame

# This is the saved form too. Models without interests may lack that column.
SIDE = (
    T.StructType()
    .add("id", T.StringType())
    .add("count", T.LongType())
    .add("bias", T.DoubleType())
    .add("vector", T.ArrayType(T.FloatType()))
    .add("interest", T.ArrayType(T.FloatType()))
)
_SCORED = T.StructType().add("prediction", T.DoubleType()).add("fallback", T.BooleanType())
LISTS = T.StructType(
    [
        T.StructField("user", T.StringType()),
        T.StructField("item", T.StringType()),
        T.StructField("rank", T.IntegerType()),
        T.StructField("score", T.DoubleType()),
        *_SCORED,
    ]
)


class Lists(NamedTuple):
    """The columns of `LISTS`, with numbers for keys."""

    owners: np.ndarray
    items: np.ndarray
    ranks: np.ndarray
    scores: np.ndarray
    predictions: np.ndarray
    fallbacks: np.ndarray

    def batch(self, owner_keys: pa.Array, item_keys: pa.Array) -> pa.RecordBatch:
        keys = owner_keys.take(self.owners), item_keys.take(self.items)
        return pa.record_batch([*(each.cast(pa.string()) for each in keys), *self[2:]], LISTS.names)


def best_lists(factors: Factors, users: np.ndarray, seen: csr_array, top: int) -> Lists:
    """The owners are places in `users`."""
    best, scores = factors.best_unseen(users, seen, top)
    listed = owners, places = np.nonzero(best != NEW)
    items, raters = best[listed], users[owners]
    ranks = (places + 1).astype(np.int32)
    return Lists(
        owners, items, ranks, scores[listed], factors.predict(raters, items), raters == NEW
    )


@dataclass(frozen=True)
class Matrices:
    users: Ids
    items: Ids
    factors: Factors

    @classmethod
    def of(cls, users: pa.Table, items: pa.Table, constants: Constants) -> Self:
        """From the columns of `SIDE`. There may be no users."""
        widths = [len(pc.list_flatten(items[name])) // len(items) for name in SIDE.names[3:]]

        def side(table: pa.Table) -> Side:
            vectors = (
                pc.list_flatten(table[name]).to_numpy().reshape(len(table), width)
                for name, width in zip(SIDE.names[3:], widths, strict=True)
            )
            return Side(table["count"].to_numpy(), table["bias"].to_numpy(), *vectors)

        user_ids, item_ids = (Ids(table["id"].combine_chunks()) for table in (users, items))
        return cls(user_ids, item_ids, Factors(side(users), side(items), constants))

    @property
    def constants(self) -> Constants:
        return self.factors.constants

    def frames(self, spark: SparkSession) -> list[DataFrame]:
        """The users and the items, as `SIDE`."""
        return [
            to_frame(
                spark, pa.table([ids.keys, *side[:2], *map(_rows, side[2:])], SIDE.names), SIDE
            )
            for ids, side in ((self.users, self.factors.users), (self.items, self.factors.items))
        ]

    def between_items(self) -> "Matrices":
        """Items take the users' place, and a score is a similarity."""
        items = self.factors.items
        return Matrices(self.items, self.items, Factors(items, items, self.constants).directions())

    def scored(self, pairs: DataFrame) -> DataFrame:
        """`pairs`, which has the keys `user` and `item`, and then `prediction` and `fallback`."""
        field = T.StructField("scored", _SCORED)
        scored = append_column(pairs, F.struct("user", "item"), field, partial(_scored, self))
        return scored.select(*pairs.columns, "scored.*")

    def ranked(self, histories: DataFrame, top: int) -> DataFrame:
        """`LISTS`, from each `user` and the keys of the items that they have `seen`."""
        return histories.mapInArrow(partial(_ranked, self, top), LISTS)

    def rank(self, users: pa.Array, seen: pa.Array, top: int) -> pa.RecordBatch:
        owners = pc.list_parent_indices(seen).to_numpy()
        items = self.items.numbers(seen.flatten())
        cells, shape = (owners[items != NEW], items[items != NEW]), (len(users), len(self.items))
        marked = csr_array((np.ones(len(cells[0]), bool), cells), shape)
        lists = best_lists(self.factors, self.users.numbers(users), marked, top)
        return lists.batch(users, self.items.keys)


def _scored(store: Matrices, pairs: pa.Array) -> Iterator[pa.Array]:
    user_keys, item_keys = pairs.flatten()
    users, items = store.users.numbers(user_keys), store.items.numbers(item_keys)
    columns = [store.factors.predict(users, items), (users == NEW) | (items == NEW)]
    yield pa.StructArray.from_arrays(columns, _SCORED.names)


def _ranked(
    store: Matrices, top: int, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    return (store.rank(batch["user"], batch["seen"], top) for batch in batches if len(batch))


def _rows(matrix: np.ndarray) -> pa.Array:
    return pa.ListArray.from_arrays(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())
