from collections import Counter

import pytest
from pyspark.sql import functions as F

import firesteel as fs
from firesteel.errors import DataError, UsageError


def values(df, name="id"):
    return sorted(row[name] for row in df.collect())


def test_parts_are_the_same_whatever_the_partitioning(spark):
    train, test = map(values, fs.split(spark.range(0, 1000, 1, 2), seed=1))
    assert values(fs.split(spark.range(0, 1000, 1, 7), seed=1)[1]) == test
    assert len(test) == 200
    assert sorted(train + test) == list(range(1000))
    assert values(fs.split(spark.range(1000), seed=2)[1]) != test


@pytest.mark.parametrize("options", [{}, {"group": "kind", "stratify": "flag"}])
def test_a_small_table_is_not_left_in_many_partitions(spark, options):
    own = spark.newSession()
    own.conf.set("spark.sql.adaptive.enabled", "false")  # as for a result that is cached
    own.conf.set("spark.sql.shuffle.partitions", "20")
    repeating = own.range(90).selectExpr("id % 9 AS kind", "id % 2 AS flag")

    assert fs.split(repeating, **options)[0].rdd.getNumPartitions() == 2


def test_each_fold_gets_one_of_five_positives(spark):
    df = spark.range(100).withColumn("y.flag", F.col("id") < 5)
    for fold in fs.split(df, folds=5, stratify="y.flag"):
        assert Counter(values(fold, "y.flag")) == {True: 1, False: 19}


def test_folds_are_equal_though_each_stratum_is_smaller_than_their_number(spark):
    pairs = spark.range(100).selectExpr("id", "id div 2 as pair")
    assert [fold.count() for fold in fs.split(pairs, folds=5, stratify="pair")] == [20] * 5


def test_a_group_stays_together_though_its_labels_differ(spark):
    df = spark.range(600).selectExpr("id", "id % 50 as subject", "id % 7 = 0 as y")
    train, test = (values(part, "subject") for part in fs.split(df, stratify="y", group="subject"))
    assert not set(train) & set(test)
    assert (len(train), len(test)) == (480, 120)


@pytest.mark.parametrize("time", [None, "id"])
def test_rows_with_no_group_are_not_one_group(spark, time):
    df = spark.range(500).selectExpr("id", "if(id % 4 = 0, id, null) as member")
    assert fs.split(df, group="member", time=time)[1].count() == 100


@pytest.mark.parametrize(
    "columns",
    [
        ["sin(id % 200) as x", "cos(id % 200) as z"],
        ["sin(id % 200) as x", "cos(id % 200) as z", "concat('row-', id) as code"],
        ["concat('a message that was sent many times over, number ', id % 200) as x"],
        ["sin(id % 200) as x", "map('k', id % 200) as bucket"],
    ],
    ids=["numbers", "apart from an id", "prose", "with a map"],
)
def test_copies_of_a_row_stay_on_one_side(spark, columns):
    df = spark.range(2000).selectExpr(*columns)
    parts = fs.split(df)
    train, test = (values(part, "x") for part in parts)
    assert not set(train) & set(test)
    assert len(test) == 400
    assert parts[0].columns == df.columns


def test_rows_that_repeat_by_chance_are_shared_out(spark):
    df = spark.range(1000).selectExpr("id % 2 as x", "if(id % 5 = 0, null, 'a') as y")
    counts = Counter(fs.split(df)[1].collect())
    assert len(counts) == 4
    assert counts.total() == 200
    assert Counter(fs.split(df.repartition(3))[1].collect()) == counts


@pytest.mark.parametrize(
    "when",
    [
        "if(id = 999, date'9999-12-31', date_add(date'2020-01-01', int(id)))",
        "timestamp_micros(1700000000000000 + id)",
        "timestamp_ntz'2024-03-10 02:00:00' + id * interval 1 millisecond",
        "pow(2, id)",
    ],
    ids=["dates and a far one", "instants", "clock times", "skewed numbers"],
)
def test_parts_by_time_follow_one_another(spark, when):
    df = spark.range(1000).selectExpr("id", f"{when} as `at.time`")
    shares = (0.6, 0.2, 0.2) if "pow" not in when else (0.98, 0.01, 0.01)
    parts = [values(part) for part in fs.split(df, shares, time="at.time")]
    assert [len(part) for part in parts] == [1000 * share for share in shares]
    assert [each for part in parts for each in part] == list(range(1000))


def test_one_time_and_one_group_stay_together(spark):
    df = spark.range(100).selectExpr("id", "id div 7 as day", "if(id in (3, 99), -1, id) as who")
    assert values(fs.split(df, time="day")[1]) == list(range(77, 100))
    assert values(fs.split(df, time="id", group="who")[1]) == [3, *range(81, 100)]
    with pytest.raises(DataError, match="1 rows have no 'day'"):
        fs.split(df.selectExpr("nullif(id, 5) as day"), time="day")


def test_an_empty_table_has_empty_parts(spark):
    assert [part.count() for part in fs.split(spark.range(0))] == [0, 0]


def test_refusals(spark):
    df = spark.range(20_000)
    with pytest.raises(UsageError, match="add up to 1"):
        fs.split(df, [0.8, 0.3])
    with pytest.raises(UsageError, match="folds=k"):
        fs.split(df, 5)
    with pytest.raises(UsageError, match="Leave out stratify"):
        fs.split(df, time="id", stratify="id")
    with pytest.raises(UsageError, match="Did you mean 'id'"):
        fs.split(df, stratify="ID")
    with pytest.raises(DataError, match="too many to stratify"):
        fs.split(df, stratify="id")
