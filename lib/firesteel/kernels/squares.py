"""The losses that are squares, in the form that `linear.loss_sums` takes."""

import numpy as np

from firesteel.kernels.examples import Examples
from firesteel.kernels.linear import RowLosses


def squared_error(center: float, scale: float, scores: np.ndarray, labels: np.ndarray) -> RowLosses:
    """Half the squared distance to the standardised label."""
    errors = scores[:, 0] - (labels - center) / scale
    return RowLosses(errors**2 / 2, errors[:, None], np.ones(len(errors)))


def squared_hinge(scores: np.ndarray, labels: np.ndarray) -> RowLosses:
    """Each class against the rest. Two classes have just the second one's score."""
    classes = np.arange(scores.shape[1]) if scores.shape[1] > 1 else 1
    signs = np.where(labels[:, None] == classes, 1.0, -1.0)
    shortfalls = np.maximum(1 - signs * scores, 0)
    bends = 2 * (shortfalls > 0).mean(axis=1)
    return RowLosses((shortfalls**2).sum(axis=1), -2 * signs * shortfalls, bends)


def labels_as_features(block: Examples) -> Examples:
    assert block.labels is not None
    return block._replace(features=block.labels[:, None])
