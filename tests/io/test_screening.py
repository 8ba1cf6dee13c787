"""Bad rows, set aside."""

from datetime import date

import pytest

import firesteel as fs
from firesteel.errors import DataError


def test_rows_in_are_rows_out_and_rejects_for_any_query(spark, make):
    path = make("t.csv", "k,n\na,1\nb,oops\nc,3,extra")
    source = fs.read_source(path, types={"n": "int"}, on_bad_rows="reject")
    path.unlink()
    assert (source.data.count(), source.data.collect()) == (1, [("a", 1)])
    assert source.rejects.collect() == [
        (str(path), 3, "b,oops", "'oops' in the column 'n' cannot be read as int."),
        (str(path), 4, "c,3,extra", "3 fields, but the table has 2."),
    ]
    assert source.notes[-1] == "Set 2 bad rows aside."


def test_dates_in_any_spelling_are_read_and_one_that_never_was_is_not(make, load):
    path = make("t.csv", "d\n25/12/85\n2024-3-7\n2024-02-30\n")
    source = load(path, types={"d": "date"}, on_bad_rows="reject")
    assert source.data.collect() == [(date(1985, 12, 25),), (date(2024, 3, 7),)]
    assert source.rejected == 1


def test_json_records_with_a_bad_value_at_any_depth(make, load):
    path = make("t.json", '[{"at": [{"n": 1}]},\n7,\n{"at": [{"n": 2},\n{"n": "x"}]}]')
    source = load(path, types={"at[].n": "int"}, on_bad_rows="reject")
    assert source.data.dtypes == [("at", "array<struct<n:int>>")]
    found = [(row.line, row.raw) for row in source.rejects.collect()]
    assert found == [(2, "7"), (3, '{"at": [{"n": 2},\n{"n": "x"}]}')]


def test_typed_inputs_are_cast_only_where_no_value_changes(spark, load, tmp_path):
    fs.write(spark.sql("select double(x) `a.b` from values (1), (2.5), (null) t(x)"), tmp_path)
    with pytest.raises(DataError, match=r"'2\.5' in the column 'a\.b' cannot be read as int"):
        load(tmp_path, types={"a.b": "int"})
    source = load(tmp_path, types={"a.b": "int"}, on_bad_rows="reject")
    assert {row[0] for row in source.data.collect()} == {1, None}
    assert (source.rows, source.rejects.first().raw) == (2, '{"a.b":2.5}')


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonl", '{"n": 1,}\n{"n": 2,}\n', "Every row is bad. .*line 1: not JSON"),
        ("t.json", '[{"n": 1},\n{"n" 2},\n{"n": 3}]', "line 2: not JSON"),
    ],
)
def test_some_faults_stop_the_read_all_the_same(make, load, name, content, message):
    with pytest.raises(DataError, match=message):
        load(make(name, content), on_bad_rows="reject")
