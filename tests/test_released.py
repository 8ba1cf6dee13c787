"""What each release stored, as scripts/freeze_release.py froze it, still opens and scores alike."""

import json
import shutil
from pathlib import Path

import pytest
from pyspark.ml import PipelineModel

import firesteel as fs
from firesteel.cli import main
from firesteel.ml import KMeans

ARCHIVES = sorted(Path(__file__).with_name("released").glob("*.tar.xz"))


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda path: path.name[: -len(".tar.xz")])
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    shutil.unpack_archive(request.param, folder, filter="data")
    return folder


def assert_same_values(actual, expected):
    """Row by row, in the stored columns, which a later release may add to."""
    for now, then in zip(
        actual.select(expected.columns).collect(), expected.collect(), strict=True
    ):
        for value, stored in zip(now, then, strict=True):
            if hasattr(stored, "toArray"):
                value, stored = value.toArray(), stored.toArray()
            assert value == pytest.approx(stored)


@pytest.mark.parametrize(
    ("model", "table"),
    [
        ("linear", "customers"),
        ("forest", "customers"),
        ("sentiment", "reviews"),
        ("segments", "customers"),
        ("terms", "reviews"),
        ("reads", "ratings"),
    ],
)
def test_a_jobs_model_scores_as_it_did(spark, release, model, table):
    scored = fs.load_model(release / "out" / model).transform(fs.read(release / "out" / table))
    assert_same_values(scored, fs.read(release / "out" / f"{model}-scores"))


def test_estimators_and_their_models_load(spark, release):
    assert KMeans.load(str(release / "kmeans")).getRestarts() == 2
    model = PipelineModel.load(str(release / "pipeline-model"))
    stored = spark.read.parquet(str(release / "pipeline-model-scores"))
    assert_same_values(model.transform(fs.read(release / "out/reviews")), stored)


def test_outputs_hold_the_rows_that_their_summaries_count(spark, release):
    for step in ("customers", "ratings", "reads"):
        summary = json.loads((release / "out" / step / "summary.json").read_text())
        assert fs.read(release / "out" / step).count() == summary["output"]["rows"] > 0


@pytest.mark.slow
def test_the_pipeline_file_runs_over_its_old_outputs(spark, release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "copy"))
    assert main(["run", "pipeline.yaml", "--out", "out"]) == 0
    assert Path("out/report.html").exists()
