"""Rules that look beyond one row: unique keys, and references to another table.

The keys that break such a rule are found first, from the key columns alone. There are usually few
or none, so the rows themselves are marked without a shuffle, and stay in their order.
"""

from collections.abc import Sequence
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.tables.join import require_comparable
from firesteel.tables.values import fields_of, present

_MOST_BROADCAST = 200_000


class Offenders(NamedTuple):
    """`keys` break the rule. `applies` is SQL for whether a row has a key to check."""

    fields: Sequence[T.StructField]
    keys: DataFrame
    applies: str


def repeated(rows: DataFrame, fields: Sequence[T.StructField]) -> Offenders:
    applies = " OR ".join(f"{present(field)} IS NOT NULL" for field in fields)
    keys = _keys(rows.where(applies), fields)
    return Offenders(
        fields, keys.groupBy(keys.columns).count().where("count > 1").drop("count"), applies
    )


def unknown(
    rows: DataFrame, fields: Sequence[T.StructField], table: DataFrame, to: Sequence[str]
) -> Offenders:
    targets = fields_of(table, to, "referenced column")
    for field, target in zip(fields, targets, strict=True):
        require_comparable(field, target)
    applies = " AND ".join(f"{present(field)} IS NOT NULL" for field in fields)
    keys = _keys(rows.where(applies), fields)
    return Offenders(
        fields, keys.join(_keys(table, targets), keys.columns, "anti").distinct(), applies
    )


def marked(rows: DataFrame, offenders: Offenders, spare: str) -> tuple[DataFrame, str]:
    """`rows`, perhaps with columns whose names start with `spare`, and the SQL of the check."""
    keys = offenders.keys.localCheckpoint(eager=False)
    count = keys.count()
    if not count:
        return rows, f"if({offenders.applies}, true, null)"
    names = [f"{spare}_{at}" for at in range(len(offenders.fields))]
    keys = keys.toDF(*names).withColumn(spare, F.lit(True))
    equal = "<=>" if len(names) > 1 else "="  # a lone key is never null, and joins faster so
    same = [f"{present(f)} {equal} {name}" for f, name in zip(offenders.fields, names, strict=True)]
    joined = rows.join(
        F.broadcast(keys) if count <= _MOST_BROADCAST else keys, F.expr(" AND ".join(same)), "left"
    )
    return joined, f"if({offenders.applies}, {spare} IS NULL, null)"


def _keys(rows: DataFrame, fields: Sequence[T.StructField]) -> DataFrame:
    return rows.selectExpr(*(f"{present(field)} AS key{at}" for at, field in enumerate(fields)))
