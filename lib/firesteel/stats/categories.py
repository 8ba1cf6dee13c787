"""The chi-squared tests, of independence and of fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from scipy import stats

from firesteel.errors import DataError, UsageError
from firesteel.kernels.significance import independence
from firesteel.stats.counts import Counts, counted
from firesteel.stats.question import CONFIDENCE, Question, require_number
from firesteel.stats.resampling import require_replicates
from firesteel.stats.results import Interval, Outcome
from firesteel.stats.variables import Groups, label_text

MOST_SIMULATED_CELLS = 5000


def chi_squared(
    df: DataFrame,
    value: str,
    by: str,
    *,
    correction: bool = True,
    replicates: int | None = None,
    seed: int = 0,
    groups: Groups = None,
    confidence: float = CONFIDENCE,
) -> Outcome:
    """Test whether two columns of categories are independent.

    `correction` is Yates's, for 2 x 2 tables. With `replicates`, the p-value comes from that many
    random tables with the same totals, which holds however small the counts are.
    """
    question = Question(confidence=confidence)
    if replicates is not None:
        require_replicates(replicates, seed)
    counts = counted(df, value, by, groups)
    return chi_squared_outcome(counts, question, correction, replicates, seed)


def goodness_of_fit(
    df: DataFrame,
    value: str,
    expected: Mapping[Any, float] | None = None,
    *,
    confidence: float = CONFIDENCE,
) -> Outcome:
    """The chi-squared test of the categories' shares against `expected` weights, or equal ones."""
    question = Question(confidence=confidence)
    counts = counted(df, value)
    seen = dict(zip(map(label_text, counts.levels), counts.table[0], strict=True))
    if expected is None:
        counts.require_spread("The chi-squared test")
    weights = dict.fromkeys(seen, 1.0) if expected is None else _weights(expected, seen, value)
    wanted = np.array([*weights.values()]) * counts.n / sum(weights.values())
    statistic, p_value = map(float, stats.chisquare([seen.get(key, 0) for key in weights], wanted))
    shifts = question.noncentrality(statistic, len(weights) - 1)
    return Outcome(
        method="Chi-squared test of fit",
        statistic=statistic,
        p_value=p_value,
        degrees_of_freedom=len(weights) - 1,
        effect_name="Cohen's w",
        effect_size=(statistic / counts.n) ** 0.5,
        estimate_name="Cohen's w",
        estimate=(statistic / counts.n) ** 0.5,
        interval=Interval(*((shift / counts.n) ** 0.5 for shift in shifts)),
        confidence=confidence,
        rows_used=counts.n,
        rows_left_out=counts.left_out,
        claim=f"the shares of {value!r} are not {'equal' if expected is None else 'as expected'}",
    )


def chi_squared_outcome(
    counts: Counts,
    question: Question,
    correction: bool = True,
    replicates: int | None = None,
    seed: int = 0,
) -> Outcome:
    counts.require_groups("The chi-squared test")
    counts.require_spread("The chi-squared test")
    test = independence(counts.table, correction and replicates is None)
    most = counts.n * (min(counts.table.shape) - 1)
    low, high = question.noncentrality(test.cramers_v**2 * most, test.degrees_of_freedom)
    p_value = test.p_value
    if replicates is not None:
        p_value = _simulated(counts.table, test.expected, test.statistic, replicates, seed)
    return Outcome(
        method="Chi-squared test" + (", simulated" if replicates else ""),
        statistic=test.statistic,
        p_value=p_value,
        degrees_of_freedom=test.degrees_of_freedom,
        effect_name="Cramér's V",
        effect_size=test.cramers_v,
        estimate_name="Cramér's V",
        estimate=test.cramers_v,
        interval=question.between((low / most) ** 0.5, (high / most) ** 0.5, (0, 1)),
        confidence=question.confidence,
        rows_used=counts.n,
        rows_left_out=counts.left_out,
        claim=f"{counts.value!r} is related to {counts.by!r}",
    )


def _simulated(
    table: np.ndarray, expected: np.ndarray, statistic: float, replicates: int, seed: int
) -> float:
    if table.size > MOST_SIMULATED_CELLS:
        raise DataError(
            f"The table has {table.size:,} cells, and at most {MOST_SIMULATED_CELLS:,} can be "
            "simulated. Merge the rare categories first."
        )
    tables = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=seed)
    batches = np.diff([*range(0, replicates, 500), replicates])
    drawn = [((tables.rvs(size) - expected) ** 2 / expected).sum(axis=(1, 2)) for size in batches]
    return float((np.concatenate(drawn) >= statistic * (1 - 1e-12)).sum() + 1) / (replicates + 1)


def _weights(
    expected: Mapping[Any, float], seen: Mapping[str, int], value: str
) -> dict[str, float]:
    if not isinstance(expected, Mapping) or len(expected) < 2:
        raise UsageError("expected must map two or more categories to their shares or weights.")
    for level, weight in expected.items():
        require_number(f"The expected share of {level!r}", weight, above=0)
    weights = {label_text(level): weight for level, weight in expected.items()}
    if unexpected := [level for level in seen if level not in weights]:
        raise DataError(
            f"{value!r} holds {unexpected[0]!r}, which expected lacks. "
            "Give it a share, or filter those rows out."
        )
    return weights
