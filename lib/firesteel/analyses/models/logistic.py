"""Logistic regression with an L2 penalty."""

from pyspark.ml.classification import LogisticRegressionModel

from firesteel.analyses.supervised.learner import Learner, Problem, Settings
from firesteel.ml import LogisticRegression

# The prior variance of a coefficient, which is scikit-learn's C. A text spreads a length of 1 over
# hundreds of terms, so each term needs a far larger coefficient than a standardised number does.
_VARIANCE = 1.0
_VARIANCE_WITH_TEXT = 100.0


def _estimator(problem: Problem) -> LogisticRegression:
    return LogisticRegression(
        standardization=False,  # it would free rare terms and categories from the penalty
        family="binomial" if problem.classes == 2 else "multinomial",
        engine=problem.engine,
    )


def _grid(problem: Problem) -> list[Settings]:
    return problem.penalties(_VARIANCE_WITH_TEXT if problem.encoding.has_text else _VARIANCE)


LEARNER = Learner(_estimator, [LogisticRegressionModel], _grid)
