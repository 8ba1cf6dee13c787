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
from firesteel.stats.question import CONFIDENCE, Question, require_number, require_whole
from firesteel.stats.ranking import Ranking, ranked
from firesteel.stats.results import Outcome
from firesteel.stats.samples import select
from firesteel.stats.variables import Groups

Statistic = Literal["mean", "median"]

REPLICATES = 1999
_MOST_REPLICATES = 1_000_000
_FEWEST_FOR_A_P_VALUE = 10  # rows in each group; with fewer, the bootstrap is far too sure
_MOST_PERMUTED_ROWS = 10**9 - 1  # NumPy's hypergeometric draws go no further


@dataclass(frozen=True, kw_only=True)
class Bootstrap(Outcome):
    standard_error: float
    replicates: np.ndarray = field(repr=False, compare=False)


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
    null: float = 0.0,
    replicates: int = REPLICATES,
    seed: int = 0,
    groups: Groups = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Bootstrap:
    """A percentile interval for the mean or median, or with `by` for two groups' difference.

    The p-value, against the value `null`, is the level at which that interval just reaches it.
    """
    question = Question(alternative, confidence)
    require_choice("statistic", statistic, Statistic)
    require_number("null", null)
    require_replicates(replicates, seed)
    with ranked(select(df, value, by, groups)) as ranking:
        sample = ranking.sample
        sample.require_spread("The bootstrap")
        if by is not None:
            sample.require_groups("The bootstrap", two=True)
        resampled = _means if statistic == "mean" else _medians
        seen, drawn = resampled(ranking, replicates, seed)
    signs = np.array([1, -1][: len(seen)])
    estimate, estimates = float(signs @ seen), signs @ drawn
    less, greater = (np.sum([estimates >= null, estimates <= null], axis=1) + 1) / (replicates + 1)
    squares, lead = sum(group.squares for group in sample.groups), estimate - null
    enough = min(sample.sizes) >= _FEWEST_FOR_A_P_VALUE
    return Bootstrap(
        method="Bootstrap",
        statistic=estimate,
        p_value=question.sided(less, greater) if enough else None,
        effect_name="Cohen's d" if statistic == "mean" else "Cohen's d of medians",
        effect_size=float(lead / (squares / (sample.n - len(seen))) ** 0.5) if squares else None,
        estimate_name=f"the {statistic if by is None else 'difference'}",
        estimate=estimate,
        interval=question.between(*np.quantile(estimates, [question.tail, 1 - question.tail])),
        confidence=confidence,
        alternative=alternative,
        rows_used=sample.n,
        rows_left_out=sample.left_out,
        claim=sample.claim(f"the {statistic} of", lead, null),
        standard_error=float(estimates.std(ddof=1)),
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
