"""Stacking tables by column name. Spark's `union` goes by position."""

from functools import reduce
from typing import Literal

from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.engine.columns import quoted, require_columns
from firesteel.errors import UsageError, require_choice
from firesteel.tables.values import common_type


def union(
    *tables: DataFrame,
    missing: Literal["fail", "null"] = "fail",
    mixed: Literal["fail", "text"] = "fail",
) -> DataFrame:
    """The rows of all `tables`, with columns matched by name in any order and letter case.

    Types are widened where no value changes. `missing="null"` allows columns that some tables
    lack, and `mixed="text"` turns a column whose types cannot be reconciled into text.
    """
    require_choice("policy for missing columns", missing, ("fail", "null"))
    require_choice("policy for mixed types", mixed, ("fail", "text"))
    if not tables:
        raise UsageError("There is no table to stack. Give one or more.")
    schemas = [_by_name(table, number) for number, table in enumerate(tables, 1)]
    selected: list[list[str]] = [[] for _ in tables]
    for key in dict.fromkeys(key for schema in schemas for key in schema):
        fields = [schema.get(key) for schema in schemas]
        found = [field for field in fields if field]
        if len(found) < len(fields) and missing == "fail":
            raise UsageError(
                f"Table {fields.index(None) + 1} has no column {found[0].name!r}. "
                'Rename a column, or allow the gap with missing="null".'
            )
        kind = _type_for(found, mixed)
        for columns, field in zip(selected, fields, strict=True):
            columns.append(f"{_as_type(field, kind)} AS {quoted(found[0].name)}")
    aligned = [table.selectExpr(*each) for table, each in zip(tables, selected, strict=True)]
    return reduce(DataFrame.union, aligned)


def _by_name(table: DataFrame, number: int) -> dict[str, T.StructField]:
    require_columns(table, [])
    fields = {field.name.casefold(): field for field in table.schema}
    if len(fields) < len(table.columns):
        raise UsageError(f"Table {number} has two columns of one name. Rename one.")
    return fields


def _type_for(fields: list[T.StructField], mixed: str) -> T.DataType:
    kind = fields[0].dataType
    for field in fields[1:]:
        wider = common_type(kind, field.dataType)
        if wider is None and mixed == "fail":
            raise UsageError(
                f"The column {field.name!r} is {kind.simpleString()} in one table and "
                f"{field.dataType.simpleString()} in another, and converting could change values. "
                'Cast one of them, or keep both as text with mixed="text".'
            )
        kind = T.StringType() if wider is None else wider
    return kind


def _as_type(field: T.StructField | None, kind: T.DataType) -> str:
    if field is None:
        return "null"
    if field.dataType.simpleString() == kind.simpleString() or field.dataType == T.NullType():
        return quoted(field.name)
    return f"cast({quoted(field.name)} AS {kind.simpleString()})"
