import pytest

import firesteel as fs
from firesteel.errors import DataError


@pytest.fixture(scope="module")
def saved(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema")
    (folder / "first.csv").write_text("code,price\n007,1.5\n")
    fs.read(folder / "first.csv", save_schema=folder / "schema.json")
    return folder / "schema.json"


def test_the_saved_types_and_order_hold_next_time(make, load, saved):
    data = load(make("t.csv", "price,code\n2,12\n"), schema_file=saved).data
    assert (data.dtypes, data.collect()) == ([("code", "string"), ("price", "double")], [("12", 2)])


def test_drift_stops_the_read_or_is_reported(make, load, saved):
    path = make("t.csv", "code,tip\n12,3\n")
    with pytest.raises(DataError, match=r"(?s)'price' is missing.*'tip' is new.*`on_drift`"):
        load(path, schema_file=saved)
    source = load(path, schema_file=saved, on_drift="report")
    assert source.data.collect() == [("12", None, 3)]
    assert [note[:6] for note in source.notes] == ["Drift:"] * 2


def test_an_earlier_output_is_a_schema_for_nested_fields_too(spark, make, load, tmp_path):
    first = spark.sql("select named_struct('x', 0.5d, 'y', 1, 'z', array(struct(1 a))) at")
    fs.write(first, tmp_path / "out")
    path = make("t.jsonl", '{"at": {"z": [], "x": 2}}\n{"at": null}')
    source = load(path, schema_file=tmp_path / "out", on_drift="report")
    assert source.data.dtypes == first.dtypes
    assert source.data.collect() == [((2.0, None, []),), (None,)]
    assert source.notes == ["Drift: The column 'at.y' is missing."]


def test_another_type_is_never_only_reported(spark, load, saved, tmp_path):
    fs.write(spark.sql("select 7 code, 1 price"), tmp_path)
    with pytest.raises(DataError, match=r"schema:\n  The column 'code' is int, not string.\nMend"):
        load(tmp_path, schema_file=saved, on_drift="report")


def test_saving_a_schema_replaces_no_other_file(make, load):
    path = make("t.csv", "n\n1\n")
    with pytest.raises(DataError, match="not a schema"):
        load(path, save_schema=path)
    assert path.read_text() == "n\n1\n"
