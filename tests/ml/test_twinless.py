"""The estimators that MLlib lacks, against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyspark.sql import functions as F
from scipy.special import softmax
from sklearn import ensemble, linear_model, naive_bayes, svm

from firesteel import ml
from firesteel.engine.scratch import Folder
from firesteel.errors import DataError
from firesteel.ml.boosting import sharded

RANDOM = np.random.default_rng(0)
X = RANDOM.poisson([1, 2, 3, 4], size=(400, 4)).astype(float)
Y = 1_000 + 30 * (X @ [2, -1, 0, 0.5] + RANDOM.normal(size=len(X)))
CLASSES = np.digitize(Y, np.quantile(Y, [0.3, 0.8]))
WEIGHTS = RANDOM.uniform(0.5, 2, len(X))


@pytest.fixture(scope="module")
def numbers(frame):
    return frame(X, Y, WEIGHTS, partitions=3)


@pytest.fixture(scope="module")
def classes(frame):
    return frame(X, CLASSES, WEIGHTS, layout="sparse")


def output(model, df, name):
    return np.array([row[name] for row in model.transform(df).select(name).collect()])


@pytest.mark.parametrize(("penalty", "l1_share"), [(0, 0), (0.5, 0), (8, 1), (4, 0.5)])
def test_least_squares(numbers, penalty, l1_share):
    settings = {"regParam": penalty, "elasticNetParam": l1_share, "tol": 1e-12}
    model = ml.LeastSquares(weightCol="weight", **settings).fit(numbers)
    if l1_share:
        peer = linear_model.ElasticNet(penalty, l1_ratio=l1_share, tol=1e-12)
    else:
        peer = linear_model.Ridge(penalty * WEIGHTS.sum())
    peer.fit(X, Y, WEIGHTS)
    assert_allclose(model.coefficients[0], peer.coef_, rtol=1e-4)  # so zeros are exact
    assert_allclose(model.intercepts, peer.intercept_, rtol=1e-6)


@pytest.mark.parametrize("most", [1, 2])
def test_linear_svm(classes, most):
    rows = classes.withColumn("label", F.least("label", F.lit(most)))
    model = ml.LinearSVM(regParam=0.01, tol=1e-12, weightCol="weight").fit(rows)
    # liblinear penalises the intercept, less so the more it is scaled.
    peer = svm.LinearSVC(C=100 / WEIGHTS.sum(), intercept_scaling=300, tol=1e-10, max_iter=10**5)
    peer.fit(X, np.minimum(CLASSES, most), WEIGHTS)
    assert_allclose(model.coefficients, peer.coef_, atol=1e-3)
    assert_allclose(output(model, rows, "prediction"), peer.predict(X))


def test_naive_bayes_multiplies_gaussian_and_multinomial_likelihoods(classes):
    model = ml.MixedNaiveBayes(continuous=[0, 1], smoothing=0.5, weightCol="weight").fit(classes)
    gaussian = naive_bayes.GaussianNB().fit(X[:, :2], CLASSES, WEIGHTS)
    counted = naive_bayes.MultinomialNB(alpha=0.5).fit(X[:, 2:], CLASSES, WEIGHTS)
    joint = gaussian.predict_joint_log_proba(X[:, :2]) + X[:, 2:] @ counted.feature_log_prob_.T
    assert_allclose(output(model, classes, "probability"), softmax(joint, axis=1), atol=1e-6)


def test_boosted_trees(numbers):
    model = ml.BoostedTreesRegressor(maxIter=10, maxLeaves=6, weightCol="weight").fit(numbers)
    peer = ensemble.HistGradientBoostingRegressor(
        max_iter=10, max_leaf_nodes=6, l2_regularization=1
    )
    assert_allclose(output(model, numbers, "prediction"), peer.fit(X, Y, WEIGHTS).predict(X), 1e-6)
    assert model.featureImportances.argmax() == 0
    assert model.featureImportances.sum() == pytest.approx(1)


def test_boosting_from_merged_histograms_grows_the_same_trees_though_scores_are_lost(
    spark, classes, monkeypatch, caplog, leftovers
):
    rows = classes.withColumn("late", F.col("weight") > 1.6)
    settings = {"maxIter": 3, "maxLeaves": 5, "featureFraction": 0.7, "weightCol": "weight"}
    estimator = ml.BoostedTreesClassifier(validationIndicatorCol="late", **settings)
    together, end_round = estimator.fit(rows), sharded.ShardedRows.end_round

    def forgetful(self):
        loss = end_round(self)
        self._shards.map(lambda _, *state: Folder.discard(*state), *folder_and_handle(self))
        return loss

    def folder_and_handle(rows):
        return rows._shards.workspace.folder, rows._handles[0]

    monkeypatch.setattr(sharded.ShardedRows, "end_round", forgetful)
    before = leftovers()
    spark.conf.set("spark.firesteel.memory", "40k")
    try:
        with caplog.at_level("INFO", "firesteel"):
            apart = estimator.fit(rows)
    finally:
        spark.conf.unset("spark.firesteel.memory")

    assert "merged histograms" in caplog.text
    assert leftovers() <= before
    assert_allclose(apart.arrays.scores(X), together.arrays.scores(X), rtol=1e-9)


@pytest.mark.slow
def test_validation_rows_stop_boosting_but_teach_it_nothing(numbers):
    marked = numbers.withColumn("late", F.col("weight") > 1.6)
    misleading = marked.withColumn("label", F.when(F.col("late"), -1e6).otherwise(F.col("label")))
    model = ml.BoostedTreesRegressor(validationIndicatorCol="late", patience=3).fit(misleading)
    assert model.numRounds < 100
    assert model.arrays.priors == pytest.approx(Y[WEIGHTS <= 1.6].mean())
    with pytest.raises(DataError, match="No row with a weight is left"):
        ml.BoostedTreesRegressor(validationIndicatorCol="all").fit(
            numbers.withColumn("all", F.lit(True))
        )
