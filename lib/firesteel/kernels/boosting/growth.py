"""Boosting: each tree takes a Newton step on the loss, and grows by its most gainful leaf.

The loops here see the rows only through `Rows`, so they give the same trees whether all the rows
are at hand or spread over the executors. A leaf's value is its node's `origin`.
"""

import heapq
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from firesteel.kernels.boosting.leaves import BEND, COUNT, SLOPE
from firesteel.kernels.boosting.rules import Rules
from firesteel.kernels.boosting.splits import Split, best_split
from firesteel.kernels.trees.tree import LEAF, NODE, Tree


class Bud(NamedTuple):
    """A leaf that can be split. Buds sort by falling gain."""

    loss: float
    node: int
    split: Split
    cells: np.ndarray

    def smaller_side(self, tree: Tree) -> int:
        """Only its histogram is made from rows. The other is what that leaves of the parent's."""
        return int(2 * self.split.left[COUNT] > tree.stats[self.node, COUNT])


class Rows(Protocol):
    def root(self, score: int, features: np.ndarray) -> np.ndarray:
        """Begin the tree for one of the scores, and give the histogram of all training rows."""

    def child(self, tree: Tree, bud: Bud, waiting: Sequence[Bud]) -> np.ndarray:
        """The histogram of the smaller child of `bud`, which has just branched."""

    def keep(self, tree: Tree) -> None:
        """The tree is finished."""

    def end_round(self) -> float:
        """Every score has its new tree. Gives the loss on the validation rows."""


def boost(rows: Rows, rules: Rules, validating: bool) -> list[Tree]:
    """A tree for each score in each round, up to the best round."""
    trees: list[Tree] = []
    least, kept = np.inf, 0
    for rounds in range(1, rules.most_rounds + 1):
        for score in range(len(rules.priors)):
            trees.append(grow(rows, score, rules.drawn_features(len(trees)), rules))
            rows.keep(trees[-1])
        loss = rows.end_round()
        if loss < least or not validating:
            least, kept = loss, rounds
        elif rounds - kept >= rules.patience:
            break
    return trees[: kept * len(rules.priors)]


def grow(rows: Rows, score: int, features: np.ndarray, rules: Rules) -> Tree:
    growth, tree = rules.growth, seedling(rules)
    buds: list[Bud] = []

    def consider(node: int, cells: np.ndarray) -> None:
        if split := best_split(cells, tree.stats[node], features, growth):
            heapq.heappush(buds, Bud(-split.gain, node, split, cells))

    cells = rows.root(score, features)
    tree.stats[0] = cells[growth.starts[features[0]] : growth.starts[features[0] + 1]].sum(axis=0)
    consider(0, cells)
    size = 1
    while buds and size < len(tree.nodes):
        bud = heapq.heappop(buds)
        branch(tree, bud, size, rules)
        smaller, side = rows.child(tree, bud, buds), bud.smaller_side(tree)
        consider(size + side, smaller)
        consider(size + 1 - side, np.subtract(bud.cells, smaller, out=bud.cells))
        size += 2
    tree = tree.resized(size)
    bends = tree.stats[:, BEND] + growth.l2
    np.divide(-rules.rate * tree.stats[:, SLOPE], bends, out=tree.nodes["origin"], where=bends > 0)
    return tree


def seedling(rules: Rules) -> Tree:
    """Room for a whole tree, with every node a leaf."""
    size, features = 2 * rules.most_leaves - 1, rules.growth.features
    nodes = np.zeros(size, NODE)
    nodes["feature"] = LEAF
    categories = int(features["bins"][features["categorical"]].max(initial=0))
    return Tree(nodes, np.zeros((size, 4)), np.zeros((size, -(-categories // 8)), np.uint8))


def branch(tree: Tree, bud: Bud, left: int, rules: Rules) -> None:
    """Split the bud, with its children at `left` and the next."""
    gain, feature, bins, sums = bud.split
    tree.nodes[bud.node] = feature, bins[-1], left, 0, gain, 0
    tree.stats[left], tree.stats[left + 1] = sums, tree.stats[bud.node] - sums
    if rules.growth.features["categorical"][feature]:
        members = np.zeros(8 * tree.subsets.shape[1], bool)
        members[bins] = True
        tree.subsets[bud.node] = np.packbits(members, bitorder="little")
