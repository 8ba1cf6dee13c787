"""Splitting rows by their hashes, so that the parts do not depend on the partitioning."""

import math
from collections.abc import Sequence
from itertools import accumulate

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from firesteel.engine.columns import require_columns, unused_name
from firesteel.engine.partitions import merged_if_small
from firesteel.errors import DataError, UsageError
from firesteel.tables.copies import copy_key, fingerprint
from firesteel.tables.keys import constant

# Rows are ranked by bucket and not one by one, so no task ever sorts more than this many.
_BUCKETS = 1 << 16
_MOST_STRATA = 10_000


def split(
    df: DataFrame,
    fractions: Sequence[float] = (0.8, 0.2),
    *,
    stratify: str | None = None,
    group: str | Sequence[str] | None = None,
    compare: Sequence[str] | None = None,
    seed: int = 0,
) -> list[DataFrame]:
    """Divide the rows into one part for each of `fractions`, which add up to 1.

    Each value of `stratify` is shared out in those proportions. Rows that agree in `group` stay
    together. Without a group, copies of a row stay together, unless the columns have so few values
    that repeats are expected by chance; `compare` names the columns that make two rows copies.

    The parts are filters on `df`, which must give the same rows each time it is computed.
    """
    if len(fractions) < 2 or min(fractions) <= 0 or not math.isclose(sum(fractions), 1):
        raise UsageError(
            f"The fractions are {list(fractions)}. Give two or more above 0 that add up to 1."
        )
    if group and compare:
        raise UsageError("Give either group or compare: a group already says what stays together.")

    bucket, stratum = (unused_name(stem, df.columns) for stem in ("bucket", "stratum"))
    unit, kind = _unit_and_stratum(df, stratify, group, compare)
    ranked = df.withColumns(
        {bucket: F.pmod(F.xxhash64(unit, F.lit(seed).cast("long")), F.lit(_BUCKETS)), stratum: kind}
    )
    starts, rows = _part_starts(ranked.select(bucket, stratum).toDF("bucket", "stratum"), fractions)
    if len(starts) > _MOST_STRATA:
        raise DataError(
            f"The column {stratify!r} has more than {_MOST_STRATA:,} values, too many to stratify "
            "by. Put its values into bands first."
        )
    if any(" OVER " in str(each) for each in (unit, kind)):  # a window shuffles the rows
        ranked = merged_if_small(ranked, rows)
    own = F.try_element_at(constant(starts, "map<string,array<int>>"), F.col(stratum))
    return [
        ranked.where(F.col(bucket).between(own[part], own[part + 1] - 1)).drop(bucket, stratum)
        for part in range(len(fractions))
    ]


def _unit_and_stratum(
    df: DataFrame,
    stratify: str | None,
    group: str | Sequence[str] | None,
    compare: Sequence[str] | None,
) -> tuple[Column, Column]:
    """What stays together, and the one stratum that it belongs to."""
    strata = _fields(df, stratify or (), "column to stratify by")
    stratum = fingerprint(strata) if strata else F.lit(0)
    if group:
        unit = fingerprint(_fields(df, group, "group column"))
        if strata:
            stratum = F.min(stratum).over(Window.partitionBy(unit))
    else:
        compared = _fields(df, compare or df.columns, "column to compare")
        unit = copy_key(df, compared + [field for field in strata if field not in compared])
    return unit, stratum.cast("string")


def _fields(df: DataFrame, names: str | Sequence[str], role: str) -> list[StructField]:
    names = [names] if isinstance(names, str) else names
    require_columns(df, names, role)
    by_name = {field.name: field for field in df.schema}
    return [by_name[name] for name in names]


def _part_starts(ranked: DataFrame, fractions: Sequence[float]) -> tuple[dict[str, list[int]], int]:
    """For each stratum, the bucket at which each part starts, and then the end; and the rows."""
    stratum = Window.partitionBy("stratum")
    # A bucket goes to the part that holds its middle row.
    middle = F.sum("rows").over(stratum.orderBy("bucket")) - F.col("rows") / 2
    firsts = [
        F.coalesce(F.min(F.when(F.col("share") > edge, F.col("bucket"))), F.lit(_BUCKETS))
        for edge in accumulate(fractions[:-1])
    ]
    found = (
        ranked.groupBy("stratum", "bucket")
        .agg(F.count("*").alias("rows"))
        .withColumn("share", middle / F.sum("rows").over(stratum))
        .groupBy("stratum")
        .agg(
            F.array(F.lit(0), *firsts, F.lit(_BUCKETS)).alias("starts"), F.sum("rows").alias("rows")
        )
        .orderBy("stratum")
        .limit(_MOST_STRATA + 1)
        .collect()
    )
    return {row.stratum: row.starts for row in found}, sum(row.rows for row in found)
