"""What every test returns, and the sentence that says what it means."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Interval(NamedTuple):
    low: float
    high: float


class Claim(NamedTuple):
    """That `subject` differs from `other`. In the data it is above if `lead` is positive."""

    subject: str
    other: str
    lead: float


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """The result of a test. A figure that this data does not define is None."""

    method: str
    statistic: float | None
    p_value: float | None
    degrees_of_freedom: float | tuple[float, float] | None = None
    effect_name: str
    effect_size: float | None
    estimate_name: str
    estimate: float | None
    interval: Interval | None
    """For `estimate`. A one-sided test of a direction has a one-sided interval."""
    confidence: float
    alternative: str = "two-sided"
    rows_used: int
    rows_left_out: int
    claim: Claim | str
    """What a small p-value is evidence of."""

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < 1 - self.confidence

    @property
    def sentence(self) -> str:
        if self.p_value is None:
            verdict = f"The data cannot tell whether {self._claimed()}"
        else:
            opening = "There is evidence" if self.significant else "There is no clear evidence"
            verdict = f"{opening} that {self._claimed()} ({p_value_words(self.p_value)})"
        if self.estimate is None:
            return f"{verdict}."
        size = estimate_words(self.estimate_name, self.estimate, self.interval, self.confidence)
        return f"{verdict}: {size}."

    def __str__(self) -> str:
        lines = {"statistic": self.statistic, self.effect_name: self.effect_size}
        figures = [f"{name} {figure(value)}" for name, value in lines.items() if value is not None]
        rows = f"{self.rows_used:,} rows used and {self.rows_left_out:,} left out"
        return f"{self.method}: {', '.join([*figures, rows])}.\n{self.sentence}"

    def _claimed(self) -> str:
        if isinstance(self.claim, str):
            return self.claim
        relation = {"greater": "above", "less": "below"}.get(self.alternative, "different from")
        if self.significant and self.alternative == "two-sided":
            relation = "above" if self.claim.lead > 0 else "below"
        return f"{self.claim.subject} is {relation} {self.claim.other}"


def figure(value: float, digits: int = 3) -> str:
    """A number for prose, with at least `digits` digits and no exponent unless it is extreme."""
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".") if decimals else f"{value:,.0f}"


def p_value_words(p_value: float) -> str:
    return "p < 0.0001" if p_value < 1e-4 else f"p = {figure(p_value, 2)}"


def estimate_words(name: str, estimate: float, interval: Interval | None, confidence: float) -> str:
    if interval is None:
        return f"{name} is {figure(estimate)}"
    low, high = interval
    digits = 3  # or as many more as tell the ends of a narrow interval apart
    if estimate and np.isfinite(estimate) and 0 < high - low < np.inf:
        digits = min(12, max(3, 2 + math.ceil(math.log10(abs(estimate) / (high - low)))))
    span = f"{figure(low, digits)} to {figure(high, digits)}"
    if np.isinf(interval).sum() == 1:
        span = f"at most {figure(high)}" if np.isinf(low) else f"at least {figure(low)}"
    level = f"{100 * confidence:g}% interval" + ", less what chance adds" * bool(estimate > high)
    return f"{name} is {figure(estimate, digits)} ({level}: {span})"
