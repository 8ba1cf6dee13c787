import gzip
import math
import sqlite3
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from chispa import assert_df_equality
from hypothesis import given
from hypothesis import strategies as st

import firesteel as fs
from firesteel.errors import DataError, UsageError
from firesteel.io.formats.sqlite_file import batches, opened, survey


@pytest.fixture
def database(tmp_path):
    def database(script, name="t.sqlite"):
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.executescript(script)
        return tmp_path / name

    return database


def table_of(connection, table=None):
    schema = survey(connection, "t", table, {}).schema()
    return pa.Table.from_batches(batches(connection, "t", table, {}, schema), schema)


def test_values_are_exact_whatever_the_declared_type(database, load):
    path = database(
        "CREATE TABLE t(n INTEGER, u UUID); INSERT INTO t VALUES (1,'k-1'), (5000000000,'k-2')"
    )
    data = load(path).data
    assert data.dtypes == [("n", "bigint"), ("u", "string")]
    assert data.collect() == [(1, "k-1"), (5_000_000_000, "k-2")]


@pytest.mark.parametrize(
    ("declared", "stored", "expected"),
    [
        ("TEXT", ["007", "2024-01-02", ""], ["007", "2024-01-02", ""]),
        ("INT", [1, ""], [1, None]),
        ("INT", [1, 2.5], [1.0, 2.5]),
        ("INT", [1, "many"], ["1", "many"]),
        ("", [2**53 + 1, 0.5], ["9007199254740993", "0.5"]),
        ("BOOLEAN", [0, 1], [False, True]),
        ("BOOLEAN", [0, 2], [0, 2]),
        ("NUMERIC(10,2)", [0.99, 5], [Decimal("0.99"), Decimal(5)]),
        ("NUMERIC(10,2)", [0.125], [0.125]),
        ("DATE", ["2024-02-29"], [date(2024, 2, 29)]),
        ("DATE", ["2024-02-29 02:30:00"], [datetime(2024, 2, 29, 2, 30)]),
        ("DATE", ["2024-02-30"], ["2024-02-30"]),
        ("DATETIME", [1700000000], [1700000000]),
        ("BLOB", [b"\0", "a"], [b"\0", b"a"]),
    ],
)
def test_a_column_gets_the_first_type_that_keeps_every_value(declared, stored, expected):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE t(c {declared})")
        connection.executemany("INSERT INTO t VALUES (?)", zip(stored))
        assert repr(table_of(connection)["c"].to_pylist()) == repr(pa.array(expected).to_pylist())


@given(
    st.sampled_from(
        ["", "INT", "REAL", "TEXT", "BLOB", "DATE", "BOOL", "DECIMAL(9,2)", "TIMESTAMP"]
    ),
    st.lists(
        st.none()
        | st.integers(-(2**63), 2**63 - 1)
        | st.floats(allow_nan=False)
        | st.text(min_size=1)
        | st.binary(),
        max_size=4,
    ),
)
def test_no_mixture_of_values_is_changed(declared, values):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE t(c {declared})")
        connection.executemany("INSERT INTO t VALUES (?)", zip(values))
        stored = [value for (value,) in connection.execute("SELECT c FROM t")]
        for old, new in zip(stored, table_of(connection)["c"].to_pylist(), strict=True):
            is_spelled = new in (str(old), str(old).encode())
            assert new == old or is_spelled or (float(new) == old and isinstance(new, Decimal))


def test_every_type_survives_a_round_trip(spark, tmp_path, setting):
    setting("spark.sql.session.timeZone", "Asia/Tokyo")
    df = spark.sql("""VALUES
        (true, 1Y, 2S, 3, 9223372036854775807L, 0.1F, double('NaN'), ' =a "b"\\n', X'003C',
         DATE'0001-01-01', TIMESTAMP_NTZ'2024-03-10 02:30:00.123456',
         TIMESTAMP'2024-03-10 02:30:00Z', 1234567.89BD, 12345678901234567890.123456789BD),
        (null, null, null, null, null, null, double('-inf'), '', null, null, null, null, null, 0),
        (false, 0Y, 0S, 0, 0, 0F, 1e308D, '007', X'', null, null, null, 5, null)
        t(a, b, c, d, e, f, g, `say "x".y`, i, j, k, l, m, `select`)""")
    fs.write(df, tmp_path / "all.db")
    assert_df_equality(
        fs.read(tmp_path / "all.db"), df, ignore_nullable=True, allow_nan_equality=True
    )


def test_a_write_replaces_one_table_or_nothing(spark, database, rows):
    path = database("CREATE TABLE theirs(n PRIMARY KEY); INSERT INTO theirs VALUES (7)")
    fs.write(spark.range(1, 4), f"{path}#ours")
    fs.write(fs.read(f"{path}#ours").where("id > 1"), path, sql_table="ours")
    with pytest.raises(DataError, match="no luck"):
        fs.write(spark.range(1).selectExpr("int(raise_error('no luck'))"), f"{path}#ours")
    with pytest.raises(UsageError, match="did not write"):
        fs.write(spark.range(1), f"{path}#THEIRS")
    with pytest.raises(UsageError, match="cannot hold the column 'a'"):
        fs.write(spark.sql("SELECT array(1) a"), path)
    with pytest.raises(UsageError, match=r"2 tables.*`sql_table`.*'ours', 'theirs'"):
        rows(path)
    with closing(sqlite3.connect(path)) as connection:
        found = connection.execute("SELECT * FROM ours UNION ALL SELECT * FROM theirs").fetchall()
    assert found == [(2,), (3,), (7,)]
    assert [file.name for file in path.parent.iterdir()] == ["t.sqlite"]


def test_another_kind_of_file_is_not_replaced(spark, make):
    path = make("notes.db", "not a database, but precious")
    with pytest.raises(DataError, match="not a database"):
        fs.write(spark.range(1), path)
    assert path.read_text().endswith("precious")


def test_compressed_files_are_matched_by_column_name(database, make, rows):

    one = database("CREATE TABLE t(n, s); INSERT INTO t VALUES (1, 'a<')", "1.db").read_bytes()
    two = database("CREATE TABLE t(x, N); INSERT INTO t VALUES ('b', 2.5)", "2.db").read_bytes()
    make("in/1.db.gz", gzip.compress(one))
    assert sorted(rows(make("in/2.db", two).parent)) == [(1.0, "a<", None), (2.5, None, "b")]


def test_rows_that_are_still_in_the_log_are_read(database):
    path = database("PRAGMA journal_mode = WAL; CREATE TABLE t(n)")
    with opened(str(path)) as idle:
        assert table_of(idle).num_rows == 0
    assert len(list(path.parent.iterdir())) == 1
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("INSERT INTO t VALUES (1)")
        with opened(str(path)) as busy:
            assert table_of(busy).num_rows == 1


def test_chinook(real_data, load):
    path = real_data / "relational" / "chinook" / "Chinook_Sqlite.sqlite"
    counts = {"Album": 347, "Artist": 275, "Customer": 59, "Employee": 8, "Genre": 25}
    counts |= {"Invoice": 412, "InvoiceLine": 2240, "MediaType": 5, "Playlist": 18}
    counts |= {"PlaylistTrack": 8715, "Track": 3503}
    with opened(str(path)) as connection:
        assert {name: table_of(connection, name).num_rows for name in counts} == counts
        (total,) = connection.execute("SELECT sum(Total) FROM Invoice").fetchone()
    invoices = load(f"{path}#invoice").data
    assert {("InvoiceDate", "timestamp_ntz"), ("Total", "decimal(10,2)")} < set(invoices.dtypes)
    assert math.isclose(invoices.groupBy().sum("Total").first()[0], total)
