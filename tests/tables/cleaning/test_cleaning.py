import numpy as np
import pytest
from scipy import stats

import firesteel as fs
from firesteel.errors import UsageError


@pytest.fixture(scope="module")
def gaps(table):
    rows = """(1, 'a', 1D, 1, 'x'), (2, 'a', double('nan'), 2, ' '), (3, 'a', 4D, null, 'y'),
        (4, null, null, 10, 'y'), (5, null, 10D, null, null), (6, 'c', null, 20, 'x')"""
    return table("id, g, x, n, t", rows).repartition(2)


def test_filling_from_the_whole_table(gaps, values):
    filled = fs.fill(gaps, {"x": "mean", "n": "median", "t": "mode", "g": "value:mean"})
    assert filled.dtypes == gaps.dtypes
    assert sorted(filled.collect()) == [
        (1, "a", 1, 1, "x"),
        (2, "a", 5, 2, "x"),
        (3, "a", 4, 6, "y"),
        (4, "mean", 5, 10, "y"),
        (5, "mean", 10, 6, "x"),
        (6, "c", 5, 20, "x"),
    ]


def test_filling_within_groups(gaps):
    filled = fs.fill(gaps, {"x": "median", "n": "previous", "t": "next"}, by="g", order="id")
    assert [row[2:] for row in sorted(filled.collect())] == [
        (1, 1, "x"),
        (2.5, 2, "y"),
        (4, 2, "y"),
        (10, 10, "y"),
        (10, 10, None),
        (None, 20, "x"),
    ]


@pytest.mark.parametrize(
    ("how", "more", "message"),
    [
        ({"n": "medain"}, {}, "Did you mean 'median'"),
        ({"n": 1.5}, {}, "cannot hold 1.5"),
        ({"n": 2**40}, {}, "cannot hold"),
        ({"t": "mean"}, {}, "needs numbers"),
        ({"n": "previous"}, {}, "State an order"),
        ({"n": 0}, {"order": "id"}, "Leave it out"),
        ({"n": 0}, {"by": "g"}, "Leave them out"),
    ],
)
def test_fillings_that_make_no_sense(gaps, how, more, message):
    with pytest.raises(UsageError, match=message):
        fs.fill(gaps, how, **more)


@pytest.mark.parametrize("method", ["iqr", "mad", "zscore"])
def test_outliers_are_numpys(table, values, method):
    x = np.random.default_rng(0).standard_t(2, 60).round(3)
    low, high = np.percentile(x, [25, 75])
    expected = {
        "iqr": (x < low - 1.5 * (high - low)) | (x > high + 1.5 * (high - low)),
        "mad": abs(x - np.median(x)) > 3.5 * stats.median_abs_deviation(x, scale="normal"),
        "zscore": abs(stats.zscore(x, ddof=1)) > 3,
    }[method]
    cells = [*((0, v) for v in x), (0, "nan"), (0, "inf"), *[(1, 1000.1)] * 3, (2, 5)]
    df = table(
        "id, g, x", ", ".join(f"({i}, {g}, double('{v}'))" for i, (g, v) in enumerate(cells))
    )
    flags = values(fs.flag_outliers(df, "x", method, by="g"), "x_outlier")
    assert expected.any()
    assert flags == [*expected, None, True, False, False, False, False]


def test_the_first_row_is_first_in_the_stated_order_whatever_came_before(spark, table):
    rows = spark.range(1, 1001, 1, 8).selectExpr("'a' AS k", "id AS v")
    shuffled = rows.orderBy(rows.v.desc()).join(table("k", "('a')"), "k")
    assert fs.keep_first(shuffled, "k", "v desc").collect() == [("a", 1000)]


def test_missing_values_come_last_and_missing_keys_all_stay(table, values):
    rows = "(1, 'a', double('nan')), (2, 'a', 1D), (3, 'a', null), (4, null, 1D), (5, null, 2D)"
    assert values(fs.keep_first(table("id, k, v", rows), "k", "v desc"), "id") == [2, 4, 5]


def test_ties_do_not_depend_on_the_partitioning(spark):
    def first(rows):
        return fs.keep_first(rows.selectExpr("1 AS k", "1 AS v", "id"), "k", "v").collect()

    assert first(spark.range(0, 50, 1, 3)) == first(spark.range(49, -1, -1, 1))
