"""An order of rows that the user states, and that does not depend on the partitioning."""

import re
from collections.abc import Mapping, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from firesteel.errors import UsageError
from firesteel.tables.cast import converted, parse_type
from firesteel.tables.copies import fingerprint
from firesteel.tables.values import fields_of, names_of, present

_DIRECTED = re.compile(r"(.+?)[ :](asc|desc)", re.IGNORECASE | re.DOTALL)


def ordering(
    df: DataFrame,
    order: str | Sequence[str],
    backwards: bool = False,
    types: Mapping[str, str] | None = None,
) -> list[Column]:
    """For terms such as "day" or "day desc". Missing values come last, and content breaks ties.

    A column in `types` is ordered as that type, and values that do not fit it count as missing.
    """
    terms = []
    for term in names_of(order):
        directed = None if term in df.columns else _DIRECTED.fullmatch(term)
        name, direction = directed.groups() if directed else (term, "asc")
        [field] = fields_of(df, name, "order column")
        if "map<" in field.dataType.simpleString():
            raise UsageError(f"Rows cannot be ordered by {name!r}, which holds a map.")
        kind = parse_type(types[name]) if types and name in types else field.dataType
        value = present(field) if kind == field.dataType else converted(field, kind)
        terms.append((value, direction.lower() == "desc"))
    if not terms:
        raise UsageError(
            'State an order, such as "day" or "updated desc". Rows have none of their own.'
        )
    keys = [*((F.expr(sql), down) for sql, down in terms), (fingerprint(df.schema.fields), False)]
    if backwards:
        return [key.asc_nulls_first() if down else key.desc_nulls_first() for key, down in keys]
    return [key.desc_nulls_last() if down else key.asc_nulls_last() for key, down in keys]
