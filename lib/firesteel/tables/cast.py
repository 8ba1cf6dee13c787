"""Changing the types of columns without changing a value."""

from collections.abc import Mapping
from functools import lru_cache

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.engine.columns import quoted
from firesteel.engine.failures import spark_cause
from firesteel.errors import DataError, UsageError, suggest
from firesteel.tables.values import FLOATING, fields_of, present, replaced

_USUAL_TYPES = ("string", "boolean", "int", "bigint", "double", "decimal(9,2)", "date", "timestamp")
_ALIASES = {"text": "string", "str": "string", "bool": "boolean"}
_MOMENTS = (T.TimestampType, T.TimestampNTZType)
_DAY = "^ *[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}"
_NUMBER = "^ *[-+]?[0-9]*[.]?[0-9]*([eE][-+]?[0-9]+)? *$"


def cast(df: DataFrame, types: Mapping[str, str]) -> DataFrame:
    """`df` with the columns in `types` converted, in one step however many there are.

    Blank text becomes null. A value that would be lost, cut or rounded raises a DataError.
    """
    fields = fields_of(df, types, "column")
    values = {field.name: converted(field, parse_type(types[field.name])) for field in fields}
    try:
        result = replaced(df, values)
    except AnalysisException as error:
        raise UsageError(spark_cause(error)) from None
    # Spark compiles one long expression slowly, and many short ones quickly.
    lost = [
        f"if({values[field.name]} IS NULL, string({present(field)}), null) AS lost{at}"
        for at, field in enumerate(fields)
    ]
    faults = df.selectExpr(*lost).dropna("all").take(1) if fields else []
    for field, value in zip(fields, faults[0] if faults else (), strict=False):
        if value is not None:
            raise DataError(
                f"The column {field.name!r} holds {value[:80]!r}, which is not "
                f"{types[field.name]}. Choose another type, or set such rows aside with a rule."
            )
    return result


@lru_cache(maxsize=256)
def parse_type(spelling: str) -> T.DataType:
    try:
        kind = T._parse_datatype_string(_ALIASES.get(spelling.lower(), spelling))
    except AnalysisException:
        kind = T.NullType()
    if not isinstance(kind, T.AtomicType) or isinstance(kind, T.CharType | T.VarcharType):
        raise UsageError(f"{spelling!r} is not a plain type. {suggest(spelling, _USUAL_TYPES)}")
    return kind


def converted(field: T.StructField, kind: T.DataType) -> str:
    """SQL for the column as `kind`, and null wherever that would be another value."""
    name, source = quoted(field.name), field.dataType
    if source == kind:
        return name
    result = f"try_cast({name} AS {kind.simpleString()})"
    if isinstance(source, T.StringType):
        return _from_text(name, result, kind)
    if isinstance(kind, T.StringType) or (
        isinstance(kind, FLOATING) and isinstance(source, FLOATING)
    ):
        return result
    return f"if(try_cast({result} AS {source.simpleString()}) = {name}, {result}, null)"


def _from_text(name: str, result: str, kind: T.DataType) -> str:
    """Spark's casts are generous: `7D` is 7.0, `2024` is a day, and `1.239` becomes 1.24."""
    if isinstance(kind, FLOATING):
        exact = f"{name} RLIKE '{_NUMBER}'"
    elif isinstance(kind, T.DecimalType):
        exact = f"double({result}) = try_cast({name} AS double)"
    elif isinstance(kind, T.DateType):
        exact = f"{name} RLIKE '{_DAY}([ T]00:00(:00)?)? *$'"
    elif isinstance(kind, _MOMENTS):
        exact = f"{name} RLIKE '{_DAY}'"
    else:
        return result
    return f"if({exact}, {result}, null)"
