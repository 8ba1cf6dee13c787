"""One decision tree."""

from typing import Any

from pyspark.ml.classification import DecisionTreeClassificationModel
from pyspark.ml.regression import DecisionTreeRegressionModel

from firesteel.analyses.features.recipe import FOR_TREES
from firesteel.analyses.supervised.learner import Learner, Problem, Settings
from firesteel.ml import DecisionTreeClassifier, DecisionTreeRegressor

_MOST_LEAVES = 100_000


def _estimator(problem: Problem) -> Any:
    tree = DecisionTreeClassifier if problem.classes else DecisionTreeRegressor
    return tree(maxDepth=30, maxBins=255, seed=problem.seed, engine=problem.engine)


def _grid(problem: Problem) -> list[Settings]:
    """The size of the leaves does the work of pruning."""
    least = 1 + problem.rows // _MOST_LEAVES
    sizes = [size for size in (4, 1, 16, 64, 256) if size == 1 or 10 * size < problem.rows]
    return [{"minInstancesPerNode": least * size} for size in sizes]


LEARNER = Learner(
    _estimator,
    [DecisionTreeClassificationModel, DecisionTreeRegressionModel],
    _grid,
    tunes=True,
    recipe=FOR_TREES,
)
