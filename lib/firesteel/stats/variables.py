"""Columns as numbers or as labels, and choosing among the groups that labels make."""

from collections.abc import Iterable, Sequence
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import types as T

from firesteel.engine.columns import column, require_columns
from firesteel.errors import DataError, UsageError, suggest

Groups = Sequence[Any] | None

_GROUPS_SHOWN = 6


def type_of(df: DataFrame, name: str) -> T.DataType:
    require_columns(df, [name])
    return df.schema[name].dataType


def number_column(df: DataFrame, name: str) -> Column:
    kind = type_of(df, name)
    if not isinstance(kind, T.NumericType | T.BooleanType | T.NullType):
        raise UsageError(
            f"The column {name!r} holds {kind.simpleString()}, where numbers are needed. "
            "Cast it first, or use a test for categories, such as chi-squared."
        )
    return column(name).cast("double")


def label_column(df: DataFrame, name: str) -> Column:
    kind = type_of(df, name)
    if isinstance(kind, T.NumericType | T.BooleanType):
        return column(name)
    if isinstance(kind, T.AtomicType | T.NullType):
        return column(name).cast("string")  # so that a time is not moved to the driver's zone
    raise UsageError(
        f"The column {name!r} holds {kind.simpleString()}, where single values are needed. "
        "Select one of its parts as a column first."
    )


def require_roles(value: str, by: str | None, groups: Groups) -> None:
    if by is None and groups is not None:
        raise UsageError("groups needs by, the column whose values it names.")
    if by == value:
        raise UsageError(f"value and by are both {value!r}. Name two different columns.")


def label_text(label: Any) -> str:
    """As a command line would spell it."""
    if isinstance(label, bool):
        return str(label).lower()
    return str(label).removesuffix(".0") if isinstance(label, float) else str(label)


def chosen(found: Iterable[Any], wanted: Groups, by: str) -> list[Any]:
    """The labels that are `wanted`, in that order, or else all of them, sorted."""
    labels = sorted(found)
    if wanted is None:
        return labels
    if isinstance(wanted, str) or len(wanted) < 2:
        raise UsageError(f"groups is {wanted!r}. List two or more of the values of {by!r}.")
    picked = [matching(labels, one, by) for one in wanted]
    if len(set(picked)) < len(picked):
        raise UsageError(f"groups is {list(wanted)!r}. Name each group once.")
    return picked


def matching(labels: Sequence[Any], wanted: Any, name: str) -> Any:
    """The label that equals `wanted`, or that is spelt like it."""
    spellings = {label_text(label): label for label in labels}
    if wanted in labels:
        return labels[labels.index(wanted)]
    if label_text(wanted) in spellings:
        return spellings[label_text(wanted)]
    raise DataError(
        f"No usable row has {wanted!r} in {name!r}. {suggest(label_text(wanted), spellings)}"
    )


def require_groups(names: Sequence[str], by: str | None, method: str, two: bool) -> None:
    """Refuse one group, and more than two if `method` compares only `two`."""
    if by is None:
        raise UsageError(f"{method} compares groups. Name the column that holds them as by.")
    if len(names) < 2:
        raise DataError(
            f"{method} compares groups, but every usable row has {names[0]!r} in {by!r}. "
            "Check the column and the input's filters."
        )
    if two and len(names) > 2:
        shown = ", ".join(map(repr, names[:_GROUPS_SHOWN])) + ", ..." * (len(names) > _GROUPS_SHOWN)
        raise DataError(
            f"{method} compares two groups, but {by!r} has {len(names):,}: {shown}. "
            "Name two of them as groups, or use a test for several."
        )


def no_rows(*names: str | None) -> DataError:
    listed = " and ".join(repr(name) for name in names if name is not None)
    return DataError(f"No row has a value in {listed}. Check the input and its filters.")
