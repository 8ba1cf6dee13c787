"""Boosting from merged histograms, for rows that no one task could hold.

A pass costs more than a histogram, so each brings back those of every leaf that might be split
next. A shard's running scores stay in its executor's scratch folder. Where they are missing, the
pass is repeated with all the trees, from which any task can compute them again.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from firesteel.engine.blocks import Blocks
from firesteel.engine.scratch import Folder, Handle
from firesteel.engine.tasks import PerBlock
from firesteel.kernels.boosting.growth import Bud, branch
from firesteel.kernels.boosting.leaves import CELL_BYTES, Leaves
from firesteel.kernels.boosting.rules import Rules, derivatives, total_loss
from firesteel.kernels.merging import summed
from firesteel.kernels.trees.bins import Binned
from firesteel.kernels.trees.tree import LEAF, Tree


class Progress(NamedTuple):
    """A shard after some rounds."""

    first_row: int  # which keeps the files of two shards apart
    scores: np.ndarray
    derivatives: np.ndarray


class ShardedRows:
    """The `Rows` of `growth.boost`, on the driver."""

    def __init__(self, shards: Blocks, rules: Rules):
        self._shards, self._rules = shards, rules
        self._shared_rules = shards.workspace.share(rules)
        self._handles: list[Handle | None] = [None] * len(shards)
        self._trees: list[Tree] = []
        self._round: list[Tree] = []
        self._fetched: dict[int, np.ndarray] = {}
        self.end_round()

    def root(self, score: int, features: np.ndarray) -> np.ndarray:
        self._score, self._features, self._fetched = score, features, {}
        return self._histograms(None, [0])[0]

    def child(self, tree: Tree, bud: Bud, waiting: Sequence[Bud]) -> np.ndarray:
        if bud.node not in self._fetched:
            size = tree.nodes["left"].max() + 2
            likely = sorted(waiting)[: (len(tree.nodes) - size) // 2]
            ahead = [each for each in likely if each.node not in self._fetched]
            trial = tree.resized(size + 2 * len(ahead))
            trial.nodes["feature"][size:] = LEAF
            for place, each in enumerate(ahead):
                branch(trial, each, size + 2 * place, self._rules)
            buds = [bud, *ahead]
            wanted = [trial.nodes["left"][each.node] + each.smaller_side(trial) for each in buds]
            for each, cells in zip(buds, self._histograms(trial, wanted), strict=True):
                self._fetched[each.node] = cells.copy()
        return self._fetched.pop(bud.node)

    def keep(self, tree: Tree) -> None:
        self._round.append(tree)

    def end_round(self) -> float:
        found = self._pass(_advance, self._shards.workspace.folder, self._round)
        self._trees, self._round = self._trees + self._round, []
        self._handles = [handle for handle, _ in found]
        return sum(loss for _, loss in found)

    def _histograms(self, tree: Tree | None, nodes: Sequence[int]) -> np.ndarray:
        returns = len(nodes) * CELL_BYTES * int(self._rules.growth.starts[-1])
        return self._pass(_survey, tree, nodes, self._score, self._features, returns=returns)

    def _pass(self, kernel: Callable[..., Any], *state: Any, returns: int = 0) -> Any:
        fixed = self._shards.workspace.folder, PerBlock(self._handles), self._shared_rules, kernel
        for history in (None, self._trees):
            if (found := self._reduce(history, *fixed, *state, returns=returns)) is not None:
                break
        return found

    def _reduce(self, *state: Any, returns: int) -> Any:
        return self._shards.reduce(_with_progress, *state, merge=_both, returns=returns)


def _both(left: Any, right: Any) -> Any:
    return None if left is None or right is None else summed(left, right)


def _with_progress(
    data: Binned,
    history: Sequence[Tree] | None,
    folder: Folder,
    handle: Handle | None,
    rules: Rules,
    kernel: Callable[..., Any],
    *state: Any,
) -> Any:
    """The kernel's result, or None if the shard's progress is not here and there is no history."""
    if handle and folder.holds(handle):
        return kernel(data, folder.read(handle), handle, rules, *state)
    if history is None:
        return None
    priors = np.repeat(rules.priors[:, None], len(data.labels), axis=1)
    progress = _progress(data, priors, history, rules)
    return kernel(data, progress, folder.write(progress, 0, 0), rules, *state)


def _advance(
    data: Binned, old: Progress, handle: Handle, rules: Rules, folder: Folder, trees: Sequence[Tree]
) -> list[tuple[Handle, float]]:
    new = _progress(data, old.scores.copy(), trees, rules)
    folder.discard(handle)
    loss = total_loss(data, new.scores, rules.classes, new.derivatives.shape[1])
    return [(folder.write(new, 0, 0), loss)]


def _survey(
    data: Binned,
    progress: Progress,
    _: Handle,
    rules: Rules,
    tree: Tree | None,
    nodes: Sequence[int],
    score: int,
    features: np.ndarray,
) -> np.ndarray:
    own = progress.derivatives[score]
    leaves = Leaves(data, 0, len(own), rules.growth, 4 * rules.most_leaves)
    if tree:
        leaves.follow(tree)
    else:
        leaves.gather()
    return np.array([leaves.histogram(node, own, features) for node in nodes])


def _progress(data: Binned, scores: np.ndarray, trees: Sequence[Tree], rules: Rules) -> Progress:
    """After adding `trees` to `scores`."""
    leaves = Leaves(data, 0, len(data.labels), rules.growth, 2 * rules.most_leaves)
    for number, tree in enumerate(trees):
        leaves.follow(tree)
        leaves.add_values(tree, scores[number % len(scores)])
    training = np.clip(rules.training_rows - data.first_row, 0, len(data.labels))
    found = np.empty((len(scores), training, 2))
    derivatives(data, scores, rules.classes, found)
    return Progress(data.first_row, scores, found)
