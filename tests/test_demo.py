"""The demo, end to end: it finds what scripts/make_sample_data.py planted."""

import json
import runpy
from collections import Counter
from contextlib import chdir
from types import SimpleNamespace

import pandas as pd
import pytest
from markupsafe import escape
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score

import firesteel as fs
from firesteel.cli import main


@pytest.fixture(scope="module")
def generator(repository):
    return SimpleNamespace(**runpy.run_path(str(repository / "scripts" / "make_sample_data.py")))


@pytest.fixture(scope="module")
def planted(generator):
    return {customer.id: customer for customer in generator.plant_customers()}


@pytest.fixture(scope="module")
def out(spark, repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "out"
    with chdir(repository):
        assert main(["run", "conf/demo.yaml", "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def steps(out):
    return json.loads((out / "summary.json").read_text())["steps"]


def table(out, step):
    return pd.read_parquet(out / step / "data")


def test_the_committed_data_is_what_the_generator_writes(generator, repository, tmp_path):
    generator.main(tmp_path)
    committed = [path for path in (repository / "data").iterdir() if path.name != "README.md"]
    assert {path.name: path.read_bytes() for path in committed} == {
        path.name: path.read_bytes() for path in tmp_path.iterdir()
    }


def test_every_step_has_a_folder_and_ran_natively(out, steps):
    for name, step in steps.items():
        assert json.loads((out / name / "summary.json").read_text()) == step
        assert (out / name / "report.html").is_file()
    assert {engine for step in steps.values() for engine in step["engine"].values()} == {"native"}


def test_the_report_holds_every_finding_and_one_copy_of_the_chart_library(out, steps):
    page = (out / "report.html").read_text()
    assert all(escape(finding) in page for step in steps.values() for finding in step["findings"])
    assert len(page) < 1.3 * (out / "churn" / "report.html").stat().st_size


def test_untidy_files_are_read_whole_and_typed(out):
    customers, books = table(out, "customers"), table(out, "books")
    assert (len(customers), len(books), len(table(out, "reviews"))) == (600, 64, 700)
    first = customers.set_index("customer").loc["C002"]
    assert (first.postcode, str(first.joined), first.monthly_visits) == ("06108", "2022-03-31", 2.7)
    assert 20 < customers.age.isna().sum() < 80
    assert books.blurb.str.contains('\n"').all()


def test_the_profile_finds_the_bargain_hunters_and_the_bulk_buyers(steps):
    columns = {column["name"]: column for column in steps["baskets"]["details"]["columns"]}
    assert columns["percent_off"]["modes"] == pytest.approx([3, 35], abs=3)
    assert columns["copies"]["flags"] == ["long tail"]


def test_half_a_year_foretells_demand_but_mean_visits_do_not_foretell_leaving(steps):
    assert steps["demand"]["metrics"]["r2"] > 0.5
    assert steps["visits"]["metrics"]["p_value"] > 0.05


def test_sales_match_pandas(out, repository):
    orders, books = (pd.read_csv(repository / "data" / f"{n}.csv") for n in ("orders", "books"))
    expected = orders.merge(books, on="book").groupby("genre").copies.sum()
    assert table(out, "sales").set_index("genre").copies.to_dict() == expected.to_dict()


def test_the_clusters_are_the_planted_segments(out, steps, planted):
    found = table(out, "segments")
    truth = [planted[customer].segment for customer in found.customer]
    assert steps["segments"]["metrics"]["k"] == 4
    assert adjusted_rand_score(truth, found.cluster) > 0.95


def test_only_the_forest_finds_who_leaves(steps):
    assert steps["churn-linear"]["metrics"]["auc"] < 0.65
    assert steps["churn"]["metrics"]["auc"] > 0.85


def test_sentiment_is_read_through_negation(out, steps):
    assert steps["sentiment"]["metrics"]["accuracy"] > 0.9
    scored = table(out, "new-reviews")
    right = (scored.prediction == "yes") == (scored.review % 2 == 1)
    assert len(scored) == 40
    assert right.mean() >= 0.9


def test_single_words_say_nothing_of_sentiment(out):
    opinions = table(out, "opinions")
    words = TfidfVectorizer().fit_transform(opinions.body)
    assert cross_val_score(LogisticRegression(), words, opinions.liked).mean() < 0.65


def test_customers_are_offered_their_favourite_genre(out, steps, planted):
    metrics = steps["next-reads"]["metrics"]
    assert metrics["rmse"] < 0.75 * metrics["baseline_rmse"]
    offers = table(out, "next-reads").query("rank == 1").merge(table(out, "books"), on="book")
    suited = offers.genre == [planted[customer].taste for customer in offers.customer]
    assert len(offers) == 600
    assert suited.mean() > 0.9


def test_the_influencers_and_the_clubs_are_found(out, generator):
    vertices = table(out, "influence")
    assert set(vertices.nlargest(3, "pagerank").id) == set(generator.INFLUENCERS)
    assert sorted(Counter(vertices.component).values()) == [6, 6, 6, 6, 576]
    in_clubs = vertices[vertices.component != "C001"]
    assert set(in_clubs.triangles) == {10}


def test_a_saved_model_scores_raw_rows_in_python(out, spark):
    rows = spark.createDataFrame([("The plot is not dull.",), ("The plot is dull.",)], ["body"])
    scored = fs.load_model(out / "sentiment").transform(rows).collect()
    assert [row.prediction for row in scored] == ["yes", "no"]
