"""Large files are split, and a split may start inside a quoted field."""

import bz2
import csv
import io
import json
import random
import shutil
from datetime import date
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

import firesteel as fs
from firesteel.errors import DataError
from firesteel.io import local_scan, text_table
from firesteel.io.parsing import LARGEST_RECORD

PIECES = ["word", "\n", "\r\n", ",", '"', "7,x\n", " "]
SLOW = pytest.mark.slow


def tricky_table(seed):
    """Quoted fields that hold lines which look like records."""
    chance = random.Random(seed)
    return [(n, "<" + "".join(chance.choices(PIECES, k=12)) + ">") for n in range(40)]


def as_csv(table):
    text = io.StringIO(newline="")
    csv.writer(text).writerows([("n", "note"), *table])
    return text.getvalue()


@pytest.fixture
def small_splits(setting, monkeypatch):
    setting("spark.sql.files.maxPartitionBytes", "600")
    monkeypatch.setattr(local_scan, "_share", lambda size: 600)


@pytest.fixture(params=["local", "remote", pytest.param("shared", marks=SLOW)])
def either_route(request, small_splits, monkeypatch):
    """As a local file is read in local mode, and as a remote or a shared one is on a cluster."""
    if request.param == "remote":
        monkeypatch.setattr(text_table, "can_open", lambda file: False)
    if request.param != "local":
        monkeypatch.setattr(text_table, "new_spool", lambda size, tasks: None)


@pytest.fixture
def count_jobs(spark, request):
    def count_jobs(action):
        group = f"{request.node.name} {random.random()}"
        spark.sparkContext.setJobGroup(group, "")
        try:
            action()
        finally:
            spark.sparkContext.setLocalProperty("spark.jobGroup.id", None)
        return len(spark.sparkContext.statusTracker().getJobIdsForGroup(group))

    return count_jobs


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=SLOW) for n in range(1, 5))])
def test_splits_inside_quotes_lose_nothing(make, load, either_route, setting, seed):
    table = tricky_table(seed)
    data = load(make("t.csv", "A long title " * 60 + "\n\n" + as_csv(table))).data
    setting("spark.sql.files.maxPartitionBytes", "333")
    assert [tuple(row) for row in data.collect()] == table
    assert data.rdd.getNumPartitions() > 3


def test_a_bad_rows_line_counts_every_split_before_it(make, load, small_splits):
    good = as_csv(tricky_table(0))
    with pytest.raises(DataError, match=rf"t\.csv, line {len(good.splitlines()) + 1}: 3 fields"):
        load(make("t.csv", good + "1,2,3\n4,x\n"))


def test_rejects_have_their_lines_in_every_split(make, load, either_route):
    bad = {70: "1,2,3", 140: "x,y", 200: '5,"never closed', 290: "alone"}
    lines = ["n,note", *(bad.get(line, f"{line},x") for line in range(2, 300))]
    path = make("t.csv", "\n".join(lines))
    source = load(path, types={"n": "int"}, on_bad_rows="reject")
    assert [row.n for row in source.data.collect()] == [n for n in range(2, 300) if n not in bad]
    assert {row.line: row.raw for row in source.rejects.collect()} == bad
    assert (source.rows, source.rejected) == (294, 4)


def test_types_hold_for_the_whole_input_and_the_footer_is_the_files(make, rows, small_splits):
    text = "code,x\n" + "420,1\n" * 200 + "00420,1.5\nprinted by\nme\n\n"
    assert rows(make("t.csv", text), footer=2) == [("420", 1.0)] * 200 + [("00420", 1.5)]


def test_a_later_file_may_change_how_earlier_values_are_read(make, rows, tmp_path):
    make("a.csv", "n,who,day\n1,NA,02/01/2024\n")
    make("b.csv", "n,who,day\nNA,Ann,25/01/2024\n")
    assert rows(tmp_path) == [(1, None, date(2024, 1, 2)), (None, "Ann", date(2024, 1, 25))]
    make("a.csv", "n,who,day\n1,NA,2024-01-02\n")
    make("b.csv", "n,who,day\nNA,Ann,2024-01-25\n")
    assert rows(tmp_path) == [(1, None, date(2024, 1, 2)), (None, "Ann", date(2024, 1, 25))]


def test_a_table_that_is_written_as_it_was_read_is_whole(make, spark, either_route, tmp_path):
    path = make("t.csv", "n,day\n" + "".join(f"{n},1500-03-01\n" for n in range(100)))
    fs.write(fs.read(path), tmp_path / "out")
    expected = [{"n": n, "day": date(1500, 3, 1)} for n in range(100)]
    assert pq.read_table(tmp_path / "out").to_pylist() == expected
    assert fs.read(tmp_path / "out").where("day = '1500-03-01'").count() == 100


@pytest.mark.parametrize(
    ("name", "pack"), [("t.csv", bytes), pytest.param("t.csv.bz2", bz2.compress, marks=SLOW)]
)
def test_a_huge_line_is_refused_anywhere_in_a_file(make, load, name, pack):
    text = b"a,b\n" + b"1,x\n" * 30_000 + b"2," + b"y" * 2 * LARGEST_RECORD + b"\n3,z\n"
    with pytest.raises(DataError, match="line 30,002: the record is longer than 16 MiB"):
        load(make(name, pack(text)), on_bad_rows="reject")


@SLOW
def test_large_json_goes_through_arrow_and_back_to_python_for_a_bad_line(make, load):
    records = [{"n": n, "at": {"tags": ["x" * 60] * (n % 3)}} for n in range(100_000)]
    lines = [json.dumps(record) for record in records]
    source = load(make("t.jsonl", "\n".join([*lines, "{"])), on_bad_rows="reject")
    assert [row.asDict(recursive=True) for row in source.data.collect()] == records
    assert source.rejects.first().line == 100_001


def test_each_read_sees_the_file_as_it_is_then(make, load):
    earlier = load(make("t.csv", "n,m\n1,2\n")).data
    later = load(make("t.csv", "n,m\n3,4\n")).data
    assert (earlier.first(), later.first()) == ((1, 2), (3, 4))


def test_earlier_copies_count_against_the_room_for_a_new_one(make, load, monkeypatch):
    path = make("t.csv", "n,m\n1,2\n")
    assert load(path).data.inputFiles()
    room = SimpleNamespace(free=10 * path.stat().st_size)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: room)
    data = load(path).data
    assert (data.inputFiles(), data.first()) == ([], (1, 2))


@pytest.mark.parametrize("width", [10, 1000])
def test_converting_takes_one_job_at_any_width(make, count_jobs, tmp_path, width):
    path = make("t.csv", ",".join(f"c{i}" for i in range(width)) + f"\n{'1,' * (width - 1)}x" * 5)
    assert count_jobs(lambda: fs.write(fs.read(path), tmp_path / "out")) == 1
    assert pq.read_table(tmp_path / "out").shape == (5, width)
