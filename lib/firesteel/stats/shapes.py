"""Tests of a distribution's whole shape: Kolmogorov-Smirnov and Shapiro-Wilk."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from scipy import stats

from firesteel.errors import DataError, UsageError
from firesteel.kernels.significance import Alternative, ks_two_sample
from firesteel.kernels.statistics.ranks import Cdf, gaps_from, widest_gaps
from firesteel.stats.question import CONFIDENCE, Question, require_whole
from firesteel.stats.ranking import Ranking, ranked
from firesteel.stats.results import Interval, Outcome
from firesteel.stats.samples import Sample, select
from firesteel.stats.variables import Groups

_SHAPIRO_ROWS = 5000  # Royston's p-value holds no further
_SKEWNESS_REPLICATES = 999

# A distribution function that lies above another has the lower values.
_KS_RELATIONS = {
    "two-sided": "is distributed differently {} than {}",
    "greater": "has more low values {} than {}",
    "less": "has more high values {} than {}",
}


def ks_test(
    df: DataFrame,
    value: str,
    by: str | None = None,
    *,
    distribution: Any = None,
    groups: Groups = None,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Outcome:
    """Compare two groups' distributions, or that of `value` with a given `distribution`.

    `distribution` is one of SciPy's, such as `scipy.stats.norm(0, 1)`, chosen without this data.
    As in SciPy, "greater" says that the first's distribution function lies above the other's.
    """
    question = Question(alternative, confidence)
    if (by is None) == (distribution is None):
        raise UsageError("Give either by, to compare two groups, or a distribution to test.")
    cdf = None if distribution is None else _continuous_cdf(distribution)
    with ranked(select(df, value, by, groups)) as ranking:
        return ks_outcome(ranking, question) if cdf is None else _against(cdf, ranking, question)


def shapiro_wilk(
    df: DataFrame, value: str, *, seed: int = 0, confidence: float = CONFIDENCE
) -> Outcome:
    """Test whether `value` is normal, on a random 5,000 rows if there are more."""
    question, method = Question(confidence=confidence), "The Shapiro-Wilk test"
    require_whole("seed", seed, 0)
    random = np.random.default_rng(seed)
    with ranked(select(df, value)) as ranking:
        n = ranking.sample.n
        ranking.sample.require_spread(method)
        [values] = ranking.at([random.choice(n, min(n, _SHAPIRO_ROWS), replace=False)])
    if len(values) < 3 or not np.ptp(values):
        raise DataError(f"{method} needs 3 or more rows of {value!r} that vary. Give it more data.")
    w, p_value = map(float, stats.shapiro(values))
    judged = f", judged on a random {len(values):,} of its {n:,} rows" if len(values) < n else ""
    return Outcome(
        method="Shapiro-Wilk test",
        statistic=w,
        p_value=p_value,
        effect_name="1 - W",
        effect_size=1 - w,
        estimate_name="its skewness",
        estimate=float(_skewness(values)),
        interval=_skewness_interval(values, question, random),
        confidence=confidence,
        rows_used=len(values),
        rows_left_out=ranking.sample.left_out + n - len(values),
        claim=f"{value!r} is not normally distributed{judged}",
    )


def ks_outcome(ranking: Ranking, question: Question) -> Outcome:
    sample = ranking.sample
    sample.require_groups("The Kolmogorov-Smirnov test", two=True)
    found = [counts for part in ranking.map(widest_gaps, sample.sizes) for counts in part]
    bins = np.diff([(0, 0), *sorted(found), tuple(sample.sizes)], axis=0)
    distance, p_value = ks_two_sample(bins[:, 0], bins[:, 1], question.alternative)
    places = [f"where {sample.by!r} is {name!r}" for name in sample.names]
    return _outcome("Two-sample", distance, p_value, sample, places, question)


def gaps(
    ranking: Ranking, cdf: Cdf, rows: int, start: float = -np.inf, discrete: bool = False
) -> tuple[float, float]:
    """How far the top `rows` values, which begin at `start`, rise above `cdf` and fall below."""
    above, below = np.max(ranking.map(gaps_from, cdf, rows, ranking.sample.n, start, discrete), 0)
    return float(above), float(below)


def _against(cdf: Cdf, ranking: Ranking, question: Question) -> Outcome:
    n, side = ranking.sample.n, question.alternative
    above, below = gaps(ranking, cdf, n)
    distance = {"greater": above, "less": below}.get(side, max(above, below))
    p_value = float((stats.kstwo if side == "two-sided" else stats.ksone).sf(distance, n))
    places = ["in the data", "in the given distribution"]
    return _outcome("One-sample", distance, p_value, ranking.sample, places, question)


def _outcome(
    kind: str,
    distance: float,
    p_value: float,
    sample: Sample,
    places: Sequence[str],
    question: Question,
) -> Outcome:
    return Outcome(
        method=f"{kind} Kolmogorov-Smirnov test",
        statistic=distance,
        p_value=p_value,
        effect_name="D",
        effect_size=distance,
        estimate_name="the widest gap between their cumulative shares",
        estimate=distance,
        interval=_distance_interval(distance, sample.sizes, question.confidence),
        confidence=question.confidence,
        alternative=question.alternative,
        rows_used=sample.n,
        rows_left_out=sample.left_out,
        claim=f"{sample.value!r} {_KS_RELATIONS[question.alternative].format(*places)}",
    )


def _distance_interval(distance: float, sizes: Sequence[int], confidence: float) -> Interval:
    """From the Dvoretzky-Kiefer-Wolfowitz band, and so on the wide side."""
    margin = float(np.log(2 / (1 - confidence)) / 2 * sum(1 / n for n in sizes)) ** 0.5
    return Interval(max(0.0, distance - margin), min(1.0, distance + margin))


def _continuous_cdf(distribution: Any) -> Cdf:
    if not isinstance(getattr(distribution, "dist", None), stats.rv_continuous):
        raise UsageError(
            "distribution must be a continuous one of SciPy's with its parameters, such as "
            "scipy.stats.norm(0, 1). To estimate them, or for counts, use fit_distribution."
        )
    if np.isnan(distribution.support()).any():
        raise UsageError("The distribution's parameters are out of range. Check its scale.")
    return distribution.cdf


def _skewness(values: np.ndarray) -> np.ndarray:
    distances = values - values.mean(axis=-1, keepdims=True)
    squares = distances * distances
    spread = squares.mean(axis=-1) ** 1.5
    return (squares * distances).mean(axis=-1) / np.where(spread > 0, spread, np.inf)


def _skewness_interval(
    values: np.ndarray, question: Question, random: np.random.Generator
) -> Interval:
    replicates = _skewness(random.choice(values, (_SKEWNESS_REPLICATES, len(values))))
    return question.between(*np.quantile(replicates, [question.tail, 1 - question.tail]))
