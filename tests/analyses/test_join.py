import pytest

import firesteel as fs
from firesteel.errors import DataError, UsageError


@pytest.fixture(scope="module")
def keys(spark):
    return lambda rows: spark.sql(f"SELECT * FROM VALUES {rows} AS t(k, v)")


def test_a_join_that_would_multiply_rows_names_the_key(keys):
    sales, regions = keys("(1, 40)"), keys("(1, 'n'), (1, 's')")
    with pytest.raises(DataError, match=r"not many-to-one.*'1' in 2 rows"):
        fs.join(sales, regions, "k")
    result = fs.join(sales, regions, "k", expect="one-to-many")
    assert sorted(result.data.collect()) == [(1, 40, "n"), (1, 40, "s")]
    assert result.data.columns == ["k", "v", "v_right"]


def test_null_keys_are_reported_or_matched(keys):
    rows = keys("(1, 0), (null, 0)")
    counts = rows.groupBy("k").count()
    result = fs.join(rows, counts, "k")
    assert result.metrics.items() >= {"rows": 1, "left_nulls": 1, "left_unmatched": 1}.items()
    assert any("null in 1 of the left rows" in finding for finding in result.findings)
    assert fs.join(rows, counts, "k", nulls_match=True).data.count() == 2


def test_a_null_on_the_right_does_not_empty_an_anti_join(keys):
    assert fs.join(keys("(2, 0)"), keys("(1, 0), (null, 0)"), "k", "anti").data.collect() == [
        (2, 0)
    ]


@pytest.mark.parametrize(
    ("left", "right"),
    [("'007'", "7"), ("9007199254740993", "9007199254740992D"), ("date'2024-01-01'", "now()")],
)
def test_keys_whose_types_could_make_false_matches_are_refused(keys, left, right):
    with pytest.raises(UsageError, match="unequal keys could match"):
        fs.join(keys(f"({left}, 0)"), keys(f"({right}, 0)"), "k")


def test_keys_are_widened_without_loss_and_nan_is_null(keys):
    ints, floats = (
        keys("(16777217, 0), (2, 0)"),
        keys("(float(16777216), 0), (2F, 0), (float('nan'), 0)"),
    )
    assert [row.k for row in fs.join(ints, floats, "k").data.collect()] == [2]
    assert fs.join(floats, floats, "k").data.count() == 2


@pytest.mark.parametrize("how", ["left", "right", "full", "semi"])
def test_the_rows_and_their_count_are_sparks(keys, how):
    left = keys("(1, 'a'), (1, 'b'), (2, 'c'), (null, 'd')")
    right = keys("(1, 'x'), (1, 'y'), (3, 'z'), (null, 'w')")
    result = fs.join(left, right, "k", how, expect="many-to-many")
    expected = sorted(map(str, map(tuple, left.join(right, "k", how).collect())))
    assert sorted(map(str, map(tuple, result.data.collect()))) == expected
    assert result.metrics["rows"] == len(expected)


def test_hot_and_unmatched_keys_are_named(spark):
    clicks = spark.range(3000).selectExpr("if(id < 2000, 7, id % 50) AS page")
    result = fs.join(clicks, spark.range(49), {"page": "id"}, "left")
    assert result.details["hot"] == [{"key": "7", "left": 2020, "right": 1}]
    assert result.details["left_unmatched"] == [{"key": "49", "left": 20, "right": 0}]
    assert result.data.columns == ["page", "id"]
