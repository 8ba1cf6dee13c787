"""Rows divided among the nodes of a growing tree, and the histograms of those nodes.

A histogram has a cell for each bin of each feature, which holds the sums of the loss's slopes and
bends, and the number of rows. A fourth place, unused, makes a cell one SIMD addition.
"""

from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from firesteel.kernels.boosting.rules import Growth
from firesteel.kernels.jit import compiled
from firesteel.kernels.trees.bins import Binned
from firesteel.kernels.trees.histograms import divide
from firesteel.kernels.trees.inner import add_to_cell, inner, prefetch
from firesteel.kernels.trees.tree import LEAF, Tree

SLOPE, BEND, COUNT = range(3)
CELL_BYTES = 32

_ROWS_AHEAD = 16
_WORTH_A_THREAD = 200_000  # values


class Leaves:
    """The rows from `start` to `stop` of a block. Each node's are a run of `order`."""

    def __init__(self, data: Binned, start: int, stop: int, growth: Growth, most_nodes: int):
        self._data, self._growth = data, growth
        self._rows = np.arange(start, stop)
        self._order, self._spare = np.empty((2, stop - start), np.int64)
        self._runs = np.zeros((most_nodes, 2), np.int64)

    def gather(self) -> None:
        """Put every row back in the root."""
        self._order[:], self._runs[0] = self._rows, (0, len(self._rows))

    def divide(self, tree: Tree, node: int) -> None:
        _divide(
            self._order, self._spare, self._runs, self._data, self._growth, tree, node, node + 1
        )

    def follow(self, tree: Tree) -> None:
        """Send the rows from the root to their leaves."""
        self.gather()
        stop = len(tree.nodes)
        _divide(self._order, self._spare, self._runs, self._data, self._growth, tree, 0, stop)

    def add_values(self, tree: Tree, scores: np.ndarray) -> None:
        """Add the value of each row's leaf to its score."""
        _add_values(self._order, self._runs, tree.nodes, scores)

    def histogram(
        self,
        node: int,
        derivatives: np.ndarray,
        features: np.ndarray,
        helpers: tuple[Executor, int] | None = None,
    ) -> np.ndarray:
        """Threads take features, not rows, so that their number changes no sum."""
        start, stop = self._runs[node]
        rows, data, cells = self._order[start:stop], self._data, _cells(self._growth.starts[-1])
        if not len(data.dense):
            _fill_stored(cells, data, rows, derivatives, self._growth)
            return cells
        fill = partial(_fill_dense, cells, data.dense, rows, derivatives, self._growth.starts)
        if not helpers or len(rows) * len(features) < _WORTH_A_THREAD:
            fill(features)
            return cells
        pool, threads = helpers
        mine, *others = np.array_split(features, threads)
        running = [pool.submit(fill, share) for share in others]
        fill(mine)
        for each in running:
            each.result()
        return cells


def _cells(count: int) -> np.ndarray:
    """Zeros, placed so that no cell lies across two cache lines."""
    room = np.zeros(4 * (int(count) + 1))
    skip = -room.__array_interface__["data"][0] % CELL_BYTES // 8
    return room[skip : skip + len(room) - 4].reshape(-1, 4)


@compiled
def _divide(
    order: np.ndarray,
    spare: np.ndarray,
    runs: np.ndarray,
    data: Binned,
    growth: Any,
    tree: Tree,
    first: int,
    last: int,
) -> None:
    for node in range(first, last):
        if tree.nodes[node].feature != LEAF:
            start, stop, left = runs[node, 0], runs[node, 1], tree.nodes[node].left
            middle = start + divide(order[start:stop], spare, data, growth, tree, node)
            runs[left, 0], runs[left, 1] = start, middle
            runs[left + 1, 0], runs[left + 1, 1] = middle, stop


@compiled
def _add_values(order: np.ndarray, runs: np.ndarray, nodes: np.ndarray, scores: np.ndarray) -> None:
    for node in range(len(nodes)):
        if nodes[node].feature == LEAF:
            value = nodes[node].origin
            for row in order[runs[node, 0] : runs[node, 1]]:
                scores[np.uint64(row)] += value


@compiled
def _fill_dense(
    cells: np.ndarray,
    dense: np.ndarray,
    rows: np.ndarray,
    derivatives: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
) -> None:
    origins = np.empty(len(features), np.int64)
    for slot, feature in enumerate(features):
        origins[slot] = np.int64(cells.ctypes.data) + CELL_BYTES * starts[feature]
    for i in range(len(rows)):
        ahead = rows[np.uint64(min(i + _ROWS_AHEAD, len(rows) - 1))]
        prefetch(np.int64(dense.ctypes.data) + ahead * dense.strides[0])
        prefetch(np.int64(derivatives.ctypes.data) + ahead * derivatives.strides[0])
        row = np.uint64(rows[i])
        slope, bend = derivatives[row, SLOPE], derivatives[row, BEND]
        for slot in range(len(features)):
            found = np.int64(dense[row, features[slot]])
            add_to_cell(origins[slot] + CELL_BYTES * found, slope, bend)


@compiled
def _fill_stored(
    cells: np.ndarray, data: Binned, rows: np.ndarray, derivatives: np.ndarray, growth: Growth
) -> None:
    origin, starts, total = np.int64(cells.ctypes.data), growth.starts, np.zeros(4)
    for row in rows:
        slope, bend = derivatives[row, SLOPE], derivatives[row, BEND]
        total[SLOPE] += slope
        total[BEND] += bend
        total[COUNT] += 1
        for i in range(data.lengths_so_far[row], data.lengths_so_far[row + 1]):
            cell = starts[data.features[i]] + np.int64(data.bins[i])
            add_to_cell(origin + CELL_BYTES * cell, slope, bend)
    for feature in range(len(growth.features)):
        own = cells[starts[feature] : starts[feature + 1]]
        _fill_zero(own, growth.features[feature].bin_of_zero, total)


@inner
def _fill_zero(cells: np.ndarray, bin_of_zero: int, total: np.ndarray) -> None:
    """Sparse rows store nothing for the bin of zero, which gets what the others leave."""
    slope, bend, count = total[SLOPE], total[BEND], total[COUNT]
    for cell in range(len(cells)):
        slope -= cells[cell, SLOPE]
        bend -= cells[cell, BEND]
        count -= cells[cell, COUNT]
    cells[bin_of_zero, SLOPE], cells[bin_of_zero, BEND] = slope, bend
    cells[bin_of_zero, COUNT] = count
