"""k-means."""

from functools import partial

import numpy as np
from pyspark.ml import clustering
from pyspark.sql import DataFrame, SparkSession

from benchmarks.generate import PARTITIONS, as_lists, cached, generated, with_vectors
from benchmarks.workload import Quality, Workload
from benchmarks.workloads.linear import term_vectors
from firesteel.ml import KMeans


def blobs(
    spark: SparkSession,
    scale: float,
    rows: int,
    width: int = 32,
    clusters: int = 64,
    partitions: int = PARTITIONS,
) -> DataFrame:
    """Overlapping clusters of unequal sizes, with correlated features."""
    layout = np.random.default_rng(1)
    centers = layout.normal(size=(clusters, width)) * np.sqrt(24 / width)
    mixing = np.eye(width) + layout.normal(size=(width, width)) / (2 * np.sqrt(width))
    shares = layout.dirichlet(np.full(clusters, 3.0))

    def draw(random, count):
        points = centers[random.choice(clusters, count, p=shares)]
        return {"features": as_lists(points + random.normal(size=points.shape) @ mixing)}

    points = generated(spark, rows * scale, draw, "features array<double>", partitions=partitions)
    return cached(with_vectors(points))


def _cost(points: DataFrame, model: clustering.KMeansModel) -> float:
    """Measured by MLlib for both sides, at the final centers."""
    vectors = points.sparkSession._jvm.org.apache.spark.ml.util.DatasetUtils.columnToOldVector
    return model._java_obj.parentModel().computeCost(vectors(points._jdf, "features"))


COST = Quality("cost", _cost, lambda ours, stock: ours <= 1.005 * stock)


def kmeans(name, description, data, k, *, targets=None, headline=False) -> Workload:
    settings = {"k": k, "maxIter": 20, "seed": 1}
    sides = {
        "firesteel": lambda points: KMeans(**settings, engine="native").fit(points),
        "stock": lambda points: clustering.KMeans(**settings).fit(points),
        "tuned": lambda points: clustering.KMeans(**settings, solver="block").fit(points),
    }
    targets = targets or {"stock": 4}
    sides = {side: sides[side] for side in ("firesteel", *targets)}
    return Workload(name, description, data, sides, COST, targets, headline=headline)


WORKLOADS = [
    kmeans(
        "kmeans",
        "k-means, 2M x 32, k 50, 20 rounds",
        partial(blobs, rows=2_000_000),
        k=50,
        targets={"stock": 12, "tuned": 5},
        headline=True,
    ),
    kmeans("kmeans-k500", "k-means, 200k x 32, k 500", partial(blobs, rows=200_000), k=500),
    kmeans("kmeans-wide", "k-means, 100k x 500, k 50", partial(blobs, rows=100_000, width=500), 50),
    kmeans(
        "kmeans-sparse",
        "k-means, 200k documents, 2^16 features, k 20",
        partial(term_vectors, rows=200_000, features=2**16, classes=20),
        k=20,
    ),
    kmeans(
        "kmeans-sparse-unit",
        "k-means, the same documents as vectors of length 1",
        partial(term_vectors, rows=200_000, features=2**16, classes=20, unit=True),
        k=20,
    ),
    kmeans("kmeans-200k", "k-means, 200k x 32, k 50", partial(blobs, rows=200_000), k=50),
    kmeans(
        "kmeans-partitions",
        "k-means, 1M x 32 in 200 partitions, k 50",
        partial(blobs, rows=1_000_000, partitions=200),
        k=50,
    ),
]
