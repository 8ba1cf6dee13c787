"""Splitting rows by their hashes, so that the parts do not depend on the partitioning."""

import math
from collections.abc import Sequence, Sized
from itertools import accumulate
from typing import NamedTuple

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from firesteel.engine.columns import column, require_columns, unused_name
from firesteel.engine.partitions import merged_if_small
from firesteel.errors import DataError, UsageError
from firesteel.tables.copies import copy_key, fingerprint, row_key
from firesteel.tables.keys import constant
from firesteel.tables.periods import by_time

# Rows are ranked by bucket and not one by one, so no task ever sorts more than this many.
_BUCKETS = 1 << 16
_MOST_STRATA = 10_000
_MOST_FOLDS = 100


def split(
    df: DataFrame,
    fractions: Sequence[float] | None = None,
    *,
    folds: int | None = None,
    stratify: str | None = None,
    group: str | Sequence[str] | None = None,
    time: str | None = None,
    compare: Sequence[str] | None = None,
    seed: int = 0,
) -> list[DataFrame]:
    """Divide the rows into a part for each of `fractions`, or into equal `folds`, or else 80 : 20.

    Each value of `stratify` is shared out in those proportions. Rows that agree in `group` stay
    together. Without a group, copies of a row stay together, unless the columns have so few values
    that repeats are expected by chance; `compare` names the columns that make two rows copies.
    With `time`, the parts follow one another in that column, and nothing is random.

    The parts are filters on `df`, which must give the same rows each time it is computed.
    """
    require_columns(df, [])
    shares, name = _shares(fractions, folds), unused_name("part", df.columns)
    keeping = Keeping(stratify, group, time, compare, seed, in_turns=folds is not None)
    marked = with_parts(df, name, shares, keeping)
    return [marked.where(F.col(name) == part).drop(name) for part in range(len(shares))]


class Keeping(NamedTuple):
    """What a split keeps together, in proportion or in order. See `split`."""

    stratify: str | None = None
    group: str | Sequence[str] | None = None
    time: str | None = None
    compare: Sequence[str] | None = None
    seed: int = 0
    in_turns: bool = False  # each stratum starts at the next of the parts, which must be equal


def with_parts(df: DataFrame, name: str, fractions: Sequence[float], keeping: Keeping) -> DataFrame:
    """`df`, and in the column `name` the number of each row's part."""
    stratify, group, time, compare, *_ = keeping
    if group and compare:
        raise UsageError("Give either group or compare: a group already says what stays together.")
    if not time:
        return _by_hash(df, name, fractions, keeping)
    if stratify or compare:
        raise UsageError(
            "A split by time follows that column alone. Leave out stratify and compare."
        )
    unit = _group_key(df, group) if group else None
    return by_time(df, name, fractions, _fields(df, time, "time column")[0], unit)


def _shares(fractions: Sequence[float] | None, folds: int | None) -> Sequence[float]:
    if folds is not None:
        if fractions is not None or folds not in range(2, _MOST_FOLDS + 1):
            raise UsageError(f"Give either fractions, or from 2 to {_MOST_FOLDS} folds.")
        return [1 / folds] * folds
    if fractions is None:
        return 0.8, 0.2
    if not isinstance(fractions, Sized):
        raise UsageError(f"fractions is {fractions!r}. Give each part's share, or folds=k.")
    if len(fractions) < 2 or min(fractions) <= 0 or not math.isclose(sum(fractions), 1):
        raise UsageError(
            f"The fractions are {list(fractions)}. Give two or more above 0 that add up to 1."
        )
    return fractions


def _by_hash(df: DataFrame, name: str, fractions: Sequence[float], keeping: Keeping) -> DataFrame:
    bucket, stratum = (unused_name(stem, [*df.columns, name]) for stem in ("bucket", "stratum"))
    unit, kind, shuffles = _unit_and_stratum(df, keeping)
    hashed = F.xxhash64(unit, F.lit(keeping.seed).cast("long"))
    ranked = df.withColumns({bucket: F.pmod(hashed, F.lit(_BUCKETS)), stratum: kind.cast("string")})
    starts, rows = _part_starts(ranked.select(bucket, stratum).toDF("bucket", "stratum"), fractions)
    if len(starts) > _MOST_STRATA:
        raise DataError(
            f"The column {keeping.stratify!r} has more than {_MOST_STRATA:,} values, too many to "
            "stratify by. Put its values into bands first."
        )
    if shuffles:
        ranked = merged_if_small(ranked, rows)
    if keeping.in_turns:  # or every stratum's odd rows would go to the same parts
        starts = {key: [0] * (at % len(fractions)) + starts[key] for at, key in enumerate(starts)}
    own = F.try_element_at(constant(starts, "map<string,array<int>>"), F.col(stratum))
    part = F.size(F.filter(own, lambda start: start <= F.col(bucket))) % len(fractions)
    return ranked.withColumn(name, part).drop(bucket, stratum)


def _unit_and_stratum(df: DataFrame, keeping: Keeping) -> tuple[Column, Column, bool]:
    """What stays together, the one stratum that it belongs to, and whether they take a shuffle."""
    strata = _fields(df, keeping.stratify or (), "column to stratify by")
    stratum = fingerprint(strata) if strata else F.lit(0)
    if keeping.group:
        unit = _group_key(df, keeping.group)
        shared = F.min(stratum).over(Window.partitionBy(unit)) if strata else stratum
        return unit, shared, bool(strata)
    compared = _fields(df, keeping.compare or df.columns, "column to compare")
    key = copy_key(df, compared + [field for field in strata if field not in compared])
    return (row_key(df), stratum, True) if key is None else (key, stratum, False)


def _group_key(df: DataFrame, group: str | Sequence[str]) -> Column:
    """A row with no group stays with only its copies: all such rows could be most of the table."""
    fields = _fields(df, group, "group column")
    known = F.coalesce(*(F.when(column(field.name).isNotNull(), True) for field in fields))
    return F.when(known, fingerprint(fields)).otherwise(fingerprint(df.schema.fields))


def _fields(df: DataFrame, names: str | Sequence[str], role: str) -> list[StructField]:
    names = [names] if isinstance(names, str) else names
    require_columns(df, names, role)
    by_name = {field.name: field for field in df.schema}
    return [by_name[name] for name in names]


def _part_starts(ranked: DataFrame, fractions: Sequence[float]) -> tuple[dict[str, list[int]], int]:
    """For each stratum, the buckets at which the parts after the first start; and the rows."""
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
        .agg(F.array(*firsts).alias("starts"), F.sum("rows").alias("rows"))
        .orderBy("stratum")
        .limit(_MOST_STRATA + 1)
        .collect()
    )
    return {row.stratum: row.starts for row in found}, sum(row.rows for row in found)
