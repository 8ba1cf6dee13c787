import pytest

import firesteel as fs
from firesteel.errors import DataError, UsageError


@pytest.fixture
def shop(spark):
    spark.sql("CREATE DATABASE shop")
    yield lambda: sorted(row.tableName for row in spark.sql("SHOW TABLES IN shop").collect())
    spark.sql("DROP DATABASE shop CASCADE")


def test_a_table_may_be_overwritten_from_itself_and_survives_a_failure(spark, shop, rows):
    fs.write(spark.range(1, 4), "table:shop.sales")
    with pytest.raises(DataError, match="no luck"):
        fs.write(spark.range(1).selectExpr("int(raise_error('no luck')) id"), "table:shop.sales")
    fs.write(fs.read("table:shop.sales").where("id > 1"), "table:spark_catalog.shop.`sales`")
    assert sorted(rows("table:shop.sales")) == [(2,), (3,)]
    assert "sales" in shop()
    assert not [name for name in shop() if name.startswith("sales_")]


def test_other_partitions_of_a_table_are_kept(spark, shop, rows):
    fs.write(spark.sql("VALUES (1, 1), (2, 2) t(n, day)"), "table:shop.t", "orc", "day")
    fs.write(spark.sql("VALUES (9, 2) t(n, day)"), "table:shop.t", partition_by="day")
    assert sorted(rows("table:shop.t")) == [(1, 1), (9, 2)]
    assert spark.table("shop.t").inputFiles()[0].endswith(".orc")
    with pytest.raises(UsageError, match="other columns or partitions"):
        fs.write(spark.sql("VALUES (9, 2) t(m, day)"), "table:shop.t", partition_by="day")


def test_a_replaced_table_keeps_its_properties_and_comments(spark, shop):
    spark.sql("""CREATE TABLE shop.t (n INT COMMENT 'how many', gone INT COMMENT 'x') USING parquet
        COMMENT "Ann's" TBLPROPERTIES ('team' = 'north', 'token' = 'kept')""")
    fs.write(spark.range(1).toDF("n"), "table:shop.t")
    assert spark.catalog.getTable("shop.t").description == "Ann's"
    assert spark.table("shop.t").schema["n"].metadata == {"comment": "how many"}
    shown = spark.sql("SHOW TBLPROPERTIES shop.t").collect()
    assert (dict(shown).keys(), dict(shown)["team"]) == ({"team", "token"}, "north")


@pytest.mark.slow
def test_tables_that_cannot_be_read_or_replaced(spark, shop, load):
    spark.sql("CREATE VIEW shop.v AS SELECT 1 AS n")
    with pytest.raises(UsageError, match="a view or an external table"):
        fs.write(spark.range(1), "table:shop.v")
    with pytest.raises(DataError, match=r"Cannot read table:shop.gone: .*cannot be found"):
        load("table:shop.gone")
    with pytest.raises(DataError, match="Cannot read"):
        load("table:shop.v; DROP VIEW shop.v")
    assert load("table:shop.v").rows == 1
