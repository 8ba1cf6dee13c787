import csv
import signal
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from chispa import assert_df_equality

import firesteel as fs
from firesteel.errors import DataError, UsageError

FORMATS = ["parquet", "csv", "jsonl"]
TEXTS = [" a ", 'say "hi"', "", None, "NA", "two\r\nlines", "D:\\", "#1", "007"]


def numbers(spark, path):
    return sorted(row.n for row in spark.read.parquet(str(path)).collect())


@pytest.mark.parametrize("format", FORMATS)
def test_values_survive_a_round_trip(spark, setting, tmp_path, format):
    setting("spark.sql.session.timeZone", "America/New_York")
    local = datetime(2024, 3, 10, 2, 30, 9, 123456)
    rest = (
        "12",
        7,
        1e-300,
        Decimal("0.10"),
        True,
        date(1985, 1, 2),
        local.replace(tzinfo=UTC),
        local,
    )
    schema = (
        "`a.b, c` string, code string, n int, x double, d decimal(9,2), b boolean, day date, "
        "t timestamp, local timestamp_ntz"
    )
    df = spark.createDataFrame([(text, *rest) for text in TEXTS] + [(None,) * 9], schema)
    fs.write(df.coalesce(1), tmp_path / "t", format)
    back = fs.read(tmp_path / "t")
    assert back.dtypes == df.dtypes
    assert back.collect() == df.collect()


def test_a_single_csv_column_keeps_its_nulls_and_other_programs_read_it(spark, rows, tmp_path):
    table = [(text,) for text in TEXTS]
    fs.write(spark.createDataFrame(table, "s string").coalesce(1), tmp_path / "t.csv")
    assert rows(tmp_path / "t.csv") == table
    with next((tmp_path / "t.csv").glob("part-*")).open(newline="") as file:
        assert list(csv.reader(file))[:3] == [["s"], [" a "], ['say "hi"']]


@pytest.mark.parametrize("keep", [False, True])
def test_csv_text_is_no_formula_and_comes_back_unchanged(spark, tmp_path, keep):
    risky = ["=1+1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", "'=quoted"]
    harmless = ["+49 (30) 123-4", "-", "'tis", "a=b"]
    df = spark.createDataFrame([(text, -1) for text in risky + harmless], ["=text", "n"])

    fs.write(df.coalesce(1), tmp_path / "t.csv", keep_formulas=keep)

    with next((tmp_path / "t.csv").glob("part-*")).open(newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == [text if keep else f"'{text}" for text in ["=text", *risky]] + harmless
    assert_df_equality(fs.read(tmp_path / "t.csv"), df, ignore_nullable=True)


def test_the_input_can_be_overwritten_and_a_failure_leaves_it_whole(spark, tmp_path):
    path = tmp_path / "t"
    spark.range(1, 4).toDF("n").write.parquet(str(path))
    with pytest.raises(DataError, match=r"^Cannot write .*: .*no twos.{0,40}$"):
        fs.write(fs.read(path).selectExpr("if(n = 2, raise_error('no twos'), n) as n"), path)
    assert numbers(spark, path) == [1, 2, 3]
    fs.write(fs.read(path).where("n > 1"), path)
    assert numbers(spark, path) == [2, 3]
    assert [child.name for child in tmp_path.iterdir()] == ["t"]


def test_other_partitions_are_kept_unless_all_are_replaced(spark, tmp_path):
    def write(day, n, **options):
        fs.write(spark.sql(f"select {day} day, {n} n"), tmp_path, partition_by="day", **options)

    write(1, 10)
    write(2, 20)
    write(2, 21)
    assert numbers(spark, tmp_path) == [10, 21]
    with pytest.raises(UsageError, match="replace_all"):
        write(3, "'text'")
    write(3, 30, replace_all=True)
    assert numbers(spark, tmp_path) == [30]


@pytest.mark.parametrize("format", FORMATS)
def test_partition_values_survive(spark, setting, tmp_path, format):
    setting("spark.sql.session.timeZone", "Asia/Tokyo")
    df = spark.sql(
        "select code, timestamp'2024-01-01 10:00' t, 1 n "
        "from values ('01'), ('1'), ('a/b=c%'), (null) codes(code)"
    )
    fs.write(df, tmp_path, format, ["code", "t"])
    assert_df_equality(fs.read(tmp_path), df, ignore_row_order=True, ignore_nullable=True)


def test_an_empty_partition_value_is_refused(spark, tmp_path):
    with pytest.raises(DataError, match="'code' holds an empty text"):
        fs.write(spark.sql("select '' code, 1 n"), tmp_path / "t", partition_by="code")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "names",
    [["t"], ["t/part-list.csv"], ["t/_SUCCESS", "t/notes.txt"], ["t/_SUCCESS", "t/d=1/mine"]],
)
def test_only_a_written_table_is_replaced(spark, make, tmp_path, names):
    paths = [make(name, "mine") for name in names]
    with pytest.raises(UsageError, match="Choose another"):
        fs.write(spark.range(1), tmp_path / "t")
    assert all(path.read_text() == "mine" for path in paths)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("array(1) a", {"format": "csv"}, "CSV cannot hold the column 'a'"),
        ("1 a", {"format": "parket"}, "Did you mean 'parquet'"),
        ("1 a, 2 A", {}, "Several columns"),
        ("1 day, 2 n", {"partition_by": "dya"}, "Did you mean 'day'"),
        ("1 day", {"partition_by": "day"}, "no column to write"),
    ],
)
def test_refusals(spark, tmp_path, query, options, message):
    with pytest.raises(UsageError, match=message):
        fs.write(spark.sql(f"select {query}"), tmp_path / "t", **options)


def test_one_named_file_replaces_the_old_one_only_when_it_is_whole(spark, make, tmp_path):
    path = make("t.csv", "n\n1\n2\n3\n")
    with pytest.raises(DataError, match="no twos"):
        fs.write(spark.sql("select raise_error('no twos') || 'x' n"), path, one_file=True)
    fs.write(fs.read(path).where("n > 1"), path, one_file=True)
    assert path.read_text() == "n\n2\n3\n"
    fs.write(spark.range(0, 4, 1, 2), tmp_path / "t.parquet", one_file=True)
    assert fs.read(tmp_path / "t.parquet").collect() == [(0,), (1,), (2,), (3,)]
    assert sorted(child.name for child in tmp_path.iterdir()) == ["t.csv", "t.parquet"]


@pytest.mark.parametrize("partition_by", [None, "day"])
@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_table_reads_back_with_its_columns(spark, tmp_path, format, partition_by):
    empty = spark.sql("SELECT 1 AS n, '01' AS day WHERE false")

    fs.write(empty, tmp_path / "t", format, partition_by=partition_by)

    assert_df_equality(fs.read(tmp_path / "t"), empty, ignore_nullable=True)


KILLED_WHILE_WRITING = """
import os, signal, sys
import firesteel as fs

def die_at_the_last_row(batches):
    for batch in batches:
        if batch["n"][0].as_py() == 9:
            os.killpg(group, signal.SIGKILL)
        yield batch

group = os.getpgrp()
rows = fs.session({"spark.master": "local[1]"}).range(0, 10, 1, 10).toDF("n")
fs.write(rows.mapInArrow(die_at_the_last_row, rows.schema), sys.argv[1])
"""


@pytest.mark.slow
def test_a_kill_while_writing_leaves_the_old_data_whole(spark, tmp_path):
    fs.write(spark.range(3).toDF("n"), tmp_path / "t")

    command = [sys.executable, "-c", KILLED_WHILE_WRITING, tmp_path / "t"]
    assert subprocess.run(command, start_new_session=True).returncode == -signal.SIGKILL

    assert list(tmp_path.glob(".t.staged-*/**/part-*"))
    assert numbers(spark, tmp_path / "t") == [0, 1, 2]
