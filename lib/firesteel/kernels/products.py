"""Products of a block's rows with a matrix. Either may be in single precision.

SciPy would first copy the narrower of two types. For one column these loops need no copy.
"""

import numpy as np

from firesteel.kernels.examples import Matrix
from firesteel.kernels.jit import vectorised


def times(rows: Matrix, matrix: np.ndarray) -> np.ndarray:
    """`rows @ matrix`."""
    if isinstance(rows, np.ndarray) or not _worth_a_loop(rows, matrix):
        return rows @ _no_wider(matrix, rows)
    return _gather(rows.data, rows.indices, rows.indptr, matrix[:, 0])[:, None]


def transposed_times(rows: Matrix, matrix: np.ndarray) -> np.ndarray:
    """`rows.T @ matrix`."""
    if isinstance(rows, np.ndarray) or not _worth_a_loop(rows, matrix):
        return rows.T @ _no_wider(matrix, rows)
    sums = np.zeros((rows.shape[1], 1), matrix.dtype)
    _scatter(rows.data, rows.indices, rows.indptr, matrix[:, 0], sums[:, 0])
    return sums


def _no_wider(matrix: np.ndarray, rows: Matrix) -> np.ndarray:
    return matrix.astype(np.float32, copy=False) if rows.dtype == np.float32 else matrix


def _worth_a_loop(rows: Matrix, matrix: np.ndarray) -> bool:
    return matrix.shape[1] == 1 and matrix.dtype == np.float32 and rows.dtype == np.float64


# Unsigned indices spare each step Numba's test for a negative one.
@vectorised
def _gather(
    values: np.ndarray, columns: np.ndarray, starts: np.ndarray, vector: np.ndarray
) -> np.ndarray:
    products = np.empty(len(starts) - 1)
    for i in range(len(products)):
        total = 0.0
        for at in range(np.uint32(starts[i]), np.uint32(starts[i + 1])):
            total += values[at] * vector[np.uint32(columns[at])]
        products[i] = total
    return products


@vectorised
def _scatter(
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    vector: np.ndarray,
    sums: np.ndarray,
) -> None:
    for i in range(len(vector)):
        factor = vector[i]
        for at in range(np.uint32(starts[i]), np.uint32(starts[i + 1])):
            sums[np.uint32(columns[at])] += np.float32(values[at]) * factor
