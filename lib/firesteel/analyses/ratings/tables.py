"""A recommender's factors as DataFrames, for when no one process has room for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from firesteel.analyses.ratings.factors import Constants, Factors
from firesteel.analyses.ratings.matrices import LISTS, SIDE, Matrices
from firesteel.engine.budget import Budget

_BYTES_PER_MEMBER = 8 << 10  # of a block, with a history, in pandas
_FEWEST_MEMBERS, _MOST_MEMBERS = 1 << 10, 1 << 16


@dataclass(frozen=True)
class Tables:
    """Has the methods of `Matrices`. The users and the items have the columns of `SIDE`."""

    users: DataFrame
    items: DataFrame
    constants: Constants
    view: Callable[[Factors], Factors] | None = None  # changes what lists are ranked by

    def frames(self, spark: SparkSession) -> list[DataFrame]:
        return [self.users, self.items]

    def between_items(self) -> "Tables":
        return replace(self, users=self.items, view=Factors.directions)

    def scored(self, pairs: DataFrame, *, with_biased: bool = False) -> DataFrame:
        """`with_biased` adds what the biases alone predict."""
        joined = pairs
        for role, side in (("user", self.users), ("item", self.items)):
            own = side.select(
                F.col("id").alias(role), F.struct(*SIDE.names[1:4]).alias(f"of_{role}")
            )
            joined = joined.join(own, role, "left")
        user, item = F.col("of_user"), F.col("of_item")
        products = F.zip_with(user["vector"], item["vector"], lambda x, y: x.cast("double") * y)
        product = _or_zero(F.aggregate(products, F.lit(0.0), lambda total, each: total + each))
        biased = self.constants.mean + _or_zero(user["bias"]) + _or_zero(item["bias"])

        def bounded(value: Column) -> Column:
            if self.constants.limits is None:
                popularity = _or_zero(item["count"] / self.constants.population)
                return F.when(user.isNull(), popularity).otherwise(value)
            low, high = map(F.lit, self.constants.limits)
            return F.least(F.greatest(value, low), high)

        return joined.select(
            *pairs.columns,
            bounded(biased + product).alias("prediction"),
            (user.isNull() | item.isNull()).alias("fallback"),
            *[bounded(biased).alias("biased")] * with_biased,
        )

    def ranked(self, histories: DataFrame, top: int) -> DataFrame:
        """Every block of users meets every block of items, and the best of their lists stay."""
        room = Budget.of(histories.sparkSession).bytes // _BYTES_PER_MEMBER
        size = min(max(room, _FEWEST_MEMBERS), _MOST_MEMBERS)
        across, down = (side.count() // size + 1 for side in (histories, self.items))
        askers = histories.join(self.users.withColumn("user", F.col("id")), "user", "left")
        askers = askers.withColumns({"across": _one("user", across), "down": _each(down)})
        items = self.items.select("*", _each(across).alias("x"), _one("id", down).alias("y"))
        items = items.toDF(*items.columns)  # new columns, since the askers may be these too
        constants, view = self.constants, self.view

        def rank(askers: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
            return _rank_block(constants, view, top, askers, items)

        offers = askers.groupBy("across", "down").cogroup(items.groupBy("x", "y"))
        best_first = Window.partitionBy("user").orderBy(F.desc("score"), "item")
        return (
            offers.applyInPandas(rank, LISTS)
            .withColumn("rank", F.row_number().over(best_first))
            .where(F.col("rank") <= top)
        )


def _rank_block(
    constants: Constants,
    view: Callable[[Factors], Factors] | None,
    top: int,
    askers: pd.DataFrame,
    items: pd.DataFrame,
) -> pd.DataFrame:
    if askers.empty or items.empty:
        return to_arrow_schema(LISTS).empty_table().to_pandas()
    sides = askers[askers["id"].notna()], items.sort_values("id")
    users, catalogue = (pa.Table.from_pandas(each, to_arrow_schema(SIDE)) for each in sides)
    store = Matrices.of(users, catalogue, constants)
    if view:
        store = replace(store, factors=view(store.factors))
    keys = pa.array(askers["user"].tolist(), pa.string())
    return store.rank(keys, pa.array(askers["seen"], pa.list_(pa.string())), top).to_pandas()


def _one(key: str, blocks: int) -> Column:
    return F.pmod(F.hash(key), F.lit(blocks))


def _each(blocks: int) -> Column:
    return F.explode(F.sequence(F.lit(0), F.lit(blocks - 1)))


def _or_zero(value: Column) -> Column:
    return F.coalesce(value, F.lit(0.0))
