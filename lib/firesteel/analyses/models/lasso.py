"""Least squares with an L1 penalty, which sets weak coefficients to zero."""

from firesteel.analyses.models.linear import least_squares
from firesteel.analyses.supervised.learner import Problem, Settings


def _grid(problem: Problem) -> list[Settings]:
    """A coefficient stays 0 unless it beats the penalty. Noise reaches about spread / √rows."""
    noise = problem.spread / problem.rows**0.5
    return [{"regParam": factor * noise} for factor in (0.1, 0.01, 0.3, 1, 3)]


LEARNER = least_squares(_grid, l1_share=1.0)
