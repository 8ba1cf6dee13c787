"""Tests that need only counts, and the correction for making many tests."""

import warnings
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

Alternative = Literal["two-sided", "less", "greater"]
Correction = Literal["holm", "bonferroni", "benjamini-hochberg", "benjamini-yekutieli"]

_EXACT_KS_ROWS = 10_000  # as in SciPy


class Distance(NamedTuple):
    statistic: float
    p_value: float


class Association(NamedTuple):
    statistic: float
    p_value: float
    degrees_of_freedom: int
    cramers_v: float
    expected: np.ndarray


def ks_two_sample(
    first: ArrayLike, second: ArrayLike, alternative: Alternative = "two-sided"
) -> Distance:
    """The Kolmogorov-Smirnov test, from two samples' counts in the same ordered bins."""
    a, b = np.cumsum(first), np.cumsum(second)
    n, m = int(a[-1]), int(b[-1])
    gaps = a / n - b / m
    gaps = {"two-sided": np.abs(gaps), "greater": gaps, "less": -gaps}[alternative]
    at = int(gaps.argmax())
    if max(n, m) > _EXACT_KS_ROWS:
        return Distance(float(gaps[at]), _large_ks_p_value(float(gaps[at]), n, m, alternative))
    # The exact p-value depends only on the widest gap, which samples of 0s and 1s reproduce.
    samples = 1.0 * (np.arange(n) >= a[at]), 1.0 * (np.arange(m) >= b[at])
    # SciPy warns when rounding takes the exact p-value past 1, and gives its approximation.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        exact = stats.ks_2samp(*samples, alternative)
    return Distance(float(exact.statistic), float(exact.pvalue))


def _large_ks_p_value(distance: float, n: int, m: int, alternative: Alternative) -> float:
    size = n * m / (n + m)
    if alternative == "two-sided":
        return float(stats.kstwo.sf(distance, round(size)))
    z = distance * size**0.5  # Hodges (1958), equation 5.3
    return float(np.exp(-2 * z**2 - 2 * z * (n + m + min(n, m)) / (n * m * (n + m)) ** 0.5 / 3))


def independence(counts: ArrayLike, correction: bool = False) -> Association:
    """Pearson's chi-squared test on a table of counts, whose empty rows and columns are ignored.

    `correction` is Yates's, for 2 x 2 tables. It never enters Cramér's V.
    """
    table = np.asarray(counts, float)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return Association(0.0, 1.0, 0, 0.0, table)
    statistic, p_value, freedom, expected = stats.chi2_contingency(table, correction)
    uncorrected = ((table - expected) ** 2 / expected).sum()
    v = np.sqrt(uncorrected / table.sum() / (min(table.shape) - 1))
    return Association(float(statistic), float(p_value), int(freedom), float(v), expected)


def adjusted(p_values: ArrayLike, method: Correction = "holm") -> np.ndarray:
    """`p_values` corrected for their number. NaN stands for a test that was not made."""
    result = np.array(p_values, float)
    made = ~np.isnan(result)
    p, tests = result[made], int(made.sum())
    if method == "bonferroni" or not tests:
        p = p * tests
    elif method == "holm":
        order = p.argsort()
        p[order] = np.maximum.accumulate(p[order] * np.arange(tests, 0, -1))
    else:
        p = stats.false_discovery_control(p, method="bh" if "hochberg" in method else "by")
    result[made] = np.minimum(p, 1)
    return result
