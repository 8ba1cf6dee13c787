"""How well scores rank two classes, exactly, from counts. No task sorts all the rows."""

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from scipy.special import expit, logit

from firesteel.analyses import intervals
from firesteel.analyses.details.classify import RocPoint
from firesteel.analyses.intervals import Interval
from firesteel.tables.keys import constant

EPSILON = float(np.finfo(float).eps)

RANKING_METRICS = [
    pattern.format(name)
    for name in ("auc", "average_precision")
    for pattern in ("{}", "baseline_{}", "{}_low", "{}_high")
]

_BANDS_PER_LOGIT = 64
_ROC_POINTS = 200


def band() -> Column:
    """Rises with the score. Steps of equal log-odds part the scores that crowd near 0 and 1."""
    score = F.greatest(F.lit(EPSILON), F.least(F.lit(1 - EPSILON), F.col("score")))
    return F.floor(F.log(score / (1 - score)) * _BANDS_PER_LOGIT)


def cumulative(counts: pd.DataFrame) -> pd.DataFrame:
    """From the highest band down, the rows and the positive rows in it or above it."""
    bands = (
        counts.assign(hits=counts.rows * (counts.actual == 1))
        .groupby("band")
        .agg({"rows": "sum", "hits": "sum", "lowest": "min"})
        .sort_index(ascending=False)
    )
    return bands.assign(rows=bands.rows.cumsum(), hits=bands.hits.cumsum())


def ranking_scores(scored: DataFrame, bands: pd.DataFrame) -> dict[str, float | None]:
    """Each band ranks its own distinct scores, and adds the totals of the bands above it."""
    above = (
        bands[["rows", "hits"]]
        .shift(fill_value=0)
        .reindex(range(bands.index[-1], bands.index[0] + 1), fill_value=0)
    )
    before = constant(above.to_numpy().tolist(), "array<array<double>>")[
        band() - int(above.index[0])
    ]
    downwards = Window.partitionBy(band()).orderBy(F.desc("score"))
    steps = (
        scored.groupBy("score")
        .agg(F.count("*").alias("rows"), F.sum("actual").alias("hits"))
        .select(
            "rows",
            "hits",
            (before[0] + F.sum("rows").over(downwards)).alias("rows_so_far"),
            (before[1] + F.sum("hits").over(downwards)).alias("hits_so_far"),
        )
    )
    rows, hits = int(bands.rows.iloc[-1]), int(bands.hits.iloc[-1])
    misses = rows - hits
    # A row's placement is the share of the other class that it is rightly ordered against, and
    # of those that tie, half. Either class's mean placement is the AUC.
    of_miss = f"((hits_so_far - hits / 2) / {hits})"
    of_hit = f"(1 - (rows_so_far - hits_so_far - (rows - hits) / 2) / {misses})"
    auc, miss_squares, hit_squares, precision = steps.selectExpr(
        f"sum((rows - hits) * {of_miss}) / {misses}",
        f"sum((rows - hits) * pow({of_miss}, 2)) / {misses}",
        f"sum(hits * pow({of_hit}, 2)) / {hits}",
        f"sum(hits * hits_so_far / rows_so_far) / {hits}",
    ).collect()[0]
    variance = (miss_squares - auc**2) / max(1, misses - 1) + (hit_squares - auc**2) / max(
        1, hits - 1
    )
    ranges = {
        "auc": _delong(auc, variance, min(hits, misses)),
        "average_precision": intervals.of_share(min(1, precision), hits),
    }
    return {
        "auc": auc,
        "average_precision": precision,
        "baseline_auc": 0.5,
        "baseline_average_precision": hits / rows,
    } | intervals.as_metrics(ranges)


def roc(bands: pd.DataFrame) -> list[RocPoint]:
    """Points of the exact curve, evenly spaced along it."""
    rows, hits = bands.rows.to_numpy(), bands.hits.to_numpy()
    false, true = (rows - hits) / (rows - hits)[-1], hits / hits[-1]
    chosen = np.unique(np.searchsorted(false + true, np.linspace(0, 2, _ROC_POINTS)))
    points = np.column_stack([bands.lowest, false, true, hits / rows])[chosen].tolist()
    return [
        RocPoint(threshold=at, false_positive_rate=x, true_positive_rate=y, precision=precision)
        for at, x, y, precision in [[1.0, 0.0, 0.0, 1.0], *points]
    ]


def _delong(auc: float, variance: float, fewer: int) -> Interval:
    """On the logit scale. A flawless ranking has no variance, but few rows may be so by luck."""
    if not 0 < auc < 1:
        return intervals.of_share(auc, fewer)
    half = intervals.Z * max(0.0, variance) ** 0.5 / (auc * (1 - auc))
    return expit(logit(auc) - half), expit(logit(auc) + half)
