"""Filling in missing values: null, NaN and blank text."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window, WindowSpec
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_type

from firesteel.errors import UsageError, suggest
from firesteel.tables.cleaning.groups import beside, finite, grouped, quantile_sql
from firesteel.tables.cleaning.order import ordering
from firesteel.tables.keys import from_key, key_sql
from firesteel.tables.values import (
    FLOATING,
    fields_of,
    present,
    repeatable,
    replaced,
    spare_prefix,
    value_sql,
)

_AVERAGES, _NEIGHBOURS = ("mean", "median"), ("previous", "next")
METHODS = (*_AVERAGES, "mode", *_NEIGHBOURS)


def fill(
    df: DataFrame,
    values: Mapping[str, Any],
    *,
    by: str | Sequence[str] = (),
    order: str | Sequence[str] = (),
) -> DataFrame:
    """Fill each column in `values` with a constant, or its mean, median, mode, previous or next.

    Those are taken within each group of `by`, and the last two in `order`. Types do not change, so
    an average of whole numbers is rounded. Write "value:mean" for the text "mean".
    """
    fields, groups = fields_of(df, values, "column to fill"), fields_of(df, by, "group column")
    methods = {name: how for name, how in values.items() if how in METHODS}
    if order and not set(methods.values()) & set(_NEIGHBOURS):
        raise UsageError("The order is for filling with `previous` or `next`. Leave it out.")
    if by and not methods:
        raise UsageError("Groups make no difference to filling with a constant. Leave them out.")

    def using(*wanted: str) -> list[T.StructField]:
        return [field for field in fields if methods.get(field.name) in wanted]

    spare = spare_prefix(df.columns)
    fillers = {
        field.name: f"{spare}{at}"
        if field.name in methods
        else _constant(field, values[field.name])
        for at, field in enumerate(fields)
    }
    rows = df = repeatable(df) if methods else df
    for method in _NEIGHBOURS:
        if chosen := using(method):
            window = _rows_before(groups, ordering(df, order, backwards=method == "next"))
            rows = rows.withColumns(
                {fillers[f.name]: F.last(F.expr(present(f)), True).over(window) for f in chosen}
            )
    if chosen := using(*_AVERAGES):
        cells = df.count() * len(chosen)
        averages = {fillers[f.name]: _average(f, methods[f.name], cells) for f in chosen}
        rows = beside(rows, groups, grouped(df, groups, averages))
    if chosen := using("mode"):
        rows = beside(rows, groups, _modes(df, groups, chosen, fillers))
    filled = {f.name: f"coalesce({present(f)}, {fillers[f.name]})" for f in fields}
    return replaced(rows, filled, df.columns)


def _constant(field: T.StructField, value: Any) -> str:
    text, kind = str(value).removeprefix("value:"), field.dataType
    if value is None:
        raise UsageError(
            f"The value to fill {field.name!r} with is None. Give a value or a method."
        )
    try:
        literal = value_sql(text, field)
    except UsageError as error:
        raise UsageError(f"{error} Nor is it a method. {suggest(text, METHODS)}") from None
    if not _holds(kind, text):
        raise UsageError(
            f"The column {field.name!r} is {kind.simpleString()}, which cannot hold {text}."
        )
    return f"cast({literal} AS {kind.simpleString()})"


def _holds(kind: T.DataType, number: str) -> bool:
    """Whether a column of exact numbers can take `number` unchanged. Any other column can."""
    if isinstance(kind, T.IntegralType | T.DecimalType):
        try:
            pa.scalar(Decimal(number)).cast(to_arrow_type(kind))
        except (pa.ArrowException, ValueError):
            return False
    return True


def _rows_before(groups: Sequence[T.StructField], order: list[Column]) -> WindowSpec:
    """`next` looks back too, in reverse: a frame that runs to the end costs quadratic time."""
    ordered = Window.partitionBy(*(F.expr(present(field)) for field in groups)).orderBy(*order)
    return ordered.rowsBetween(Window.unboundedPreceding, Window.currentRow)


def _average(field: T.StructField, method: str, cells: int) -> str:
    value, kind = finite(field, f"The {method}"), field.dataType
    if isinstance(kind, T.LongType) and method == "mean":
        value = f"cast({value} AS decimal(19, 0))"  # a double would round large ones
    average = f"avg({value})" if method == "mean" else quantile_sql(value, "0.5", cells)
    if not isinstance(kind, FLOATING):
        # A median comes as a double, whose rounding must not take it beyond the values.
        rounded = (
            f"try_cast(round({average}, {getattr(kind, 'scale', 0)}) AS {kind.simpleString()})"
        )
        average = f"least(greatest({rounded}, min({value})), max({value}))"
    return f"cast({average} AS {kind.simpleString()})"


def _modes(
    df: DataFrame,
    groups: Sequence[T.StructField],
    fields: Sequence[T.StructField],
    names: Mapping[str, str],
) -> DataFrame:
    """The commonest value of each field, and of equally common ones the first as text."""
    keys = [f"key{at}" for at in range(len(groups))]
    texts = f"posexplode(array({', '.join(map(key_sql, fields))}))"
    long = df.selectExpr(*map(present, groups), texts).toDF(*keys, "field", "text")
    counts = long.where("text IS NOT NULL").groupBy(*keys, "field", "text").count()
    best = [
        from_key(
            F.expr(f"min(if(field = {at}, struct(-count, text), null)).text"),
            f.dataType.simpleString(),
        ).alias(names[f.name])
        for at, f in enumerate(fields)
    ]
    return counts.groupBy(keys).agg(*best)
