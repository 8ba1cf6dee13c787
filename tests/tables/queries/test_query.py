import pytest

import firesteel as fs
from firesteel.errors import UsageError


@pytest.fixture
def tables(table):
    return {
        "a": table("k, v", "(1, 1), (2, 2)"),
        "b": table("k, v", "(1, 1), (null, 2)"),
        "codes": table("k", "('7'), ('001')"),
    }


@pytest.mark.parametrize(
    "condition",
    [
        "k NOT IN (1, null)",
        "k not in (SELECT k FROM b)",
        "abs(k) NOT IN (SELECT k FROM b WHERE b.v = a.v)",
        "(k, v) NOT IN (SELECT k, v FROM b)",
        "coalesce(k, v) NOT IN ((SELECT k FROM b) UNION (SELECT null))",
        "NOT k IN (SELECT k FROM b)",
        "NOT (a.k IN (SELECT k FROM b))",
    ],
)
def test_a_null_in_the_list_does_not_rule_out_every_row(tables, condition):
    assert fs.sql(f"SELECT k FROM a WHERE {condition};", tables).collect() == [(2,)]


def test_a_null_parameter_does_not_either(tables):
    query = "SELECT k FROM a WHERE k NOT IN (:none, :one)"
    assert fs.sql(query, tables, {"none": None, "one": 1}).collect() == [(2,)]


def test_exploding_a_lone_value_names_the_option_for_xml(tables):
    with pytest.raises(UsageError, match="`lists`"):
        fs.sql("SELECT explode(k) FROM codes", tables)


def test_as_written_keeps_the_standard(tables):
    assert not fs.sql("SELECT k FROM a WHERE k NOT IN (1, null)", tables, as_written=True).count()


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 1 FROM a JOIN codes USING (k)",
        "WITH j AS (SELECT v FROM a LEFT JOIN codes c ON v > 0 AND c.k = a.k) SELECT * FROM j",
        "SELECT 1 FROM a, codes WHERE a.k = codes.k",
        "SELECT 1 FROM a WHERE k IN (SELECT k FROM codes)",
        "SELECT 1 FROM codes WHERE k NOT IN (SELECT k FROM a)",
        "SELECT 1 FROM a WHERE EXISTS (SELECT 1 FROM codes c WHERE c.k = a.k)",
        "SELECT 1 FROM range(3) r JOIN (SELECT 1D AS x) ON id = x",
    ],
)
def test_a_join_on_keys_that_could_falsely_match_is_refused(tables, query):
    with pytest.raises(UsageError, match="unequal keys could match"):
        fs.sql(query, tables)


def test_a_cast_of_the_users_own_and_a_widening_pass(tables):
    query = "SELECT v FROM a JOIN codes c ON CAST(c.k AS int) = a.k JOIN range(3) ON id = v"
    assert fs.sql(query, tables).collect() == [(1,)]


def test_a_union_of_columns_in_another_order_is_refused():
    query = "SELECT 10 AS lat, 70 AS lon UNION ALL SELECT 71 AS lon, 11 AS lat"
    with pytest.raises(UsageError, match="would put 'lon' under 'lat'"):
        fs.sql(query)


def test_parameters_are_values_and_never_code(spark):
    text = "x' OR 1=1 --\\"
    assert fs.sql("SELECT :t, ':t'", params={"t": text}).collect() == [(text, ":t")]
    with pytest.raises(UsageError, match="does not use the parameter 't'"):
        fs.sql("SELECT ':t'", params={"t": 1})
    with pytest.raises(UsageError, match="--param"):
        fs.sql("SELECT :t")


def test_the_catalog_is_read_and_never_changed(spark, tables):
    cached = tables["a"].cache()
    spark.range(2).createOrReplaceTempView("kept")
    try:
        with pytest.raises(UsageError, match="was not run"):
            fs.sql("DROP VIEW kept")
        assert fs.sql("SELECT * FROM kept JOIN a ON id = k", {"a": cached}).count() == 1
        assert fs.sql("DESCRIBE kept").first().col_name == "id"
        assert cached.storageLevel.useMemory
    finally:
        cached.unpersist()
        spark.catalog.dropTempView("kept")
