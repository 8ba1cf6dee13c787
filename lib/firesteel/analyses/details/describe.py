"""The details of `describe`. A figure that does not apply, or is undefined, is None."""

from typing import Literal, TypedDict

Kind = Literal["number", "time", "text", "boolean", "other"]
Flag = Literal[
    "empty", "constant", "id-like", "missing", "infinite", "long tail", "several modes", "outliers"
]


class TopValue(TypedDict):
    value: str
    rows: int
    populations: list[int]  # its rows in each; only where the column has no histogram


class Histogram(TypedDict):
    scale: Literal["linear", "log", "utc"]  # "utc" has edges in milliseconds since 1970
    edges: list[float]  # a bin holds its lower edge
    rows: list[int]
    below: int  # rows outside the edges
    above: int
    populations: list[list[int]]


class Moments(TypedDict):
    mean: float | None
    std: float | None  # of a sample: the divisor is n - 1
    skewness: float | None
    kurtosis: float | None  # 0 for a normal distribution


class TextLengths(TypedDict):
    shortest: int
    mean: float
    longest: int
    empty: int


class ColumnProfile(TypedDict):
    name: str
    type: str
    kind: Kind
    count: int
    missing: int  # null or NaN
    infinite: int  # counted, but left out of the moments, quantiles and histogram
    distinct: int
    moments: Moments | None
    quantiles: dict[str, float | str]  # min, p1, p5, p25, median, p75, p95, p99, max; times as text
    histogram: Histogram | None
    modes: list[float]  # where the histogram peaks
    outliers: int | None
    top: list[TopValue]  # at most 10, the commonest first
    ranks: list[tuple[int, int]]  # (rank, rows) of a text's values, at about 40 ranks
    lengths: TextLengths | None
    counts: list[int]  # `count` in each population
    means: list[float | None]  # the mean in each
    flags: list[Flag]
    approximate: list[str]  # some of: distinct, quantiles, outliers, top


class Correlation(TypedDict):
    first: str
    second: str
    rows: int  # that have a number in both
    pearson: float | None
    spearman: float | None
    approximate: bool  # of `spearman`


class Association(TypedDict):
    first: str
    second: str
    rows: int
    cramers_v: float
    p_value: float


class Population(TypedDict):
    name: str
    rows: int


class Drift(TypedDict):
    """The clearest difference in a column between one population and all the others."""

    column: str
    population: str
    aspect: Literal["values", "missing"]
    test: Literal["Kolmogorov-Smirnov", "chi-squared"]
    distance: float  # the widest gap in the share of rows, from 0 to 1
    p_value: float  # corrected for all the tests made
    drifted: bool
    approximate: bool


class Sample(TypedDict):
    """Some rows of the two most correlated columns, and some on the first principal components."""

    columns: list[str]
    pair: list[tuple[float, float]]
    explained: list[float]  # each component's share of the variance
    components: list[tuple[float, float, int]]  # and the population


class DescribeDetails(TypedDict):
    columns: list[ColumnProfile]
    correlations: list[Correlation]
    associations: list[Association]
    sample: Sample
    by: str | None
    populations: list[Population]  # none without `by` or a second data set
    drift: list[Drift]  # the widest distance first
