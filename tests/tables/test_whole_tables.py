"""What every operation on tables must get right: names, width, large numbers and column order."""

import pytest

import firesteel as fs
from firesteel.errors import DataError, UsageError

LARGE = 9007199254740993
NAMES = ["temp.max", "unit price", "a`b"]


@pytest.fixture(scope="module")
def odd(table):
    return table("a, b, c", f"(1, {LARGE}, 'x'), (2, null, 'y')").toDF(*NAMES)


OPERATIONS = {
    "validate": lambda df: (
        fs.validate(df, [{"column": "temp.max", "min": 1}, {"column": NAMES, "unique": True}]).data
    ),
    "cast": lambda df: fs.cast(df, {"temp.max": "bigint", "unit price": "decimal(20,0)"}),
    "fill": lambda df: fs.fill(df, {"temp.max": "mean", "a`b": "mode"}, by="unit price"),
    "outliers": lambda df: fs.flag_outliers(df, "temp.max").drop("temp.max_outlier"),
    "keep_first": lambda df: fs.keep_first(df, "a`b", "temp.max desc"),
    "join": lambda df: fs.join(df, df, NAMES, "full", nulls_match=True).data,
    "union": lambda df: fs.union(df, df.limit(0)),
    "map_pandas": lambda df: fs.map_pandas(df, lambda batch: batch),
    "sql": lambda df: fs.sql("SELECT * FROM `t.1`", {"t.1": df}),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_odd_names_and_large_numbers_beside_nulls_are_kept(odd, name):
    result = OPERATIONS[name](odd)
    assert result.columns == NAMES
    assert sorted(result.collect()) == [(1, LARGE, "x"), (2, None, "y")]


@pytest.mark.slow
def test_odd_names_can_be_described_and_encoded(odd):
    assert fs.describe(odd).metrics["rows"] == 2
    assert set(fs.featurize(odd).data.columns) >= {*NAMES, "features"}


def test_large_numbers_reach_pandas_and_fill_gaps_exactly(odd, values):
    prices = fs.to_pandas(odd)["unit price"]
    assert (int(prices[0]), prices.isna().tolist()) == (LARGE, [False, True])
    for method in ("mean", "median"):
        filled = fs.fill(odd, {"unit price": method})
        assert values(filled, "unit price", by="temp.max") == [LARGE, LARGE]


def test_a_union_goes_by_name_and_widens(table):
    both = fs.union(table("lat, lon", "(10, 70)"), table("LON, lat", "(71, 11.5)"))
    assert both.collect() == [(10, 70), (11.5, 71)]


def test_a_union_neither_guesses_nor_rounds(table):
    large, other = table("n", f"({LARGE})"), table("n, m", "(0.5D, 1)")
    with pytest.raises(UsageError, match="bigint in one table and double"):
        fs.union(large, other, missing="null")
    with pytest.raises(UsageError, match="Table 1 has no column 'm'"):
        fs.union(large, other, mixed="text")
    both = fs.union(large, other, missing="null", mixed="text")
    assert both.collect() == [(str(LARGE), None), ("0.5", 1)]


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("'7D'", "double"),
        ("7.9D", "int"),
        ("'1.239'", "decimal(9,2)"),
        ("'2024'", "date"),
        ("'08:15:00'", "timestamp"),
        (LARGE, "double"),
    ],
)
def test_a_cast_that_would_change_a_value_is_refused(table, value, kind):
    with pytest.raises(DataError, match="The column 'x' holds"):
        fs.cast(table("x", f"(null), ({value})"), {"x": kind})


@pytest.mark.slow
def test_a_thousand_columns_take_no_more_steps_than_sixty(spark):
    def steps(width):
        wide = spark.range(10).selectExpr(*(f"string(id + {n}) AS c{n}" for n in range(width)))
        spark.sparkContext.setJobGroup(group := f"width {width}", "")
        typed = fs.cast(wide, dict.fromkeys(wide.columns, "int"))
        filled = fs.fill(typed, dict.fromkeys(wide.columns, 0))
        result = fs.validate(filled, [{"column": wide.columns, "required": True, "min": 1}])
        assert result.data.first() == tuple(range(1, width + 1))
        plan = result.data._jdf.queryExecution().analyzed().toString()
        return len(plan.splitlines()), len(
            spark.sparkContext.statusTracker().getJobIdsForGroup(group)
        )

    try:
        assert steps(1000) == steps(60)
    finally:
        spark.sparkContext.setLocalProperty("spark.jobGroup.id", None)
