import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firesteel.tables.queries.nulls import with_nulls_ignored


@given(st.lists(st.sampled_from(["1", "2", "NULL", "null", "(1 + 2)", "max(4, 5)"]), min_size=1))
def test_a_list_loses_its_nulls_and_nothing_else(items):
    def kept(listed, rewrite=str):
        query = f"SELECT column1 FROM (VALUES (1), (2), (3), (5)) WHERE column1 NOT IN ({listed})"
        return sqlite3.connect(":memory:").execute(rewrite(query)).fetchall()

    real = ", ".join(item for item in items if item.upper() != "NULL")
    if real:
        assert kept(", ".join(items), with_nulls_ignored) == kept(real)


@pytest.mark.parametrize(
    "text", ["'{}'", r"'\' {}'", '"{}"', "`{}`", "-- {}", "/* /* */ {} */", r"r'\' '{}'"]
)
def test_strings_names_and_comments_are_left_alone(text):
    query = "SELECT " + text.format("x NOT IN (1, NULL)")
    assert with_nulls_ignored(query) == query


@given(st.lists(st.sampled_from(["NOT IN (", "(", ")", ",", "NULL", "SELECT", "'", "/*", "x"])))
def test_broken_sql_is_left_for_spark_to_refuse(pieces):
    query = " ".join(pieces)
    rewritten = with_nulls_ignored(query)
    assert rewritten.count("(") - rewritten.count(")") == query.count("(") - query.count(")")
