"""Correlation and covariance over the rows that have both values. Spark's count null as zero."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from scipy import stats

from firesteel.engine.passes import cached, fold
from firesteel.errors import require_choice
from firesteel.kernels.significance import Alternative
from firesteel.kernels.statistics.design import Variable, table_factor
from firesteel.kernels.statistics.factors import Factor
from firesteel.stats.question import CONFIDENCE, Question
from firesteel.stats.results import Claim, Interval, Outcome
from firesteel.stats.variables import number_column

Method = Literal["pearson", "spearman"]

_SPEARMAN_VARIANCE = 1.06  # of Fisher's z, against Pearson's (Fieller, Hartley and Pearson, 1957)
_BANDS_PER_CORE = 4


@dataclass(frozen=True, kw_only=True)
class Correlation(Outcome):
    r: float | None
    """None if either column is constant."""
    covariance: float | None
    """Of the ranks, for Spearman's."""


def correlation(
    df: DataFrame,
    x: str,
    y: str,
    method: Method = "pearson",
    *,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Correlation:
    """Test whether two columns rise together. The statistic is the coefficient."""
    question = Question(alternative, confidence)
    require_choice("method", method, Method)
    pairs = _pairs(df, x, y)
    factor = _factor(pairs, x, y) if method == "pearson" else _rank_factor(pairs, x, y)
    return _correlation(factor, x, y, method, question)


def covariance(
    df: DataFrame,
    x: str,
    y: str,
    *,
    alternative: Alternative = "two-sided",
    confidence: float = CONFIDENCE,
) -> Correlation:
    """Pearson's `correlation`, with the sample covariance as its estimate."""
    question = Question(alternative, confidence)
    factor = _factor(_pairs(df, x, y), x, y)
    found, interval = _correlation(factor, x, y, "pearson", question), None
    if found.covariance is not None:
        variances = (factor.r**2).sum(axis=0) / (factor.n - 1)
        error = ((variances.prod() + found.covariance**2) / (factor.n - 1)) ** 0.5
        interval = question.around(found.covariance, error, stats.norm)
    name = "their covariance"
    return replace(found, estimate_name=name, estimate=found.covariance, interval=interval)


def _pairs(df: DataFrame, x: str, y: str) -> DataFrame:
    columns = number_column(df, x).alias("x"), number_column(df, y).alias("y")
    return df.select(*columns)


def _factor(pairs: DataFrame, x: str, y: str) -> Factor:
    return fold(pairs, partial(table_factor, variables=[Variable(x), Variable(y)]), Factor.merged)


def _rank_factor(pairs: DataFrame, x: str, y: str) -> Factor:
    with cached(pairs) as kept:
        given = _factor(kept, x, y)
        if not given.n:
            return given
        complete = ranks = kept.dropna()
        for name in ("x", "y"):
            ranks = _with_ranks(ranks, complete, name)
        return _factor(ranks.select("x", "y"), x, y)._replace(rows=given.rows)


def _with_ranks(rows: DataFrame, source: DataFrame, name: str) -> DataFrame:
    """Mean ranks in place of a column, from a window over each band of its values in `source`."""
    bands = _BANDS_PER_CORE * source.sparkSession.sparkContext.defaultParallelism
    cuts = source.approxQuantile(name, np.linspace(0, 1, bands + 1)[1:-1].tolist(), 0.01)
    value = F.col(name) + 0.0  # -0.0 becomes 0.0
    band = F.size(F.filter(F.lit(sorted(set(cuts))), lambda cut: cut < value))
    sizes = {row[0]: row[1] for row in source.groupBy(band.alias("band")).count().collect()}
    below = np.cumsum([0.0, *(sizes.get(number, 0) for number in range(bands))]).tolist()
    window = Window.partitionBy("band").orderBy(value)
    rank = (F.rank().over(window) + F.count("*").over(window)) / 2
    return rows.withColumn("band", band).withColumn(name, F.lit(below)[F.col("band")] + rank)


def _correlation(factor: Factor, x: str, y: str, method: Method, question: Question) -> Correlation:
    n, (spread, shared), own = factor.n, factor.r[0], abs(factor.r[1, 1])
    r = p_value = interval = None
    if spread and (shared or own):
        r = float(np.sign(spread) * shared / np.hypot(shared, own))
    if r is not None and n > 2:
        t = r * np.hypot(shared, own) / own * (n - 2) ** 0.5 if own else r * np.inf
        p_value = question.p_value(t, stats.t(n - 2))
        interval = _fisher_interval(r, n, method, question)
    return Correlation(
        method=f"{method.capitalize()} correlation",
        statistic=r,
        p_value=p_value,
        degrees_of_freedom=max(0, n - 2),
        effect_name="r",
        effect_size=r,
        estimate_name="the correlation",
        estimate=r,
        interval=interval,
        confidence=question.confidence,
        alternative=question.alternative,
        rows_used=n,
        rows_left_out=factor.rows - n,
        claim=Claim(f"the correlation of {x!r} and {y!r}", "0", r or 0),
        r=r,
        covariance=float(spread * shared / (n - 1)) if n > 1 else None,
    )


def _fisher_interval(r: float, n: int, method: Method, question: Question) -> Interval:
    if n <= 3:
        return Interval(-1.0, 1.0)
    variance = (_SPEARMAN_VARIANCE if method == "spearman" else 1) / (n - 3)
    with np.errstate(divide="ignore"):
        return Interval(
            *np.tanh(question.around(np.arctanh(r), variance**0.5, stats.norm)).tolist()
        )
