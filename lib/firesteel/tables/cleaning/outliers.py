"""Flagging values that lie far from the rest."""

from collections.abc import Sequence
from typing import Literal

from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.engine.columns import quoted
from firesteel.errors import UsageError, require_choice
from firesteel.tables.cleaning.groups import beside, finite, grouped, quantile_sql
from firesteel.tables.values import (
    fields_of,
    repeatable,
    require_new,
    spare_prefix,
    without_nan,
)

Method = Literal["iqr", "mad", "zscore"]

# Tukey's fences, Iglewicz and Hoaglin's modified z-score, and three sigma.
_USUAL_LIMITS = {"iqr": 1.5, "mad": 3.5, "zscore": 3.0}
# What makes the median and the mean absolute deviation estimate σ for normal data.
_MEDIAN_TO_SIGMA, _MEAN_TO_SIGMA = 1.482602, 1.253314


def flag_name(column: str) -> str:
    return f"{column}_outlier"


def flag_outliers(
    df: DataFrame,
    columns: str | Sequence[str],
    method: Method = "iqr",
    *,
    limit: float | None = None,
    by: str | Sequence[str] = (),
) -> DataFrame:
    """Add `NAME_outlier` for each of `columns`. It is null where the value is missing.

    A value is flagged if it is more than `limit` spreads out, within its group of `by`: beyond the
    quartiles for "iqr" (1.5), from the median for "mad" (3.5), from the mean for "zscore" (3).
    """
    require_choice("method", method, _USUAL_LIMITS)
    limit = _USUAL_LIMITS[method] if limit is None else float(limit)
    if not 0 < limit < float("inf"):
        raise UsageError(f"The outlier limit is {limit}. Give a number above 0.")
    fields, groups = fields_of(df, columns, "outlier column"), fields_of(df, by, "group column")
    if not fields:
        raise UsageError("No column is named. Give one or more to look for outliers in.")
    require_new(df, [flag_name(field.name) for field in fields])

    spare = spare_prefix(df.columns)
    values = {
        f"{spare}{at}": f"double({finite(f, 'Finding outliers')})" for at, f in enumerate(fields)
    }
    rows = _with_spreads(repeatable(df), groups, values, method)
    flags = [
        f"NOT {without_nan(field)} BETWEEN {name}[0] - {limit}D * {name}_spread "
        f"AND {name}[1] + {limit}D * {name}_spread AS {quoted(flag_name(field.name))}"
        for field, name in zip(fields, values, strict=True)
    ]
    return rows.selectExpr(*map(quoted, df.columns), *flags)


def _with_spreads(
    df: DataFrame, by: Sequence[T.StructField], values: dict[str, str], method: str
) -> DataFrame:
    """For each name in `values`, adds it as the ends of the middle, and `NAME_spread`."""
    cells = 0 if method == "zscore" else df.count() * len(values)
    statistics = {}
    for name, x in values.items():
        if method == "zscore":
            statistics[name] = f"array(avg({x}), avg({x}))"
            # Rounding can put the mean of equal values beside them.
            statistics[f"{name}_spread"] = f"greatest(stddev({x}), abs(avg({x})) * 1e-12)"
        elif method == "mad":
            statistics[name] = quantile_sql(x, "array(0.5, 0.5)", cells)
        else:
            statistics[name] = quartiles = quantile_sql(x, "array(0.25, 0.75)", cells)
            statistics[f"{name}_spread"] = f"{quartiles}[1] - {quartiles}[0]"
    rows = beside(df, by, grouped(df, by, statistics))
    if method != "mad":
        return rows
    spreads = {f"{name}_spread": _mad(f"abs({x} - {name}[0])", cells) for name, x in values.items()}
    return beside(rows, by, grouped(rows, by, spreads))


def _mad(deviation: str, cells: int) -> str:
    """Where most values are equal the median deviation is 0, and the mean one stands in."""
    median = quantile_sql(deviation, "0.5", cells)
    return f"if({median} > 0, {_MEDIAN_TO_SIGMA} * {median}, {_MEAN_TO_SIGMA} * avg({deviation}))"
