"""Permutation tests and bootstrap intervals, with all replicates in one pass."""

import math
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal

import numpy as np
from pyspark.sql import DataFrame

from firesteel.errors import DataError, require_choice
from firesteel.kernels.significance import Alternative
from firesteel.kernels.statistics import ranks
from firesteel.kernels.statistics.resampling import bootstrap_sums, deal, permuted_sums
from firesteel.stats.means import t_outcome
from firesteel.stats.question import CONFIDENCE, Question, require_whole
from firesteel.stats.ranking import Ranking, ranked
from firesteel.stats.results import Interval, Outcome, estimate_words
from firesteel.stats.samples import select
from firesteel.stats.variables import Groups

Statistic = Literal["mean", "median"]

REPLICATES = 1999
_MOST_REPLICATES = 1_000_000
_MOST_PERMUTED_ROWS = 10**9 - 1  # NumPy's hypergeometric draws go no further


@dataclass(frozen=True, kw_only=True)
class Bootstrap:
    estimate_name: str
    estimate: float
    standard_error: float
    interval: Interval
    confidence: float
    rows_used: int
    rows_left_out: int
    replicates: np.ndarray = field(repr=False, compare=False)

    @property
    def sentence(self) -> str:
        words = estimate_words(self.estimate_name, self.estimate, self.interval, self.confidence)
        return f"{words[0].upper()}{words[1:]}."

    def __str__(self) -> str:
        return self.sentence


def permutation_test(
    df: DataFrame,
    value: str,
    by: str,
    *,
    replicates: int = REPLICATES,
    seed: int = 0,
    groups: Groups = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Outcome:
    """Test the difference of two groups' means against random reassignments of their rows."""
    question = Question(alternative, confidence)
    require_replicates(replicates, seed)
    with ranked(select(df, value, by, groups)) as ranking:
        return permutation_outcome(ranking, question, replicates, seed)


def bootstrap(
    df: DataFrame,
    value: str,
    by: str | None = None,
    *,
    statistic: Statistic = "mean",
    replicates: int = REPLICATES,
    seed: int = 0,
    groups: Groups = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Bootstrap:
    """A percentile interval for the mean or median, or with `by` for two groups' difference."""
    question = Question(alternative, confidence)
    require_choice("statistic", statistic, Statistic)
    require_replicates(replicates, seed)
    name = f"the {statistic} of {value!r}"
    with ranked(select(df, value, by, groups)) as ranking:
        sample = ranking.sample
        sample.require_spread("The bootstrap")
        if by is not None:
            sample.require_groups("The bootstrap", two=True)
            name = "{} less {}".format(*sample.claim(f"the {statistic} of", 0))
        resampled = _means if statistic == "mean" else _medians
        seen, drawn = resampled(ranking, replicates, seed)
    signs = np.array([1, -1][: len(seen)])
    estimates = signs @ drawn
    return Bootstrap(
        estimate_name=name,
        estimate=float(signs @ seen),
        standard_error=float(estimates.std(ddof=1)),
        interval=question.between(*np.quantile(estimates, [question.tail, 1 - question.tail])),
        confidence=confidence,
        rows_used=sample.n,
        rows_left_out=sample.left_out,
        replicates=estimates,
    )


def require_replicates(replicates: int, seed: int) -> None:
    require_whole("replicates", replicates, 99, _MOST_REPLICATES)
    require_whole("seed", seed, 0)


def permutation_outcome(
    ranking: Ranking, question: Question, replicates: int, seed: int
) -> Outcome:
    sample = ranking.sample
    student = t_outcome(sample, question, equal_var=True, method="The permutation test")
    pooled, side = sample.pooled, int(np.argmin(sample.sizes))
    smaller, sign = sample.groups[side], 1 - 2 * side
    if sample.n <= replicates and math.comb(sample.n, smaller.n) <= replicates:
        sums, own = _all_sums(ranking, smaller.n), 0
    else:  # the observed assignment counts as one more
        sums, own = _random_sums(ranking, smaller.n, replicates, seed), 1
    leads = sign * (sums - smaller.n * ((smaller.center - pooled.center) + smaller.offset))
    rounding = 1e-9 * pooled.squares**0.5
    less, greater = (leads <= rounding).sum(), (leads >= -rounding).sum()
    return replace(
        student,
        method="Permutation test",
        statistic=student.estimate,
        p_value=question.sided(
            (less + own) / (len(sums) + own), (greater + own) / (len(sums) + own)
        ),
        degrees_of_freedom=None,
    )


def _all_sums(ranking: Ranking, size: int) -> np.ndarray:
    """For samples so small that every assignment can be tried."""
    values = np.concatenate(ranking.at([np.arange(n) for n in ranking.sample.sizes]))
    return np.array(list(combinations(values - ranking.sample.pooled.center, size))).sum(axis=1)


def _random_sums(ranking: Ranking, size: int, replicates: int, seed: int) -> np.ndarray:
    if ranking.sample.n > _MOST_PERMUTED_ROWS:
        raise DataError(
            "The permutation test takes under a billion rows. At this size, use the t-test."
        )
    sizes = [sum(part) for part in ranking.map(ranks.sizes)]
    random = np.random.default_rng(seed)
    draws = np.array([*deal(sizes, np.full(replicates, size), False, random)])
    return np.sum(ranking.map(permuted_sums, draws, ranking.sample.pooled.center, seed), axis=0)


def _means(ranking: Ranking, replicates: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's mean, and a row of its replicates."""
    random = np.random.default_rng(seed)
    draws = [
        np.array([*deal(sizes, np.full(replicates, sum(sizes)), True, random)])
        for sizes in zip(*ranking.map(ranks.sizes), strict=True)
    ]
    means = np.array([group.mean for group in ranking.sample.groups])
    sums = np.sum(ranking.map(bootstrap_sums, draws, means, seed), axis=0)
    return means, (means + sums.T / ranking.sample.sizes).T


def _medians(ranking: Ranking, replicates: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The kth of n draws with replacement has the rank n * Beta(k, n + 1 - k), so none is drawn."""
    random, wanted = np.random.default_rng(seed), []
    for n in ranking.sample.sizes:
        k = (n + 1) // 2
        lower = random.beta(k, n + 1 - k, replicates)
        upper = lower if n % 2 else lower + (1 - lower) * random.beta(1, n - k, replicates)
        drawn = np.minimum(n - 1, n * np.array([lower, upper])).astype(np.int64)
        wanted.append(np.column_stack([[k - 1, n - k], drawn]))
    medians = np.mean(ranking.at(wanted), axis=1)
    return medians[:, 0], medians[:, 1:]
