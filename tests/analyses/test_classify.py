import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import firesteel as fs
from firesteel.errors import DataError, UsageError


def outputs(df, name="probability"):
    return [row[name] for row in df.collect()]


@pytest.mark.parametrize("engine", ["native", "mllib"])
def test_logistic_agrees_with_scikit_learn(spark, engine):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(50, 9, 400), "town": random.choice(list("abc"), 400)})
    table["y"] = table.x + 8 * (table.town == "b") + random.normal(0, 8, 400) > 55
    train, test = (spark.createDataFrame(part) for part in (table[:300], table[300:]))
    result = fs.classify(train, "y", test=test, engine=engine)

    scaled = (table.x - table.x[:300].mean()) / table.x[:300].std(ddof=0)
    features = pd.concat(
        [scaled, pd.get_dummies(table.town, prefix="town", prefix_sep=" = ")], axis=1
    )
    peer = LogisticRegression(tol=1e-8).fit(features[:300], table.y[:300])
    expected = peer.predict_proba(features[300:])[:, 1]
    assert outputs(result.data) == pytest.approx(expected, abs=2e-3)
    assert result.metrics["auc"] == pytest.approx(roc_auc_score(table.y[300:], expected), abs=1e-3)
    weights = {each["name"]: each["weight"] for each in result.details["weights"]}
    assert weights == pytest.approx(dict(zip(features, peer.coef_[0], strict=True)), abs=0.02)
    assert result.engine == {"logistic": engine}
    json.dumps([result.metrics, result.details], allow_nan=False)


def test_missing_and_respelt_labels_are_reported(spark):
    schema = "colour string, x double, y string"
    train = spark.createDataFrame(
        [("red", 1.0, "no"), ("blue", 2.0, "yes"), ("red", 0.0, None)], schema
    )
    rows = [
        ("green", 1.0, "No."),
        ("red", None, "no"),
        (None, float("nan"), "yes"),
        ("blue", 2.0, None),
    ]
    result = fs.classify(train, "y", test=spark.createDataFrame(rows, schema))
    assert [0 < chance < 1 for chance in outputs(result.data)] == [True] * 4
    assert (result.metrics["train_rows"], result.metrics["test_rows"]) == (2, 3)
    assert {
        "Read the test labels 'No.' as 'no'.",
        "Left out 1 input rows that have no label.",
        "Left out 1 test rows that have no label.",
    } <= set(result.findings)


def test_text_is_learnt_and_its_terms_are_named(spark):
    topics = {"refund": "billing", "parcel": "post", "login": "account"}
    rows = [(f"note {n} on my {word}", topics[word]) for word in topics for n in range(50)]
    df = spark.createDataFrame(rows, ["body", "topic"])
    result = fs.classify(df, "topic", text="body")
    assert (result.metrics["accuracy"], result.metrics["test_rows"]) == (1, 30)
    favoured = {w["name"]: w["label"] for w in result.details["weights"] if w["weight"] > 0}
    assert {word: favoured[f"body: {word}"] for word in topics} == topics
    assert min(outputs(result.data)) > 0.9


def test_groups_are_held_out_whole_and_the_cache_is_left_as_it_was(spark):
    df = spark.range(200).selectExpr("id % 20 as patient", "sin(id) as x", "sin(id) > 0 as y")
    before = spark.sparkContext._jsc.getPersistentRDDs().size()
    result = fs.classify(df, "y", group="patient")
    assert len(set(outputs(result.data, "patient"))) == 4
    assert [each["column"] for each in result.details["inputs"]] == ["x"]
    assert spark.sparkContext._jsc.getPersistentRDDs().size() <= before


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"label": "why"}, UsageError, "label column 'why' is not in the data"),
        ({"label": "y", "model": "forrest"}, UsageError, "Did you mean 'forest'"),
        ({"label": "y", "features": ["y"]}, UsageError, "cannot be a feature and also the label"),
        ({"label": "y", "text": "x"}, UsageError, "holds bigint, not text"),
        ({"label": "y", "exclude": ["x", "same"]}, UsageError, "No column is left"),
        ({"label": "y", "holdout": 0.9}, UsageError, "at most 0.5"),
        ({"label": "y"}, DataError, "too few different rows"),
    ],
)
def test_refusals(spark, options, error, message):
    df = spark.range(4).selectExpr("id as x", "id % 2 as y", "1 as same")
    with pytest.raises(error, match=message):
        fs.classify(df, **options)
