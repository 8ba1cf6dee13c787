"""The details of `compare`."""

from typing import NotRequired, TypedDict


class Verdict(TypedDict):
    name: str
    reason: str
    alternative: str
    confidence: float
    degrees_of_freedom: list[float]
    effect_name: str
    estimate_name: str


class GroupNumbers(TypedDict):
    group: str
    rows: int
    mean: float
    mean_low: float | None
    mean_high: float | None
    sd: float | None
    quantiles: list[float]  # at 0%, 2.5%, ... 100%


class Pair(TypedDict):
    """Welch's test of two groups. The p-value has Holm's correction for all the pairs."""

    first: str
    second: str
    difference: float
    p_value: float


class Cell(TypedDict):
    group: str
    level: str
    rows: int
    residual: float  # (rows - expected) in standard errors


class CompareDetails(TypedDict):
    value: str
    by: str | None
    group_count: int
    test: Verdict
    groups: NotRequired[list[GroupNumbers]]  # for numbers: the 12 largest groups
    pairs: NotRequired[list[Pair]]  # after an ANOVA of 3 to 12 groups, the smallest p-value first
    cells: NotRequired[list[Cell]]  # for categories: the 12 largest groups by 8 levels at most
