"""A linear support vector machine."""

from pyspark.ml.classification import LinearSVC, LinearSVCModel

from firesteel.analyses.supervised.learner import Learner, Problem, Settings
from firesteel.ml import LinearModel, LinearSVM


def _grid(problem: Problem) -> list[Settings]:
    return problem.penalties(1.0)


def _stock(problem: Problem) -> LinearSVC:
    problem.require_two_classes("LinearSVC")
    return LinearSVC(standardization=False)


LEARNER = Learner(
    lambda _: LinearSVM(tol=1e-5),
    [LinearModel],
    _grid,
    margins=True,
    on_mllib=Learner(_stock, [LinearSVCModel], _grid, margins=True),
)
