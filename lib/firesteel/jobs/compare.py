from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

import firesteel as fs
from firesteel.analyses.options import CONFIDENCE, SEED, Comparison
from firesteel.analyses.result import Result
from firesteel.jobs import options
from firesteel.jobs.inputs import Inputs
from firesteel.jobs.options import Name


def compare(
    inputs: Inputs,
    input: options.Input,
    *,
    value: Name,
    by: Name | None = None,
    method: Comparison = "auto",
    groups: options.Names = (),
    paired_with: Name | None = None,
    mean: FiniteFloat | None = None,
    positive: Name | None = None,
    alternative: Literal["two-sided", "less", "greater"] = "two-sided",
    confidence: Annotated[float, Field(gt=0, lt=1)] = CONFIDENCE,
    replicates: Annotated[int, Field(ge=99)] | None = None,
    seed: options.Seed = SEED,
) -> Result:
    """Test whether a column differs between groups.

    The table summarises each group.

    Args:
        value: The column to compare: numbers or categories.
        by: The column of groups.
        method: The test. `auto` picks one that suits the data, and says why.
        groups: A value of `by` to compare, in this order. Without this, all of them, sorted.
        paired_with: In place of `by`, a second measurement of each row.
        mean: The mean to test against, or with `by` or `paired_with` the difference.
        positive: The category whose share is compared. Without this, the later of two.
        alternative: `greater` asks only whether the first group's values are greater.
        confidence: The level of the intervals. A p-value under one less this counts as evidence.
        replicates: How many random permutations or tables give the p-value.
    """
    return fs.compare(
        inputs.table(input),
        value,
        by,
        method,
        groups=groups or None,
        paired_with=paired_with,
        mean=mean,
        positive=positive,
        alternative=alternative,
        confidence=confidence,
        replicates=replicates,
        seed=seed,
    )
