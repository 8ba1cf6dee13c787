"""The models behind `classify` and `regress`, each beside MLlib's nearest."""

from functools import partial

import numpy as np
from pyspark.ml import classification, regression
from pyspark.sql import DataFrame, SparkSession

from benchmarks.generate import as_lists, cached, generated, with_vectors
from benchmarks.workload import Quality, Workload
from benchmarks.workloads.forests import TEST_ROWS, interacting
from firesteel import ml

_SCHEMA = "features array<double>, label double"
_PENALTY = 0.01
_SVM = {"regParam": _PENALTY, "maxIter": 20}


def correlated(
    width: int, classes: int, spark: SparkSession, rows: float, seed: int = 0
) -> DataFrame:
    """Correlated features of one scale. The label is a noisy line, or the highest of several."""
    layout = np.random.default_rng(4)
    factors = layout.normal(size=(width // 4, width)) * np.sqrt(2 / width)
    slopes = layout.normal(size=(width, classes or 1)) * (layout.random((width, 1)) < 0.3)

    def draw(random, count):
        x = random.normal(size=(count, len(factors))) @ factors
        x += random.normal(size=x.shape) * np.sqrt(0.5)
        y = x @ slopes * 3 / np.sqrt(width) + random.normal(size=(count, slopes.shape[1]))
        return {"features": as_lists(x), "label": 1.0 * y.argmax(axis=1) if classes else y[:, 0]}

    return with_vectors(generated(spark, rows, draw, _SCHEMA, seed=seed))


def model(name, description, table, rows, ours, stock, *, classifies=True) -> Workload:
    """`table(spark, rows, seed=)` makes the data, and `ours()` and `stock()` the estimators."""

    def score(train: DataFrame, fitted) -> float:
        scored = fitted.transform(table(train.sparkSession, TEST_ROWS / 5, seed=1))
        figure = (
            "avg(int(label = prediction))"
            if classifies
            else "sqrt(avg(pow(label - prediction, 2)))"
        )
        return scored.selectExpr(figure).first()[0]

    if classifies:
        quality = Quality("test accuracy", score, lambda ours, stock: ours >= stock - 0.005)
    else:
        quality = Quality("test RMSE", score, lambda ours, stock: ours <= 1.005 * stock)
    sides = {"firesteel": lambda df: ours().fit(df), "stock": lambda df: stock().fit(df)}
    return Workload(
        name, description, lambda spark, scale: cached(table(spark, rows * scale)), sides, quality
    )


def least_squares(name: str, **penalty: float) -> Workload:
    return model(
        name,
        f"{name} regression, 100k x 500",
        partial(correlated, 500, 0),
        100_000,
        partial(ml.LeastSquares, **penalty),
        partial(regression.LinearRegression, standardization=False, **penalty),
        classifies=False,
    )


WORKLOADS = [
    least_squares("linear"),
    least_squares("ridge", regParam=_PENALTY),
    least_squares("lasso", regParam=_PENALTY, elasticNetParam=1.0),
    model(
        "naive-bayes",
        "Gaussian naive Bayes, 2M x 32, 5 classes",
        partial(correlated, 32, 5),
        2_000_000,
        ml.MixedNaiveBayes,
        partial(classification.NaiveBayes, modelType="gaussian"),
    ),
    model(
        "svm",
        "linear SVM, 100k x 32, 3 classes, 20 iterations; stock is OneVsRest of LinearSVC",
        partial(correlated, 32, 3),
        100_000,
        partial(ml.LinearSVM, **_SVM),
        lambda: classification.OneVsRest(classifier=classification.LinearSVC(**_SVM)),
    ),
    model(
        "tree",
        "one tree, 1M x 32, depth 12",
        interacting,
        1_000_000,
        partial(ml.DecisionTreeClassifier, maxDepth=12, engine="native"),
        partial(classification.DecisionTreeClassifier, maxDepth=12),
    ),
    model(
        "boosted",
        "boosted trees, 100k x 32, 20 rounds of 32 leaves",
        interacting,
        100_000,
        partial(ml.BoostedTreesClassifier, maxIter=20, maxLeaves=32, stepSize=0.2),
        partial(classification.GBTClassifier, maxIter=20, maxDepth=5, stepSize=0.2),
    ),
]
