"""Labels, categories and ids of any plain type as text, and back."""

import json
import re
from typing import Any

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.engine.columns import quoted
from firesteel.errors import UsageError

_ID_NAME = re.compile(
    r"(?:^|[\W_])(?i:id)$|[a-z](?:Id|ID)$"
    r"|^(?i:index|idx|row[ _]?(?:no|num|number|names)|unnamed: \d+|__index_level_\d+__)$"
)


def key_sql(field: T.StructField) -> str:
    """SQL for the column as text that means the same in every session. Blank and NaN are null.

    1, 1.0 and 1.00 give one key, since two files may type the same column differently.
    """
    name, kind = quoted(field.name), field.dataType
    if isinstance(kind, T.FractionalType):
        return f"nullif(regexp_replace(cast({name} as string), '[.]0+$', ''), 'NaN')"
    if isinstance(kind, T.TimestampType):
        return f"cast(unix_micros({name}) as string)"
    if isinstance(kind, T.BinaryType):
        return f"hex({name})"
    if isinstance(kind, T.AtomicType | T.NullType):
        return f"if(trim(cast({name} as string)) = '', null, cast({name} as string))"
    raise UsageError(
        f"The column {field.name!r} holds {kind.simpleString()}, where single values are needed. "
        "Select one of its parts as a column first."
    )


def to_key(field: T.StructField) -> Column:
    return F.expr(key_sql(field))


def from_key(key: Column, type_name: str) -> Column:
    """The value that gave `key`, in a column whose `simpleString` type was `type_name`."""
    if type_name == "timestamp":
        return F.timestamp_micros(key.cast("long"))
    return F.unhex(key) if type_name == "binary" else key.cast(type_name)


def constant(value: Any, type_name: str) -> Column:
    """A list or dict as a literal, in one call to the JVM however long it is."""
    return F.from_json(F.lit(json.dumps(value)), type_name)


def is_numbered_id(field: T.StructField) -> bool:
    """Whether whole numbers are names rather than amounts, as in `store_id` or `index`."""
    return isinstance(field.dataType, T.IntegralType) and bool(_ID_NAME.search(field.name))
