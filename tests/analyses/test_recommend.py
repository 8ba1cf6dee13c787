import json

import numpy as np
import pandas as pd
import pytest
from chispa import assert_approx_df_equality
from pyspark.sql import functions as F

import firesteel as fs
from firesteel.analyses.ratings.tables import Tables
from firesteel.errors import DataError, NotNative, UsageError

pytestmark = pytest.mark.filterwarnings("ignore:The copy keyword")  # from PySpark's toPandas

COLUMNS = ["u", "i", "r"]
ANY_ORDER = {"ignore_row_order": True, "ignore_nullable": True}


@pytest.fixture(scope="module")
def tastes():
    """Each user likes the half of the items that shares their parity."""
    random = np.random.default_rng(0)
    table = pd.DataFrame([(u, i) for u in range(100) for i in range(60)], columns=["u", "i"])
    liked = table.u % 2 == table.i % 2
    table["r"] = (1.5 + 3 * liked + random.normal(0, 0.3, len(table))).clip(1, 5)
    return table.sample(frac=0.5, random_state=0)


@pytest.fixture(scope="module")
def result(spark, tastes):
    return fs.recommend(spark.createDataFrame(tastes), *COLUMNS, top=3)


@pytest.fixture
def small(spark):
    """The session, with no room for the factors."""
    spark.conf.set("spark.firesteel.memory", "1k")
    yield spark
    spark.conf.unset("spark.firesteel.memory")


def assert_tastes_are_found(result, tastes):
    assert result.metrics["rmse"] < result.metrics["bias_rmse"] / 2
    assert result.metrics["rmse_low"] < result.metrics["rmse"] < result.metrics["rmse_high"]
    assert result.metrics["test_rows"] == pytest.approx(600, abs=1)
    assert result.metrics["train_rows"] + result.metrics["test_rows"] == len(tastes)
    lists = result.data.toPandas().sort_values(["u", "rank"])
    assert list(lists) == ["u", "i", "rank", "score", "prediction"]
    assert lists.groupby("u")["rank"].apply(list).tolist() == [[1, 2, 3]] * 100
    assert (lists.groupby("u").score.diff().dropna() <= 0).all()
    assert (lists.u % 2 == lists.i % 2).all()
    assert lists.merge(tastes).empty
    assert lists.prediction.between(1, 5).all()
    assert result.metrics["catalogue_coverage"] == lists.i.nunique() / 60
    assert result.details["most_recommended"][0]["users"] == lists.i.value_counts().max()
    json.dumps([result.metrics, result.details], allow_nan=False)


def assert_figures_follow_from_outputs(spark, tastes, **options):
    """The test rows have a repeat, a pair that was learnt, a new user and a new item."""
    odd = pd.DataFrame({"u": [777, 3], "i": [4, 888], "r": 5.0})
    train, test = tastes[:1000], pd.concat([tastes[990:1200], tastes[1190:1200], odd])
    given, tested = spark.createDataFrame(train), spark.createDataFrame(test)
    result = fs.recommend(given, *COLUMNS, test=tested, top=5, **options)
    scored = result.model.transform(tested).toPandas()
    asked = given.union(spark.createDataFrame([(777, None, None)], given.schema))
    liked = test[test.r >= train.r.mean()].drop_duplicates()
    liked = liked[~liked.set_index(["u", "i"]).index.isin(train.set_index(["u", "i"]).index)]
    found = liked.merge(result.model.top_items(asked, 5).toPandas(), how="left").groupby("u")[
        "rank"
    ]
    expected = {
        "rmse": ((scored.r - scored.prediction) ** 2).mean() ** 0.5,
        "mae": (scored.r - scored.prediction).abs().mean(),
        "baseline_rmse": ((test.r - train.r.mean()) ** 2).mean() ** 0.5,
        "recall": (found.count() / found.size()).mean(),
        "coverage": 1 - 2 / len(test),
        "test_rows": len(test),
    }
    assert {name: result.metrics[name] for name in expected} == pytest.approx(expected)
    return result


def test_planted_tastes_are_found_and_lists_hold_nothing_seen(result, tastes):
    assert_tastes_are_found(result, tastes)
    assert result.engine == {"als": "native"}


def test_each_setting_is_the_best_in_validation(result):
    trials = pd.DataFrame(result.details["trials"])
    trials["cost"] = trials.validation * np.where(trials.metric == "rmse", 1, -1)
    best = trials.loc[trials.groupby("setting").cost.idxmin()]
    assert dict(zip(best.setting, best.value, strict=True)) == result.details["settings"]
    penalties = trials[trials.metric == "rmse"]
    assert penalties.training.is_monotonic_increasing
    assert (penalties.training < penalties.validation).all()


def test_figures_equal_those_worked_out_from_the_outputs(spark, tastes, leftovers):
    before = leftovers()
    assert_figures_follow_from_outputs(spark, tastes)
    assert not [each for each in leftovers() - before if not each.startswith("broadcast")]


def test_similar_items_share_their_fans(result):
    similar = result.model.similar_items(2).toPandas()
    assert (list(similar), len(similar)) == (["i", "similar", "rank", "score"], 120)
    assert ((similar.i % 2 == similar.similar % 2) & (similar.i != similar.similar)).all()
    first = result.details["most_recommended"][0]
    own = similar[similar.i == int(first["item"])].sort_values("rank")
    assert first["similar"][:2] == own.similar.astype(str).tolist()


def test_a_new_user_gets_a_flagged_list_of_popular_items(spark, result, tastes):
    counts = tastes.i.value_counts()
    seen = spark.createDataFrame([(-1, int(counts.index[0]))], ["u", "i"])
    lists = result.model.top_items(seen, 2).collect()
    assert [row.fallback for row in lists] == [True, True]
    assert [row.score for row in lists] == pytest.approx((counts.iloc[1:3] / 100).tolist())


def test_a_saved_model_works_alike_with_no_room_for_its_factors(
    result, small, tastes, tmp_path, monkeypatch
):
    result.model.save(tmp_path / "model")
    monkeypatch.setattr("firesteel.analyses.ratings.tables._MOST_MEMBERS", 20)
    joined = fs.load_model(tmp_path / "model")
    assert isinstance(joined.store, Tables)
    rows = [*tastes[["u", "i"]][:30].values.tolist(), [-1, 3], [5, -1], [6, None]]
    df = small.createDataFrame(rows, ["u", "i"])
    for use in (
        lambda model: model.transform(df),
        lambda model: model.similar_items(2, df),
        lambda model: model.top_items(df.where("u >= 0"), 4),  # a new user's popular items may tie
    ):
        assert_approx_df_equality(use(joined), use(result.model), 1e-5, **ANY_ORDER)


@pytest.mark.slow
def test_factors_beyond_the_memory_setting_go_to_mllib(small, tastes, caplog):
    result = fs.recommend(small.createDataFrame(tastes), *COLUMNS, top=3)
    assert result.engine == {"als": "mllib"}
    assert "hands over to mllib: the factors of" in caplog.text
    assert_tastes_are_found(result, tastes)


@pytest.mark.slow
def test_mllibs_figures_follow_from_its_outputs_and_its_biases_are_ours(spark, tastes):
    ours, stock = (
        assert_figures_follow_from_outputs(spark, tastes, engine=engine).metrics
        for engine in ("native", "mllib")
    )
    assert stock["bias_rmse"] == pytest.approx(ours["bias_rmse"])
    assert stock["rmse"] == pytest.approx(ours["rmse"], rel=0.1)


@pytest.mark.slow
def test_partitions_and_test_rows_do_not_change_the_model(spark, tastes):
    df = spark.createDataFrame(tastes)
    strangers = spark.createDataFrame([(-5, -5, 1.0), (1, 1, 5.0)], COLUMNS)
    first = fs.recommend(df, *COLUMNS, test=df.limit(9))
    second = fs.recommend(df.repartition(7, "r"), *COLUMNS, test=strangers)
    assert_approx_df_equality(first.data, second.data, 1e-4, **ANY_ORDER)


def test_a_new_user_gets_a_flagged_score_that_counts(spark):
    train = spark.createDataFrame(
        [(1, 1, 5), (1, 2, 3), (2, 1, 4), (2, 2, 2), (2, None, 1)], COLUMNS
    )
    test = spark.createDataFrame([(1, 1, 5), (3, 1, 4)], COLUMNS)
    result = fs.recommend(train, *COLUMNS, test=test)
    scored = result.model.transform(test).collect()
    assert [(2 <= row.prediction <= 5, row.fallback) for row in scored] == [
        (True, False),
        (True, True),
    ]
    assert (result.metrics["coverage"], result.metrics["test_rows"]) == (0.5, 2)
    assert "Left out 1 input rows that lack a user, an item or a rating." in result.findings
    assert result.data.count() == 0


def test_ids_keep_their_types_and_only_unseen_items_are_listed(spark):
    big = 5_000_000_000
    rows = [
        ("u-a", 1, 5),
        ("u-a", 2, 5),
        ("u-a", 3, 4),
        ("u-b", 1, 5),
        ("u-b", 4, 3),
        ("u-b", big, 1),
    ]
    df = spark.createDataFrame(rows, ["rank", "item.id", "r"])
    lists = fs.recommend(df, *df.columns, test=df, top=2).data
    assert lists.columns == ["rank", "item.id", "rank_", "score", "prediction"]
    assert sorted(row[1] for row in lists.collect() if row[0] == "u-a") == [4, big]


@pytest.mark.parametrize("engine", ["native", pytest.param("mllib", marks=pytest.mark.slow)])
def test_implicit_repeats_add_up(spark, engine):
    others = [(1, 2, 1), (2, 1, 1), (2, 3, 1)]
    pairs = spark.createDataFrame([(1, 1), (1, 3), (9, 1), (9, 2)], ["u", "i"])

    def scores(rows):
        df = spark.createDataFrame(others + rows, COLUMNS)
        model = fs.recommend(df, *COLUMNS, implicit=True, test=df, engine=engine).model
        return [row.prediction for row in sorted(model.transform(pairs).collect())]

    repeated = scores([(1, 1, 1)] * 3)
    assert repeated == pytest.approx(scores([(1, 1, 3)]))
    assert repeated[2:] == [1, 0.5]  # a new user gets each item's share of the users


def test_six_equal_ratings_with_a_holdout_need_no_checkpoint(spark):
    df = spark.createDataFrame([(u, i, 0.1) for u in range(3) for i in range(2)], COLUMNS)
    result = fs.recommend(df, *COLUMNS, similar=True)
    assert (result.metrics["rmse"], result.metrics["test_rows"]) == (pytest.approx(0), 1)
    assert sorted((row.i, row.similar) for row in result.data.collect()) == [(0, 1), (1, 0)]


def test_refusals(spark):
    df = spark.createDataFrame([("a", "x", -1)], COLUMNS)
    with pytest.raises(UsageError, match="'i' holds string, not numbers"):
        fs.recommend(df, "u", "r", "i")
    with pytest.raises(UsageError, match="must be different columns"):
        fs.recommend(df, "u", "u")
    with pytest.raises(DataError, match="implicit feedback counts from 0"):
        fs.recommend(df, *COLUMNS, implicit=True)
    with pytest.raises(DataError, match="too few different pairs"):
        fs.recommend(df, *COLUMNS)
    with pytest.raises(DataError, match="No test row has"):
        fs.recommend(df, *COLUMNS, test=df.limit(0))


def test_the_native_engine_names_the_memory_setting(small):
    with pytest.raises(NotNative, match=r"users and items .* spark\.firesteel\.memory"):
        fs.recommend(small.range(100).selectExpr("id as u", "id as i"), "u", "i", engine="native")


def every_fifth(df):
    numbered = df.coalesce(1).withColumn("fifth", F.monotonically_increasing_id() % 5 == 4)
    return [numbered.where(F.col("fifth") == held).drop("fifth") for held in (False, True)]


@pytest.mark.slow
def test_movielens(spark, real_data):
    train, test = every_fifth(fs.read(real_data / "ratings/ml-latest-small/ratings.csv.gz"))
    metrics = fs.recommend(train, "userId", "movieId", "rating", test=test).metrics
    assert metrics["test_rows"] == 20_167
    assert metrics["rmse"] < 0.856 < metrics["bias_rmse"]
    assert metrics["ndcg_low"] > 1.5 * metrics["baseline_ndcg"]


@pytest.mark.slow
def test_lastfm(spark, real_data):
    train, test = every_fifth(fs.read(real_data / "implicit/lastfm-2k/user_artists.dat.gz"))
    metrics = fs.recommend(train, *train.columns, implicit=True, test=test).metrics
    assert metrics["ndcg"] > 0.238
    assert metrics["recall"] > 0.198
    assert metrics["baseline_ndcg"] == pytest.approx(0.078, abs=0.002)
