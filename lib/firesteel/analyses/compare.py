"""Whether groups differ, by a test that suits the data."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import NumericType

from firesteel.analyses.comparisons import categories, numbers
from firesteel.analyses.comparisons.findings import findings
from firesteel.analyses.comparisons.plan import FOR_CATEGORIES, FOR_ONE_SAMPLE, Plan
from firesteel.analyses.details.compare import CompareDetails, Verdict
from firesteel.analyses.options import CONFIDENCE, SEED, Comparison
from firesteel.analyses.result import Result
from firesteel.engine.frames import to_frame
from firesteel.errors import UsageError, require_choice
from firesteel.kernels.significance import Alternative
from firesteel.stats import Outcome
from firesteel.stats.counts import Counts, counted
from firesteel.stats.question import Question, require_number
from firesteel.stats.ranking import Ranking, ranked
from firesteel.stats.resampling import REPLICATES, require_replicates
from firesteel.stats.samples import Sample, select, select_differences
from firesteel.stats.variables import require_roles, type_of

_GROUPS_SHOWN = 12


class _Tested(NamedTuple):
    outcome: Outcome
    table: pa.Table
    details: CompareDetails


def compare(
    df: DataFrame,
    value: str,
    by: str | None = None,
    method: Comparison = "auto",
    *,
    groups: Sequence[Any] | None = None,
    paired_with: str | None = None,
    mean: float | None = None,
    positive: Any = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
    replicates: int | None = None,
    seed: int = SEED,
) -> Result:
    """Test whether `value` differs between the groups of `by`.

    In place of `by`, give the column that it is `paired_with`, or a `mean` to test it against.
    The result's `data` summarises each group, and its `details` is a `CompareDetails`.
    """
    plan = Plan(method, Question(alternative, confidence), mean, positive, replicates, seed)
    _check(plan, by, paired_with)
    require_roles(value, by, groups)
    if paired_with is not None:
        with ranked(select_differences(df, value, paired_with)) as ranking:
            tested = _of_numbers(ranking, plan, paired=True)
    else:
        tested = _of_groups(df, value, by, groups, plan)
    return Result(
        job="compare",
        metrics=_metrics(tested.outcome),
        data=to_frame(df.sparkSession, tested.table, from_arrow_schema(tested.table.schema)),
        findings=list(findings(tested.outcome, tested.details)),
        details=tested.details,
    )


def _check(plan: Plan, by: str | None, paired_with: str | None) -> None:
    require_choice("method", plan.method, Comparison)
    require_replicates(REPLICATES if plan.replicates is None else plan.replicates, plan.seed)
    require_number("mean", plan.mean or 0)
    if by is not None and paired_with is not None:
        raise UsageError("Give either by or paired_with: pairs are not compared by group.")
    if by is None and paired_with is None and plan.mean is None:
        raise UsageError(
            "Say what to compare the value with: by (a column of groups), paired_with (a second "
            "measurement of each row) or mean (a number)."
        )
    if by is None and plan.method not in FOR_ONE_SAMPLE:
        raise UsageError(f"The method {plan.method!r} compares groups. Name their column as by.")


def _of_groups(
    df: DataFrame, value: str, by: str | None, groups: Sequence[Any] | None, plan: Plan
) -> _Tested:
    open_choice = plan.method == "auto" and plan.mean is None
    labelled = plan.positive is not None or not isinstance(type_of(df, value), NumericType)
    if plan.method not in FOR_CATEGORIES and not (open_choice and labelled):
        with ranked(select(df, value, by, groups)) as ranking:
            if not (open_choice and _is_yes_or_no(ranking.sample)):
                return _of_numbers(ranking, plan)
    return _of_categories(counted(df, value, by, groups), plan)


def _is_yes_or_no(sample: Sample) -> bool:
    seen = sample.pooled
    return seen.whole and (seen.low, seen.high) == (0, 1)


def _of_numbers(ranking: Ranking, plan: Plan, paired: bool = False) -> _Tested:
    sample = ranking.sample
    if sample.by:
        sample.require_groups("This test")
    method, reason = plan.for_numbers(sample)
    plan.require_used(method, len(sample.groups))
    outcome = numbers.run_test(method, ranking, plan)
    if paired:
        outcome = replace(outcome, method=f"Paired {method}")
    groups = numbers.group_numbers(ranking, outcome.confidence)
    details = _details(sample, outcome, plan, reason)
    details["groups"] = [
        groups[i] for i in categories.largest(np.array(sample.sizes), _GROUPS_SHOWN)
    ]
    if method in ("anova", "welch") and 2 < len(groups) <= _GROUPS_SHOWN:
        details["pairs"] = numbers.pairs(sample)
    return _Tested(outcome, numbers.numbers_table(groups), details)


def _of_categories(counts: Counts, plan: Plan) -> _Tested:
    counts.require_groups("This test")
    method, reason = plan.for_categories(counts)
    plan.require_used(method, len(counts.labels))
    outcome = categories.run_test(method, counts, plan)
    details = _details(counts, outcome, plan, reason)
    details["cells"] = categories.cells(counts, _GROUPS_SHOWN)
    return _Tested(outcome, categories.counts_table(counts), details)


def _details(data: Sample | Counts, outcome: Outcome, plan: Plan, reason: str) -> CompareDetails:
    test = Verdict(
        name=outcome.method,
        reason=reason,
        alternative=plan.question.alternative,
        confidence=outcome.confidence,
        degrees_of_freedom=np.ravel(outcome.degrees_of_freedom or []).tolist(),
        effect_name=outcome.effect_name,
        estimate_name=outcome.estimate_name,
    )
    return CompareDetails(value=data.value, by=data.by, group_count=len(data.labels), test=test)


def _metrics(outcome: Outcome) -> dict[str, float | int | None]:
    low, high = outcome.interval or (None, None)
    figures = {
        "statistic": outcome.statistic,
        "p_value": outcome.p_value,
        "effect_size": outcome.effect_size,
        "estimate": outcome.estimate,
        "estimate_low": low,
        "estimate_high": high,
        "rows_used": outcome.rows_used,
        "rows_left_out": outcome.rows_left_out,
    }
    return {name: x if x is not None and math.isfinite(x) else None for name, x in figures.items()}
