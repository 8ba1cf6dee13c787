"""Logistic regression and linear SVM."""

from functools import partial

import numpy as np
from pyspark.ml import classification
from pyspark.sql import DataFrame, SparkSession

from benchmarks.generate import PARTITIONS, as_lists, cached, generated, with_vectors
from benchmarks.workload import Quality, Workload
from benchmarks.workloads.text import documents
from firesteel import ml
from firesteel.text import TfIdf


def labelled(
    spark: SparkSession, scale: float, rows: int, width: int = 32, partitions: int = PARTITIONS
) -> DataFrame:
    """Correlated features of unequal scales and offsets, with noisy labels."""
    layout = np.random.default_rng(2)
    factors = layout.normal(size=(max(4, width // 4), width))
    scales, offsets = np.exp(layout.normal(size=width)), layout.normal(size=width)
    truth = layout.normal(size=width) * 2 / np.sqrt(width * len(factors))

    def draw(random, count):
        x = random.normal(size=(count, len(factors))) @ factors + random.normal(size=(count, width))
        labels = x @ truth + random.logistic(size=count) > 0.5
        return {"features": as_lists(x * scales + offsets), "label": labels.astype(float)}

    schema = "features array<double>, label double"
    return cached(with_vectors(generated(spark, rows * scale, draw, schema, partitions=partitions)))


def term_vectors(
    spark: SparkSession,
    scale: float,
    rows: int,
    features: int,
    classes: int = 2,
    unit: bool = False,
) -> DataFrame:
    """Hashed TF-IDF of the generated documents' words and pairs."""
    texts = documents(spark, rows * scale, classes)
    tfidf = TfIdf(inputCol="text", ngrams=(1, 2), numFeatures=features, idf="mllib", normalize=unit)
    return cached(tfidf.fit(texts).transform(texts).select("features", "label"))


def _objective(_: DataFrame, model) -> float:
    """As each side reports it. The tests hold the two definitions against each other."""
    summary = model.summary() if callable(model.summary) else model.summary
    return summary.objectiveHistory[-1]


def linear(
    name, description, data, *, within, target=4, headline=False, kind="LogisticRegression", **given
) -> Workload:
    sides = {
        "firesteel": lambda rows: getattr(ml, kind)(**given, engine="native").fit(rows),
        "stock": lambda rows: getattr(classification, kind)(**given).fit(rows),
    }
    quality = Quality("objective", _objective, lambda ours, stock: ours <= stock + within)
    return Workload(name, description, data, sides, quality, {"stock": target}, headline=headline)


dense = partial(linear, within=1e-5, regParam=0.001)
sparse = partial(linear, within=1e-4, regParam=0.01)

WORKLOADS = [
    dense(
        "logistic", "logistic, 2M x 32", partial(labelled, rows=2_000_000), target=5, headline=True
    ),
    sparse(
        "logistic-sparse",
        "logistic, 400k documents, 2^20 features",
        partial(term_vectors, rows=400_000, features=2**20),
        headline=True,
    ),
    sparse(
        "logistic-77-classes",
        "logistic, 20k documents, 2^15 features, 77 classes",
        partial(term_vectors, rows=20_000, features=2**15, classes=77),
    ),
    dense("logistic-wide", "logistic, 200k x 500", partial(labelled, rows=200_000, width=500)),
    dense("logistic-200k", "logistic, 200k x 32", partial(labelled, rows=200_000)),
    dense(
        "logistic-partitions",
        "logistic, 1M x 32 in 200 partitions",
        partial(labelled, rows=1_000_000, partitions=200),
    ),
    dense("svc", "linear SVM, 2M x 32", partial(labelled, rows=2_000_000), kind="LinearSVC"),
]
