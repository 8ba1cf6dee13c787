import json
import math
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pyspark.ml.linalg import Vectors
from pyspark.sql import Row
from pyspark.sql import functions as F
from scipy import stats
from scipy.stats.contingency import association

import firesteel as fs
from firesteel.analyses.profile import reading
from firesteel.engine.frames import to_table
from firesteel.errors import DataError, NotNative, UsageError

ROWS = 2000


def by_name(result):
    return {column["name"]: column for column in result.details["columns"]}


def drift_of(result):
    return {one["column"]: one for one in result.details["drift"]}


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(0)
    team = random.choice(["red", "blue"], ROWS)
    height = random.normal(170, 8, ROWS) + 5 * (team == "red")
    table = pd.DataFrame(
        {
            "id": np.arange(ROWS),
            "team": team,
            "kit": np.where(random.random(ROWS) < 0.8, team, "grey"),
            "height.cm": height,
            "unit `weight`": np.where(abs(height - 172) < 3, np.nan, random.normal(height, 4)),
            "pay": random.lognormal(8, 1.5, ROWS),
            "wait": random.normal(random.choice([10, 30], ROWS), 3),
            "score": np.append(random.normal(1e9, 1, ROWS - 2), [1e9 + 50, 1e9 - 50]),
            "planet": "Earth",
        }
    )
    return pd.concat([table, table[:7]], ignore_index=True)


@pytest.fixture(scope="module")
def frame(spark, people):
    return spark.createDataFrame(people).repartition(3)


@pytest.fixture(scope="module")
def profile(frame):
    return fs.describe(frame, by="team")


@pytest.mark.parametrize("name", ["id", "height.cm", "unit `weight`", "pay", "score"])
def test_numbers_match_numpy_and_scipy(profile, people, name):
    found, values = by_name(profile)[name], people[name].dropna().to_numpy()
    counts = (len(values), len(people) - len(values), len(set(values)))
    assert (found["count"], found["missing"], found["distinct"]) == counts
    shifted = values - values[0]
    moments = [values.mean(), shifted.std(ddof=1), stats.skew(shifted), stats.kurtosis(shifted)]
    assert list(found["moments"].values()) == pytest.approx(moments, rel=1e-9)
    shares = [0, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 1]
    quantiles = np.quantile(values, shares, method="inverted_cdf")
    assert list(found["quantiles"].values()) == quantiles.tolist()
    histogram = found["histogram"]
    assert histogram["rows"] == np.histogram(values, histogram["edges"])[0].tolist()
    assert sum(histogram["rows"]) + histogram["below"] + histogram["above"] == len(values)
    assert found["means"] == pytest.approx(
        [people[name][people.team == one["name"]].mean() for one in profile.details["populations"]]
    )
    assert found["approximate"] == []


def test_pairs_match_pandas_and_scipy(profile, people):
    assert len(profile.details["correlations"]) == 15
    for pair in profile.details["correlations"]:
        both = people[[pair["first"], pair["second"]]].dropna()
        expected = [(both - both.mean()).corr(how).iloc[0, 1] for how in ("pearson", "spearman")]
        assert [pair["pearson"], pair["spearman"]] == pytest.approx(expected, abs=1e-9)
        assert (pair["rows"], pair["approximate"]) == (len(both), False)
    [crossed] = profile.details["associations"]
    assert crossed["cramers_v"] == pytest.approx(association(pd.crosstab(people.team, people.kit)))
    assert profile.metrics["duplicate_rows"] == 7


def test_what_was_planted_is_pointed_out_and_nothing_else(profile):
    assert {name: one["flags"] for name, one in by_name(profile).items() if one["flags"]} == {
        "id": ["id-like"],
        "unit `weight`": ["missing"],
        "pay": ["long tail"],
        "wait": ["several modes"],
        "score": ["outliers"],
        "planet": ["constant"],
    }
    assert by_name(profile)["wait"]["modes"] == pytest.approx([10, 30], abs=2)
    assert "Far outliers: score (2 rows)." in profile.findings


def test_groups_are_tested_for_differences(profile, people):
    found = drift_of(profile)
    drifted = {name for name in found if found[name]["drifted"]}
    assert drifted == {"kit", "height.cm", "unit `weight`"}
    expected = stats.ks_2samp(*(group for _, group in people.groupby("team")["height.cm"]))
    assert found["height.cm"]["distance"] == pytest.approx(expected.statistic)
    assert 1 <= found["height.cm"]["p_value"] / expected.pvalue <= 2 * len(found)


def test_it_shows_itself_in_a_shell_and_in_a_notebook(profile):
    lines = repr(profile).splitlines()
    assert lines[0].startswith("Rows 2,007")
    assert any(line.split()[:4] == ["planet", "string", "0%", "1"] for line in lines)
    assert profile._repr_html_().count("<") == 2
    assert "height.cm" in profile._repr_html_()


def test_the_table_has_a_row_for_each_column(profile, people):
    rows = profile.data.collect()
    assert [row.column for row in rows] == list(people.columns)
    assert (rows[0]["max"], rows[-1].top, rows[-1].top_rows) == (ROWS - 1, "Earth", len(people))


def test_a_second_data_set_is_compared_but_not_profiled(frame, people):
    later = frame.select(
        F.col("wait").alias("WAIT"),
        (F.col("pay") * 2).cast("long").alias("Pay"),
        F.when(F.col("id") % 2 == 0, F.col("kit")).alias("kit"),
        F.lit(3).alias("planet"),
        "team",
    )
    result = fs.describe(frame, against=later)
    found = {name: one["aspect"] for name, one in drift_of(result).items() if one["drifted"]}
    assert found == {"pay": "values", "kit": "missing"}
    assert by_name(result)["pay"]["quantiles"]["max"] == people.pay.max()
    assert result.metrics["rows"] == len(people)
    assert result.findings[-1].startswith("Not compared")
    assert "Differences" in result.html()


def test_two_draws_of_many_categories_do_not_differ(spark):
    draws = np.random.default_rng(3).integers(0, 1000, (2, 10_000)).astype(str)
    first, second = (spark.createDataFrame(pd.DataFrame({"shop": shops})) for shops in draws)
    [found] = fs.describe(first, against=second).details["drift"]
    assert found["p_value"] > 0.05
    assert found["approximate"]


def test_a_wide_table_is_read_once(spark):
    reads = spark.sparkContext.accumulator(0)
    rows = spark.sparkContext.parallelize(range(30), 2).map(lambda at: reads.add(1) or (at,))
    df = spark.createDataFrame(rows, "id long")
    result = fs.describe(df.selectExpr(*(f"id % {at + 2} as x{at}" for at in range(600))))
    assert (reads.value, len(result.details["columns"])) == (30, 600)
    assert result.findings[-1].endswith("x103 and 496 more.")


def test_null_and_nan_are_missing_and_never_zero(spark):
    rows = [(1, 10, 1, 5.0), (2, 20, 1, -1.0), (3, 30, 1, math.nan), (4, None, 1, None)]
    result = fs.describe(spark.createDataFrame(rows, "x int, y int, c int, z double"))
    z, pair = by_name(result)["z"], result.details["correlations"][0]
    assert (z["missing"], z["quantiles"]["max"], z["moments"]["mean"]) == (2, 5, 2)
    assert (pair["pearson"], pair["rows"]) == (pytest.approx(1), 3)


@pytest.mark.parametrize("rows", [0, 1, 3])
def test_columns_of_every_type(spark, rows):
    moment = datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)
    values = [
        Row(
            big=2**62 + at,
            exact=Decimal(10**19 + at),
            far=far,
            day=date(2024, 1, 1 + at),
            moment=moment,
            yes=at > 0,
            text="é" * 99 * at,
            bytes=bytearray(b"\xff"),
            list=["a", "b"] if at else ["a, b"],
            map={"k": at},
            vector=Vectors.dense([at]),
        )
        for at, far in enumerate([1e308, -1e308, math.inf])
    ]
    df = spark.createDataFrame(values).limit(rows)
    result = fs.describe(df.withColumn("none", F.lit(None)), by="yes")
    found = by_name(result)
    json.dumps(result.details, allow_nan=False)
    assert "Columns" in result.html()
    assert (result.metrics["rows"], result.metrics["duplicate_rows"]) == (rows, 0)
    if rows == 3:
        assert [one["distinct"] for one in found.values()] == [3, 1, 3, 3, 1, 2, 3, 1, 2, 3, 3, 0]
        assert "distinct" in found["exact"]["approximate"]
        assert found["big"]["quantiles"]["max"] == 2**62 + 2
        assert (found["far"]["infinite"], found["far"]["moments"]["mean"]) == (1, 0)
        assert found["day"]["quantiles"]["median"] == "2024-01-02"
        assert found["moment"]["quantiles"]["min"] == "2024-05-06 07:08:09 UTC"
        assert found["text"]["lengths"] == {"shortest": 0, "mean": 99, "longest": 198, "empty": 1}


@pytest.mark.parametrize("blocks", [True, False])
def test_many_values_give_marked_estimates_and_exact_counts(spark, monkeypatch, leftovers, blocks):
    def refuse(*_):
        raise NotNative("blocks are not encrypted")

    if not blocks:
        monkeypatch.setattr(reading.resident, "run", refuse)
    df = spark.range(0, 300_000, 1, 3).selectExpr(
        "id % 280000 as x",
        "if(id % 100 = 0, 'same', string(id % 280000)) as word",
    )
    df = df.withColumn("y", F.expr("if(x between 70000 and 210000, null, x * 7919 % 200003 + x)"))
    before, result, table = leftovers(), fs.describe(df), to_table(df).to_pandas()
    x, word, _ = result.details["columns"]
    assert result.metrics["duplicate_rows"] == 20_000
    assert x["distinct"] == pytest.approx(280_000, rel=0.015)
    assert (table.x <= x["quantiles"]["median"]).mean() == pytest.approx(0.5, abs=0.001)
    assert {"distinct", "quantiles"} <= set(x["approximate"])
    assert (word["top"][0]["value"], word["top"][0]["rows"]) == ("same", 3000)
    [pair] = result.details["correlations"]
    assert pair["approximate"]
    assert pair["spearman"] == pytest.approx(table.x.corr(table.y, "spearman"), abs=0.01)
    assert len(json.dumps(result.details)) < 30_000
    assert leftovers() == before


def test_mistakes_are_explained(frame):
    with pytest.raises(UsageError, match="Did you mean 'team'"):
        fs.describe(frame, by="teem")
    with pytest.raises(UsageError, match="not both"):
        fs.describe(frame, by="team", against=frame)
    with pytest.raises(DataError, match="no column of the same name"):
        fs.describe(frame, against=frame.selectExpr("1 as other"))
    with pytest.raises(DataError, match="has no rows"):
        fs.describe(frame, against=frame.limit(0))


@pytest.mark.parametrize(("name", "first_line"), [("NumAcc1", 46), ("NumAcc3", 44), ("Mavro", 42)])
def test_moments_match_numpy_on_nists_hard_cases(spark, real_data, name, first_line):
    values = np.loadtxt(real_data / f"nist-strd/univariate/{name}.dat", skiprows=first_line - 1)
    [found] = fs.describe(spark.createDataFrame(pd.DataFrame({"x": values}))).details["columns"]
    assert found["moments"]["mean"] == pytest.approx(values.mean(), rel=1e-15)
    assert found["moments"]["std"] == pytest.approx(values.std(ddof=1), rel=1e-12)
