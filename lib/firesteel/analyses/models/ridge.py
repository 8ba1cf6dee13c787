"""Least squares with an L2 penalty."""

from firesteel.analyses.models.linear import least_squares

LEARNER = least_squares(lambda problem: problem.penalties(1.0, 1_000))
