"""The pipelines in conf/public, on the data that they name."""

import gzip
import json
from pathlib import Path

import pytest

import firesteel as fs
from firesteel.cli import main

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("spark")]


@pytest.fixture
def run(repository, real_data, tmp_path, monkeypatch):
    def run(name, files):
        monkeypatch.chdir(tmp_path)
        for place, source in files.items():
            content, target = (real_data / source).read_bytes(), Path("datasets", place)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(gzip.decompress(content) if source.endswith(".gz") else content)
        assert main(["run", str(repository / f"conf/public/{name}.yaml"), "--out", "out"]) == 0
        steps = json.loads(Path("out/summary.json").read_text())["steps"]
        return {step: summary["metrics"] for step, summary in steps.items()}

    return run


def test_movielens(run):
    files = {
        "ml-latest-small/ratings.csv": "ratings/ml-latest-small/ratings.csv.gz",
        "ml-latest-small/movies.csv": "ratings/ml-latest-small/movies.csv",
    }
    picks = run("movielens", files)["picks"]
    assert (picks["users"], picks["items"]) == (610, 9_724)
    assert picks["rmse"] < picks["bias_rmse"]
    assert picks["ndcg_low"] > picks["baseline_ndcg"]


def test_penguins(run, tmp_path):
    metrics = run("penguins", {"penguins.csv": "clustering/penguins/penguins.csv"})
    counts = fs.read(tmp_path / "out/agreement").groupBy("cluster").max("penguins").collect()
    assert sum(most for _, most in counts) > 0.85 * 344
    assert metrics["species"]["accuracy"] > 0.9


def test_california(run):
    metrics = run("california", {"housing.csv": "regression/california-housing/housing.csv.gz"})
    assert metrics["values"]["r2"] > 0.75
