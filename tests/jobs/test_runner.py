"""Every job, through the command line's entry point."""

import json
import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import firesteel as fs
from firesteel.analyses.result import Result
from firesteel.cli import main


@pytest.fixture(autouse=True)
def folder(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    rows = [
        f"0{n % 3};{n % 2 * 50 + n % 7},5;{'big loud' if n % 2 else 'small quiet'} thing;{n % 2}"
        for n in range(60)
    ]
    Path("things.csv").write_text("\n".join(["shop;size;note;large", *rows]))
    return tmp_path


@pytest.fixture
def firesteel(capsys):
    def run(command, expect=0):
        code, printed = main(shlex.split(command)), capsys.readouterr()
        assert code == expect, printed.err
        return SimpleNamespace(out=printed.out, err=printed.err)

    return run


def summary(out="out"):
    return json.loads(Path(out, "summary.json").read_text(), parse_constant=pytest.fail)


def table(out="out"):
    return pd.read_parquet(Path(out, "data"))


def test_etl_writes_a_whole_folder_and_says_where(firesteel, folder):
    printed = firesteel("etl things.csv --types large=string --out out")
    assert (printed.out, printed.err) == (
        "Rows 60   Columns 4   Rejected 0\nReport: out/report.html\n",
        "",
    )
    assert table().iloc[1].tolist() == ["01", 51.5, "big loud thing", "1"]
    written = summary()
    assert written["metrics"] == {"rows": 60, "rejected": 0, "columns": 4}
    assert written["options"]["types"] == {"large": "string"}
    assert [(one["source"], one["rows"]) for one in written["inputs"]] == [("things.csv", 60)]
    assert (written["format_version"], written["versions"]["spark"]) == (1, fs.session().version)
    assert "small quiet thing" in Path("out/report.html").read_text()
    assert not list(folder.glob("*.log"))


def test_etl_writes_other_formats_and_may_replace_its_own_input(firesteel):
    firesteel("etl things.csv --format jsonl --partition-by shop --out out")
    assert len(list(Path("out/data").glob("shop=0?/*.json"))) == 3
    firesteel("etl out --out out")
    assert sorted(set(table().shop)) == ["00", "01", "02"]
    assert len(table()) == 60


def test_an_output_folder_is_not_taken_for_a_pattern(firesteel):
    firesteel("sql 'SELECT 1 AS n' --out 'out [1]'")
    assert summary("out [1]")["output"]["first_rows"] == [["1"]]


def test_sql_prints_a_table_with_its_text_unchanged(firesteel, spark):
    query = "SELECT shop, count(*) AS n, '[bold]\x1b' AS t, NULL AS z FROM t GROUP BY 1 ORDER BY 1"
    lines = firesteel(f'sql "{query}" --table t=things.csv').out.splitlines()
    assert lines[0].split() == ["shop", "n", "t", "z"]
    assert lines[2].split() == ["00", "20", "[bold]\\x1b", "NULL"]
    assert not spark.catalog.tableExists("t")
    assert not Path("out").exists()


def test_sql_says_when_it_prints_only_some_rows(firesteel):
    assert "first 100 rows" in firesteel("sql 'SELECT * FROM range(101)'").out
    assert "first 100 rows" not in firesteel("sql 'SELECT * FROM range(100)'").out


def test_sql_tells_what_the_reader_decided(firesteel, repository):
    printed = firesteel(f"sql 'SELECT count(*) FROM c' --table c={repository}/data/customers.csv")
    assert printed.out.split()[-1] == "600"
    assert re.match("note: .*customers.csv: Skipped 1 line", printed.err)


@pytest.mark.slow
def test_sql_joins_flights_to_planes(firesteel, real_data):
    folder = real_data / "relational" / "nycflights13"
    tables = [f"--table {name}={folder}/{name}.csv*" for name in ("flights", "planes")]
    firesteel(
        f"sql 'SELECT flight FROM flights JOIN planes USING (tailnum)' {' '.join(tables)} --out out"
    )
    assert summary()["metrics"] == {"rows": 284_170}


def test_a_report_does_not_grow_with_the_rows(firesteel):
    for rows in (100, 100_000):
        query = f"SELECT id, repeat('x', {rows // 100 + 200}) AS x FROM range({rows})"
        firesteel(f'sql "{query}" --out o{rows}')
    assert summary("o100000")["metrics"] == {"rows": 100_000}
    small, large = (Path(out, "report.html").stat().st_size for out in ("o100", "o100000"))
    assert large < small + 200


@pytest.mark.parametrize(
    ("query", "code", "cause"),
    [
        ("SELEC 1", 2, "Syntax error at or near 'SELEC'"),
        ("SELECT idd FROM range(3)", 2, "`idd` cannot be resolved"),
        ("SELECT * FROM absent", 2, "`absent` cannot be found. No table was given."),
        ("SELECT 1 AS a, 2 AS A", 2, "two columns called 'A'"),
        ("SELECT raise_error(concat('no ', id)) AS a FROM range(1)", 1, "no 0"),
    ],
)
@pytest.mark.parametrize("out", ["", "--out out"])
def test_a_sql_mistake_is_one_line_with_no_plan_or_trace(firesteel, query, code, cause, out):
    error = firesteel(f'sql "{query}" {out}', expect=code).err
    assert cause in error
    assert len(error.splitlines()) == 1
    assert not re.search(r"Project|org\.apache|\.staged", error)


def test_classify_on_mllib_with_a_test_file_then_predict(firesteel):
    options = "--label large --features size --positive 0 --test things.csv --engine mllib"
    printed = firesteel(f"classify things.csv {options} --out out")
    assert printed.out.startswith("Accuracy 1.000   F1 1.000   AUC 1.000   Test rows 60\n")
    assert summary()["details"]["positive"] == "0"
    assert set(summary()["engine"].values()) == {"mllib"}

    Path("new.csv").write_text("size\n2\n55\n")
    firesteel("predict out/model new.csv --out scored")
    assert table("scored").prediction.tolist() == [0, 1]

    assert "delete the model" in firesteel("predict out new.csv --out out", expect=2).err
    assert "delete the model" in firesteel("etl out --out out", expect=2).err
    assert Path("out/model").is_dir()


def test_featurize(firesteel):
    firesteel("featurize things.csv --text note --features note --ngrams 2 2 --out out")
    terms = {term["name"].removeprefix("note: ") for term in summary()["details"]["terms"]}
    assert terms == {"big loud", "loud thing", "small quiet", "quiet thing"}
    assert "delete the model" in firesteel("etl out --out out", expect=2).err
    assert Path("out/model").is_dir()


def test_cluster(firesteel):
    firesteel("cluster things.csv --k 2 --features size --scale none --out out")
    found = table()
    assert found.groupby("cluster").large.nunique().tolist() == [1, 1]
    expected = (found["size"] - found.groupby("large")["size"].transform("mean")).pow(2).sum()
    assert summary()["metrics"]["inertia"] == pytest.approx(expected)


def test_recommend(firesteel):
    plays = [f"u{user},i{(user + step) % 9}" for user in range(30) for step in range(5)]
    Path("plays.csv").write_text("\n".join(["who,what", *plays]))
    firesteel("recommend plays.csv --user who --item what --top 2 --out out")
    offers = table()
    assert len(offers) == 60
    assert not set(offers.who + "," + offers.what) & set(plays)
    assert summary()["metrics"]["rmse"] is None


def test_graph(firesteel):
    Path("edges.txt").write_text("1\t2\n2\t3\n3\t1\n8\t9\n")
    firesteel("graph edges.txt --no-header --out out")
    metrics = summary()["metrics"]
    assert [metrics[name] for name in ("vertices", "edges", "components", "triangles")] == [
        5,
        4,
        2,
        1,
    ]


def test_a_failure_leaves_the_earlier_output_as_it_was(firesteel, folder):
    firesteel("sql 'SELECT 1 AS n' --out out")
    Path("header.csv").write_text("a,b\n")
    before = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
    unknown = firesteel("classify things.csv --label larg --out out", expect=2)
    assert unknown.err.endswith("'larg' is not in the data. Did you mean 'large'?\n")
    assert "no rows" in firesteel("cluster header.csv --out out", expect=1).err
    assert {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")} == before


def test_an_unforeseen_failure_names_a_log_that_holds_the_traceback(firesteel, monkeypatch):
    def fail(*_, **__):
        raise OSError("lost s3a://key:" + "secret@bucket/a")

    monkeypatch.setattr(fs, "cluster", fail, raising=False)
    cause, where = firesteel("cluster things.csv --out out", expect=1).err.splitlines()
    assert cause == "error: The run failed with OSError: lost s3a://***@bucket/a"
    log = Path(where.rpartition(" ")[2]).read_text()
    assert "Traceback" in log
    assert "key:secret" not in log


def test_a_summary_holds_no_nan_and_no_credentials(firesteel, monkeypatch):
    def measure(df, *_, **__):
        projection = {"points": [], "explained": [1, 0]}
        details = {"clusters": [], "candidates": [], "axes": [], "projection": projection}
        return Result(job="cluster", metrics={"inertia": float("nan")}, data=df, details=details)

    monkeypatch.setattr(fs, "cluster", measure, raising=False)
    firesteel("cluster things.csv --exclude s3a://key:secret@bucket/a --out out")
    assert summary()["metrics"] == {"inertia": None}
    assert summary()["options"]["exclude"] == ["s3a://***@bucket/a"]
    assert "secret" not in Path("out/report.html").read_text()
