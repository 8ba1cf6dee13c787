"""What least squares and logistic regression share: their terms, checks and results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pyspark.ml.functions import vector_to_array
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.engine.columns import column
from firesteel.errors import DataError, UsageError
from firesteel.kernels.statistics.design import Variable
from firesteel.kernels.statistics.factors import Factor
from firesteel.stats.counts import counted
from firesteel.stats.question import Question
from firesteel.stats.results import Interval, Outcome
from firesteel.stats.variables import label_column, no_rows, number_column, type_of

INTERCEPT = "(intercept)"

_MOST_TERMS = 1000


class Coefficient(NamedTuple):
    estimate: float
    standard_error: float
    statistic: float
    p_value: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class Regression(Outcome):
    """The test is of the whole model, against one with no features."""

    coefficients: dict[str, Coefficient]
    r2: float
    """McFadden's for logistic regression."""
    adjusted_r2: float
    residual_sd: float | None = None
    log_likelihood: float

    def __str__(self) -> str:
        width = max(map(len, self.coefficients))
        header = " " * width + "".join(f"{name:>15}" for name in Coefficient._fields[:4])
        rows = [
            name.ljust(width) + "".join(f"{cell:15.6g}" for cell in one[:4])
            for name, one in self.coefficients.items()
        ]
        return "\n".join([super().__str__(), header, *rows])


class Terms(NamedTuple):
    columns: list[Column]
    variables: list[Variable]
    names: list[str]

    @property
    def growth(self) -> int:
        """How many times larger the indicators make a matrix than its table."""
        return 1 + sum(len(one.levels) for one in self.variables) // len(self.variables)

    def with_outcome(self, df: DataFrame, outcome: Column) -> DataFrame:
        columns = [*self.columns, outcome]
        return df.select([one.alias(f"column{place}") for place, one in enumerate(columns)])


def terms_of(df: DataFrame, label: str, features: str | Sequence[str] | None) -> Terms:
    """Numbers as they are, vectors by element, and text as an indicator of each later level."""
    type_of(df, label)
    others = [name for name in df.columns if name != label]
    names = others if features is None else [features] if isinstance(features, str) else features
    if not names or label in names or len(set(names)) < len(names):
        raise UsageError(f"features must name one or more columns, each once, and not {label!r}.")
    terms = Terms([], [], [])
    for name in names:
        selected, variable = _variable(df, name)
        terms.columns.append(selected)
        terms.variables.append(variable)
        parts = variable.levels[1:] or range(variable.width)
        terms.names.extend([f"{name}[{part}]" for part in parts] or [name])
        if len(terms.names) > _MOST_TERMS:
            raise DataError(
                f"With {name!r} the model would have {len(terms.names):,} terms, and at most "
                f"{_MOST_TERMS:,} are fitted. Name fewer features, and no ids or free text."
            )
    return terms


def _variable(df: DataFrame, name: str) -> tuple[Column, Variable]:
    kind = type_of(df, name)
    if isinstance(kind, T.StringType):
        counts = counted(df, name)
        counts.require_spread("A regression")
        return label_column(df, name), Variable(name, levels=counts.levels)
    if isinstance(kind, VectorUDT):
        arrays = F.when(column(name).isNotNull(), vector_to_array(column(name)))
    elif isinstance(kind, T.ArrayType) and isinstance(kind.elementType, T.NumericType):
        arrays = column(name).cast("array<double>")
    else:
        return number_column(df, name), Variable(name)
    first = df.where(column(name).isNotNull()).select(F.size(arrays)).first()
    if not first or not first[0]:
        raise no_rows(name)
    return arrays, Variable(name, width=first[0])


def require_fit(factor: Factor, r: np.ndarray, names: Sequence[str], intercept: bool) -> None:
    """Refuse too few rows, and a term that the earlier ones determine. `r` is the model's own."""
    if factor.n <= len(names) + intercept:
        raise DataError(
            f"{factor.n:,} of the {factor.rows:,} rows have every column, too few for "
            f"{len(names) + intercept:,} coefficients. Name fewer features, or fill missing values."
        )
    noise = 1e-12 * np.linalg.norm(r, axis=0) + 1e-15 * np.abs(factor.means) * factor.n**0.5
    for name, new_part, rounding in zip(names, np.abs(np.diag(r)), noise, strict=False):
        if new_part <= rounding:
            raise DataError(
                f"The term {name!r} is constant, or follows from the terms before it, so its "
                "coefficient has no one value. Leave it out of features."
            )


def coefficients(
    names: Sequence[str], estimates: np.ndarray, errors: np.ndarray, law: Any, question: Question
) -> dict[str, Coefficient]:
    with np.errstate(divide="ignore", invalid="ignore"):  # a perfect fit has no error
        statistics = np.where(estimates == 0, 0, estimates / errors)
    figures = zip(names, estimates.tolist(), errors.tolist(), statistics.tolist(), strict=True)
    return {
        name: Coefficient(b, error, t, question.p_value(t, law), question.around(b, error, law))
        for name, b, error, t in figures
    }
