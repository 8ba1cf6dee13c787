"""The option `types`, for an input whose columns have types of their own."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from firesteel.engine.columns import column, quoted
from firesteel.errors import DataError
from firesteel.io.inputs import Source
from firesteel.io.rejects import all_rejects

_SHOWN = 120


def retyped(source: Source, types: dict[str, str], name: str, *, rejects: bool) -> Source:
    """A value that its new type would change or lose makes its row a bad one."""
    data = source.data
    changes = {n: (old, types[n]) for n, old in data.dtypes if types.get(n, old) != old}
    if not changes:
        return source
    reason = F.coalesce(*(_objection(name, *change) for name, change in changes.items()))
    bad = data.where(reason.isNotNull()).select(
        F.lit(name).alias("file"),
        F.lit(None).cast("bigint").alias("line"),
        F.to_json(F.struct("*")).alias("raw"),
        reason.alias("reason"),
    )
    count, example = bad.agg(F.count("*"), F.min("reason")).collect()[0]
    if count and (not rejects or count == source.rows):
        raise DataError(f"{name}: {example} To set bad rows aside, set `on_bad_rows` to reject.")
    casts = {name: F.expr(_cast(quoted(name), new)) for name, (_, new) in changes.items()}
    if not count:
        return source._replace(data=data.withColumns(casts))
    return source._replace(
        data=data.where(reason.isNull()).withColumns(casts),
        rows=source.rows - count,
        rejects=all_rejects([source.rejects, bad]),
        rejected=source.rejected + count,
    )


def _objection(name: str, old: str, new: str) -> Column:
    """Null for a value that comes back the same from its new type. Text need only be readable."""
    values, cast = column(name), _cast(quoted(name), new)
    if new == "string":
        return F.lit(None).cast("string")
    if old == "string":
        is_kept = F.expr(cast).isNotNull()
        if new.startswith("decimal"):  # which Spark would round
            is_kept &= F.expr(f"{cast} = {_cast(quoted(name), 'decimal(38,18)')}")
    else:
        is_kept = F.expr(f"{quoted(name)} = {_cast(cast, old)}")
    shown = F.substring(values.cast("string"), 1, _SHOWN)
    cause = F.concat(F.lit("'"), shown, F.lit(f"' in the column {name!r} cannot be read as {new}."))
    return F.when(values.isNotNull() & ~is_kept.eqNullSafe(True), cause)


def _cast(expression: str, type: str) -> str:
    return f"try_cast({expression} as {type})"
