"""Rules for the table as a whole: its rows, control totals and checksum."""

from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.errors import UsageError
from firesteel.tables.keys import key_sql
from firesteel.tables.rules.model import Rule
from firesteel.tables.values import fields_of, without_nan

_CHECKSUM_DIGITS = 15


class Total(NamedTuple):
    """`fault` says what is wrong with the value of the aggregate `sql`, if anything is."""

    rule: Rule
    subject: str
    sql: str
    fault: Callable[[Any], str | None]


def checksum(df: DataFrame, columns: str | Sequence[str] | None = None) -> str:
    """A fingerprint of the values, which the order of rows, and of all columns, does not change."""
    fields = fields_of(df, columns or sorted(df.columns), "column")
    [(total,)] = df.selectExpr(_checksum_sql(fields)).collect()
    return _digest(total)


def totals(rule: Rule, fields: Sequence[T.StructField]) -> Iterator[Total]:
    """`fields` are the rule's columns, or all columns in the order of their names."""
    if rule.has("min_rows", "max_rows"):
        yield Total(rule, "row count", "count(*)", lambda rows: _row_fault(rule, rows))
    if rule.total is not None:
        yield from (_control_total(rule, rule.total, field) for field in fields)
    if rule.checksum is not None:
        expected = rule.checksum.lower()

        def fault(total: Decimal | None) -> str | None:
            found = _digest(total)
            return None if found == expected else f"The checksum is {found}, not {expected}."

        yield Total(rule, "checksum", _checksum_sql(fields), fault)


def _row_fault(rule: Rule, rows: int) -> str | None:
    if rule.min_rows is not None and rows < rule.min_rows:
        return f"There are {rows:,} rows, and min_rows is {rule.min_rows:,}."
    if rule.max_rows is not None and rows > rule.max_rows:
        return f"There are {rows:,} rows, and max_rows is {rule.max_rows:,}."
    return None


def _control_total(rule: Rule, expected: Decimal, field: T.StructField) -> Total:
    if not isinstance(field.dataType, T.NumericType):
        raise UsageError(f"`total` needs numbers, but {field.name!r} has none. Give it a `type`.")

    def fault(total: Decimal | None) -> str | None:
        found = Decimal(total or 0).quantize(expected, ROUND_HALF_UP, Context(prec=100))
        return None if found == expected else f"{field.name} adds up to {found}, not {expected}."

    # Decimals add up to the same in any order, and doubles do not.
    exact = f"sum(try_cast({without_nan(field)} AS decimal(38, 10)))"
    return Total(rule, f"total of {field.name}", exact, fault)


def _checksum_sql(fields: Sequence[T.StructField]) -> str:
    """The sum over rows of the start of the SHA-256 of a JSON array of their values as text."""
    texts = [
        f"to_json({without_nan(field)})"
        if isinstance(field.dataType, T.ArrayType | T.MapType | T.StructType)
        else key_sql(field)
        for field in fields
    ]
    start = f"left(sha2(to_json(array({', '.join(texts)})), 256), {_CHECKSUM_DIGITS})"
    return f"sum(cast(conv({start}, 16, 10) AS decimal(28, 0)))"


def _digest(total: Decimal | None) -> str:
    return f"{int(total or 0) % 16**_CHECKSUM_DIGITS:0{_CHECKSUM_DIGITS}x}"
