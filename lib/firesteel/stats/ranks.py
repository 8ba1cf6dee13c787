"""Tests of whether some groups' values tend to be higher, from ranks alone."""

from functools import reduce

import numpy as np
from pyspark.sql import DataFrame
from scipy import stats
from scipy.optimize import brentq

from firesteel.kernels.merging import summed
from firesteel.kernels.significance import Alternative
from firesteel.kernels.statistics.ranks import rank_sums
from firesteel.stats.question import CONFIDENCE, Question
from firesteel.stats.ranking import Ranking, ranked
from firesteel.stats.results import Interval, Outcome
from firesteel.stats.samples import select
from firesteel.stats.variables import Groups

_EXACT_GROUP = 8  # as in SciPy
_MOST_EXACT_PAIRS = 20_000  # the exact distribution takes quadratic time


def mann_whitney(
    df: DataFrame,
    value: str,
    by: str,
    *,
    groups: Groups = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Outcome:
    """Test whether the first of two groups tends to have higher values. The statistic is its U."""
    question = Question(alternative, confidence)
    with ranked(select(df, value, by, groups)) as ranking:
        return mann_whitney_outcome(ranking, question)


def kruskal_wallis(
    df: DataFrame, value: str, by: str, *, groups: Groups = None, confidence: float = CONFIDENCE
) -> Outcome:
    """Test whether any of the groups tends to have higher values than the others."""
    question = Question(confidence=confidence)
    with ranked(select(df, value, by, groups)) as ranking:
        return kruskal_outcome(ranking, question)


def mann_whitney_outcome(ranking: Ranking, question: Question) -> Outcome:
    sample, method = ranking.sample, "The Mann-Whitney test"
    sample.require_groups(method, two=True)
    sums, untied = _rank_sums(ranking, method)
    n, m = sample.sizes
    lead = float(sums[0])
    u = n * m / 2 + lead
    if untied == 1 and min(n, m) <= _EXACT_GROUP and n * m <= _MOST_EXACT_PAIRS:
        p_value = _exact_p_value(round(u), n, m, question.alternative)
    else:
        law = stats.norm(scale=(n * m * (n + m + 1) / 12 * untied) ** 0.5)
        p_value = question.sided(law.cdf(lead + 0.5), law.sf(lead - 0.5))
    return Outcome(
        method="Mann-Whitney test",
        statistic=u,
        p_value=p_value,
        effect_name="rank-biserial correlation",
        effect_size=2 * lead / (n * m),
        estimate_name="the chance that a row of the first beats one of the second",
        estimate=u / (n * m),
        interval=_chance_interval(u / (n * m), n, m, untied, question),
        confidence=question.confidence,
        alternative=question.alternative,
        rows_used=sample.n,
        rows_left_out=sample.left_out,
        claim=sample.claim("the typical", lead),
    )


def kruskal_outcome(ranking: Ranking, question: Question) -> Outcome:
    sample, method = ranking.sample, "The Kruskal-Wallis test"
    sample.require_groups(method)
    sums, untied = _rank_sums(ranking, method)
    n, freedom = sample.n, len(sums) - 1
    h = float(12 / (n * (n + 1)) * (sums**2 / sample.sizes).sum() / untied)
    low, high = question.noncentrality(h, freedom)
    return Outcome(
        method="Kruskal-Wallis test",
        statistic=h,
        p_value=float(stats.chi2.sf(h, freedom)),
        degrees_of_freedom=freedom,
        effect_name="epsilon squared",
        effect_size=h / (n - 1),
        estimate_name="the share of its ranks' variance between groups",
        estimate=h / (n - 1),
        interval=question.between(low / (n - 1), high / (n - 1), (0, 1)),
        confidence=question.confidence,
        rows_used=n,
        rows_left_out=sample.left_out,
        claim=f"the typical {sample.value!r} differs between the groups of {sample.by!r}",
    )


def _rank_sums(ranking: Ranking, method: str) -> tuple[np.ndarray, float]:
    """Each group's sum of centered ranks, and the share of the ranks' variance that ties leave."""
    ranking.sample.require_spread(method)
    n = ranking.sample.n
    sums, ties = reduce(summed, ranking.map(rank_sums, n))
    return sums, 1 - ties / (n**3 - n)


def _exact_p_value(u: int, n: int, m: int, alternative: Alternative) -> float:
    """It depends only on U and the sizes, so any two samples with this U will do."""
    first = u // n + (np.arange(n) < u % n) - 0.5
    exact = stats.mannwhitneyu(first, np.arange(m), alternative=alternative, method="exact")
    return float(exact.pvalue)


def _chance_interval(seen: float, n: int, m: int, untied: float, question: Question) -> Interval:
    """Newcombe's score interval for U / nm (2006, method 5), which holds at 0 and 1 as well."""
    z = stats.norm.isf(question.tail)

    def excess(chance: float, side: int) -> float:
        shape = 1 + ((n + m) / 2 - 1) * ((1 - chance) / (2 - chance) + chance / (1 + chance))
        return chance - seen - side * z * (chance * (1 - chance) * shape * untied / (n * m)) ** 0.5

    inside = 1 - 1e-15
    low = brentq(excess, 0, inside, args=(-1,)) if seen > 0 else 0
    high = brentq(excess, 1 - inside, 1, args=(1,)) if seen < 1 else 1
    return question.between(low, high, (0, 1))
