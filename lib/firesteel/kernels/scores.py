"""From a model's scores to its answers, and the scores of the models that are one formula."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from firesteel.kernels.examples import Matrix, dense


def by_class(scores: np.ndarray) -> np.ndarray:
    """Two classes have one score, the log-odds of the second. Each gets half of it."""
    return scores * [-0.5, 0.5] if scores.shape[1] == 1 else scores


def answers(scores: np.ndarray, classes: int) -> np.ndarray:
    """For each row, any classes' scores and then their probabilities; and last the prediction."""
    if not classes:
        return scores
    scores = by_class(scores)
    return np.column_stack([scores, softmax(scores, axis=1), scores.argmax(axis=1)])


class Linear(NamedTuple):
    coefficients: np.ndarray  # features by scores
    intercepts: np.ndarray

    @property
    def width(self) -> int:
        return len(self.coefficients)

    def scores(self, rows: Matrix) -> np.ndarray:
        return rows @ self.coefficients + self.intercepts


class Likelihoods(NamedTuple):
    """Naive Bayes. Each matrix has a column for each class."""

    log_priors: np.ndarray
    log_rates: np.ndarray  # of every feature; 0 for the continuous ones
    continuous: np.ndarray  # their places
    means: np.ndarray  # of the continuous features
    variances: np.ndarray

    @property
    def width(self) -> int:
        return len(self.log_rates)

    def scores(self, rows: Matrix) -> np.ndarray:
        center = self.means.mean(axis=1)  # squares far from it would lose the spread
        x, means = dense(rows[:, self.continuous]) - center, self.means - center[:, None]
        # Σ (x - μ)² / σ² + log σ², multiplied out
        misfit = x**2 @ (1 / self.variances) - 2 * x @ (means / self.variances)
        misfit += (means**2 / self.variances + np.log(self.variances)).sum(axis=0)
        return self.log_priors + rows @ self.log_rates - misfit / 2
