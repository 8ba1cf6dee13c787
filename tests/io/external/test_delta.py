"""Real Delta Lake. It needs a session of its own, so this file also runs as a script."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import firesteel as fs
from firesteel.errors import DataError

JARS = sorted(Path(sys.prefix, "share", "delta", "jars").glob("io.*.jar"))
SETTINGS = {
    "spark.master": "local[2]",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.codegen.wholeStage": "false",
    "spark.databricks.delta.snapshotPartitions": "1",
}


@pytest.mark.slow
@pytest.mark.skipif(not JARS, reason="scripts/setup has not fetched Delta Lake")
def test_delta_lake(tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYSPARK_GATEWAY")}
    environment["SPARK_DIST_CLASSPATH"] = os.pathsep.join(map(str, JARS))
    environment["SPARK_SUBMIT_OPTS"] = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
    run = subprocess.run(
        [sys.executable, __file__], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr[-3000:]


def found(location, **options):
    return sorted(row.n for row in fs.read(location, **options).collect())


def deleted_rows_stay_deleted(spark):
    vectors = {"delta.enableDeletionVectors": "true"}
    days = spark.sql("VALUES (1, 1), (2, 1), (3, 2) t(n, day)").coalesce(1)
    fs.write(days, "lake", "delta", "day", source_options=vectors)
    spark.sql(f"DELETE FROM delta.`{Path('lake').resolve()}` WHERE n = 2")
    assert found("lake") == [1, 3]
    assert found("lake", source_options={"versionAsOf": 0}) == [1, 2, 3]
    with pytest.raises(DataError, match="deleted rows"):
        fs.read("lake/day=1/*.parquet")


def a_write_is_one_commit(spark):
    fs.write(fs.read("lake").where("day = 2").selectExpr("n * 10 n", "day"), "lake", None, "day")
    with pytest.raises(DataError, match="no luck"):
        fs.write(spark.range(1).selectExpr("int(raise_error('no luck')) n"), "lake")
    assert found("lake") == [1, 30]


def a_catalog_table_keeps_its_history(spark):
    fs.write(spark.range(3).toDF("n"), "table:kept", "delta")
    fs.write(fs.read("table:kept").where("n > 0"), "table:kept")
    assert found("table:kept") == [1, 2]
    assert found("table:kept", source_options={"versionAsOf": 0}) == [0, 1, 2]


if __name__ == "__main__":
    for check in (
        deleted_rows_stay_deleted,
        a_write_is_one_commit,
        a_catalog_table_keeps_its_history,
    ):
        check(fs.session(SETTINGS))
