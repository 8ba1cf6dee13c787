"""One block's loss, gradient and curvature for a linear classifier."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from firesteel.kernels.curvature import Measuring, curvature
from firesteel.kernels.examples import Examples, Matrix
from firesteel.kernels.merging import summed
from firesteel.kernels.products import times, transposed_times

_VALUES_AT_ONCE = 1 << 16  # a chunk of rows is read twice, the second time from the cache


class RowLosses(NamedTuple):
    """For each row: its loss, and the loss's first and second derivatives by the scores."""

    values: np.ndarray
    slopes: np.ndarray
    bends: np.ndarray  # averaged over the classes


Loss = Callable[[np.ndarray, np.ndarray], RowLosses]


def logistic(scores: np.ndarray, labels: np.ndarray) -> RowLosses:
    signs = 2 * labels - 1
    margins = signs * scores[:, 0]
    small = np.exp(-np.abs(margins))
    likelier = 1 / (1 + small)
    wrong = np.where(margins < 0, likelier, small * likelier)
    values = np.maximum(-margins, 0) - np.log(likelier)
    return RowLosses(values, (-signs * wrong)[:, None], small * likelier**2)


def softmax(scores: np.ndarray, labels: np.ndarray) -> RowLosses:
    # Only a row of no weight can have a label beyond the classes.
    truth = np.arange(len(labels)), np.minimum(labels, scores.shape[1] - 1).astype(np.intp)
    scores = scores - scores.max(axis=1, keepdims=True)
    chances = np.exp(scores)
    totals = chances.sum(axis=1)
    chances /= totals[:, None]
    bends = np.einsum("ik,ik->i", chances, 1 - chances) / scores.shape[1]
    chances[truth] -= 1
    return RowLosses(np.log(totals) - scores[truth], chances, bends)


def hinge(scores: np.ndarray, labels: np.ndarray) -> RowLosses:
    """The hinge has no curvature; that of a smoothed one serves as a preconditioner."""
    signs = 2 * labels - 1
    shortfalls = 1 - signs * scores[:, 0]
    slopes = np.where(shortfalls > 0, -signs, 0)
    return RowLosses(np.maximum(shortfalls, 0), slopes[:, None], 1 / (1 + shortfalls**2) ** 2)


class LossSums(NamedTuple):
    loss: float
    gradient: np.ndarray  # features by classes
    intercept_gradient: np.ndarray
    bend: float
    curvature: np.ndarray | float


def loss_sums(
    block: Examples,
    loss: Loss,
    coefficients: np.ndarray,
    intercepts: np.ndarray,
    measuring: Measuring | None,
) -> LossSums:
    """Weighted sums over the rows. The gradient has the precision of the coefficients."""
    labels = block.labels
    assert labels is not None

    def sums_of(chunk: slice) -> LossSums:
        rows = block.features if chunk == slice(None) else block.features[chunk]
        weights = block.weights[chunk]
        values, slopes, bends = loss(times(rows, coefficients) + intercepts, labels[chunk])
        slopes, bends = slopes * weights[:, None], bends * weights
        gradient = transposed_times(rows, slopes.astype(coefficients.dtype, copy=False))
        return LossSums(
            values @ weights,
            gradient.astype(coefficients.dtype, copy=False),
            slopes.sum(axis=0),
            bends.sum(),
            curvature(rows, bends, measuring) if measuring else 0.0,
        )

    return reduce(summed, map(sums_of, _chunks(block.features, coefficients.shape[1])))


def _chunks(rows: Matrix, classes: int) -> list[slice]:
    count, width = rows.shape
    if isinstance(rows, np.ndarray):
        step = max(2048, _VALUES_AT_ONCE // width)
    else:  # cut only to bound the scores, since each chunk's gradient is as wide as the model
        step = max(width, 64 * _VALUES_AT_ONCE // classes)
    return [slice(at, at + step) for at in range(0, count, step)] if step < count else [slice(None)]
