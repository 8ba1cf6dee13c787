"""The one-way analysis of variance, in one pass."""

import numpy as np
from pyspark.sql import DataFrame
from scipy import stats

from firesteel.errors import DataError
from firesteel.stats.question import CONFIDENCE, Question
from firesteel.stats.results import Outcome
from firesteel.stats.samples import Sample, select, summarised
from firesteel.stats.variables import Groups


def anova(
    df: DataFrame,
    value: str,
    by: str,
    *,
    equal_var: bool = True,
    groups: Groups = None,
    confidence: float = CONFIDENCE,
) -> Outcome:
    """Test whether the groups share one mean: Fisher's F, or Welch's without `equal_var`."""
    question = Question(confidence=confidence)
    return anova_outcome(summarised(select(df, value, by, groups)), question, equal_var)


def anova_outcome(sample: Sample, question: Question, equal_var: bool = True) -> Outcome:
    method = "One-way ANOVA" if equal_var else "Welch's ANOVA"
    sample.require_groups(method)
    within, pooled = sample.within_squares(method), sample.pooled
    distances = np.array([group.above(pooled) for group in sample.groups])
    between = float(distances**2 @ sample.sizes)
    freedom, residual = len(distances) - 1, sample.n - len(distances)
    fisher = between / freedom / (within / residual)
    f, denominator = (fisher, residual) if equal_var else _welch(sample, distances)
    explained = between / (between + within)
    return Outcome(
        method=method,
        statistic=f,
        p_value=float(stats.f.sf(f, freedom, denominator)),
        degrees_of_freedom=(freedom, denominator),
        effect_name="eta squared",
        effect_size=explained,
        estimate_name="the share of its variance between groups",
        estimate=explained,
        interval=question.explained_share(fisher, freedom, residual),
        confidence=question.confidence,
        rows_used=sample.n,
        rows_left_out=sample.left_out,
        claim=f"the mean of {sample.value!r} differs between the groups of {sample.by!r}",
    )


def _welch(sample: Sample, means: np.ndarray) -> tuple[float, float]:
    """F and its second degrees of freedom (Welch, 1951)."""
    for name, group in zip(sample.names, sample.groups, strict=True):
        if not group.variance:
            raise DataError(
                f"Welch's ANOVA needs values that vary in every group, but {sample.value!r} does "
                f"not where {sample.by!r} is {name!r}. Use Kruskal-Wallis, or leave that group out."
            )
    k, sizes = len(means), np.array(sample.sizes)
    weights = sizes / [group.variance for group in sample.groups]
    between = weights @ (means - np.average(means, weights=weights)) ** 2 / (k - 1)
    imbalance = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k**2 - 1)
    return float(between / (1 + 2 * (k - 2) * imbalance)), float(1 / (3 * imbalance))
