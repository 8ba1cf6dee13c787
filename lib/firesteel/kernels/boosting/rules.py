"""The rules of boosting, and its losses.

There is one score for a number and for two classes, and otherwise one for each class. Scores are
kept as a matrix of scores by rows.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from firesteel.kernels.jit import vectorised
from firesteel.kernels.trees.bins import Binned


class Growth(NamedTuple):
    """What the compiled loops need to know."""

    features: np.ndarray  # of trees.tree.FEATURE
    starts: np.ndarray  # of each feature's bins in a histogram, and then their end
    min_count: int
    l2: float


class Rules(NamedTuple):
    growth: Growth
    classes: int  # 0 for regression
    priors: np.ndarray  # the scores before any tree
    training_rows: int  # the rows after these are for validation
    most_leaves: int
    most_rounds: int
    patience: int
    rate: float
    feature_share: float
    seed: int

    def drawn_features(self, tree: int) -> np.ndarray:
        """The features that this tree may split on, in order. There is at least one."""
        useful = np.flatnonzero(self.growth.features["bins"] > 1)
        random = np.random.default_rng([self.seed % 2**64, tree])
        drawn = random.permutation(useful)[: int(np.ceil(self.feature_share * len(useful)))]
        return np.sort(drawn).astype(np.uint32) if len(drawn) else np.zeros(1, np.uint32)


def derivatives(data: Binned, scores: np.ndarray, classes: int, out: np.ndarray) -> None:
    """Fill `out`, which is scores by the first rows by 2, with the loss's slopes and bends."""
    rows = out.shape[1]
    scores, labels = scores[:, :rows], data.labels[:rows]
    if not classes:
        np.subtract(scores, labels, out=out[..., 0])
        out[..., 1] = 1
    elif classes == 2:  # NumPy's tanh is several times as fast as a compiled loop over exp
        _from_chances(0.5 + 0.5 * np.tanh(0.5 * scores[0]), labels, 1, 1.0, out[0])
    else:
        # Every class moves at once, and this factor keeps them from overshooting (Friedman, 2001).
        for label, chances in enumerate(softmax(scores, axis=0)):
            _from_chances(chances, labels, label, classes / (classes - 1), out[label])
    if len(data.weights):
        out *= data.weights[:rows, None]


def total_loss(data: Binned, scores: np.ndarray, classes: int, start: int) -> float:
    """The weighted sum of squared errors or of log losses, over the rows from `start`."""
    scores, labels = scores[:, start:], data.labels[start:]
    if not classes:
        losses = (scores[0] - labels) ** 2
    elif classes == 2:
        losses = np.logaddexp(0, (1 - 2 * labels) * scores[0])
    else:
        losses = logsumexp(scores, axis=0) - scores[labels.astype(np.intp), np.arange(len(labels))]
    return float((losses * data.weights[start:] if len(data.weights) else losses).sum())


@vectorised
def _from_chances(
    chances: np.ndarray, labels: np.ndarray, label: int, factor: float, out: np.ndarray
) -> None:
    for row, chance in enumerate(chances):
        out[row, 0] = chance - (labels[row] == label)
        out[row, 1] = factor * chance * (1 - chance)
