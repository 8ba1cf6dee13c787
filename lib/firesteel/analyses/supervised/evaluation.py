"""Exact scores for a classifier, from counts. No rows are collected.

The input has the columns that `Decision.against` gives: `actual` and `predicted` (class numbers),
`chance` (the probability given to the actual class), `score` (that given to the positive class of
two, or else to the predicted class) and `squared_error` (of all the probabilities).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.analyses import intervals
from firesteel.analyses.details.classify import ClassScores, Confusion, Reliability, RocPoint
from firesteel.analyses.options import ThresholdRule
from firesteel.analyses.supervised import confusion, curves
from firesteel.analyses.supervised.curves import EPSILON
from firesteel.analyses.supervised.losses import reported
from firesteel.analyses.supervised.parts import TOO_FEW_TO_TEST
from firesteel.errors import DataError


class Evaluation(NamedTuple):
    metrics: dict[str, Any]
    classes: list[ClassScores]
    confusion: list[Confusion]
    roc: list[RocPoint]
    calibration: list[Reliability]
    squared_errors: tuple[float, float]  # of the model and of the baseline


def evaluate(scored: DataFrame, classes: Sequence[str], shares: np.ndarray) -> Evaluation:
    """The baseline always gives each class its training share. `scored` is read twice."""
    binary = len(classes) == 2
    counts = _counts(scored, binary)
    if counts.empty:
        raise DataError(TOO_FEW_TO_TEST)
    matrix = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(matrix, (counts.actual, counts.predicted), counts.rows)
    rows, actual = int(matrix.sum()), matrix.sum(axis=1) / matrix.sum()
    trivial = np.zeros_like(matrix)
    trivial[:, shares.argmax()] = matrix.sum(axis=1)

    bands = curves.cumulative(counts) if binary and actual.all() else None
    ranking = dict.fromkeys(curves.RANKING_METRICS)
    calibration, loss = _calibration(counts, binary), float(counts.loss.sum() / rows)
    errors = max(0.0, counts.error.sum() / rows), shares @ shares - 2 * shares @ actual + 1
    ranges = {"log_loss": intervals.of_mean(loss, counts.loss_squares.sum() / rows, rows)}
    metrics = {
        **confusion.decision_scores(matrix),
        **(ranking if bands is None else curves.ranking_scores(scored, bands)),
        "log_loss": loss,
        "brier": reported(float(errors[0]), len(classes)),
        "calibration_error": sum(abs(c["claimed"] - c["seen"]) * c["rows"] for c in calibration)
        / rows,
        **{f"baseline_{name}": each for name, each in confusion.decision_scores(trivial).items()},
        "baseline_log_loss": float(-actual @ np.log(shares.clip(EPSILON))),
        "baseline_brier": reported(float(errors[1]), len(classes)),
        **intervals.as_metrics(confusion.decision_intervals(matrix) | ranges),
        "test_rows": rows,
    }
    return Evaluation(
        metrics,
        confusion.class_scores(matrix, classes),
        confusion.fullest_cells(matrix, classes),
        [] if bands is None else curves.roc(bands),
        calibration,
        (float(errors[0]), float(errors[1])),
    )


def best_threshold(scored: DataFrame, rule: ThresholdRule) -> float:
    """The one with the highest F1, or with the highest sum of recall and specificity."""
    bands = curves.cumulative(_counts(scored, binary=True))
    called, hits, lowest = (bands[name].to_numpy() for name in ("rows", "hits", "lowest"))
    if not 0 < hits[-1] < called[-1]:
        raise DataError(
            "The validation rows have one class only, so they cannot choose a threshold. "
            "Give more rows of each class, or the threshold as a number."
        )
    false_alarms = (called - hits) / (called - hits)[-1]
    best = np.argmax(hits / (called + hits[-1]) if rule == "f1" else hits / hits[-1] - false_alarms)
    return float((lowest[best] + np.append(lowest, 0)[best + 1]) / 2)


def _counts(scored: DataFrame, binary: bool) -> pd.DataFrame:
    loss = -F.log(F.greatest(F.lit(EPSILON), F.col("chance")))
    keys = {
        "actual": F.col("actual").cast("int"),
        "predicted": F.col("predicted").cast("int"),
        "band": curves.band() if binary else F.lit(0),
        "tenth": F.least(F.floor(F.col("score") * 10), F.lit(9)),
    }
    totals = {
        "rows": F.count("*"),
        "loss": F.sum(loss),
        "loss_squares": F.sum(loss * loss),
        "error": F.sum("squared_error"),
        "claimed": F.sum("score"),
        "lowest": F.min("score"),
    }
    found = scored.withColumns(keys).groupBy(*keys).agg(*totals.values()).collect()
    return pd.DataFrame(sorted(found), columns=[*keys, *totals])


def _calibration(counts: pd.DataFrame, binary: bool) -> list[Reliability]:
    """For each tenth of the scores, how often what they claim came true."""
    true = counts.actual == (1 if binary else counts.predicted)
    tenths = counts.assign(seen=counts.rows * true).groupby("tenth")[["claimed", "seen", "rows"]]
    return [
        Reliability(claimed=claimed / rows, seen=seen / rows, rows=int(rows))
        for claimed, seen, rows in tenths.sum().to_numpy().tolist()
    ]
