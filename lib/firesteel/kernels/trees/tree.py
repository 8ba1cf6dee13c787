"""A tree as arrays, and the rules that it grows by.

The *stats* of some rows are sums over them: the weight of each class, or for regression the sums
of w, wy and wy², where y is the label less the node's origin. When rows have weights of their own,
their number comes last.
"""

import math
from typing import NamedTuple

import numpy as np

from firesteel.kernels.trees.bins import Bins

LEAF = -1

NODE = np.dtype(
    [
        ("feature", np.int32),  # or LEAF
        ("last_left_bin", np.int32),  # of a continuous feature
        ("left", np.int32),  # the right child follows it, and both follow their parent
        ("path", np.uint32),  # 1, then a bit for each turn from the root
        ("gain", np.float64),
        ("origin", np.float64),  # near the labels, or their squares would lose a small spread
    ]
)

FEATURE = np.dtype([("bins", np.int32), ("bin_of_zero", np.int32), ("categorical", np.bool_)])


def features_of(bins: Bins) -> np.ndarray:
    features = np.empty(len(bins.categories), FEATURE)
    features["bins"], features["bin_of_zero"] = bins.sizes, bins.of_zero
    features["categorical"] = bins.categories > 0
    return features


class Rules(NamedTuple):
    features: np.ndarray  # of FEATURE
    features_per_node: int
    classes: int  # 0 for regression
    origin: float  # of the root
    weighted: bool
    entropy: bool  # else Gini impurity or variance
    max_depth: int
    min_count: int
    min_weight: float
    min_gain: float
    all_subsets_up_to: int  # categories
    times_drawn: np.ndarray  # see `sampling.times_drawn`
    seed: int

    @property
    def stats(self) -> int:
        return (self.classes or 3) + self.weighted

    @property
    def histogram_shape(self) -> tuple[int, int]:
        """Room for one node's histogram, whichever features it draws."""
        bins = self.features["bins"]
        largest = np.sort(bins[bins > 1])[-self.features_per_node :]
        return 1 + int(largest.sum()), self.stats

    @property
    def histogram_bytes(self) -> int:
        return 8 * math.prod(self.histogram_shape)

    @property
    def subset_bytes(self) -> int:
        return -(-int(self.features["bins"][self.features["categorical"]].max(initial=0)) // 8)

    def most_nodes(self, draws: int) -> int:
        """In a tree that drew this many rows, counting repeats."""
        return 2 * max(1, min(2**self.max_depth, draws // self.min_count)) - 1

    @property
    def node_bytes(self) -> int:
        return NODE.itemsize + 8 * self.stats + self.subset_bytes


class Tree(NamedTuple):
    """One row of each array for each node. The root is first."""

    nodes: np.ndarray  # of NODE
    stats: np.ndarray
    subsets: np.ndarray  # a bit for each category, set if it goes left

    @classmethod
    def seedling(cls, rules: Rules) -> "Tree":
        root = np.array([(LEAF, 0, 0, 1, 0.0, rules.origin)], NODE)
        return cls(root, np.zeros((1, rules.stats)), np.zeros((1, rules.subset_bytes), np.uint8))

    def resized(self, size: int) -> "Tree":
        """A copy with `size` nodes. Further ones are zeros, which take no memory until used."""
        arrays = [np.zeros((size, *array.shape[1:]), array.dtype) for array in self]
        for new, old in zip(arrays, self, strict=True):
            new[: len(old)] = old[:size]
        return Tree(*arrays)
