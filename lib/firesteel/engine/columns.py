"""Column names taken literally: Spark reads a dot as a struct field and a backtick as a quote."""

from collections.abc import Iterable
from os import PathLike

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from firesteel.errors import UsageError, suggest


def quoted(name: str) -> str:
    """`name` as a Spark SQL identifier."""
    return "`" + name.replace("`", "``") + "`"


def column(name: str) -> Column:
    """The top-level column that is called exactly `name`."""
    return F.col(quoted(name))


def require_columns(df: DataFrame, names: Iterable[str], role: str = "column") -> None:
    """Refuse any of `names` that `df` lacks. `role` says what it was for, as in "label column"."""
    if isinstance(df, str | PathLike):
        raise UsageError(f"This takes a DataFrame, not a path. Give firesteel.read({str(df)!r}).")
    if not isinstance(df, DataFrame):
        raise UsageError("This takes a Spark DataFrame. Make one with spark.createDataFrame(...).")
    present = df.columns
    for name in names:
        if not isinstance(name, str):
            raise UsageError(f"The {role} is given as {name!r}. Give one name, as text.")
        if name not in present:
            raise UsageError(f"The {role} {name!r} is not in the data. {suggest(name, present)}")


def unused_name(stem: str, taken: Iterable[str]) -> str:
    """`stem`, with underscores added until it differs from all of `taken` in any letter case."""
    folded = {name.casefold() for name in taken}
    while stem.casefold() in folded:
        stem += "_"
    return stem
