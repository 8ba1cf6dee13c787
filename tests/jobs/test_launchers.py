"""Real `spark-submit`, `pyspark` and `firesteel` processes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from firesteel.jobs.catalog import JOBS

SUBMIT = ["spark-submit", "--properties-file", "conf/local.conf", "--master", "local[2]"]
ARGUMENTS = {
    "etl": ["data/books.csv"],
    "sql": ["SELECT * FROM b", "--table", "b=data/books.csv"],
    "featurize": ["data/new_reviews.csv", "--text", "body"],
    "regress": ["data/customers.csv", "--label", "age"],
    "classify": ["data/reviews.jsonl", "--label", "spam", "--text", "body"],
    "cluster": ["data/orders.csv", "--k", "3", "--features", "percent_off"],
    "recommend": ["data/ratings.csv", "--user", "customer", "--item", "book", "--rating", "stars"],
    "graph": ["data/follows.csv"],
}


@pytest.fixture
def launch(repository, tmp_path):
    """Run a program of this Python's environment, in a copy of the checkout's folders."""
    for folder in ("conf", "data", "jobs"):
        shutil.copytree(repository / folder, tmp_path / folder)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYSPARK_DRIVER_PYTHON_OPTS": "-i",  # the shell starts no session on a pipe without it
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SUBMIT_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }

    def run(*command, typed="", expect=0):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, input=typed, capture_output=True, text=True
        )
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    return run


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_each_job_has_a_launcher_that_hides_no_module(repository):
    # spark-submit puts the launcher's folder first on the module path.
    names = {path.stem for path in (repository / "jobs").glob("*.py")}
    assert names == {*JOBS, "run"}
    probe = "import importlib.util, sys; print(*filter(importlib.util.find_spec, sys.argv[1:]))"
    assert subprocess.check_output([sys.executable, "-I", "-c", probe, *names]).strip() == b""
    for name in names:
        assert f'main(["{name}", ' in (repository / "jobs" / f"{name}.py").read_text()


def test_spark_submit_runs_a_job_quietly_with_the_settings_it_was_given(launch, tmp_path):
    query = "SELECT current_timezone() AS zone, count(*) AS books FROM b"
    zone = ["--conf", "spark.sql.session.timeZone=Asia/Tokyo"]
    done = launch(*SUBMIT, *zone, "jobs/sql.py", query, *ARGUMENTS["sql"][1:], "--out", "out")
    assert done.stdout.splitlines() == ["Rows 1", "Report: out/report.html"]
    assert "INFO" not in done.stderr
    assert summary(tmp_path / "out")["output"]["first_rows"] == [["Asia/Tokyo", "64"]]


def test_the_library_works_in_the_pyspark_shell(launch):
    typed = """
import firesteel as fs
settings = lambda: {*sc.getConf().getAll(), *map(tuple, spark.sql("SET").collect())}
spark.range(1).count()  # Spark fills in some settings at its first query
before = settings()
parts = fs.graph.components(fs.read("data/follows.csv").toDF("src", "dst"))
count = parts.select("component").distinct().count()
print("found", count, fs.session() is spark, before ^ settings())
"""
    done = launch("pyspark", "--master", "local[2]", typed=typed)
    assert "found 5 True set()" in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", ARGUMENTS)
def test_spark_submit_runs_each_job(launch, tmp_path, name):
    launch(*SUBMIT, f"jobs/{name}.py", *ARGUMENTS[name], "--out", "out")
    assert summary(tmp_path / "out")["job"] == name


@pytest.mark.slow
def test_spark_submit_runs_a_pipeline_and_predicts_from_its_model(launch, tmp_path):
    launch(*SUBMIT, "jobs/run.py", "conf/spam.yaml", "--out", "out")
    launch(*SUBMIT, "jobs/predict.py", "out/spam", "data/reviews.jsonl", "--out", "scored")
    assert summary(tmp_path / "scored")["metrics"] == {"rows": 700}


@pytest.mark.slow
def test_the_command_prints_nothing_of_sparks_own(launch):
    assert launch("firesteel", "etl", "data/books.csv", "--out", "out").stderr == ""
    failed = launch("firesteel", "sql", "SELECT nothing", expect=2)
    assert len(failed.stderr.splitlines()) == 1
