"""Logistic regression without a penalty, with standard errors, by Newton's method."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy import stats
from scipy.linalg import solve_triangular
from scipy.special import logit, xlogy

from firesteel.engine import resident
from firesteel.engine.blocks import Passes
from firesteel.engine.workspace import Workspace
from firesteel.errors import DataError
from firesteel.kernels.significance import Alternative
from firesteel.kernels.statistics import design
from firesteel.kernels.statistics.design import Curvature, Variable
from firesteel.kernels.statistics.factors import Factor
from firesteel.stats.counts import counted
from firesteel.stats.question import CONFIDENCE, Question
from firesteel.stats.regression import INTERCEPT, Regression, coefficients, require_fit, terms_of
from firesteel.stats.variables import label_column, label_text

_BLOCK_BYTES = 16 << 20
_MOST_STEPS = 30
_TOLERANCE = 1e-10


def logistic_regression(
    df: DataFrame,
    label: str,
    features: str | Sequence[str] | None = None,
    *,
    positive: Any = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Regression:
    """Fit the log-odds that `label` is `positive`. The statistic is the likelihood ratio's.

    `alternative` applies to each coefficient's Wald test.
    """
    question = Question(alternative, confidence)
    terms = terms_of(df, label, features)
    counts = counted(df, label)
    counts.require_spread("Logistic regression")
    level, _ = counts.positive(positive, "Logistic regression")
    labels = label_column(df, label)
    rows = terms.with_outcome(
        df, F.when(labels.isin(counts.levels), labels == level).cast("double")
    )
    to_block = partial(design.design, variables=[*terms.variables, Variable(label)])

    def fit(workspace: Workspace, rows: DataFrame) -> tuple[Factor, np.ndarray, Curvature]:
        blocks = workspace.pack(rows, to_block, block_bytes=_BLOCK_BYTES // terms.growth)
        return blocks.solve(_maximise, terms.names, label)

    factor, weights, curvature = resident.run(rows, fit)
    to_given = _unwhitener(factor)
    errors = np.sqrt(np.diag(to_given @ np.linalg.solve(curvature.information, to_given.T)))
    table = coefficients(
        [INTERCEPT, *terms.names], to_given @ weights, errors, stats.norm, question
    )
    claim = f"the features help to predict whether {label!r} is {label_text(level)!r}"
    return _regression(factor, curvature.log_likelihood, table, claim, question)


def _maximise(
    passes: Passes, names: Sequence[str], label: str
) -> tuple[Factor, np.ndarray, Curvature]:
    factor = passes.reduce(design.block_factor, merge=Factor.merged)
    require_fit(factor, factor.r, names, intercept=True)
    if not 0 < factor.means[-1] < 1:
        raise DataError(
            f"The complete rows have one value of {label!r}. Fill missing values first."
        )
    whitener = _unwhitener(factor)[1:, 1:]
    measure = partial(passes.reduce, design.logistic_curvature, factor.means[:-1], whitener)
    if found := _newton(measure, np.r_[logit(factor.means[-1]), np.zeros(len(names))]):
        return factor, *found
    raise DataError(
        f"Some features separate the values of {label!r} perfectly, so their coefficients are "
        "infinite. Merge rare categories, leave those features out, or fit firesteel.ml's "
        "LogisticRegression with a penalty."
    )


def _newton(
    measure: Callable[[np.ndarray], Curvature], weights: np.ndarray
) -> tuple[np.ndarray, Curvature] | None:
    """None if the steps never shrink, which is how separation shows."""
    here = measure(weights)
    for _ in range(_MOST_STEPS):
        try:
            step = np.linalg.solve(here.information, here.gradient)
        except np.linalg.LinAlgError:
            return None
        if np.abs(step).max() < _TOLERANCE * max(1, np.abs(weights).max()):
            return weights + step, here
        while (there := measure(weights + step)).log_likelihood < here.log_likelihood * (1 + 1e-12):
            step /= 2
        weights, here = weights + step, there
    return None


def _unwhitener(factor: Factor) -> np.ndarray:
    """Turns weights on uncorrelated features of unit variance into the given terms' own."""
    width = len(factor.r) - 1
    whitener = solve_triangular(factor.r[:-1, :-1], np.eye(width) * factor.n**0.5)
    return np.block([[np.ones(1), -factor.means[:-1] @ whitener], [np.zeros((width, 1)), whitener]])


def _regression(
    factor: Factor, log_likelihood: float, table: dict[str, Any], claim: str, question: Question
) -> Regression:
    share, width = factor.means[-1], len(table) - 1
    null = float(factor.n * (xlogy(share, share) + xlogy(1 - share, 1 - share)))
    ratio, r2 = max(0.0, 2 * (log_likelihood - null)), 1 - log_likelihood / null
    both_sides = Question(confidence=question.confidence)
    low, high = both_sides.noncentrality(ratio, width)
    return Regression(
        method="Logistic regression",
        statistic=ratio,
        p_value=float(stats.chi2.sf(ratio, width)),
        degrees_of_freedom=width,
        effect_name="McFadden's R²",
        effect_size=r2,
        estimate_name="the share of its deviance that they explain",
        estimate=r2,
        interval=both_sides.between(low / (-2 * null), high / (-2 * null), (0, 1)),
        confidence=question.confidence,
        alternative=question.alternative,
        rows_used=factor.n,
        rows_left_out=factor.rows - factor.n,
        claim=claim,
        coefficients=table,
        r2=r2,
        adjusted_r2=1 - (log_likelihood - width) / null,
        log_likelihood=log_likelihood,
    )
