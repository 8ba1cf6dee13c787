"""`fs.recommend`: from ratings to a tuned, tested model and each user's unseen top 10."""

from typing import Any

from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.recommendation import ALS
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

import firesteel as fs
from benchmarks.generate import computed
from benchmarks.workload import Quality, Workload
from benchmarks.workloads.als import Split, ratings

_RATINGS = 500_000


def _error(scored: DataFrame) -> float:
    return RegressionEvaluator(labelCol="rating").evaluate(scored)


def _ours(data: Split) -> Any:
    result = fs.recommend(data.train, "user", "item", "rating")
    computed(result.data)
    return result.model


def _stock(data: Split) -> Any:
    """Three penalties, a test and a last fit. It has no biases, interests or ranking figures."""

    def fit(rows: DataFrame, penalty: float, rounds: int) -> Any:
        als = ALS(rank=32, regParam=penalty, maxIter=rounds, seed=0, coldStartStrategy="drop")
        return als.setNumBlocks(rows.sparkSession.sparkContext.defaultParallelism).fit(rows)

    train, validation, test = data.train.randomSplit([0.72, 0.08, 0.2], seed=0)
    penalty = min(
        (0.05, 0.1, 0.2), key=lambda each: _error(fit(train, each, 6).transform(validation))
    )
    _error(fit(train.union(validation), penalty, 10).transform(test))
    model = fit(data.train, penalty, 10)
    offers = model.recommendForAllUsers(50).select("user", F.inline("recommendations"))
    rank = F.row_number().over(Window.partitionBy("user").orderBy(F.desc("rating")))
    unseen = offers.join(data.train, ["user", "item"], "anti").withColumn("rank", rank)
    computed(unseen.where("rank <= 10"))
    return model


def _rmse(data: Split, model: Any) -> float:
    """On ratings that neither side has met, by users and of items that both know."""
    known = data.test.join(data.train, "user", "semi").join(data.train, "item", "semi")
    return _error(model.transform(known))


WORKLOADS = [
    Workload(
        name="recommend",
        description=f"{_RATINGS // 1000}k ratings to a tuned, tested model and unseen top 10s",
        data=lambda spark, scale: ratings(spark, _RATINGS * scale),
        sides={"firesteel": _ours, "stock": _stock},
        quality=Quality("test RMSE", _rmse, lambda ours, stock: ours <= 1.005 * stock),
        targets={"stock": 4},
    )
]
