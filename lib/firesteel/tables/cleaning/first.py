"""One row for each key. Spark's `dropDuplicates` keeps whichever it meets, even after a sort."""

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from firesteel.engine.columns import unused_name
from firesteel.errors import UsageError
from firesteel.tables.cleaning.order import ordering
from firesteel.tables.values import fields_of, present, repeatable


def keep_first(df: DataFrame, key: str | Sequence[str], order: str | Sequence[str]) -> DataFrame:
    """The first row of each `key` in `order`, whose terms are like "day" or "updated desc".

    Rows whose whole key is missing are not copies of each other, and all stay.
    """
    return firsts_and_rest(df, key, order)[0]


def firsts_and_rest(
    df: DataFrame,
    key: str | Sequence[str],
    order: str | Sequence[str],
    types: Mapping[str, str] | None = None,
) -> tuple[DataFrame, DataFrame]:
    values = [present(field) for field in fields_of(df, key, "key column")]
    if not values:
        raise UsageError("The key names no column. Give one or more.")
    df, place = repeatable(df), unused_name("place", df.columns)
    window = Window.partitionBy(*map(F.expr, values)).orderBy(*ordering(df, order, types=types))
    keyless = " AND ".join(f"{value} IS NULL" for value in values)
    placed = df.where(f"NOT ({keyless})").withColumn(place, F.row_number().over(window))
    firsts = placed.where(f"{place} = 1").drop(place).union(df.where(keyless))
    return firsts, placed.where(f"{place} > 1").drop(place)
