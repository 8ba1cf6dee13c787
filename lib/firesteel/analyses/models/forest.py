"""A random forest of deep trees."""

from typing import Any

from pyspark.ml.classification import RandomForestClassificationModel
from pyspark.ml.regression import RandomForestRegressionModel

from firesteel.analyses.features.recipe import FOR_TREES
from firesteel.analyses.supervised.learner import Learner, Problem, Settings
from firesteel.ml import RandomForestClassifier, RandomForestRegressor

_MOST_LEAVES = 10_000  # in one tree, however many rows there are


def _estimator(problem: Problem) -> Any:
    forest = RandomForestClassifier if problem.classes else RandomForestRegressor
    return forest(
        numTrees=100,
        maxDepth=30 if problem.encoding.has_text else 20,  # a term peels off few rows at a time
        maxBins=128 if problem.classes else 255,
        seed=problem.seed,
        engine=problem.engine,
    )


def _grid(problem: Problem) -> list[Settings]:
    # Leaves of a few rows give smoother answers, but a small table has no rows to spare.
    leaf = max(min(3, 1 + problem.rows // 1_000), problem.rows // _MOST_LEAVES)
    return [
        {"featureSubsetStrategy": features, "minInstancesPerNode": size}
        for features in (("sqrt", "0.5") if problem.classes else ("0.5", "sqrt"))
        for size in (leaf, 4 * leaf)
    ]


LEARNER = Learner(
    _estimator,
    [RandomForestClassificationModel, RandomForestRegressionModel],
    _grid,
    recipe=FOR_TREES,
)
