"""The side and the confidence of a test, and the p-values and intervals that follow from them."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize import brentq

from firesteel.errors import UsageError, require_choice
from firesteel.kernels.significance import Alternative
from firesteel.stats.results import Interval

CONFIDENCE = 0.95

# Beyond this the noncentral series converge slowly, and Patnaik's two moments are as good.
_MOST_EXACT_NONCENTRALITY = 1e5


@dataclass(frozen=True)
class Question:
    alternative: Alternative = "two-sided"
    confidence: float = CONFIDENCE

    def __post_init__(self) -> None:
        require_choice("alternative", self.alternative, Alternative)
        require_share("confidence", self.confidence)

    @property
    def tail(self) -> float:
        """The probability beyond each end that an interval has."""
        return (1 - self.confidence) / (2 if self.alternative == "two-sided" else 1)

    def p_value(self, statistic: float, law: Any) -> float:
        return self.sided(law.cdf(statistic), law.sf(statistic))

    def sided(self, less: float, greater: float) -> float:
        """The p-value, from those of the two one-sided tests."""
        both = 2 * min(less, greater)
        return float(min(1, {"less": less, "greater": greater}.get(self.alternative, both)))

    def around(self, estimate: float, error: float, law: Any) -> Interval:
        margin = law.isf(self.tail) * error
        return self.between(estimate - margin, estimate + margin)

    def between(
        self, low: float, high: float, limits: tuple[float, float] = (-np.inf, np.inf)
    ) -> Interval:
        """The interval, which a one-sided question leaves open up to the limit."""
        return Interval(
            float(limits[0] if self.alternative == "less" else max(low, limits[0])),
            float(limits[1] if self.alternative == "greater" else min(high, limits[1])),
        )

    def noncentrality(self, statistic: float, freedom: float, residual: float = np.inf) -> Interval:
        """For a chi-squared statistic, or for an F with `residual` degrees of freedom."""
        scaled = statistic if np.isinf(residual) else statistic * freedom

        def end(level: float) -> float:
            def excess(shift: float) -> float:
                return noncentral_cdf(scaled, freedom, residual, shift) - level

            if excess(0) <= 0:
                return 0.0
            high = scaled + 10
            while excess(high) > 0:
                high *= 2
            return brentq(excess, 0, high)

        return Interval(end(1 - self.tail), end(self.tail))

    def explained_share(self, f: float, freedom: float, residual: float) -> Interval:
        """For the share of variance, η² or R², behind an F statistic (Smithson, 2001)."""
        if f > 1e30:
            return Interval(1.0, 1.0)
        shifts = self.noncentrality(f, freedom, residual)
        return Interval(*(shift / (shift + freedom + residual + 1) for shift in shifts))


def noncentral_cdf(x: float, freedom: float, residual: float, shift: float) -> float:
    """Of a noncentral chi-squared, or of `freedom` times a noncentral F."""
    if not 0 < shift < _MOST_EXACT_NONCENTRALITY:
        matched = (freedom + shift) ** 2 / (freedom + 2 * shift)
        x, freedom, shift = x * matched / (freedom + shift), matched, 0
    if np.isinf(residual):
        return stats.ncx2.cdf(x, freedom, shift) if shift else stats.chi2.cdf(x, freedom)
    if shift:
        return stats.ncf.cdf(x / freedom, freedom, residual, shift)
    return stats.f.cdf(x / freedom, freedom, residual)


def require_share(option: str, value: Any) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise UsageError(f"{option} is {value!r}. Give a share between 0 and 1.")


def require_number(option: str, value: Any, above: float = -np.inf) -> None:
    if not (isinstance(value, Real) and above < float(value) < np.inf):
        bound = f" above {above:g}" if above > -np.inf else ""
        raise UsageError(f"{option} is {value!r}. Give a finite number{bound}.")


def require_whole(option: str, value: Any, least: int, most: int = 2**63) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        span = f"from {least:,} to {most:,}" if most < 2**63 else f"of {least:,} or more"
        raise UsageError(f"{option} is {value!r}. Give a whole number {span}.")
