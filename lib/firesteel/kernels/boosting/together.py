"""Boosting in one task that has every row."""

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from firesteel.kernels.boosting.growth import Bud, boost
from firesteel.kernels.boosting.leaves import Leaves
from firesteel.kernels.boosting.rules import Rules, derivatives, total_loss
from firesteel.kernels.trees.bins import Binned
from firesteel.kernels.trees.tree import Tree


def working_bytes(rows: int, scores: int) -> int:
    """Beside the binned data: each score with its derivatives and chances, and three orders."""
    return rows * 8 * (5 * scores + 3)


def boost_together(data: Binned, rules: Rules, threads: int) -> list[Tree]:
    with ThreadPoolExecutor(threads) as pool:
        rows = _AllRows(data, rules, (pool, threads) if threads > 1 else None)
        return boost(rows, rules, validating=rules.training_rows < len(data.labels))


class _AllRows:
    def __init__(self, data: Binned, rules: Rules, helpers: tuple[Executor, int] | None):
        self._data, self._rules, self._helpers = data, rules, helpers
        training, rows, nodes = rules.training_rows, len(data.labels), 2 * rules.most_leaves
        self._training = Leaves(data, 0, training, rules.growth, nodes)
        self._validation = Leaves(data, training, rows, rules.growth, nodes)
        self._scores = np.repeat(rules.priors[:, None], rows, axis=1)
        self._derivatives = np.empty((len(rules.priors), training, 2))

    def root(self, score: int, features: np.ndarray) -> np.ndarray:
        if score == 0:
            derivatives(self._data, self._scores, self._rules.classes, self._derivatives)
        self._score, self._features = score, features
        self._training.gather()
        return self._histogram(0)

    def child(self, tree: Tree, bud: Bud, waiting: Sequence[Bud]) -> np.ndarray:
        self._training.divide(tree, bud.node)
        return self._histogram(tree.nodes["left"][bud.node] + bud.smaller_side(tree))

    def keep(self, tree: Tree) -> None:
        self._validation.follow(tree)
        for leaves in (self._training, self._validation):
            leaves.add_values(tree, self._scores[self._score])

    def end_round(self) -> float:
        return total_loss(self._data, self._scores, self._rules.classes, self._rules.training_rows)

    def _histogram(self, node: int) -> np.ndarray:
        own = self._derivatives[self._score]
        return self._training.histogram(node, own, self._features, self._helpers)
