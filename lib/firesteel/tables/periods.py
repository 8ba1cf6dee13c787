"""Splitting rows into periods that follow one another, at exact quantiles of their times."""

from collections.abc import Sequence
from itertools import accumulate

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.engine.columns import column, unused_name
from firesteel.engine.partitions import merged_if_small
from firesteel.errors import DataError, UsageError

_BANDS = 4096


def by_time(
    df: DataFrame, name: str, fractions: Sequence[float], time: T.StructField, unit: Column | None
) -> DataFrame:
    """`df`, and in the column `name` each row's period. Rows of one time stay together.

    So do those of one `unit`, with its latest row: then no part holds a later part's time.
    """
    moment = unused_name("moment", [*df.columns, name])
    timed = df.withColumn(moment, _moment(time))
    rows, known, first, last = timed.select(
        F.count("*"), F.count(moment), F.min(moment), F.max(moment)
    ).collect()[0]
    if known < rows:
        raise DataError(
            f"{rows - known:,} rows have no {time.name!r}, so they belong to no period. "
            "Fill it in, or drop those rows."
        )
    if unit is not None:
        latest = F.max(moment).over(Window.partitionBy(unit))
        timed = merged_if_small(timed.withColumn(moment, latest), rows)
    moments = timed.select(F.col(moment).alias("moment"))
    part = F.lit(0)
    for share in accumulate(fractions[:-1] if rows else ()):
        part += _is_past(moments, share * rows, first, last, F.col(moment)).cast("int")
    return timed.withColumn(name, part).drop(moment)


def _is_past(moments: DataFrame, rank: float, low: float, high: float, moment: Column) -> Column:
    """Narrow down on the time of the row at `rank`. That time goes where most of its rows would."""
    count = 0
    while True:
        band = F.floor((F.col("moment") / 2 - low / 2) / ((high / 2 - low / 2) or 1) * _BANDS)
        bands = (
            moments.where(F.col("moment").between(low, high))
            .groupBy(band)
            .agg(F.count("*"), F.min("moment"), F.max("moment"))
            .collect()
        )
        for _, count, low, high in sorted(bands):  # noqa: B007
            if rank < count:
                break
            rank -= count
        if low == high:
            return moment >= low if rank < count / 2 else moment > low


def _moment(time: T.StructField) -> Column:
    """A finite double in the order of the times, or null."""
    value = column(time.name)
    match time.dataType:
        case T.DateType():
            value = F.unix_date(value)
        case T.TimestampType():
            value = F.unix_micros(value)
        case T.TimestampNTZType():  # a cast would go through the session's time zone
            minutes = F.unix_date(value.cast("date")).cast("long") * 1440 + F.hour(value) * 60
            value = (minutes + F.minute(value)) * 60 + F.date_part(F.lit("SECOND"), value)
        case T.NumericType():
            pass
        case other:
            raise UsageError(
                f"The time column {time.name!r} holds {other.simpleString()}. "
                "Read or cast it as a date, a timestamp or a number."
            )
    return F.when(F.abs(value.cast("double")) < float("inf"), value.cast("double"))
