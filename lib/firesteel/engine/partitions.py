"""Spark cannot merge the 200 partitions of a shuffle once its result is cached."""

from pyspark.sql import DataFrame

_ROWS_PER_PARTITION = 50_000


def merged_if_small(df: DataFrame, rows: int) -> DataFrame:
    """`df` in no more partitions than its `rows` are worth: each costs a Python task per pass."""
    cores = df.sparkSession.sparkContext.defaultParallelism
    return df.coalesce(max(cores, rows // _ROWS_PER_PARTITION))
