"""Choosing among models and settings, and what is said of the result."""

import json
from itertools import product

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import firesteel as fs
from firesteel.analyses.classifier import Classifier
from firesteel.engine.workspace import Workspace
from firesteel.errors import DataError, UsageError

NOISE = "hash(id, 9) / pow(2, 31)"  # even, from -1 to 1


@pytest.fixture(scope="module")
def table(spark):
    """`corner` follows no line. `rare` is true in about a tenth of the rows."""
    df = spark.range(0, 500, 1, 1).selectExpr(
        "id as day", "sin(id) as x", "cos(3 * id * id) as z", f"{NOISE} as noise"
    )
    df = df.selectExpr("*", "x * z > 0 as corner", "x + noise > 1.2 as rare").drop("noise")
    yield df.cache()
    df.unpersist()


def has(result, words):
    return any(words in finding for finding in result.findings)


def test_auto_picks_by_validation_packs_each_grid_once_and_scores_the_test_once(table, monkeypatch):
    packs, tests, pack, against = [], [], Workspace.pack, Classifier.against
    monkeypatch.setattr(Workspace, "pack", lambda *a, **k: packs.append(1) or pack(*a, **k))
    monkeypatch.setattr(Classifier, "against", lambda *a: tests.append(1) or against(*a))

    result = fs.classify(table, "corner", features=["x", "z"], model="auto")

    trials = result.details["trials"]
    assert sorted(each["model"] for each in trials) == ["boosted", "boosted", "forest", "logistic"]
    assert [each["validation"] for each in trials] == sorted(each["validation"] for each in trials)
    assert (trials[0]["model"], trials[-1]["model"]) == (result.details["model"], "logistic")
    assert (len(packs), len(tests)) == (3 + 1, 1)  # and once more for the winner
    assert result.metrics["accuracy_low"] > 0.85
    assert has(result, "no strong over-fitting")
    json.dumps([result.metrics, result.details], allow_nan=False)


def test_sentences_are_read_as_text_unasked_and_names_are_not(spark):
    df = spark.range(0, 120, 1, 1).selectExpr(
        "id % 2 = 0 as glad",
        "concat('order ', id, ' came today and it was ', if(id % 2 = 0, 'fine', 'torn')) as note",
        "concat('Ms Jo Roe', id) as name",
    )
    result = fs.classify(df, "glad")

    assert [(each["column"], each["kind"]) for each in result.details["inputs"]] == [
        ("note", "text")
    ]
    assert result.metrics["accuracy"] == 1
    assert has(result, "Read 'note' as text")


def test_the_test_rows_change_nothing_that_is_fitted(table):
    def fitted(test):
        result = fs.classify(table, "rare", features="x", model="svm", threshold="f1", test=test)
        return result.model.encoding, result.model.decision, result.details["weights"]

    encoding, decision, weights = fitted(table)
    assert fitted(table.selectExpr("x + 9 as x", "not rare as rare")) == (
        encoding,
        decision,
        weights,
    )
    assert 0.1 < decision.threshold < 0.5


def test_class_weights_and_scaling_agree_with_scikit_learn(table):
    options = {"balance": True, "class_weight": {True: 2}, "scale": "minmax", "threshold": 0.8}
    result = fs.classify(table, "rare", features="x", test=table, **options)

    rows = result.data.toPandas()
    scaled = (rows[["x"]] - rows.x.min()) / np.ptp(rows.x)
    weights = np.where(rows.rare, 2 / rows.rare.mean(), 1 / (1 - rows.rare.mean()))
    peer = LogisticRegression(tol=1e-8).fit(scaled, rows.rare, weights / weights.mean())
    assert rows.probability.tolist() == pytest.approx(peer.predict_proba(scaled)[:, 1], abs=2e-3)
    assert (rows.prediction == (rows.probability >= 0.8)).all()
    assert result.metrics["recall"] == pytest.approx(rows.prediction[rows.rare].mean())


def test_the_latest_rows_are_held_out_and_a_poor_fit_and_a_counter_are_named(table):
    result = fs.classify(table, "corner", exclude="rare", time="day")
    assert sorted(row.day for row in result.data.collect()) == list(range(400, 500))
    assert has(result, "under-fits")
    assert has(result, "'day' counts the rows")
    assert not has(result, "gives the label away")


def test_columns_that_give_the_label_away_are_named(table):
    told = table.selectExpr(
        "day as index",
        "x",
        "rare",
        "if(rare, exp(9 * z), 0) as refund",
        "if(rare, 'closed', null) as status",
    )
    result = fs.classify(told, "rare")
    assert [each.split("'")[1] for each in result.findings if "away" in each] == [
        "refund",
        "status",
    ]
    assert has(result, "Left out 'index'")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "engine"),
    [*product(["svm", "naive-bayes", "tree", "boosted"], ["native", "mllib"]), ("auto", "native")],
)
def test_every_classifier_learns_text_and_columns_and_opens_again(spark, tmp_path, model, engine):
    df = spark.range(0, 300, 1, 1).selectExpr(
        "concat('note ', id, if(id % 3 = 0, ' refund', ' parcel')) as body",
        "concat('town', id % 7) as town",
        "nullif(sin(id), 0) as x",
        "if(id % 3 = 0, date'2020-01-01', date'2021-01-01') as y",
    )
    result = fs.classify(df, "y", text="body", model=model, engine=engine, balance=True)
    assert result.metrics["accuracy"] > 0.95
    assert result.engine[result.details["model"]] == engine
    result.model.save(tmp_path / "model")
    assert fs.predict(tmp_path, df).data.collect() == result.model.transform(df).collect()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"threshold": 1.5}, UsageError, "Give a probability"),
        ({"threshold": "f2"}, UsageError, "no threshold rule 'f2'"),
        ({"class_weight": {"maybe": 2}}, UsageError, "no class 'maybe'"),
        ({"class_weight": {1: 0}}, UsageError, "Give one above 0"),
        ({"group": "z"}, UsageError, "holds out no other rows"),
        ({"model": "auto"}, DataError, "too few different training rows"),
    ],
)
def test_refusals(spark, options, error, message):
    df = spark.range(0, 9, 1, 1).selectExpr("id as x", "id % 2 as y", "id % 3 as z")
    with pytest.raises(error, match=message):
        fs.classify(df, "y", test=df, **options)
