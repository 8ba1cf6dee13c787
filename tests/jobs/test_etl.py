"""The jobs that check, query and match, through the command line's entry point."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

from firesteel.cli import main

ORDERS = """id,day,buyer,copies,price
1,2024-01-01,007,1,10
1,2024-01-03,007,2,11
2,2024-01-02,008,two,12
3,2024-01-02,009,1,12
4,2024-01-02,007,3,
5,2024-01-04,008,1,12
6,2024-01-04,008,1,13
7,2024-01-05,007,1,900
8,2024-01-05,007,1,1,1
"""
RULES = """rules:
  - {column: copies, type: int, min: 1}
  - {column: buyer, references: buyers, to: code}
"""
CHECKED = "etl orders.csv --on-bad-rows reject --rules checks.yaml --table buyers=buyers.csv"


@pytest.fixture
def firesteel(spark, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("orders.csv").write_text(ORDERS)
    Path("checks.yaml").write_text(RULES)
    Path("buyers.csv").write_text(
        "code,name\n007,Ada Lovelace\n008,Ada Lovelcae\n010,Mary Anning\n"
    )

    def run(command, expect=0):
        code, printed = main(shlex.split(command)), capsys.readouterr()
        assert code == expect, printed.err
        return printed.err if expect else printed.out

    return run


def summary():
    return json.loads(Path("out/summary.json").read_text())


def test_every_row_is_written_or_set_aside_with_its_reason(firesteel):
    cleaning = "--unique id --order 'day desc' --fill price=median --outliers price"
    firesteel(f"{CHECKED} {cleaning} --out out")
    data = pd.read_parquet("out/data").sort_values("id")
    assert data[["id", "copies", "price"]].values.tolist() == [
        [1, 2, 11],
        [4, 3, 13],
        [5, 1, 12],
        [6, 1, 13],
        [7, 1, 900],
    ]
    assert data.price_outlier.tolist() == [False, False, False, False, True]
    reasons = set(pd.read_parquet("out/rejects").reason)
    assert reasons > {"repeats id", "copies is not int", "buyer is not in buyers"}
    assert summary()["metrics"] == {"rows": 5, "rejected": 4, "columns": 6}
    assert [change["rows"] for change in summary()["details"]["changes"]] == [1, 1, 1]
    assert "buyer is not in buyers" in Path("out/report.html").read_text()


@pytest.mark.slow
def test_suggested_rules_are_written_and_a_breach_leaves_the_old_output(firesteel):
    firesteel("etl buyers.csv --suggest-rules --out out")
    firesteel("etl buyers.csv --rules out/rules.yaml --suggest-rules --out out")
    error = firesteel(f"{CHECKED} --max-rejected 2 --out out", expect=1)
    assert "3 of 9 rows (33.33%) would be set aside, and max_rejected is 2." in error
    assert summary()["findings"] == ["All 3 rows pass every rule."]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("etl buyers.csv --rules orders.csv", "--rules"),
        ("etl buyers.csv --fill name", "name=median"),
        ("etl buyers.csv --order name", "`order` has no effect"),
        ("etl buyers.csv --table t=orders.csv", "`table` has no effect"),
        ("etl buyers.csv --max-rejected lots", "such as 2.5%"),
        ("sql q --param d:date=soon", "not a value of type date"),
        ("sql q --param d:dat=1", "Did you mean 'date'"),
        ("dedupe buyers.csv", "--match"),
    ],
)
def test_mistakes(firesteel, command, message):
    assert message in firesteel(f"{command} --out out", expect=2)


def test_parameters_get_the_type_that_they_are_written_in(firesteel):
    params = "a=00420 b=7 c=1.50 d:string=7 e:date=2024-03-07 f:timestamp=2024-03-10T02:30"
    query = "SELECT :a a, typeof(:b) b, :c c, typeof(:d) d, :e + 1 e, :f f LIMIT :b"
    printed = firesteel(f"sql '{query}' --param {' --param '.join(params.split())}")
    expected = "00420 int 1.50 string 2024-03-08 2024-03-10 02:30:00"
    assert printed.splitlines()[-1].split() == expected.split()


@pytest.mark.slow
def test_dedupe_adds_entities(firesteel):
    firesteel("dedupe buyers.csv --match name --out out")
    assert pd.read_parquet("out/data").entity.tolist() == [1, 1, 3]
    assert summary()["metrics"].items() >= {"rows": 3, "entities": 2}.items()


def test_rows_are_ordered_by_the_type_that_a_rule_gives(firesteel):
    Path("edits.csv").write_text("id,edit\n1,9\n1,10\n1,draft\n")
    Path("checks.yaml").write_text("rules: [{column: edit, type: int}]")
    firesteel("etl edits.csv --unique id --order 'edit desc' --rules checks.yaml --out out")
    assert pd.read_parquet("out/data").edit.tolist() == [10]
