"""ALS: fitting, scoring and recommending."""

import math
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from pyspark.ml import recommendation
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from benchmarks.generate import cached, computed, generated
from benchmarks.workload import Quality, Workload
from firesteel.ml import ALS

_RATINGS_PER_USER = 50
_USERS_PER_ITEM = 10
_TASTES = 12
_HELD_OUT = 0.05


class Split(NamedTuple):
    train: DataFrame
    test: DataFrame


class Fitted(NamedTuple):
    """One fit's factors, in our model and in MLlib's."""

    ours: Any
    stock: Any
    pairs: DataFrame


def ratings(spark: SparkSession, rows: float) -> Split:
    """Half stars from hidden tastes, biases and noise, by Zipf users of Zipf items."""
    users = max(100, int(rows / _RATINGS_PER_USER))
    items = max(50, users // _USERS_PER_ITEM)

    def draw(random: np.random.Generator, count: int) -> dict[str, np.ndarray]:
        (user_ids, tastes), (item_ids, traits) = _population(users, 1), _population(items, 2)
        user, item = _zipf(random, users, count, users / 100), _zipf(random, items, count, 10)
        liking = np.einsum("ij,ij->i", tastes[user, 1:], traits[item, 1:])
        stars = 3.5 + tastes[user, 0] + traits[item, 0] + liking + random.normal(0, 0.6, count)
        rating = np.clip(np.round(2 * stars) / 2, 0.5, 5).astype(np.float32)
        return {"user": user_ids[user], "item": item_ids[item], "rating": rating}

    def part(count: float, seed: int) -> DataFrame:
        return cached(generated(spark, count, draw, "user int, item int, rating float", seed=seed))

    return Split(part(rows, 0), part(rows * _HELD_OUT, 1))


def _zipf(random: np.random.Generator, choices: int, count: int, shift: float) -> np.ndarray:
    """Ranks from 0, each with a chance in proportion to 1 / (rank + shift)."""
    return (shift * np.expm1(random.random(count) * math.log1p(choices / shift))).astype(np.int64)


@cache
def _population(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Scattered ids, and for each a bias and then its tastes."""
    random = np.random.default_rng(seed)
    ids = random.choice(2**30, count, replace=False).astype(np.int32)
    return ids, random.normal(0, 0.45, (count, 1 + _TASTES)).astype(np.float32)


def _rmse(data: Split, model: Any) -> float:
    scored = model.transform(data.test).where(~F.isnan("prediction"))
    return math.sqrt(scored.select(F.avg((F.col("prediction") - F.col("rating")) ** 2)).first()[0])


def _recall(data: Split, model: Any) -> float:
    """The share of the held-out items that are among their user's 20 best.

    It takes every user: on a tenth of them, the random start alone moves it by 3%.
    """
    best = model.recommendForUserSubset(data.test, 20)
    hit = F.array_contains("recommendations.item", F.col("item")).cast("double")
    return data.test.join(best, "user").select(F.avg(hit)).first()[0]


def _fit(name: str, rows: int, quality: Quality, target: float, **settings: Any) -> Workload:
    def fit(estimator: type, data: Split) -> Any:
        return estimator(maxIter=10, seed=0, **settings).fit(data.train)

    kind = "implicit ALS" if settings.get("implicitPrefs") else "ALS"
    return Workload(
        name=name,
        description=f"{kind}, {rows / 1e6:g}M ratings, rank {settings['rank']}, 10 rounds",
        data=lambda spark, scale: ratings(spark, rows * scale),
        sides={"firesteel": partial(fit, ALS), "stock": partial(fit, recommendation.ALS)},
        quality=quality,
        targets={"stock": target},
        headline=name == "als",
    )


def _fitted(rows: int, spark: SparkSession, scale: float) -> Fitted:
    train = ratings(spark, rows * scale).train
    ours = ALS(rank=32, finalStorageLevel="MEMORY_AND_DISK").fit(train)
    for factors in (ours.userFactors, ours.itemFactors):
        factors.count()  # cached, as after MLlib's own fit
    stock = recommendation.ALSModel(ours._java_obj.copy(ours._empty_java_param_map()))
    return Fitted(ours, stock, train)


def _mean(column: str) -> Quality:
    def measure(_: Fitted, result: DataFrame) -> float:
        return result.select(F.avg(F.expr(column))).first()[0]

    return Quality(f"mean {column}", measure, partial(math.isclose, rel_tol=1e-5))


_RMSE = Quality("test RMSE", _rmse, lambda ours, stock: ours <= 1.005 * stock)
_RECALL = Quality("recall at 20", _recall, lambda ours, stock: ours >= 0.98 * stock)

WORKLOADS = [
    _fit("als", 10_000_000, _RMSE, 8, rank=32),
    _fit("als-rank-128", 1_000_000, _RMSE, 4, rank=128),
    _fit("als-implicit", 5_000_000, _RECALL, 4, rank=32, implicitPrefs=True),
    Workload(
        name="als-recommend",
        description="the best 10 of 16k items for each of 160k users, rank 32",
        data=partial(_fitted, 8_000_000),
        sides={
            "firesteel": lambda fitted: computed(fitted.ours.recommendForAllUsers(10)),
            "stock": lambda fitted: computed(fitted.stock.recommendForAllUsers(10)),
        },
        quality=_mean("recommendations[9].rating"),
        targets={"stock": 4},
    ),
    Workload(
        name="als-transform",
        description="ALS predictions for 10M pairs, rank 32",
        data=partial(_fitted, 10_000_000),
        sides={
            "firesteel": lambda fitted: computed(fitted.ours.transform(fitted.pairs)),
            "stock": lambda fitted: computed(fitted.stock.transform(fitted.pairs)),
        },
        quality=_mean("prediction"),
        targets={"stock": 4},
    ),
]
