"""Comparing numbers: the test, and each group's summary."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
import pyarrow as pa
from scipy import stats

from firesteel.analyses.comparisons.plan import Plan
from firesteel.analyses.details.compare import GroupNumbers, Pair
from firesteel.analyses.options import Comparison
from firesteel.kernels.significance import Alternative, adjusted
from firesteel.stats import Outcome
from firesteel.stats.means import t_outcome, z_outcome
from firesteel.stats.question import Question
from firesteel.stats.ranking import Ranking
from firesteel.stats.ranks import kruskal_outcome, mann_whitney_outcome
from firesteel.stats.resampling import REPLICATES, permutation_outcome
from firesteel.stats.samples import Sample
from firesteel.stats.shapes import ks_outcome
from firesteel.stats.variance import anova_outcome

_STEPS = 40
_QUARTERS = ("min", "lower_quartile", "median", "upper_quartile", "max")
# The group with greater values has the lesser distribution function.
_KS_SIDES: dict[str, Alternative] = {"greater": "less", "less": "greater", "two-sided": "two-sided"}


def run_test(method: Comparison, ranking: Ranking, plan: Plan) -> Outcome:
    sample, question, mean = ranking.sample, plan.question, plan.mean or 0.0
    match method:
        case "anova":
            return anova_outcome(sample, question)
        case "welch" if len(sample.groups) > 2:
            return anova_outcome(sample, question, equal_var=False)
        case "z-test":
            return z_outcome(sample, question, mean)
        case "mann-whitney":
            return mann_whitney_outcome(ranking, question)
        case "kruskal":
            return kruskal_outcome(ranking, question)
        case "ks":
            return ks_outcome(
                ranking, replace(question, alternative=_KS_SIDES[question.alternative])
            )
        case "permutation":
            return permutation_outcome(ranking, question, plan.replicates or REPLICATES, plan.seed)
    return t_outcome(sample, question, mean, equal_var=method == "student")


def group_numbers(ranking: Ranking, confidence: float) -> list[GroupNumbers]:
    sample = ranking.sample
    quantiles = ranking.quantiles((np.arange(_STEPS + 1) / _STEPS).tolist())
    reaches = stats.t.isf((1 - confidence) / 2, np.subtract(sample.sizes, 1)).tolist()
    names = sample.names if sample.by else [sample.value]
    return [
        GroupNumbers(
            group=name,
            rows=group.n,
            mean=group.mean,
            mean_low=group.mean - margin if group.n > 1 else None,
            mean_high=group.mean + margin if group.n > 1 else None,
            sd=group.variance**0.5 if group.n > 1 else None,
            quantiles=marks.tolist(),
        )
        for name, group, marks, reach in zip(names, sample.groups, quantiles, reaches, strict=True)
        for margin in [reach * (group.variance / group.n) ** 0.5]
    ]


def numbers_table(groups: list[GroupNumbers]) -> pa.Table:
    kinds = {"group": pa.string(), "rows": pa.int64()}
    kinds |= dict.fromkeys(("mean", "mean_low", "mean_high", "sd", *_QUARTERS), pa.float64())
    rows = [
        {**group, **dict(zip(_QUARTERS, group["quantiles"][:: _STEPS // 4], strict=True))}
        for group in groups
    ]
    return pa.Table.from_pylist(rows, pa.schema(kinds))


def pairs(sample: Sample) -> list[Pair]:
    """Which groups differ, where an ANOVA says only that some do."""
    found = list(_welch_tests(sample))
    for pair, p_value in zip(found, adjusted([pair["p_value"] for pair in found]), strict=True):
        pair["p_value"] = float(p_value)
    return sorted(found, key=lambda pair: (pair["p_value"], -pair["difference"]))


def _welch_tests(sample: Sample) -> Iterator[Pair]:
    varied = [each for each in zip(sample.labels, sample.groups, strict=True) if each[1].variance]
    for two in combinations(sorted(varied, key=lambda each: -each[1].mean), 2):
        labels, groups = map(list, zip(*two, strict=True))
        part = replace(sample, labels=labels, groups=groups)
        test = t_outcome(part, Question())
        first, second = part.names
        yield Pair(
            first=first, second=second, difference=test.estimate or 0, p_value=test.p_value or 0
        )
