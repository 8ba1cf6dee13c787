"""Pieces of SQL about values. Text costs no calls to the JVM, so wide tables stay quick."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal

from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.engine.columns import quoted, require_columns
from firesteel.errors import UsageError

FLOATING = (T.FloatType, T.DoubleType)
_DIGITS: dict[T.DataType, int] = {
    T.ByteType(): 3,
    T.ShortType(): 5,
    T.IntegerType(): 10,
    T.LongType(): 19,
}
_MOST_DIGITS, _DOUBLE_DIGITS = 38, 15


def names_of(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def fields_of(df: DataFrame, names: str | Iterable[str], role: str) -> list[T.StructField]:
    wanted = names_of(names)
    require_columns(df, wanted, role)
    by_name = {field.name: field for field in df.schema}
    return [by_name[name] for name in wanted]


def require_new(df: DataFrame, names: Iterable[str]) -> None:
    taken = {name.casefold() for name in df.columns}
    for name in names:
        if name.casefold() in taken:
            raise UsageError(f"The data already has a column {name!r}. Rename or drop it first.")


def text_sql(text: str) -> str:
    """A literal that no quote or backslash in `text`, and no session setting, can change."""
    return f"string(X'{text.encode().hex()}')"


def without_nan(field: T.StructField) -> str:
    """Spark takes NaN for the largest number, and equal to itself. It is a missing value."""
    name = quoted(field.name)
    return f"if(isnan({name}), null, {name})" if isinstance(field.dataType, FLOATING) else name


def present(field: T.StructField) -> str:
    """The column, with null for every kind of missing value: null, NaN and blank text."""
    name = quoted(field.name)
    if isinstance(field.dataType, T.StringType):
        return f"if(trim({name}) = '', null, {name})"
    return without_nan(field)


def replaced(df: DataFrame, values: Mapping[str, str], names: Sequence[str] = ()) -> DataFrame:
    """The columns `names`, or all of them, with the SQL in `values` in place of some."""
    return df.selectExpr(
        *(
            f"{values[name]} AS {quoted(name)}" if name in values else quoted(name)
            for name in names or df.columns
        )
    )


def common_type(one: T.DataType, other: T.DataType) -> T.DataType | None:
    """A type in which unequal values of these two stay unequal, if there is one."""
    if one.simpleString() == other.simpleString() or isinstance(other, T.NullType):
        return one
    if isinstance(one, T.NullType):
        return other
    if not isinstance(one, T.NumericType) or not isinstance(other, T.NumericType):
        return None
    if one in _DIGITS and other in _DIGITS:
        return max(one, other, key=_DIGITS.__getitem__)
    exact = [_digits(kind) for kind in (one, other) if not isinstance(kind, FLOATING)]
    if len(exact) < 2:
        return T.DoubleType() if all(sum(each) <= _DOUBLE_DIGITS for each in exact) else None
    whole, scale = map(max, *exact)
    return T.DecimalType(whole + scale, scale) if whole + scale <= _MOST_DIGITS else None


def _digits(kind: T.DataType) -> tuple[int, int]:
    """Before and after the decimal point."""
    if isinstance(kind, T.DecimalType):
        return kind.precision - kind.scale, kind.scale
    return _DIGITS[kind], 0


def value_sql(text: str, field: T.StructField) -> str:
    """`text` as a literal to compare with the column, or a UsageError if it cannot be one."""
    kind = field.dataType
    try:
        if isinstance(kind, T.StringType):
            return text_sql(text)
        if isinstance(kind, T.NumericType) and Decimal(text).is_finite():
            floating = isinstance(kind, FLOATING) or abs(Decimal(text).adjusted()) > 20
            exact = f"{Decimal(text):f}"
            return (
                f"{'float' if kind == T.FloatType() else 'double'}('{exact}')"
                if floating
                else exact
            )
        if isinstance(kind, T.BooleanType) and text.lower() in ("true", "false"):
            return text
        if isinstance(kind, T.DateType):
            return f"date'{date.fromisoformat(text)}'"
        if isinstance(kind, T.TimestampType | T.TimestampNTZType):
            return f"cast('{datetime.fromisoformat(text)}' AS {kind.simpleString()})"
    except (ValueError, ArithmeticError):
        pass
    raise UsageError(
        f"{text!r} is not a value for the column {field.name!r}, which is {kind.simpleString()}."
    )


def repeatable(df: DataFrame) -> DataFrame:
    """`df`, computed once and kept if it could give other rows each time, as with `rand()`."""
    return df if df._jdf.queryExecution().analyzed().deterministic() else df.localCheckpoint()


def spare_prefix(taken: Iterable[str]) -> str:
    """A start for the names of working columns, which none of `taken` has."""
    longest = max((len(name) - len(name.lstrip("_")) for name in taken), default=0)
    return "_" * (longest + 1) + "fs"
