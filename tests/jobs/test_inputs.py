"""How a job's reader options reach its inputs, and its inputs' bad rows its folder."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

from firesteel.cli import main

JOIN = "sql 'select * from a, b' --table a=a.csv --table b=b.jsonl --out out"


@pytest.fixture(autouse=True)
def files(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("k:n\nx:1\ny:2:3\n")
    Path("b.jsonl").write_text('{"at": {"m": 5}}\n{"at"}\n')


def test_each_option_goes_to_the_inputs_that_it_suits_and_all_rejects_are_kept():
    options = "--sep : --types n=string --on-bad-rows reject --per-input 'b.jsonl={flatten: true}'"
    assert main(shlex.split(f"{JOIN} {options}")) == 0
    assert pd.read_parquet("out/data").to_dict("records") == [{"k": "x", "n": "1", "at.m": 5}]
    assert sorted(pd.read_parquet("out/rejects").raw) == ["y:2:3", '{"at"}']
    assert json.loads(Path("out/summary.json").read_text())["metrics"] == {"rows": 1, "rejected": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--types z=int", "`types` names 'z'"),
        ("--per-input 'a.csv={records: r}'", "`records` does not apply to a.csv"),
        ("--per-input 'a.cvs={skip: 1}'", "Did you mean 'a.csv'"),
        ("--per-input 'a.csv={skp: 1}'", "Did you mean 'skip'"),
        ("--save-schema s.json", "under `per_input`"),
    ],
)
def test_an_option_that_suits_no_input_is_refused(capsys, options, message):
    assert main(shlex.split(f"{JOIN} --on-bad-rows reject {options}")) == 2
    assert message in capsys.readouterr().err
