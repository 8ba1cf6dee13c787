"""A leaf's best split. Rows with total slope G and bend H can gain G² / (H + λ) from one value."""

from typing import NamedTuple

import numpy as np

from firesteel.kernels.boosting.leaves import BEND, COUNT, SLOPE
from firesteel.kernels.boosting.rules import Growth
from firesteel.kernels.jit import compiled
from firesteel.kernels.trees.inner import inner

_TIE = 1 + 1e-9  # the earlier candidate wins, in whatever order rows were added
_LEAST_BEND = 1e-3  # as a share of an average row's
# Choosing among subsets of categories fits noise easily. So rare ones all go right, the others are
# ordered as if each had this many more rows of no slope, and a split must gain in spite of them.
_CATEGORY_ROWS = 10


class Split(NamedTuple):
    gain: float
    feature: int
    left_bins: np.ndarray
    left: np.ndarray  # its sums, as a cell


def best_split(
    cells: np.ndarray, total: np.ndarray, features: np.ndarray, growth: Growth
) -> Split | None:
    if total[COUNT] < 2 * growth.min_count:
        return None
    gain, feature, left_bins, left = _search(cells, total, features, growth)
    return Split(gain, feature, left_bins, left) if len(left_bins) else None


@compiled
def _search(
    cells: np.ndarray, total: np.ndarray, features: np.ndarray, growth: Growth
) -> tuple[float, int, np.ndarray, np.ndarray]:
    starts = growth.starts
    whole = total[SLOPE] ** 2 / (total[BEND] + growth.l2)
    room = np.empty((2, growth.features["bins"].max()), np.uint32)
    order, chosen = room[0], room[1]
    best, best_feature, best_cut = whole, 0, 0
    for feature in features:
        own, l2 = cells[starts[feature] : starts[feature + 1]], growth.l2
        if growth.features[feature].categorical:
            extra = min(_CATEGORY_ROWS, growth.min_count)
            l2 += extra * total[BEND] / total[COUNT]
            size = _sort_categories(own, extra, l2, order)
            directions = 2  # with the rare ones on the right, the two ends are not mirror images
        else:
            size, directions = 0, 1
            for cell in range(len(own)):
                order[size] = cell
                size += own[cell, COUNT] > 0
        for direction in range(directions):
            for i in range(direction * size // 2):
                order[i], order[size - 1 - i] = order[size - 1 - i], order[i]
            worth, cut = _best_cut(own, order[:size], total, best, growth.min_count, l2)
            if cut:
                best, best_feature, best_cut = worth, feature, cut
                for i in range(cut):
                    chosen[i] = order[i]
    left = np.zeros(4)
    for cell in chosen[:best_cut]:
        for stat in range(3):
            left[stat] += cells[starts[best_feature] + cell, stat]
    return best - whole, best_feature, chosen[:best_cut], left


@inner
def _best_cut(
    cells: np.ndarray, order: np.ndarray, total: np.ndarray, best: float, fewest: int, l2: float
) -> tuple[float, int]:
    """What the two sides are worth and how many bins go left, or 0 if no cut beats `best`."""
    slopes, bends, rows = total[SLOPE], total[BEND], total[COUNT]
    least = _LEAST_BEND * bends / rows
    slope, bend, count, best_cut = 0.0, 0.0, 0.0, 0
    for i, cell in enumerate(order):
        slope += cells[cell, SLOPE]
        bend += cells[cell, BEND]
        count += cells[cell, COUNT]
        if rows - count < fewest:
            break
        left, right = bend + l2, bends - bend + l2
        multiplied = slope**2 * right + (slopes - slope) ** 2 * left  # which saves dividing
        allowed = count >= fewest and min(bend, bends - bend) > least
        if multiplied > best * _TIE * left * right and allowed:
            best, best_cut = multiplied / (left * right), i + 1
    return best, best_cut


@inner
def _sort_categories(cells: np.ndarray, fewest: int, l2: float, order: np.ndarray) -> int:
    """List the categories that have enough rows by their best value, and give their number."""
    size = 0
    for cell in range(len(cells)):
        if cells[cell, COUNT] >= fewest:
            low, high, key = 0, size, _key(cells, cell, l2)
            while low < high:
                middle = (low + high) // 2
                before = _key(cells, order[middle], l2) <= key + abs(key) * (_TIE - 1)
                low, high = (middle + 1, high) if before else (low, middle)
            for i in range(size, low, -1):
                order[i] = order[i - 1]
            order[low] = cell
            size += 1
    return size


@inner
def _key(cells: np.ndarray, cell: int, l2: float) -> float:
    return cells[cell, SLOPE] / (cells[cell, BEND] + l2)
