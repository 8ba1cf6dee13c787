"""The mean squared error by which models are compared: of a number, or of the probabilities.

The latter is the Brier score. Like the log loss it rewards honest probabilities, but one confident
mistake cannot outweigh all the other rows.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy.special import softmax

from firesteel.engine.passes import fold
from firesteel.engine.vectors import vector_parts

_SLOPES = [2 ** (quarter / 4) for quarter in range(-40, 25)]


class Measured(NamedTuple):
    squared_error: float
    accuracy: float | None = None
    slope: float | None = None  # the probabilities are softmax(slope * rawPrediction)


class _Sums(NamedTuple):
    rows: int
    weight: float
    right: float
    squares: np.ndarray  # for each slope: of every probability
    chances: np.ndarray  # given to the actual class


def measure(scored: DataFrame, classes: int, slope: float | None = None) -> Measured:
    """Of a model's output, with any `weight`."""
    if classes:
        return _at_best(scored, None if slope is None else [slope])
    [(error,)] = scored.select(F.avg((F.col("prediction") - F.col("label")) ** 2)).collect()
    return Measured(error)


def calibrate(scored: DataFrame) -> Measured:
    """Find the slope that makes the best probabilities of a classifier's margins."""
    return _at_best(scored, _SLOPES)


def reported(squared_error: float, classes: int) -> float:
    """As the RMSE, or as the Brier score, which for two classes counts only the positive one."""
    return squared_error**0.5 if not classes else squared_error / (2 if classes == 2 else 1)


def _at_best(scored: DataFrame, slopes: Sequence[float] | None) -> Measured:
    weight = F.col("weight") if "weight" in scored.columns else F.lit(1.0)
    scores = vector_parts(scored, "probability" if slopes is None else "rawPrediction")[2]
    sums = fold(scored.select("label", weight.alias("weight"), scores), partial(_sums, slopes))
    # As in Platt's scaling, labels are doubted a little, or flawless rows would teach certainty.
    best = int(np.argmin(sums.squares - 2 * sums.chances * sums.rows / (sums.rows + 1)))
    error = (sums.squares[best] - 2 * sums.chances[best]) / sums.weight + 1
    slope = None if slopes is None else float(slopes[best])
    return Measured(max(0.0, float(error)), float(sums.right / sums.weight), slope)


def _sums(slopes: Sequence[float] | None, table: pa.Table) -> _Sums:
    labels, weights = table["label"].to_numpy().astype(np.intp), table["weight"].to_numpy()
    scores = table["values"].chunk(0).flatten().to_numpy().reshape(len(table), -1)
    tried = [scores] if slopes is None else (softmax(slope * scores, axis=1) for slope in slopes)
    squares, chances = np.transpose(
        [
            (weights @ (each**2).sum(axis=1), weights @ each[np.arange(len(labels)), labels])
            for each in tried
        ]
    )
    return _Sums(
        len(table), weights.sum(), weights @ (scores.argmax(axis=1) == labels), squares, chances
    )
