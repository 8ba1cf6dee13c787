"""Files that only Spark can open. Hadoop's viewfs stands in for a remote file system."""

import openpyxl
import pytest

import firesteel as fs
from firesteel.errors import DataError


@pytest.fixture
def remote(spark, tmp_path):
    """The URI of the test's folder."""
    table = f"t{abs(hash(tmp_path))}"
    link = f"fs.viewfs.mounttable.{table}.link./data"
    spark.conf.set(link, tmp_path.as_uri())
    yield f"viewfs://{table}/data"
    spark.conf.unset(link)


def test_documents_and_logs(remote, tmp_path, make, rows):
    book = openpyxl.Workbook()
    book.active.append(["n"])
    book.active.append([1])
    book.save(tmp_path / "a.xlsx")
    make("a.xml", "<r><o><n>1</n></o></r>".encode("utf-16"))
    make("a.log", "Jan  5 10:00:00 web app[1]: up")
    assert rows(f"{remote}/a.xlsx") == rows(f"{remote}/a.xml") == [(1,)]
    assert rows(f"{remote}/a.log")[0][1:] == ("web", "app", 1, "up")


@pytest.mark.slow
def test_sqlite(spark, remote, make, rows):
    # The last byte of this file is the one at which Spark's streams are cut.
    fs.write(spark.sql("SELECT 'a<' AS s"), f"{remote}/a.db#one")
    assert rows(f"{remote}/a.db") == [("a<",)]
    fs.write(spark.range(1), f"{remote}/a.db#two")
    assert (rows(f"{remote}/a.db#one"), rows(f"{remote}/a.db#two")) == ([("a<",)], [(0,)])
    make("a.db-wal", "changes")
    with pytest.raises(DataError, match=r"some changes are in a.db-wal"):
        rows(f"{remote}/a.db#one")
