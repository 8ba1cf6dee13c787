"""`fs.cluster`: from a raw table to described clusters, with k chosen."""

import numpy as np
import pyarrow as pa
from pyspark.ml import Pipeline, feature
from pyspark.ml.clustering import KMeans
from pyspark.ml.evaluation import ClusteringEvaluator
from pyspark.sql import DataFrame, SparkSession

import firesteel as fs
from benchmarks.generate import cached, computed, generated
from benchmarks.workload import Quality, Workload

_NUMBERS = ["age", "income", "spend", "visits", "basket", "returns", "tenure", "distance"]
_REGIONS = np.array(["north", "south", "east", "west", "centre"])
_SEGMENTS = 5
_ROWS = 300_000


def customers(spark: SparkSession, scale: float) -> DataFrame:
    """Overlapping segments of unequal sizes, in unlike units, with a category and some gaps."""
    layout = np.random.default_rng(1)
    centers = layout.normal(0, 1.5, (_SEGMENTS, len(_NUMBERS)))
    units, shares = 10 ** layout.uniform(0, 4, len(_NUMBERS)), layout.dirichlet([5] * _SEGMENTS)

    def draw(random, count):
        segment = random.choice(_SEGMENTS, count, p=shares)
        values = (centers[segment] + random.normal(8, 1, (count, len(_NUMBERS)))) * units
        columns = {
            name: pa.array(column, mask=random.random(count) < 0.01)
            for name, column in zip(_NUMBERS, values.T, strict=True)
        }
        region = (segment + random.integers(3, size=count)) % len(_REGIONS)
        return columns | {"region": pa.array(_REGIONS[region])}

    schema = ", ".join([*(f"{name} double" for name in _NUMBERS), "region string"])
    return cached(generated(spark, _ROWS * scale, draw, schema))


def _ours(table: DataFrame) -> float:
    result = fs.cluster(table, max_k=8)
    computed(result.data)
    return result.metrics["silhouette"]


def _stock(table: DataFrame) -> float:
    """One start for each k, and no further fit of the best."""
    filled = [f"{name}_filled" for name in _NUMBERS]
    stages = [
        feature.Imputer(inputCols=_NUMBERS, outputCols=filled),
        feature.VectorAssembler(inputCols=filled, outputCol="numbers"),
        feature.StandardScaler(inputCol="numbers", outputCol="scaled", withMean=True),
        feature.StringIndexer(inputCol="region", outputCol="level"),
        feature.OneHotEncoder(inputCol="level", outputCol="levels", dropLast=False),
        feature.VectorAssembler(inputCols=["scaled", "levels"], outputCol="features"),
    ]
    encoded = Pipeline(stages=stages).fit(table).transform(table)
    points = encoded.select("features").cache()
    models = [KMeans(k=k, seed=0).fit(points) for k in range(2, 9)]
    silhouettes = [ClusteringEvaluator().evaluate(model.transform(points)) for model in models]
    points.unpersist()
    best = models[np.argmax(silhouettes)].transform(encoded).select(*table.columns, "prediction")
    best.groupBy("prediction").avg(*_NUMBERS).collect()
    computed(best)
    return max(silhouettes)


WORKLOADS = [
    Workload(
        name="cluster",
        description=f"a raw table of {_ROWS // 1000}k x 9 to clusters, k chosen from 2 to 8",
        data=customers,
        sides={"firesteel": _ours, "stock": _stock},
        quality=Quality(
            "silhouette", lambda _, found: found, lambda ours, stock: ours >= stock - 0.005
        ),
        targets={"stock": 4},
    )
]
