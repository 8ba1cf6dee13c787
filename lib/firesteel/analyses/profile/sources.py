"""Columns of any type as the numbers, times and text that the kernels take."""

from collections.abc import Sequence
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.analyses.details.describe import Kind

_LONG_DIGITS, _DOUBLE_DIGITS = 18, 15
_KINDS: dict[Kind, tuple[type, ...]] = {
    "number": (T.NumericType,),
    "time": (T.DateType, T.TimestampType, T.TimestampNTZType),
    "text": (T.StringType, T.CharType, T.VarcharType),
    "boolean": (T.BooleanType,),
}


class Source(NamedTuple):
    """A column to profile, and where the second data set has it."""

    field: T.StructField
    twin: int | None = None
    real: bool = False  # numbers that cross as doubles, because either side has fractions

    @property
    def kind(self) -> Kind:
        return kind_of(self.field)

    @property
    def is_rounded(self) -> bool:
        """Whether two of its values may become the same double."""
        return self.real and getattr(self.field.dataType, "precision", 0) > _DOUBLE_DIGITS


def kind_of(field: T.StructField) -> Kind:
    return next((k for k, types in _KINDS.items() if isinstance(field.dataType, types)), "other")


def sources_of(df: DataFrame, against: DataFrame | None) -> list[Source]:
    """Columns are twins if they are of one kind and have one name, in any letter case."""
    others = [] if against is None else against.schema.fields
    exact = {field.name: at for at, field in enumerate(others)}
    folded = {field.name.casefold(): at for at, field in enumerate(others)}

    def source(field: T.StructField) -> Source:
        twin = exact.get(field.name, folded.get(field.name.casefold()))
        if twin is None or kind_of(others[twin]) != kind_of(field):
            return Source(field, None, _has_fractions(field))
        return Source(field, twin, _has_fractions(field) or _has_fractions(others[twin]))

    return [source(field) for field in df.schema.fields]


def own_rows(df: DataFrame, sources: Sequence[Source]) -> DataFrame:
    """A column for each source. Any after those are there only to tell rows apart."""
    columns = [_sql(at, source.field, source.real) for at, source in enumerate(sources)]
    return _select(
        df, columns + [f"xxhash64(c{at})" for at, s in enumerate(sources) if s.is_rounded]
    )


def twin_rows(against: DataFrame, sources: Sequence[Source]) -> DataFrame:
    """A column for each source that has a twin."""
    fields = against.schema.fields
    return _select(
        against, [_sql(s.twin, fields[s.twin], s.real) for s in sources if s.twin is not None]
    )


def _select(df: DataFrame, expressions: list[str]) -> DataFrame:
    """Columns go by position, since a join can leave two with one name."""
    numbered = df.toDF(*(f"c{at}" for at in range(len(df.columns))))
    return numbered.selectExpr(*(f"{sql} as c{at}" for at, sql in enumerate(expressions)))


def _has_fractions(field: T.StructField) -> bool:
    if isinstance(kind := field.dataType, T.DecimalType):
        return kind.scale > 0 or kind.precision > _LONG_DIGITS
    return isinstance(kind, T.FractionalType)


def _sql(at: int, field: T.StructField, real: bool) -> str:
    name, kind = f"c{at}", field.dataType
    if real:
        return f"nanvl(cast({name} as double), null)"
    if isinstance(kind, T.DecimalType):
        return f"cast({name} as bigint)"
    if kind_of(field) in ("number", "time"):
        return name
    if isinstance(kind, T.ArrayType | T.MapType | T.StructType):
        return f"to_json({name}, map('timestampFormat', \"yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX\"))"
    return f"hex({name})" if isinstance(kind, T.BinaryType) else f"cast({name} as string)"
