"""Statistical tests and least squares, beside the few that MLlib has."""

import math
from functools import partial

import numpy as np
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression
from pyspark.ml.stat import ChiSquareTest, KolmogorovSmirnovTest
from pyspark.sql import DataFrame, SparkSession
from scipy.stats import norm

from benchmarks.generate import cached, generated
from benchmarks.workload import Quality, Workload
from firesteel import stats

_WIDTH = 32
_FEATURES = [f"x{place}" for place in range(_WIDTH)]


def measurements(spark: SparkSession, scale: float, rows: int) -> DataFrame:
    """Nearly normal, with tails a little too heavy, and no two alike."""

    def draw(random, count):
        return {"x": random.standard_t(60, count)}

    return cached(generated(spark, rows * scale, draw, "x double"))


def categories(spark: SparkSession, scale: float, rows: int) -> DataFrame:
    """200 levels of Zipf frequency, weakly related to 8 labels."""

    def draw(random, count):
        levels = random.zipf(1.3, count) % 200
        labels = np.where(random.random(count) < 0.01, levels, random.integers(8, size=count)) % 8
        return {"level": levels.astype(float), "label": labels.astype(float)}

    return cached(generated(spark, rows * scale, draw, "level double, label double"))


def observations(spark: SparkSession, scale: float, rows: int) -> DataFrame:
    """Correlated columns of unequal scales and offsets, and a noisy sum of them."""
    layout = np.random.default_rng(3)
    factors, truth = layout.normal(size=(8, _WIDTH)), layout.normal(size=_WIDTH)
    scales, offsets = np.exp(layout.normal(size=_WIDTH)), 10 * layout.normal(size=_WIDTH)

    def draw(random, count):
        x = random.normal(size=(count, 8)) @ factors + random.normal(size=(count, _WIDTH))
        label = x @ truth + 10 * random.normal(size=count)
        return dict(zip(_FEATURES, (x * scales + offsets).T, strict=True)) | {"label": label}

    schema = ", ".join(f"{name} double" for name in [*_FEATURES, "label"])
    return cached(generated(spark, rows * scale, draw, schema))


def stock_chi_squared(df: DataFrame) -> float:
    vectors = VectorAssembler(inputCols=["level"], outputCol="features").transform(df)
    return ChiSquareTest.test(vectors, "features", "label").first().statistics[0]


def stock_t_value(df: DataFrame) -> float:
    vectors = VectorAssembler(inputCols=_FEATURES, outputCol="features").transform(df)
    return LinearRegression(solver="normal").fit(vectors).summary.tValues[0]


def _same(name: str) -> Quality:
    return Quality(name, lambda _, figure: figure, partial(math.isclose, rel_tol=1e-7))


WORKLOADS = [
    Workload(
        "ks-test",
        "Kolmogorov-Smirnov test of 5M values",
        partial(measurements, rows=5_000_000),
        {
            "firesteel": lambda df: stats.ks_test(df, "x", distribution=norm(0, 1)).statistic,
            "stock": lambda df: KolmogorovSmirnovTest.test(df, "x", "norm", 0, 1).first().statistic,
        },
        _same("D"),
    ),
    Workload(
        "chi-squared",
        "chi-squared test, 10M rows, 200 x 8 cells",
        partial(categories, rows=10_000_000),
        {
            "firesteel": lambda df: stats.chi_squared(df, "level", "label").statistic,
            "stock": stock_chi_squared,
        },
        _same("statistic"),
    ),
    Workload(
        "least-squares",
        "least squares with standard errors, 2M x 32",
        partial(observations, rows=2_000_000),
        {
            "firesteel": lambda df: stats.least_squares(df, "label").coefficients["x0"].statistic,
            "stock": stock_t_value,
        },
        _same("first t-value"),
    ),
]
