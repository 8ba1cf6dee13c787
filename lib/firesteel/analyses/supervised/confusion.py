"""The scores that follow from a confusion matrix, whose rows are the actual classes."""

from collections.abc import Sequence

import numpy as np

from firesteel.analyses import intervals
from firesteel.analyses.details.classify import ClassScores, Confusion
from firesteel.analyses.intervals import Interval

_CELLS_SHOWN = 400
_RESAMPLES = 400
_SCORES = ("precision", "recall", "f1", "specificity")


def decision_scores(confusion: np.ndarray) -> dict[str, float]:
    """For the positive class of two, or else the plain mean over the classes that occur."""
    accuracy = float(np.trace(confusion) / confusion.sum())
    return {"accuracy": accuracy, **dict(zip(_SCORES, _means(*_margins(confusion)), strict=True))}


def decision_intervals(confusion: np.ndarray) -> dict[str, Interval]:
    found = {"accuracy": _wilson(np.trace(confusion), confusion.sum())}
    if len(confusion) > 2:
        return found | _resampled(confusion)
    (rejected, false_alarms), (missed, caught) = confusion
    # F1 is 2J / (1 + J), where J is a plain share: of the rows that are or are called positive.
    low, high = (2 * j / (1 + j) for j in _wilson(caught, caught + missed + false_alarms))
    return found | {
        "precision": _wilson(caught, caught + false_alarms),
        "recall": _wilson(caught, caught + missed),
        "f1": (low, high),
        "specificity": _wilson(rejected, rejected + false_alarms),
    }


def class_scores(confusion: np.ndarray, classes: Sequence[str]) -> list[ClassScores]:
    return [
        ClassScores(label=name, rows=int(row.sum()), precision=precision, recall=recall, f1=f1)
        for name, row, (precision, recall, f1, _) in zip(
            classes, confusion, _per_class(*_margins(confusion)).T.tolist(), strict=True
        )
    ]


def fullest_cells(confusion: np.ndarray, classes: Sequence[str]) -> list[Confusion]:
    fullest = sorted(np.argwhere(confusion).tolist(), key=lambda at: -confusion[tuple(at)])
    return [
        Confusion(actual=classes[i], predicted=classes[j], rows=int(confusion[i, j]))
        for i, j in sorted(fullest[:_CELLS_SHOWN])
    ]


def _margins(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)


def _per_class(right: np.ndarray, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """A row for each of `_SCORES`. Each is 0 where it would divide by 0."""
    others = actual.sum() - actual
    parts = np.array([right, right, right, others - predicted + right])
    wholes = np.array([predicted, actual, (actual + predicted) / 2, others])
    return parts / np.where(wholes > 0, wholes, 1)


def _means(right: np.ndarray, actual: np.ndarray, predicted: np.ndarray) -> list[float]:
    counted = [1] if len(right) == 2 else np.flatnonzero(actual + predicted)
    return _per_class(right, actual, predicted)[:, counted].mean(axis=1).tolist()


def _wilson(part: int, whole: int) -> Interval:
    return intervals.of_share(part / max(1, whole), whole)


def _resampled(confusion: np.ndarray) -> dict[str, Interval]:
    """Wilson's interval at the number of rows that has the bootstrap's variance.

    Resampling the rows is one multinomial draw over the cells.
    """
    (actual, predicted), rows = confusion.nonzero(), confusion.sum()
    random, shares = np.random.default_rng(0), confusion[actual, predicted] / rows

    def resample() -> list[float]:
        drawn = random.multinomial(rows, shares)
        counts = (actual, drawn * (actual == predicted)), (actual, drawn), (predicted, drawn)
        return _means(*(np.bincount(at, amounts, len(confusion)) for at, amounts in counts))

    variances = np.var([resample() for _ in range(_RESAMPLES)], axis=0)
    return {
        name: intervals.of_share(mean, mean * (1 - mean) / variance if variance else rows)
        for name, mean, variance in zip(
            _SCORES, _means(*_margins(confusion)), variances, strict=True
        )
    }
