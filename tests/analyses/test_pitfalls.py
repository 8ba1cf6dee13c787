"""Inputs on which stock Spark ML misleads, through `fs.classify` and through the job."""

import json
import os
import subprocess
import sys
import unicodedata
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import firesteel as fs
from firesteel.cli import main


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


@pytest.fixture(params=["function", *slow("job")])
def classify(request, spark, tmp_path, capsys):
    """Learns `y` from columns given as lists. `test=True` tests on the same rows."""

    def function(train, test, options):
        def frame(table):
            rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
            return spark.createDataFrame(rows, list(table))

        test = None if test is None else frame(test)
        return fs.classify(frame(train), "y", test=test, **options)

    def job(train, test, options):
        train.to_csv(tmp_path / "train.csv", index=False)
        words = ["classify", tmp_path / "train.csv", "--label", "y", "--out", tmp_path / "out"]
        if test is not None:
            test.to_csv(tmp_path / "test.csv", index=False)
            words += ["--test", tmp_path / "test.csv"]
        words += [f"--no-{k}" if v is False else f"--{k}={v}" for k, v in options.items()]
        if main(list(map(str, words))):
            raise fs.FiresteelError(" ".join(capsys.readouterr().err.split()))
        summary = json.loads((tmp_path / "out/summary.json").read_text())
        return SimpleNamespace(**summary, data=fs.read(tmp_path / "out"))

    def run(train, test=None, **options):
        test = train if test is True else test
        way = function if request.param == "function" else job
        return way(pd.DataFrame(train), None if test is None else pd.DataFrame(test), options)

    return run


def outputs(result, name="probability"):
    return [row[name] for row in result.data.collect()]


def test_a_forest_cannot_memorise_copies_across_the_split(classify):
    random = np.random.default_rng(0)
    subjects = pd.DataFrame(random.normal(size=(200, 10))).add_prefix("x")
    visits = pd.concat([subjects.assign(y=random.integers(2, size=200))] * 10)
    result = classify(visits.assign(visit_id=range(2000)), model="forest")
    assert 0.25 < result.metrics["auc"] < 0.75
    assert any("Left out 'visit_id'" in finding for finding in result.findings)


def test_the_test_rows_do_not_depend_on_the_order_and_hold_their_share_of_a_rare_class(classify):
    table = pd.DataFrame({"x": np.arange(100) / 4, "y": np.arange(100) < 5})
    held = sorted(classify(table).data.select("x", "y").collect())
    assert sorted(classify(table[::-1]).data.select("x", "y").collect()) == held
    assert (len(held), sum(row.y for row in held)) == (20, 1)


@pytest.mark.parametrize("leaving", [7, 3])
def test_the_positive_class_does_not_depend_on_the_counts(classify, leaving):
    table = {"x": range(10), "y": ["leave"] * leaving + ["stay"] * (10 - leaving)}
    assert classify(table, True).details["positive"] == "stay"


@pytest.mark.parametrize("model", ["logistic", *slow("naive-bayes", "boosted")])
def test_unseen_categories_and_nulls_get_finite_predictions(classify, model):
    train = {"colour": ["red", "blue"] * 2, "x": [1, 2, 1.5, 2.5], "y": ["no", "yes"] * 2}
    test = {"colour": ["green", "red", "blue"], "x": [1, None, 2], "y": ["no", "no", "yes"]}
    chances = outputs(classify(train, test, model=model))
    assert [0 <= chance <= 1 for chance in chances] == [True] * 3


def test_words_of_any_script_are_learnt_and_unseen_ones_count_for_nothing(classify):
    texts = ["Crème  brûlée!", "добрый день", "नमस्ते", "東京大学", "café"]
    again = ["BRÛLÉE", "день", "नमस्ते", "大学", unicodedata.normalize("NFD", "café"), "zzz", None]
    train = {"body": texts, "y": list("abcde")}
    result = classify(train, {"body": again, "y": list("abcdeaa")}, text="body")
    assert outputs(result, "prediction")[:5] == list("abcde")
    unseen, empty = outputs(result)[5:]
    assert unseen == empty


@pytest.mark.parametrize("labels", [[1, 1, 2, 2], [-1.0, -1.0, 1.0, 1.0]])
def test_separable_classes_of_any_numbers_get_a_penalised_fit(classify, labels):
    result = classify({"x": [-2, -1, 1, 2], "y": labels}, True, scale="none")
    assert outputs(result, "prediction") == labels
    assert result.data.schema["prediction"].dataType == result.data.schema["y"].dataType
    assert result.details["weights"][0]["weight"] == pytest.approx(1.0066, abs=1e-3)


def test_one_class_is_an_error(classify):
    with pytest.raises(fs.FiresteelError, match="has only '1'"):
        classify({"x": range(4), "y": [1] * 4})


@pytest.mark.parametrize("model", ["forest", *slow("tree")])
def test_trees_are_deep_and_take_many_categories(classify, model):
    rows = np.arange(640)
    bits = {f"bit{place}": rows % 64 >> place & 1 for place in range(6)}
    table = bits | {"town": [f"town{row % 40}" for row in rows], "y": rows % 64}
    result = classify(table, True, model=model)
    assert result.metrics["accuracy"] == 1
    importances = {each["name"]: each["weight"] for each in result.details["weights"]}
    assert importances.keys() == table.keys() - {"y"}
    assert sum(importances.values()) == pytest.approx(1)


@pytest.mark.parametrize("model", ["forest", *slow("tree")])
def test_trees_keep_splits_that_change_only_the_probability(classify, model):
    rows = np.arange(2000)
    table = {"x": rows // 1000, "y": (rows < 10) | (rows >= 1700)}
    result = classify(table, True, model=model, tune=False)
    assert sorted(set(outputs(result))) == pytest.approx([0.01, 0.30], abs=0.01)
    assert result.metrics["auc"] == pytest.approx(0.77677, abs=1e-5)


def test_close_scores_are_not_binned_and_f1_is_of_the_positive_class(classify):
    table = {"x": np.arange(10_000) / 10_000, "y": np.arange(10_000) >= 9_995}
    metrics = classify(table, True).metrics
    assert (metrics["auc"], metrics["average_precision"], metrics["f1"]) == (1, 1, 0)


def test_test_rows_of_one_class_have_no_auc(classify):
    result = classify({"x": [1, 2], "y": [0, 1]}, {"x": [1, 2], "y": [1, 1]})
    assert (result.metrics["auc"], result.metrics["average_precision"]) == (None, None)


@pytest.mark.slow
def test_two_processes_make_the_same_random_choices(repository):
    script = (
        "import firesteel as fs; rows = fs.read('data/customers.csv');"
        "result = fs.classify(rows, 'churned', model='forest');"
        "print(fs.ml.KMeans().getSeed(), result.metrics['auc'])"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=repository,
            env=os.environ | {"PYTHONHASHSEED": salt},
        ).splitlines()[-1]
        for salt in "12"
    )
    assert first == second
