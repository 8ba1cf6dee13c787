"""Least squares by a distributed QR, in one pass."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from pyspark.sql import DataFrame
from scipy import stats
from scipy.linalg import solve_triangular

from firesteel.engine.passes import fold
from firesteel.errors import DataError
from firesteel.kernels.significance import Alternative
from firesteel.kernels.statistics.design import Variable, table_factor
from firesteel.kernels.statistics.factors import Factor
from firesteel.stats.question import CONFIDENCE, Question
from firesteel.stats.regression import INTERCEPT, Regression, coefficients, require_fit, terms_of
from firesteel.stats.variables import number_column

_TABLE_BYTES = 4 << 20


def least_squares(
    df: DataFrame,
    label: str,
    features: str | Sequence[str] | None = None,
    *,
    intercept: bool = True,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Regression:
    """Fit `label` on `features`, or on every other column. The statistic is F.

    `alternative` applies to each coefficient's t-test.
    """
    question = Question(alternative, confidence)
    terms = terms_of(df, label, features)
    rows = terms.with_outcome(df, number_column(df, label))
    kernel = partial(table_factor, variables=[*terms.variables, Variable(label)])
    factor = fold(rows, kernel, Factor.merged, table_bytes=_TABLE_BYTES // terms.growth)
    return regression_of(factor, label, terms.names, intercept, question)


def regression_of(
    factor: Factor, label: str, names: list[str], intercept: bool, question: Question
) -> Regression:
    r = factor.r if intercept else factor.uncentered()
    require_fit(factor, r, names, intercept)
    # With R = [[Rx, z], [0, e]]: Rx b = z, and the explained and residual squares are z'z and e².
    explained, residual = float(r[:-1, -1] @ r[:-1, -1]), float(r[-1, -1] ** 2)
    if not explained + residual:
        raise DataError(
            f"{label!r} never varies, so there is nothing to explain. Check the column."
        )
    n, width, freedom = factor.n, len(names), factor.n - len(names) - intercept
    sd, r2 = (residual / freedom) ** 0.5, explained / (explained + residual)
    f = explained / width / sd**2 if sd else np.inf
    estimates, errors = _solve(factor, r, intercept)
    return Regression(
        method="Least squares",
        statistic=f,
        p_value=float(stats.f.sf(f, width, freedom)),
        degrees_of_freedom=(width, freedom),
        effect_name="R²",
        effect_size=r2,
        estimate_name="the share of its variance that they explain",
        estimate=r2,
        interval=Question(confidence=question.confidence).explained_share(f, width, freedom),
        confidence=question.confidence,
        alternative=question.alternative,
        rows_used=n,
        rows_left_out=factor.rows - n,
        claim=f"the features help to predict {label!r}",
        coefficients=coefficients(
            [INTERCEPT] * intercept + names, estimates, errors * sd, stats.t(freedom), question
        ),
        r2=r2,
        adjusted_r2=1 - (1 - r2) * (n - intercept) / freedom,
        residual_sd=sd,
        log_likelihood=float(-n / 2 * (np.log(2 * np.pi * residual / n) + 1)) if sd else np.inf,
    )


def _solve(factor: Factor, r: np.ndarray, intercept: bool) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, and their standard errors if the residuals' were 1."""
    triangle = r[:-1, :-1]
    slopes = solve_triangular(triangle, r[:-1, -1])
    errors = np.linalg.norm(solve_triangular(triangle, np.eye(len(triangle))), axis=1)
    if not intercept:
        return slopes, errors
    means = factor.means
    leverage = solve_triangular(triangle, means[:-1], trans="T")
    error = (1 / factor.n + leverage @ leverage) ** 0.5
    return np.r_[means[-1] - means[:-1] @ slopes, slopes], np.r_[error, errors]
