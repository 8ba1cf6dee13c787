"""Boosted trees, which stop when validation rows no longer gain."""

from dataclasses import replace
from typing import Any

from pyspark.ml.classification import GBTClassificationModel, GBTClassifier
from pyspark.ml.regression import GBTRegressionModel, GBTRegressor

from firesteel.analyses.features.recipe import FOR_TREES
from firesteel.analyses.supervised.learner import Learner, Problem, Settings
from firesteel.ml import BoostedTreesClassifier, BoostedTreesModel, BoostedTreesRegressor

_MANY = 200_000  # rows, times any classes beyond two


def _estimator(problem: Problem) -> Any:
    boosted = BoostedTreesClassifier if problem.classes else BoostedTreesRegressor
    # Short steps are a little more accurate, and take more rounds.
    slow = problem.rows * max(1, problem.classes - 1) < _MANY
    return boosted(
        maxIter=2_000,
        stepSize=0.05 if slow else 0.1,
        patience=50 if slow else 20,
        featureFraction=0.8,
        minInstancesPerNode=min(20, 1 + problem.rows // 100),
        maxBins=32 if problem.encoding.has_text else 255,  # of each of a thousand terms
        seed=problem.seed,
    )


def _grid(problem: Problem) -> list[Settings]:
    sizes = (15, 4) if problem.rows < 5_000 else (15, 63) if problem.rows < _MANY else (63, 255)
    return [{"maxLeaves": size} for size in sizes]


def _stock(problem: Problem) -> Any:
    problem.require_two_classes("GBTClassifier")
    boosted = GBTClassifier if problem.classes else GBTRegressor
    return boosted(maxIter=100, maxBins=255, validationTol=1e-4, seed=problem.seed)


LEARNER = Learner(
    _estimator,
    [BoostedTreesModel],
    _grid,
    tunes=True,
    recipe=replace(FOR_TREES, numbered=True),
    stopped_at=lambda model: {"maxIter": model.numRounds},
    on_mllib=Learner(
        _stock,
        [GBTClassificationModel, GBTRegressionModel],
        lambda _: [{"maxDepth": 5}, {"maxDepth": 3}, {"maxDepth": 7}],
        stopped_at=lambda model: {"maxIter": model.getNumTrees},
    ),
)
