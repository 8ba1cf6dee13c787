import traceback
from datetime import date
from decimal import Decimal

import pytest

import firesteel as fs
from firesteel.cli import main
from firesteel.errors import DataError, SetupError, UsageError


@pytest.fixture(scope="module")
def derby(spark, tmp_path_factory):
    """The address of a database in memory, and a function that runs a statement in it."""
    log = tmp_path_factory.mktemp("derby") / "derby.log"
    spark._jvm.System.setProperty("derby.stream.error.file", str(log))
    url = f"jdbc:derby:memory:{log.parent.parent.name};create=true"
    connection = spark._jvm.java.sql.DriverManager.getConnection(url)
    yield url, connection.createStatement().execute
    connection.close()


def test_values_survive_a_round_trip(spark, derby, rows):
    values = [(2**60, "it's; DROP", Decimal("1.10"), date(2024, 3, 10)), (2, None, None, None)]
    df = spark.createDataFrame(values, "id long, `a b` string, price decimal(9,2), day date")
    fs.write(df, f"{derby[0]}#sales")
    assert sorted(rows(derby[0], sql_table="sales"), reverse=True) == values
    assert rows(derby[0], source_options={"query": 'SELECT MIN("id") m FROM sales'}) == [(2,)]


def test_a_table_keeps_its_key_and_a_failed_write_keeps_its_rows(spark, derby, rows):
    url, execute = derby
    execute("CREATE TABLE keyed (id BIGINT PRIMARY KEY)")
    execute("INSERT INTO keyed VALUES 1, 2, 3")
    fs.write(fs.read(f"{url}#keyed").where("id > 1").toDF("id"), url, sql_table="keyed")
    with pytest.raises(DataError, match="duplicate key"):
        fs.write(spark.range(2).selectExpr("7 AS id"), f"{url}#keyed")
    with pytest.raises(UsageError, match=r"no column 'idd'. Did you mean 'ID'"):
        fs.write(spark.range(2).toDF("idd"), f"{url}#keyed")
    assert sorted(rows(f"{url}#keyed")) == [(2,), (3,)]
    staged = "SELECT COUNT(*) n FROM sys.systables WHERE tablename LIKE 'FIRESTEEL%'"
    assert rows(url, source_options={"query": staged}) == [(0,)]


@pytest.mark.parametrize(
    ("url", "error", "message"),
    [
        ("jdbc:nodriver:shop;password={}#t", SetupError, "no JDBC driver"),
        ("jdbc:derby:memory:gone;password={}#t", DataError, "not found"),
        ("jdbc:derby:memory:gone;password={}", UsageError, "`sql_table`"),
    ],
)
def test_errors_hold_no_password(derby, load, url, error, message):
    password = "hunter2"
    with pytest.raises(error, match=message) as raised:
        load(url.format(password))
    assert password not in "".join(traceback.format_exception(raised.value))


def test_a_job_delivers_its_table_and_keeps_no_password(derby, make, rows, tmp_path):
    url, out = derby[0], tmp_path / "out"
    options = ["--to", f"{url};password=hunter2#jobs", "--to-options", "token=hunter2"]
    options += ["--format", "sqlite", "--out", str(out)]
    assert main(["etl", str(make("a.csv", "n\n1\n")), *options]) == 0
    assert rows(f"{url}#jobs") == rows(out) == [(1,)]
    assert "hunter2" not in (out / "summary.json").read_text() + (out / "report.html").read_text()
