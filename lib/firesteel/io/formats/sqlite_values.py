"""Between SQLite's five kinds of value and Arrow's types.

A column's declared type is only a wish: any row may hold any kind. So a column is offered a list
of types, and gets the first that keeps every one of its values.
"""

import math
import re
from decimal import Decimal
from typing import Any

import pyarrow as pa

# Stands in the definition of a table that was written here, whose declared types are exact.
MARK = "/* written by Firesteel */"

_INSTANT, _LOCAL_TIME = pa.timestamp("us", "UTC"), pa.timestamp("us")
_WRITTEN = {
    "BOOLEAN": pa.bool_(),
    "TINYINT": pa.int8(),
    "SMALLINT": pa.int16(),
    "INT": pa.int32(),
    "BIGINT": pa.int64(),
    "FLOAT": pa.float32(),
    "DOUBLE": pa.float64(),
    "TEXT": pa.string(),
    "BLOB": pa.binary(),
    "DATE": pa.date32(),
    "TIMESTAMP_NTZ": _LOCAL_TIME,
    "TIMESTAMP": _INSTANT,
}
_DECLARED = {
    "BOOL": [pa.bool_()],
    "INT": [pa.int64()],
    "CHAR|CLOB|TEXT": [pa.string()],
    "BLOB": [pa.binary()],
    "REAL|FLOA|DOUB": [pa.float64()],
    "DATETIME|TIMESTAMP": [_LOCAL_TIME, _INSTANT],
    "DATE": [pa.date32(), _LOCAL_TIME, _INSTANT],
}
_DECIMAL = re.compile(r"(?:DECIMAL|NUMERIC)\w* ?\( ?(\d+) ?(?:, ?(\d+) ?)?\)")
_ANY = [pa.int64(), pa.float64(), pa.string(), pa.binary()]
_DIGITS_OF_A_DOUBLE = 15


def candidates(declared: str, is_written: bool = False) -> list[pa.DataType]:
    """The types that a column may have, in order of preference. The last holds anything."""
    declared = declared.upper()
    decimal = _DECIMAL.fullmatch(declared)
    if is_written and declared in _WRITTEN:
        wished = [_WRITTEN[declared]]
    elif decimal and int(decimal[2] or 0) <= int(decimal[1]) <= 38 and int(decimal[1]):
        wished = [pa.decimal128(int(decimal[1]), int(decimal[2] or 0))]
    else:
        wished = next(
            (types for words, types in _DECLARED.items() if re.search(words, declared)), []
        )
    if wished == [pa.binary()] and not is_written:
        return [pa.binary()]
    return list(dict.fromkeys(wished + _ANY))


def fitting(values: list[Any], types: list[pa.DataType]) -> list[pa.DataType]:
    """Those of `types` that keep all of `values`."""
    kinds = _kinds(values)
    return [type for type in types if _fits(values, kinds, type)]


def to_arrow(values: list[Any], type: pa.DataType) -> pa.Array:
    kinds = _kinds(values)
    if type == pa.string():
        texts = values if kinds <= {str} else [v if v is None else str(v) for v in values]
        return pa.array(texts, type)
    if type == pa.binary():
        return pa.array([v if v is None or isinstance(v, bytes) else str(v) for v in values], type)
    if str in kinds:  # importing a CSV file leaves empty texts for missing values
        values = [None if value == "" else value for value in values]
    if pa.types.is_temporal(type):
        return pa.array(values, pa.string()).cast(type)
    if pa.types.is_decimal(type):
        return pa.array([v if v is None else Decimal(str(v)) for v in values], type)
    if pa.types.is_floating(type) and str in kinds:
        values = [math.nan if value == "NaN" else value for value in values]
    return pa.array(values, pa.uint8()).cast(type) if type == pa.bool_() else pa.array(values, type)


def declaration(type: pa.DataType) -> str | None:
    """What a written column is declared as, if SQLite can hold it."""
    if pa.types.is_decimal(type):
        # Under any other name, SQLite would turn long numbers into doubles.
        name = "DECIMAL" if type.precision <= _DIGITS_OF_A_DOUBLE else "DECIMAL_TEXT"
        return f"{name}({type.precision},{type.scale})"
    return next((name for name, written in _WRITTEN.items() if written == type), None)


def from_arrow(values: pa.Array) -> list[Any]:
    type = values.type
    if pa.types.is_timestamp(type) and type.tz:
        values = values.cast(_INSTANT)
    if pa.types.is_temporal(type):
        return list(values.cast(pa.string()).to_pylist())
    if pa.types.is_decimal(type):
        spell = float if type.precision <= _DIGITS_OF_A_DOUBLE else "{:f}".format
        return [value if value is None else spell(value) for value in values.to_pylist()]
    if pa.types.is_floating(type):  # SQLite would store NaN as null
        return [value if value == value else "NaN" for value in values.to_pylist()]
    return list(values.to_pylist())


def _kinds(values: list[Any]) -> set[type]:
    return set(map(type, values)) - {type(None)}


def _fits(values: list[Any], kinds: set[type], type: pa.DataType) -> bool:
    if type == pa.binary() or not kinds:
        return True
    if bytes in kinds or type == pa.string():
        return bytes not in kinds
    if type == pa.bool_():
        return set(values) <= {0, 1, None, ""} and float not in kinds
    if pa.types.is_integer(type) and float in kinds:
        return False
    try:
        to_arrow(values, type)
    except (pa.ArrowException, ArithmeticError, TypeError):
        return False
    return True
