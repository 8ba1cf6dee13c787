"""Tests of one mean or two: t and z, in one pass."""

from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from scipy import stats

from firesteel.errors import DataError, UsageError
from firesteel.kernels.significance import Alternative
from firesteel.stats.question import CONFIDENCE, Question, require_number
from firesteel.stats.results import Outcome
from firesteel.stats.samples import Sample, select, select_differences, summarised
from firesteel.stats.variables import Groups


def t_test(
    df: DataFrame,
    value: str,
    by: str | None = None,
    *,
    mean: float = 0.0,
    equal_var: bool = False,
    groups: Groups = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Outcome:
    """Test the mean of `value` against `mean`, or with `by` the difference of two groups' means.

    Two groups get Welch's test, or Student's with `equal_var`.
    """
    question = Question(alternative, confidence)
    require_number("mean", mean)
    if equal_var and by is None:
        raise UsageError("equal_var is for two groups. Name the column that holds them as by.")
    return t_outcome(summarised(select(df, value, by, groups)), question, mean, equal_var)


def paired_t_test(
    df: DataFrame,
    first: str,
    second: str,
    *,
    mean: float = 0.0,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Outcome:
    """Test the mean of `first - second` against `mean`."""
    question = Question(alternative, confidence)
    require_number("mean", mean)
    sample = summarised(select_differences(df, first, second))
    return t_outcome(sample, question, mean, method="Paired t-test")


def z_test(
    df: DataFrame,
    value: str,
    by: str | None = None,
    *,
    mean: float = 0.0,
    sigma: float | None = None,
    groups: Groups = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Outcome:
    """`t_test` on the normal distribution, with a known `sigma` or else each group's own."""
    question = Question(alternative, confidence)
    require_number("mean", mean)
    if sigma is not None:
        require_number("sigma", sigma, above=0)
    return z_outcome(summarised(select(df, value, by, groups)), question, mean, sigma)


def t_outcome(
    sample: Sample, question: Question, mean: float = 0.0, equal_var: bool = False, method: str = ""
) -> Outcome:
    two_sample = "Student's t-test" if equal_var else "Welch's t-test"
    method = method or (two_sample if sample.by else "One-sample t-test")
    pooled = equal_var or not sample.by
    variances = _variances(sample, method, pooled)
    sizes = np.array(sample.sizes)
    shares = variances / sizes
    freedom = float(sum(sizes - 1) if pooled else shares.sum() ** 2 / sum(shares**2 / (sizes - 1)))
    return _difference(sample, question, method, mean, variances, freedom)


def z_outcome(
    sample: Sample, question: Question, mean: float = 0.0, sigma: float | None = None
) -> Outcome:
    if sigma is None:
        variances = _variances(sample, "The z-test", pooled=False)
    else:
        _require_one_or_two(sample, "The z-test")
        variances = np.full(len(sample.groups), sigma**2)
    return _difference(sample, question, "z-test", mean, variances, None)


def _difference(
    sample: Sample,
    question: Question,
    method: str,
    mean: float,
    variances: np.ndarray,
    freedom: float | None,
) -> Outcome:
    first, second = sample.groups[0], sample.groups[-1]
    if sample.by:
        estimate = first.above(second)
        lead = estimate - mean
    else:
        estimate, lead = first.mean, (first.center - mean) + first.offset
    law: Any = stats.norm if freedom is None else stats.t(freedom)
    error = float(np.sqrt(sum(variances / sample.sizes)))
    weights = np.subtract(sample.sizes, 1) if sample.n > len(sample.sizes) else None
    return Outcome(
        method=method,
        statistic=lead / error,
        p_value=question.p_value(lead / error, law),
        degrees_of_freedom=freedom,
        effect_name="Cohen's d",
        effect_size=float(lead / np.average(variances, weights=weights) ** 0.5),
        estimate_name="the difference" if sample.by else "the mean",
        estimate=estimate,
        interval=question.around(estimate, error, law),
        confidence=question.confidence,
        alternative=question.alternative,
        rows_used=sample.n,
        rows_left_out=sample.left_out,
        claim=sample.claim("the mean of", lead, mean),
    )


def _variances(sample: Sample, method: str, pooled: bool) -> np.ndarray:
    _require_one_or_two(sample, method)
    if not pooled and sample.by and min(sample.sizes) < 2:
        raise DataError(
            f"{method} needs two rows in each group, but {sample.by!r} has only one "
            f"{sample.names[sample.sizes.index(1)]!r}. Use Mann-Whitney, or assume equal variances."
        )
    shared = sample.within_squares(method) / (sample.n - len(sample.groups))
    return np.array([shared if pooled else group.variance for group in sample.groups])


def _require_one_or_two(sample: Sample, method: str) -> None:
    if sample.by:
        sample.require_groups(method, two=True)
