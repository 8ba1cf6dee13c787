"""Lloyd's rounds on wide sparse rows, where the centers outweigh a list of every row's cluster.

A block is told its rows' last clusters, and returns only what the rows that moved have changed.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from firesteel.kernels import lanes
from firesteel.kernels.examples import Examples
from firesteel.kernels.jit import vectorised
from firesteel.kernels.nearest import FLOAT32_ERROR, FLOAT32_FLOOR, among_sparse

_ONE_CACHE_LINE = lanes.shape_of(lanes.STEP)


class Centers:
    """Each worker derives the other forms once, for all its blocks."""

    def __init__(self, matrix: np.ndarray):
        self.matrix = matrix

    @cached_property
    def norms(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.matrix, self.matrix)

    @cached_property
    def tables(self) -> list[np.ndarray]:
        """In float32, for each 16 centers: a row for each feature."""
        count, width = self.matrix.shape
        tables = []
        for first in range(0, count, lanes.STEP):
            some = self.matrix[first : first + lanes.STEP].T
            tables.append(lanes.aligned(width, lanes.STEP))
            with np.errstate(over="ignore"):  # such rows are measured again
                tables[-1][:, : some.shape[1]] = some
        return tables


class Moves(NamedTuple):
    clusters: list[np.ndarray]  # for each block
    change: csr_array  # to each cluster's weighted sum of rows
    weights: np.ndarray
    energy: float  # Σ w ‖x‖²


def moves(block: Examples, centers: Centers, before: np.ndarray | None) -> Moves:
    rows, weights, k = csr_array(block.features), block.weights, len(centers.matrix)
    clusters, energies = _nearest(rows, centers)
    clusters = clusters.astype(np.min_scalar_type(k))
    moved = np.arange(len(weights)) if before is None else np.flatnonzero(clusters != before)

    def members(of: np.ndarray) -> csr_array:
        places = of[moved].astype(np.int32), moved.astype(np.int32)
        return csr_array((weights[moved], places), shape=(k, len(weights)))

    transfers = members(clusters) if before is None else members(clusters) - members(before)
    return Moves(
        [clusters], transfers @ rows, np.bincount(clusters, weights, k), energies @ weights
    )


def _nearest(rows: csr_array, centers: Centers) -> tuple[np.ndarray, np.ndarray]:
    """Exactly: rows that float32 leaves in doubt are measured again. Also gives each ‖x‖²."""
    parts = rows.data, rows.indices, rows.indptr
    products = np.hstack([_products(*parts, table, _ONE_CACHE_LINE) for table in centers.tables])
    best, energies = _clear_winners(rows.data, rows.indptr, products, centers.norms)
    if len(doubtful := np.flatnonzero(best < 0)):
        best[doubtful] = among_sparse(rows[doubtful], centers.matrix, centers.norms)[0]
    return best, energies


@vectorised
def _products(
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    table: np.ndarray,
    shape: lanes.Shape,
) -> np.ndarray:
    products = np.empty((len(starts) - 1, table.shape[1]), np.float32)
    for i in range(len(products)):
        total = lanes.zeros(shape)
        for at in range(np.uint32(starts[i]), np.uint32(starts[i + 1])):
            total = total + lanes.load(table, np.uint32(columns[at]), shape) * values[at]
        lanes.store(products, i, total)
    return products


@vectorised
def _clear_winners(
    values: np.ndarray, starts: np.ndarray, products: np.ndarray, norms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest center, or -1 if rounding could have decided it."""
    best, energies, lengths = np.empty(len(products), np.int32), np.empty(len(products)), norms**0.5
    for i in range(len(products)):
        energy = 0.0
        for at in range(np.uint32(starts[i]), np.uint32(starts[i + 1])):
            energy += values[at] ** 2
        error = 2 * (starts[i + 1] - starts[i] + 2) * FLOAT32_ERROR * np.sqrt(energy)
        winner, ceiling = 0, np.inf
        for center in range(len(norms)):
            highest = norms[center] - 2 * products[i, center] + error * lengths[center]
            if highest < ceiling:
                winner, ceiling = center, highest
        rivals = 0
        for center in range(len(norms)):
            lowest = norms[center] - 2 * products[i, center] - error * lengths[center]
            rivals += not (np.isfinite(lowest) and lowest > ceiling + FLOAT32_FLOOR)
        best[i], energies[i] = winner if rivals == 1 and np.isfinite(ceiling) else -1, energy
    return best, energies
