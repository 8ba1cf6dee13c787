"""Exact scores for a classifier, from counts. No rows are collected, and no task sorts them all.

The input has the columns `actual` and `predicted` (class numbers), `chance` (the probability
given to the actual class) and `score` (that given to class 1, the positive one of two).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from firesteel.analyses.details.classify import ClassScores, Confusion, RocPoint
from firesteel.errors import DataError
from firesteel.tables.keys import constant

_EPSILON = float(np.finfo(float).eps)
_BANDS_PER_LOGIT = 64
_ROC_POINTS = 200
_CONFUSION_CELLS = 400


class Evaluation(NamedTuple):
    metrics: dict[str, Any]
    classes: list[ClassScores]
    confusion: list[Confusion]
    roc: list[RocPoint]


def evaluate(scored: DataFrame, classes: Sequence[str], commonest: int) -> Evaluation:
    """The baseline always answers the class numbered `commonest`. `scored` is read twice."""
    binary = len(classes) == 2
    counts = _counts(scored.withColumn("band", _band() if binary else F.lit(0)))
    if counts.empty:
        raise DataError(
            "There are too few different rows to hold any out for testing. "
            "Give more rows, or test rows of their own."
        )
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(confusion, (counts.actual, counts.predicted), counts.rows)
    trivial = np.zeros_like(confusion)
    trivial[:, commonest] = confusion.sum(axis=1)

    ranked = binary and confusion.sum(axis=1).all()
    bands = _bands(counts)
    baseline = _decision_scores(trivial)
    metrics = {
        **_decision_scores(confusion),
        **(
            _ranking_scores(scored, bands)
            if ranked
            else dict.fromkeys(("auc", "average_precision"))
        ),
        "log_loss": float(counts.loss.sum() / counts.rows.sum()),
        "baseline_accuracy": baseline["accuracy"],
        "baseline_f1": baseline["f1"],
    }
    roc = _roc(bands) if ranked else []
    return Evaluation(metrics, _class_scores(confusion, classes), _cells(confusion, classes), roc)


def _band() -> Column:
    """Rises with the score. Steps of equal log-odds part the scores that crowd near 0 and 1."""
    score = F.greatest(F.lit(_EPSILON), F.least(F.lit(1 - _EPSILON), F.col("score")))
    return F.floor(F.log(score / (1 - score)) * _BANDS_PER_LOGIT)


def _counts(banded: DataFrame) -> pd.DataFrame:
    totals = banded.groupBy(
        F.col("actual").cast("int"), F.col("predicted").cast("int"), "band"
    ).agg(
        F.count("*"),
        F.sum(-F.log(F.greatest(F.lit(_EPSILON), F.col("chance")))),
        F.min("score"),
    )
    names = ["actual", "predicted", "band", "rows", "loss", "lowest"]
    return pd.DataFrame(sorted(totals.collect()), columns=names)


def _bands(counts: pd.DataFrame) -> pd.DataFrame:
    """From the highest band down, the rows and the positive rows in it or above it."""
    bands = (
        counts.assign(hits=counts.rows * (counts.actual == 1))
        .groupby("band")
        .agg({"rows": "sum", "hits": "sum", "lowest": "min"})
        .sort_index(ascending=False)
    )
    return bands.assign(rows=bands.rows.cumsum(), hits=bands.hits.cumsum())


def _ranking_scores(scored: DataFrame, bands: pd.DataFrame) -> dict[str, float]:
    """Each band ranks its own distinct scores, and adds the totals of the bands above it."""
    above = (
        bands[["rows", "hits"]]
        .shift(fill_value=0)
        .reindex(range(bands.index[-1], bands.index[0] + 1), fill_value=0)
    )
    before = constant(above.to_numpy().tolist(), "array<array<double>>")[
        _band() - int(above.index[0])
    ]
    downwards = Window.partitionBy(_band()).orderBy(F.desc("score"))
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
    # A negative row is outranked by every positive above it, and by half of those that tie.
    pairs, precisions = steps.selectExpr(
        "sum((rows - hits) * (hits_so_far - hits / 2))", "sum(hits * hits_so_far / rows_so_far)"
    ).collect()[0]
    rows, hits = int(bands.rows.iloc[-1]), int(bands.hits.iloc[-1])
    return {"auc": pairs / hits / (rows - hits), "average_precision": precisions / hits}


def _roc(bands: pd.DataFrame) -> list[RocPoint]:
    """Points of the exact curve, evenly spaced along it."""
    rows, hits = bands.rows.to_numpy(), bands.hits.to_numpy()
    false, true = (rows - hits) / (rows - hits)[-1], hits / hits[-1]
    chosen = np.unique(np.searchsorted(false + true, np.linspace(0, 2, _ROC_POINTS)))
    points = np.column_stack([bands.lowest, false, true, hits / rows])[chosen].tolist()
    return [
        RocPoint(threshold=at, false_positive_rate=x, true_positive_rate=y, precision=precision)
        for at, x, y, precision in [[1.0, 0.0, 0.0, 1.0], *points]
    ]


def _per_class(confusion: np.ndarray) -> np.ndarray:
    """Rows of precision, recall and F1. Each is 0 where it would divide by 0."""
    right, actual, predicted = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    wholes = np.array([predicted, actual, (actual + predicted) / 2])
    return right / np.where(wholes > 0, wholes, 1)


def _decision_scores(confusion: np.ndarray) -> dict[str, float]:
    """For the positive class of two, or else the plain mean over the classes that occur."""
    occurring = np.flatnonzero(confusion.sum(axis=0) + confusion.sum(axis=1))
    counted = [1] if len(confusion) == 2 else occurring
    precision, recall, f1 = _per_class(confusion)[:, counted].mean(axis=1).tolist()
    accuracy = float(np.trace(confusion) / confusion.sum())
    return {"accuracy": accuracy, "f1": f1, "precision": precision, "recall": recall}


def _class_scores(confusion: np.ndarray, classes: Sequence[str]) -> list[ClassScores]:
    return [
        ClassScores(label=name, rows=int(row.sum()), precision=precision, recall=recall, f1=f1)
        for name, row, (precision, recall, f1) in zip(
            classes, confusion, _per_class(confusion).T.tolist(), strict=True
        )
    ]


def _cells(confusion: np.ndarray, classes: Sequence[str]) -> list[Confusion]:
    fullest = sorted(np.argwhere(confusion).tolist(), key=lambda at: -confusion[tuple(at)])
    return [
        Confusion(actual=classes[i], predicted=classes[j], rows=int(confusion[i, j]))
        for i, j in sorted(fullest[:_CONFUSION_CELLS])
    ]
