"""Cluster totals that are kept up to date from the rows that move."""

import numpy as np

from firesteel.engine.blocks import Passes
from firesteel.engine.tasks import PerBlock
from firesteel.kernels import reassignment
from firesteel.kernels.kmeans import ClusterTotals


class RunningTotals:
    """Call it with each round's centers. It holds a byte or two for each row."""

    def __init__(self, points: Passes):
        self._points = points
        self._clusters: PerBlock | None = None
        self._sums: np.ndarray = np.zeros(0)

    def __call__(self, centers: np.ndarray) -> ClusterTotals:
        if self._clusters is None:
            self._sums = np.zeros(centers.shape, order="F")
        state = reassignment.Centers(centers)
        moves = self._points.reduce(
            reassignment.moves, state, self._clusters, returns=2 * centers.nbytes
        )
        self._clusters, change, sums = PerBlock(moves.clusters), moves.change.tocoo(), self._sums
        sums[change.row, change.col] += change.data
        sums[moves.weights == 0] = 0  # all that is left there is rounding
        cost = moves.energy - 2 * np.einsum("ij,ij->", sums, centers) + moves.weights @ state.norms
        return ClusterTotals(sums, moves.weights, max(0.0, cost))
