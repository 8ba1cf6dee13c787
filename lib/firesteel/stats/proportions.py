"""Tests of a share: the z-test for proportions, and Fisher's exact test."""

from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from scipy import stats
from scipy.optimize import brentq
from scipy.special import gammaln, softmax

from firesteel.errors import UsageError
from firesteel.kernels.significance import Alternative
from firesteel.stats.counts import Counts, counted
from firesteel.stats.question import CONFIDENCE, Question, require_share
from firesteel.stats.results import Claim, Interval, Outcome, figure
from firesteel.stats.variables import Groups, label_text


def proportion_test(
    df: DataFrame,
    value: str,
    by: str | None = None,
    *,
    proportion: float | None = None,
    positive: Any = None,
    groups: Groups = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Outcome:
    """The z-test of the share of `positive`: against `proportion`, or between two groups."""
    question = Question(alternative, confidence)
    if (by is None) == (proportion is None):
        raise UsageError("Give either by, to compare two groups, or a proportion to test against.")
    if proportion is not None:
        require_share("proportion", proportion)
    return proportion_outcome(counted(df, value, by, groups), question, positive, proportion)


def fisher_exact(
    df: DataFrame,
    value: str,
    by: str,
    *,
    positive: Any = None,
    groups: Groups = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Outcome:
    """Test the share of `positive` in two groups. The statistic is the odds ratio."""
    question = Question(alternative, confidence)
    return fisher_outcome(counted(df, value, by, groups), question, positive)


def proportion_outcome(
    counts: Counts, question: Question, positive: Any = None, proportion: float | None = None
) -> Outcome:
    method = "The z-test for proportions"
    if proportion is None:
        counts.require_groups(method, two=True)
        counts.require_spread(method)
    level, hits = counts.positive(positive, method)
    sizes = counts.table.sum(axis=1)
    shares, null = hits / sizes, proportion or hits.sum() / counts.n
    other = proportion or shares[1]
    z = float((shares[0] - other) / np.sqrt(null * (1 - null) * sum(1 / sizes)))
    subject = f"the share of {label_text(level)!r} in {counts.value!r}"
    return Outcome(
        method="z-test for proportions",
        statistic=z,
        p_value=question.p_value(z, stats.norm),
        effect_name="Cohen's h",
        effect_size=float(2 * np.arcsin(shares[0] ** 0.5) - 2 * np.arcsin(other**0.5)),
        estimate_name="the share" if proportion else "the difference",
        estimate=float(shares[0] if proportion else shares[0] - other),
        interval=_score_interval(shares, sizes, question),
        confidence=question.confidence,
        alternative=question.alternative,
        rows_used=counts.n,
        rows_left_out=counts.left_out,
        claim=Claim(subject, figure(proportion, 9), z) if proportion else _claim(counts, level, z),
    )


def fisher_outcome(counts: Counts, question: Question, positive: Any = None) -> Outcome:
    method = "Fisher's exact test"
    counts.require_groups(method, two=True)
    counts.require_spread(method)
    level, hits = counts.positive(positive, method)
    table = np.column_stack([hits, counts.table.sum(axis=1) - hits])
    a, b, c, d = map(int, table.flat)
    ratio = a * d / (b * c) if b * c else np.inf
    low, high = (
        _least_odds_ratio(table, question.tail),
        _least_odds_ratio(table[::-1], question.tail),
    )
    return Outcome(
        method=method,
        statistic=ratio,
        p_value=float(stats.fisher_exact(table, question.alternative).pvalue),
        effect_name="odds ratio",
        effect_size=ratio,
        estimate_name="the odds ratio",
        estimate=ratio,
        interval=question.between(low, 1 / high if high else np.inf, (0, np.inf)),
        confidence=question.confidence,
        alternative=question.alternative,
        rows_used=counts.n,
        rows_left_out=counts.left_out,
        claim=_claim(counts, level, ratio - 1),
    )


def _least_odds_ratio(table: np.ndarray, tail: float) -> float:
    """Cornfield's exact bound. Only tables near this one matter, so large counts cost little."""
    a, b, c, d = map(int, table.flat)
    if not a * d:
        return 0.0
    reach = int(100 + 40 * min(a, b, c, d) ** 0.5)
    moves = np.arange(-min(a, d, reach), min(b, c, reach) + 1)
    weights = -sum(gammaln(cell + 1) for cell in (a + moves, b - moves, c - moves, d + moves))

    def excess(log_ratio: float) -> float:
        return softmax(weights + log_ratio * moves)[moves >= 0].sum() - tail

    return float(np.exp(brentq(excess, -100, 100)))


def _score_interval(shares: np.ndarray, sizes: np.ndarray, question: Question) -> Interval:
    """Wilson's for one share, and Newcombe's for the difference of two."""
    z = stats.norm.isf(question.tail)
    pull = z**2 / sizes
    margins = z * np.sqrt((shares * (1 - shares) + pull / 4) / sizes)
    lows, highs = (shares + pull / 2 + np.array([-margins, margins])) / (1 + pull)
    if len(shares) == 1:
        return question.between(lows[0], highs[0], (0, 1))
    under, over, gap = shares - lows, highs - shares, shares[0] - shares[1]
    low, high = gap - np.hypot(under[0], over[1]), gap + np.hypot(over[0], under[1])
    return question.between(low, high, (-1, 1))


def _claim(counts: Counts, level: Any, lead: float) -> Claim:
    first, second = (f"where {counts.by!r} is {name!r}" for name in counts.names)
    share = f"the share of {label_text(level)!r} in {counts.value!r}"
    return Claim(f"{share} {first}", f"that {second}", lead)
