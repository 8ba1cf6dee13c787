"""Weighted sums from which each column's mean and spread follow."""

from typing import NamedTuple

import numpy as np

from firesteel.kernels.examples import Examples, dense
from firesteel.kernels.jit import compiled


class ColumnSums(NamedTuple):
    weight: float
    squared_weight: float
    powers: np.ndarray  # two rows: each column's sum of w x, and of w x²


def column_sums(block: Examples) -> ColumnSums:
    rows, weights = block.features, block.weights
    if isinstance(rows, np.ndarray):
        powers = _dense_powers(rows, weights)
    else:
        powers = _sparse_powers(rows.data, rows.indices, rows.indptr, weights, rows.shape[1]).T
    return ColumnSums(weights.sum(), weights @ weights, powers)


def centered_sums(block: Examples, columns: np.ndarray, centers: np.ndarray) -> ColumnSums:
    """`column_sums` of some columns' distances from `centers`."""
    return column_sums(block._replace(features=dense(block.features[:, columns]) - centers))


@compiled
def _dense_powers(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    powers = np.zeros((2, rows.shape[1]))
    first, second = powers[0], powers[1]
    for i in range(len(rows)):
        row, weight = rows[i], weights[i]
        for j in range(len(row)):
            first[j] += weight * row[j]
            second[j] += weight * row[j] * row[j]
    return powers


@compiled
def _sparse_powers(
    values: np.ndarray, columns: np.ndarray, starts: np.ndarray, weights: np.ndarray, width: int
) -> np.ndarray:
    powers = np.zeros((width, 2))  # side by side, so that each value costs one cache miss
    for i in range(len(weights)):
        for at in range(np.uint32(starts[i]), np.uint32(starts[i + 1])):
            column, weighted = np.uint32(columns[at]), weights[i] * values[at]
            powers[column, 0] += weighted
            powers[column, 1] += weighted * values[at]
    return powers
