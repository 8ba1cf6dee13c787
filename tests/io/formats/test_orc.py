from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import orc

import firesteel as fs
from firesteel.errors import DataError


@pytest.fixture
def save(tmp_path):
    def save(name, **columns):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        orc.write_table(pa.table(columns), tmp_path / name)

    return save


def test_drifting_schemas_are_widened_at_any_depth_and_filters_push_down(save, tmp_path, load):
    cents, mills = (pa.array([Decimal(text)]) for text in ("100.25", "0.125"))
    save("code=01/a.orc", id=pa.array([1], pa.int32()), eur=cents, at=[{"x": 1}])
    save("code=1/000000_0", ID=[2**40], eur=mills, at=[{"y": "b", "x": 2}], tip=[1.5])
    data = load(tmp_path).data
    assert [row.asDict(True) for row in data.orderBy("id").collect()] == [
        {"id": 1, "eur": Decimal("100.25"), "at": {"x": 1, "y": None}, "code": "01", "tip": None},
        {"id": 2**40, "eur": Decimal("0.125"), "at": {"x": 2, "y": "b"}, "code": "1", "tip": 1.5},
    ]
    assert "GreaterThan(tip,1.0)" in data.where("tip > 1")._jdf.queryExecution().toString()


def test_a_widening_that_could_change_a_value_is_refused(save, tmp_path, load):
    save("a.orc", at=[[{"x": 2**60 + 1}]])
    save("b.orc", at=[[{"x": 0.5}]])
    with pytest.raises(DataError, match=r"'at\[\].x' is bigint in some files and double"):
        load(tmp_path)


def test_a_damaged_file_is_named(make, load):
    with pytest.raises(DataError, match=r"a.orc is not ORC"):
        load(make("a.orc", "ORC, or so it says"))


def test_orc_is_written_and_read_back(spark, tmp_path, rows):
    fs.write(spark.sql("VALUES (1, '01'), (2, '1') t(n, code)"), tmp_path / "t.orc", None, "code")
    assert sorted(rows(tmp_path / "t.orc")) == [(1, "01"), (2, "1")]
    assert list(tmp_path.glob("t.orc/code=01/*.orc"))
