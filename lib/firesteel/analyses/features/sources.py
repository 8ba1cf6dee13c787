"""Which columns a model learns from, and how each is read."""

from collections import Counter
from collections.abc import Mapping, Sequence

from pydantic import BaseModel
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.analyses.details.features import Kind
from firesteel.analyses.options import Names, listed
from firesteel.engine.columns import column, quoted, require_columns
from firesteel.engine.vectors import vector_parts
from firesteel.errors import DataError, UsageError, suggest
from firesteel.tables.keys import is_numbered_id, key_sql

_CODES = {"string", "tinyint", "smallint", "int", "bigint"}


class Source(BaseModel, frozen=True):
    """A column as it was in the training rows."""

    column: str
    kind: Kind
    type: str

    def accepts(self, field: T.StructField) -> bool:
        given = field.dataType.simpleString()
        if self.kind == "category":
            return given == self.type or {given, self.type} <= _CODES
        return given == "string" if self.kind == "text" else _natural_kind(field) == self.kind

    def sql(self, field: T.StructField) -> str:
        """A category or a text as a string, or a number or a date as a finite double, or null.

        A column of the wrong type is null throughout, or `require_sources` would have refused it.
        """
        if self.kind in ("category", "text"):
            return key_sql(field) if self.accepts(field) else "cast(null as string)"
        if not self.accepts(field):
            return "cast(null as double)"
        return _days_sql(field) if self.kind == "date" else finite_sql(field.name)


def finite_sql(name: str) -> str:
    """A numeric column as a finite double, or null."""
    number = f"cast({quoted(name)} as double)"
    return f"if(abs({number}) < double('inf'), {number}, null)"  # NaN ranks above infinity


def choose_sources(
    df: DataFrame, text: Names, features: Names | None, exclude: Names, reserved: Sequence[str] = ()
) -> tuple[list[Source], list[str]]:
    """The columns to encode, and findings on those that cannot be. `reserved` have other roles."""
    texts, chosen, excluded = listed(text), listed(features), listed(exclude)
    require_columns(df, texts, "text column")
    _require_distinct_names(df)
    require_columns(df, chosen, "feature column")
    require_columns(df, excluded, "excluded column")
    for name in {*texts, *chosen} & {*excluded, *reserved}:
        role = "excluded" if name in excluded else "the label or the group"
        raise UsageError(f"The column {name!r} cannot be a feature and also {role}. Choose one.")

    wanted = {*texts, *(df.columns if features is None else chosen)} - {*excluded, *reserved}
    sources, findings = [], []
    for field in (field for field in df.schema if field.name in wanted):
        kind, type_name = _kind(field, field.name in texts), field.dataType.simpleString()
        if kind:
            sources.append(Source(column=field.name, kind=kind, type=type_name))
        elif field.name in chosen:
            raise UsageError(
                f"The feature column {field.name!r} holds {type_name}, which cannot be encoded. "
                "Turn it into numbers, text or dates first."
            )
        else:
            findings.append(f"Left out {field.name!r}: {type_name} cannot be encoded.")
    if not sources:
        raise UsageError("No column is left to learn from. Check features, text and exclude.")
    return sources, findings


def require_sources(df: DataFrame, sources: Sequence[Source]) -> None:
    """Name every column that is missing, or whose type no longer fits."""
    _require_distinct_names(df)
    fields = {field.name: field for field in df.schema}
    problems = [
        f"The model needs the column {source.column!r}, which is not in the data. "
        + suggest(source.column, fields)
        for source in sources
        if source.column not in fields
    ]
    retyped = [s for s in sources if s.column in fields and not s.accepts(fields[s.column])]
    if retyped:  # a reader cannot know the type of an empty column, so that is no mistake
        counts = df.select([F.count(column(source.column)) for source in retyped]).collect()[0]
        problems += [
            f"The column {source.column!r} holds {fields[source.column].dataType.simpleString()}, "
            f"but held {source.type} in the training rows. Read or cast it as {source.type}."
            for source, values in zip(retyped, counts, strict=True)
            if values or source.kind == "vector"
        ]
    if problems:
        raise DataError("\n".join(problems))


def require_sizes(df: DataFrame, sizes: Mapping[str, int]) -> None:
    """Refuse vectors whose size is not the one that their column had in training."""
    if not sizes:
        return
    found = ((vector_parts(df, name)[0], size) for name, size in sizes.items())
    others = df.select([F.max(F.when(own != size, own)) for own, size in found]).collect()[0]
    for (name, size), other in zip(sizes.items(), others, strict=True):
        if other is not None:
            raise DataError(
                f"The column {name!r} has vectors of size {other:,}, but of size {size:,} in the "
                "training rows. Build them in the same way."
            )


def vector_struct(df: DataFrame, name: str, size: int) -> Column:
    """The parts that `to_matrix` reads, with zero for whatever is missing."""
    own_size, indices, values = vector_parts(df, name)
    filled = F.transform(values, lambda x: F.when(F.abs(x) < float("inf"), x).otherwise(0.0))
    return F.struct(
        F.coalesce(own_size, F.lit(size)).alias("size"),
        indices,
        F.coalesce(filled, F.array().cast("array<double>")).alias("values"),
    )


def _require_distinct_names(df: DataFrame) -> None:
    counts = Counter(name.lower() for name in df.columns)
    for name in (name for name in df.columns if counts[name.lower()] > 1):
        raise DataError(f"Several columns are called {name!r}, in some letter case. Rename them.")


def _kind(field: T.StructField, named_as_text: bool) -> Kind | None:
    if not named_as_text:
        return "category" if is_numbered_id(field) else _natural_kind(field)
    if not isinstance(field.dataType, T.StringType):
        raise UsageError(
            f"The text column {field.name!r} holds {field.dataType.simpleString()}, not text. "
            "Name only columns of words."
        )
    return "text"


def _natural_kind(field: T.StructField) -> Kind | None:
    match field.dataType:
        case T.NumericType():
            return "number"
        case T.StringType() | T.BooleanType():
            return "category"
        case T.DateType() | T.TimestampType() | T.TimestampNTZType():
            return "date"
        case VectorUDT() | T.ArrayType(elementType=T.NumericType()):
            return "vector"
    return None


def _days_sql(field: T.StructField) -> str:
    """Days since 1970. Instants count in UTC, so that the session's time zone has no say."""
    name = quoted(field.name)
    if isinstance(field.dataType, T.TimestampType):
        return f"unix_seconds({name}) / 86400d"
    if isinstance(field.dataType, T.DateType):
        return f"cast(unix_date({name}) as double)"
    seconds = f"3600 * hour({name}) + 60 * minute({name}) + second({name})"
    return f"unix_date(cast({name} as date)) + ({seconds}) / 86400d"
