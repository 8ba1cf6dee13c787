"""Statistics of a table, or of each of its groups, set beside every row."""

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.engine.columns import quoted
from firesteel.engine.failures import data_faults_explained
from firesteel.errors import UsageError
from firesteel.tables.values import FLOATING, present, spare_prefix

# Exact quantiles hold every distinct value in one task.
_MOST_EXACT_VALUES = 2_000_000
_ACCURACY = 100_000
_MOST_BROADCAST = 100_000


def finite(field: T.StructField, purpose: str) -> str:
    """SQL for the column, with null for NaN and the infinities."""
    name = quoted(field.name)
    if not isinstance(field.dataType, T.NumericType):
        kind = field.dataType.simpleString()
        raise UsageError(f"{purpose} needs numbers, but the column {field.name!r} is {kind}.")
    return (
        f"if(abs({name}) < double('inf'), {name}, null)"
        if isinstance(field.dataType, FLOATING)
        else name
    )


def quantile_sql(value: str, shares: str, values_in_all: int) -> str:
    if values_in_all <= _MOST_EXACT_VALUES:
        return f"percentile({value}, {shares})"
    return f"percentile_approx(double({value}), {shares}, {_ACCURACY})"


def grouped(df: DataFrame, by: Sequence[T.StructField], statistics: Mapping[str, str]) -> DataFrame:
    """One row for each group: its key, and then the aggregates in `statistics` by their names."""
    keys = [F.expr(present(field)).alias(f"key{at}") for at, field in enumerate(by)]
    return df.groupBy(keys).agg(*(F.expr(f"{sql} AS {name}") for name, sql in statistics.items()))


def beside(df: DataFrame, by: Sequence[T.StructField], groups: DataFrame) -> DataFrame:
    """`df` with the statistics in `groups`, which are computed now and only once."""
    keys = [f"{spare_prefix([*df.columns, *groups.columns])}{at}" for at in range(len(by))]
    with data_faults_explained():
        groups = groups.toDF(*keys, *groups.columns[len(by) :]).localCheckpoint()
    small = not by or groups.count() <= _MOST_BROADCAST
    same = [f"{present(field)} <=> {key}" for field, key in zip(by, keys, strict=True)]
    condition = F.expr(" AND ".join(same) or "true")
    return df.join(F.broadcast(groups) if small else groups, condition, "left").drop(*keys)
