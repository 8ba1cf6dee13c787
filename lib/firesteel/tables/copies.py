"""Which rows count as copies of each other, and so must stay on one side of a split."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, StructField

from firesteel.engine.columns import quoted
from firesteel.tables.keys import is_numbered_id

_UNIQUE_SHARE = 0.85  # leaves room for the error of an approximate count
_PROSE_LENGTH = 20
_PROSE_VARIETY = 50


class _Variety(NamedTuple):
    field: StructField
    distinct: int
    mean_length: float

    @property
    def is_prose(self) -> bool:
        return self.mean_length > _PROSE_LENGTH and self.distinct > _PROSE_VARIETY

    def is_id(self, rows: int) -> bool:
        names = isinstance(self.field.dataType, StringType) or is_numbered_id(self.field)
        return names and self.distinct >= _UNIQUE_SHARE * rows


def fingerprint(fields: Sequence[StructField]) -> Column:
    """A 64-bit hash of the fields' values, to which the place of a null matters."""
    return F.expr(f"xxhash64({', '.join(map(_hash_sql, fields))})")


def copy_key(df: DataFrame, fields: Sequence[StructField]) -> Column | None:
    """A number that copies of a row share, whatever the partitioning, or None if none are copies.

    Rows that differ only in an id are copies. Rows that repeat because `fields` have few values
    are not: they are separate cases, and keeping them together would hide whole kinds of row from
    one side.
    """
    rows, varieties = _survey(df, fields)
    without_ids = [variety for variety in varieties if not variety.is_id(rows)]
    for candidate in (without_ids, varieties):
        if candidate and not _repeats_by_chance(candidate, rows):
            return fingerprint([variety.field for variety in candidate])
    return None


def row_key(df: DataFrame) -> Column:
    """A number for each row, which differs even among identical ones. It takes a shuffle."""
    whole = fingerprint(df.schema.fields)
    # Identical rows are interchangeable, so any order among them gives the same parts.
    return F.xxhash64(whole, F.row_number().over(Window.partitionBy(whole).orderBy(whole)))


def _repeats_by_chance(varieties: Sequence[_Variety], rows: int) -> bool:
    combinations = math.prod(variety.distinct for variety in varieties)
    return combinations < rows and not any(variety.is_prose for variety in varieties)


def _survey(df: DataFrame, fields: Sequence[StructField]) -> tuple[int, list[_Variety]]:
    cells = ", ".join(
        f"struct({place} as place, {_hash_sql(field)} as value, {_length_sql(field)} as length)"
        for place, field in enumerate(fields)
    )
    found = (
        df.selectExpr(f"inline(array({cells}))")
        .groupBy("place")
        .agg(F.count("*"), F.approx_count_distinct("value"), F.avg("length"))
        .collect()
    )
    varieties = [
        _Variety(fields[place], distinct, length or 0)
        for place, _, distinct, length in sorted(found)
    ]
    return (found[0][1] if found else 0), varieties


def _hash_sql(field: StructField) -> str:
    name = quoted(field.name)
    unhashable = any(kind in field.dataType.simpleString() for kind in ("map<", "variant"))
    return f"xxhash64(to_json(struct({name})))" if unhashable else f"xxhash64({name})"


def _length_sql(field: StructField) -> str:
    return f"length({quoted(field.name)})" if isinstance(field.dataType, StringType) else "0"
