"""Boosted trees as plain arrays that score raw features. The fields are the saved format."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firesteel.kernels.examples import Matrix, dense
from firesteel.kernels.jit import compiled
from firesteel.kernels.trees.bins import Bins
from firesteel.kernels.trees.tree import LEAF, Tree

_VALUES_AT_ONCE = 1 << 15  # a tile of rows stays in the cache while every tree visits it


class Ensemble(NamedTuple):
    """Tree t adds to score t modulo their number."""

    priors: np.ndarray
    gains: np.ndarray  # of each feature, over all its splits
    used: np.ndarray  # the features that are split on
    roots: np.ndarray
    # One row for each node:
    features: np.ndarray  # a place in `used`, or LEAF
    lefts: np.ndarray  # the right child follows it
    values: np.ndarray  # a leaf's value, or the most that goes left, or NaN for categories
    subsets: np.ndarray  # a bit for each category, set if it goes left

    @classmethod
    def of(cls, trees: Sequence[Tree], bins: Bins, priors: np.ndarray) -> "Ensemble":
        nodes, _, subsets = map(np.concatenate, zip(*trees, strict=True))
        sizes = [len(tree.nodes) for tree in trees]
        roots, inner = np.cumsum([0, *sizes[:-1]]), nodes["feature"] != LEAF
        split_on, features, values = nodes["feature"][inner], nodes["feature"], nodes["origin"]
        edges = np.append(bins.edges, 0)[bins.starts[split_on] + nodes["last_left_bin"][inner]]
        values[inner] = np.where(bins.categories[split_on], np.nan, edges)
        gains = np.bincount(split_on, nodes["gain"][inner], len(bins.categories))
        used, features[inner] = np.unique(split_on, return_inverse=True)
        lefts = nodes["left"] + np.repeat(roots, sizes)
        return cls(priors, gains, used, roots, features.copy(), lefts, values.copy(), subsets)

    @property
    def width(self) -> int:
        return len(self.gains)

    def scores(self, rows: Matrix) -> np.ndarray:
        scores, rows = np.tile(self.priors, (rows.shape[0], 1)), rows[:, self.used]
        step = max(16, _VALUES_AT_ONCE // max(1, len(self.used)))
        for start in range(0, len(scores), step):
            tile = np.array(dense(rows[start : start + step]), order="C")
            _add_trees(tile, *self[3:], scores[start : start + step])
        return scores


@compiled
def _add_trees(
    rows: np.ndarray,
    roots: np.ndarray,
    features: np.ndarray,
    lefts: np.ndarray,
    values: np.ndarray,
    subsets: np.ndarray,
    scores: np.ndarray,
) -> None:
    """The rows descend in step, so that none waits for its own last load."""
    nodes, moving = np.empty(len(rows), np.uint64), np.empty(len(rows), np.uint64)
    for tree, root in enumerate(roots):
        for row in range(len(rows)):
            nodes[row], moving[row] = root, row
        count = len(rows) if features[root] != LEAF else 0
        while count:
            still = 0
            for i in range(count):
                row = moving[i]
                node = nodes[row]
                x = rows[row, np.uint32(features[node])]
                left = x <= values[node]
                if np.isnan(values[node]) and 0 <= x < 8 * subsets.shape[1]:
                    left = subsets[node, int(x) >> 3] >> (int(x) & 7) & 1 == 1
                nodes[row], moving[np.uint64(still)] = lefts[node] + 1 - left, row
                still += features[nodes[row]] != LEAF
            count = still
        score = tree % scores.shape[1]
        for row in range(len(rows)):
            scores[row, score] += values[nodes[row]]
