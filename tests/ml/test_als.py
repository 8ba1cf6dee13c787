import logging
import math
from functools import partial

import numpy as np
import pandas as pd
import pytest
from chispa import assert_approx_df_equality
from numpy.testing import assert_allclose, assert_array_equal
from pyspark import StorageLevel
from pyspark.ml import recommendation
from pyspark.sql import functions as F

from firesteel.engine.budget import Budget
from firesteel.errors import DataError, NotNative, UsageError
from firesteel.ml import ALS, ALSModel
from firesteel.ml.solvers import alternating

USERS, ITEMS = 40, 25


@pytest.fixture(scope="module")
def table():
    """Ratings of rank 3, some negative and some repeated."""
    random = np.random.default_rng(0)
    user, item = random.integers(USERS, size=700), random.integers(ITEMS, size=700)
    truth = random.normal(0.6, 0.8, (USERS, 3)) @ random.normal(0.6, 0.8, (3, ITEMS))
    rating = np.round(truth[user, item] + random.normal(0, 0.2, 700), 1)
    return pd.DataFrame({"user": user * 1000 - 7000, "item": item, "rating": rating})


@pytest.fixture(scope="module")
def ratings(spark, table):
    df = spark.createDataFrame(table).cache()
    yield df
    df.unpersist()


@pytest.fixture(scope="module")
def model(ratings):
    return ALS(rank=4).fit(ratings)


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("als") / "model")
    model.save(path)
    return path


def factors(model):
    frames = model.userFactors, model.itemFactors
    return [np.array([row.features for row in sorted(frame.collect())]) for frame in frames]


def scores(model):
    users, items = factors(model)
    return users @ items.T


@pytest.mark.parametrize(
    "options", [{}, {"implicitPrefs": True, "alpha": 3.0}, {"nonnegative": True}], ids=str
)
def test_it_converges_to_mllibs_answer(ratings, options):
    """At rank 1 the optimum is unique, and both get there."""
    settings = {"rank": 1, "regParam": 0.3, "numUserBlocks": 2, "numItemBlocks": 1} | options
    ours, stock = (ALS(engine=name, **settings).fit(ratings) for name in ("native", "mllib"))
    assert (ours.engine, stock.engine) == ("native", "mllib")
    assert_allclose(scores(ours), scores(stock), atol=0.03 * np.abs(scores(stock)).max())


def test_implicit_rounds_follow_mllibs_from_its_start(ratings, monkeypatch):
    """So the two differ in quality only as two seeds do."""
    settings = {"rank": 8, "implicitPrefs": True, "numUserBlocks": 1, "numItemBlocks": 1}
    start, _ = factors(ALS(engine="mllib", maxIter=0, **settings).fit(ratings))
    monkeypatch.setattr(
        alternating, "factorise", partial(alternating.factorise, start=start.astype(np.float32))
    )
    ours, stock = (ALS(engine=e, maxIter=3, **settings).fit(ratings) for e in ("native", "mllib"))
    for found, expected in zip(factors(ours), factors(stock), strict=True):
        assert_allclose(found, expected, atol=0.01 * np.abs(expected).max())


def test_many_rounds_reach_a_stationary_point_with_no_checkpoint(ratings, table):
    users, items = factors(ALS(rank=3, maxIter=200, regParam=0.05).fit(ratings))
    user, item = (table.user + 7000) // 1000, table.item
    errors = ((users[user] * items[item]).sum(axis=1) - table.rating.to_numpy())[:, None]
    for rows, own, other in ((user, users[user], items[item]), (item, items[item], users[user])):
        gradients = pd.DataFrame(errors * other + 0.05 * own).groupby(rows).mean()
        assert_allclose(gradients, 0, atol=1e-4)


def test_the_seed_alone_decides_the_bits(spark, ratings, table, model, monkeypatch):
    assert not np.array_equal(scores(ALS(rank=4, seed=1).fit(ratings)), scores(model))
    assert_array_equal(scores(ALS(rank=4).fit(ratings)), scores(model))
    monkeypatch.setattr(alternating, "_SINGLE_TASK_WORK", 0)
    spread = ALS(rank=4, numUserBlocks=3, numItemBlocks=ITEMS + 1).fit(ratings.coalesce(1))
    assert_array_equal(scores(spread), scores(model))


def test_a_grid_gives_what_single_fits_give(ratings, model):
    estimator = ALS()
    grid = [{estimator.rank: 2, estimator.numUserBlocks: 3}, {estimator.rank: 4}]
    narrow, same = estimator.fit(ratings, grid)
    assert narrow.rank == 2
    assert_array_equal(scores(same), scores(model))


def test_no_rounds_leave_unit_factors_and_no_rating_column_means_ones(ratings):
    for side in factors(ALS(rank=5, maxIter=0).fit(ratings)):
        assert_allclose(np.linalg.norm(side, axis=1), 1, rtol=1e-6)
    ones = ALS(rank=1, ratingCol="", regParam=1e-4).fit(ratings.drop("rating"))
    assert_allclose(scores(ones), 1, atol=0.02)


@pytest.mark.parametrize(("strategy", "rows"), [("nan", 4), ("drop", 2)])
def test_predictions_equal_the_saved_stock_models(spark, model, saved, strategy, rows):
    pairs = spark.sql("VALUES (0L, 1.0), (1000, 24), (1, 1), (0, 99) AS t(user, item)")
    both = model, recommendation.ALSModel.load(saved)
    ours, stock = (each.transform(pairs, {each.coldStartStrategy: strategy}) for each in both)
    assert ours.count() == rows
    assert ours.schema[:2] == pairs.schema
    ours, stock = (df.orderBy("user", "item").select("prediction") for df in (ours, stock))
    assert_approx_df_equality(ours, stock, 1e-5, ignore_nullable=True, allow_nan_equality=True)


@pytest.mark.parametrize(
    ("method", "count"),
    [("AllUsers", 3), ("AllItems", 99), ("UserSubset", 2), ("ItemSubset", 1)],
)
def test_recommendations_equal_the_saved_stock_models(spark, model, saved, method, count):
    subset = spark.sql("VALUES (0, 1.0), (0, 1), (3000, 2.5), (5, 7), (null, null) t(user, item)")
    arguments = (subset, count) if "Subset" in method else (count,)
    ours, stock = (
        getattr(each, f"recommendFor{method}")(*arguments)
        for each in (model, recommendation.ALSModel.load(saved))
    )
    assert ours.schema == stock.schema
    ours, stock = (dict(df.collect()) for df in (ours, stock))
    assert ours.keys() == stock.keys()
    assert_allclose([ours[key] for key in stock], list(stock.values()), atol=1e-5)


def test_a_loaded_model_is_fast_within_the_budget_and_mllibs_beyond(
    model, saved, caplog, monkeypatch
):
    expected = sorted(model.recommendForAllUsers(2).collect())
    assert sorted(ALSModel.load(saved).recommendForAllUsers(2).collect()) == expected

    monkeypatch.setattr(Budget, "of", lambda _: Budget(1000))
    with caplog.at_level(logging.WARNING):
        best = ALSModel.load(saved).recommendForAllUsers(2)
    assert "hands over to mllib" in caplog.text
    assert [row[1][0].item for row in sorted(best.collect())] == [r[1][0].item for r in expected]


def test_odd_names_and_a_storage_level(ratings, model):
    odd = ratings.toDF("the.user", "it`em", "stars .")
    names = {"userCol": "the.user", "itemCol": "it`em", "ratingCol": "stars ."}
    fitted = ALS(rank=4, finalStorageLevel="DISK_ONLY", predictionCol="p.q", **names).fit(odd)
    try:
        assert fitted.userFactors.storageLevel == StorageLevel.DISK_ONLY
        assert fitted.transform(odd).first() == model.transform(ratings).first()
        best = fitted.recommendForUserSubset(odd, 1)
        assert best.first().recommendations[0].__fields__ == ["it`em", "rating"]
        assert best.columns == ["the.user", "recommendations"]
    finally:
        fitted.userFactors.unpersist()
        fitted.itemFactors.unpersist()


def test_factors_beyond_the_budget_hand_over(spark, table):
    tight = spark.newSession()
    tight.conf.set("spark.firesteel.memory", "8k")
    df = tight.createDataFrame(table)
    with pytest.raises(NotNative, match=r"the factors of .*spark\.firesteel\.memory"):
        ALS(engine="native").fit(df)
    assert ALS(maxIter=1, numUserBlocks=1, numItemBlocks=1).fit(df).engine == "mllib"
    if not spark.sparkContext.getCheckpointDir():
        with pytest.raises(UsageError, match="setCheckpointDir"):
            ALS(maxIter=1000).fit(df)


@pytest.mark.parametrize(
    ("name", "value", "error", "message"),
    [
        ("user", "'u-a'", UsageError, "user column 'user' holds string"),
        ("item", "5000000000", DataError, "item column 'item' has ids that are not whole"),
        ("item", "1.5", DataError, "not whole numbers"),
        ("item", "double('nan')", DataError, "not whole numbers"),
        ("user", "int(null)", DataError, "'user' has null ids"),
        ("rating", "double('nan')", DataError, "'rating' has NaN, null or infinite"),
        ("rating", "int(null)", DataError, "'rating' has NaN, null or infinite"),
        ("rating", "1e30", NotNative, "overflow single precision"),
    ],
)
def test_bad_columns_are_named(ratings, name, value, error, message):
    with pytest.raises(error, match=message):
        ALS(engine="native").fit(ratings.withColumn(name, F.expr(value)))


def test_other_mistakes_are_named(ratings, model):
    with pytest.raises(DataError, match="no rows"):
        ALS().fit(ratings.where("rating > 99"))
    with pytest.raises(UsageError, match="Ask for 1 or more"):
        model.recommendForAllUsers(0)
    with pytest.raises(UsageError, match="already has a column 'prediction'"):
        model.transform(model.transform(ratings))


def test_movielens_is_fitted_as_well_as_by_mllib(spark, real_data):
    path = real_data / "ratings" / "ml-latest-small" / "ratings.csv.gz"
    table = pd.read_csv(path, usecols=range(3), header=0, names=["user", "item", "rating"])
    train, test = (spark.createDataFrame(table[(table.index % 5 == 4) == held]) for held in (0, 1))

    def rmse(engine):
        blocks = {"numUserBlocks": 2, "numItemBlocks": 2}
        model = ALS(engine=engine, coldStartStrategy="drop", **blocks).fit(train)
        errors = model.transform(test).select(F.avg((F.col("prediction") - F.col("rating")) ** 2))
        return math.sqrt(errors.first()[0])

    assert rmse("native") <= 1.005 * rmse("mllib")
