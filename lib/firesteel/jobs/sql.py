import re
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, TypeAdapter, ValidationError

import firesteel as fs
from firesteel.analyses.result import Result
from firesteel.errors import UsageError, suggest
from firesteel.jobs.inputs import Inputs
from firesteel.jobs.options import Name, Tables

_PARAMETER_TYPES = {
    "string": str,
    "int": int,
    "decimal": Decimal,
    "double": float,
    "boolean": bool,
    "date": date,
    "timestamp": datetime,
}
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,18})?")


def _bound(key: str, text: str) -> tuple[str, Any]:
    """A value is a number if it is written as one, so 00420 is text, unless its key has a type."""
    name, _, kind = key.partition(":")
    if not (name.isascii() and name.isidentifier()):
        raise ValueError(f"write NAME=VALUE, with a name of letters, digits and _, not {name!r}")
    if not kind:
        kind = (
            "string" if not _PLAIN_NUMBER.fullmatch(text) else "decimal" if "." in text else "int"
        )
    if kind not in _PARAMETER_TYPES:
        raise ValueError(f"{kind!r} is not a type. {suggest(kind, _PARAMETER_TYPES)}")
    try:
        value: Any = TypeAdapter(_PARAMETER_TYPES[kind]).validate_python(text)
    except ValidationError:
        raise ValueError(f"{text!r} is not a value of type {kind}") from None
    return name, value


def _bindable(params: dict[str, str]) -> dict[str, str]:
    if len(dict(map(_bound, params, params.values()))) < len(params):
        raise ValueError("a name is given twice")
    return params


def sql(
    inputs: Inputs,
    query: Name,
    *,
    table: Tables = {},  # noqa: B006
    param: Annotated[dict[str, str], AfterValidator(_bindable)] = {},  # noqa: B006
    as_written: bool = False,
) -> Result:
    """Run a Spark SQL query over named files and the catalog.

    Args:
        query: One Spark SQL query. If it opens with a comment, put it last, after `--`.
        table: A table for the query, as NAME=PATH.
        param: The value of `:NAME` in the query, as NAME=VALUE or NAME:TYPE=VALUE.
        as_written: Keep SQL's own NOT IN, and skip the checks on join keys and unions.
    """
    from pyspark.sql import functions as F

    tables = {name: inputs.table(source) for name, source in table.items()}
    # Python would place a time without a zone on the host's clock, and the query on the session's.
    values = {
        name: F.expr(f"timestamp'{value}'") if isinstance(value, datetime) else value
        for name, value in map(_bound, param, param.values())
    }
    data = fs.sql(query, tables, values, as_written=as_written)
    _require_distinct(data.columns)
    return Result(job="sql", metrics={}, data=data)


def _require_distinct(columns: list[str]) -> None:
    seen = set()
    for name in columns:
        if name.lower() in seen:
            raise UsageError(f"The result has two columns called {name!r}. Rename one with AS.")
        seen.add(name.lower())
