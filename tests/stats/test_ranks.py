import numpy as np
import pytest
from scipy import stats

import firesteel as fs
from firesteel.errors import DataError
from firesteel.kernels.significance import ks_two_sample
from firesteel.stats.question import Question
from firesteel.stats.ranking import Ranking, ranked
from firesteel.stats.ranks import mann_whitney_outcome
from firesteel.stats.samples import select
from firesteel.stats.shapes import ks_outcome

SIDES = ("two-sided", "less", "greater")

pytestmark = pytest.mark.usefixtures("several_ranges")


def test_two_groups_across_ranges(df, samples, agree):
    a, b = samples("y", "group", "a", "b")
    with ranked(select(df, "y", "group", ["a", "b"])) as ranking:
        assert ranking.ranges.getNumPartitions() == 3
        for side in SIDES:
            agree(ks_outcome(ranking, Question(side)), stats.ks_2samp(a, b, side))
        ours = mann_whitney_outcome(ranking, Question())
        agree(ours, stats.mannwhitneyu(a, b))
        assert ours.interval.low < ours.estimate < ours.interval.high
        assert (ours.interval.high < 0.5) == ours.significant
        shares = [0, 0.123, 0.5, 1]
        expected = [np.quantile(a, shares), np.quantile(b, shares)]
        np.testing.assert_allclose(ranking.quantiles(shares), expected, rtol=1e-12)


def test_ties(df, samples, agree):
    ours = fs.stats.mann_whitney(df, "stars", "arm", alternative="greater")
    agree(ours, stats.mannwhitneyu(*samples("stars", "arm", 0, 1), alternative="greater"))
    theirs = stats.kruskal(*samples("stars", "group", *"abc"))
    agree(fs.stats.kruskal_wallis(df, "stars", "group"), theirs)


def test_small_samples_are_exact(frame, agree):
    a, b = [1.5, 2.5, 7.0, 4.0], [3.0, 5.0, 6.0, 8.0, 9.0, 9.5]
    df = frame({"y": a + b, "g": [0] * 4 + [1] * 6})
    agree(fs.stats.mann_whitney(df, "y", "g"), stats.mannwhitneyu(a, b))
    theirs = stats.permutation_test(
        (a, b), lambda a, b: np.mean(a) - np.mean(b), alternative="less"
    )
    ours = fs.stats.permutation_test(df, "y", "g", alternative="less")
    agree(ours, (theirs.statistic, theirs.pvalue))


def test_against_a_distribution(df, rows, agree):
    law = stats.norm(50, 5.2)
    agree(fs.stats.ks_test(df, "x", distribution=law), stats.ks_1samp(rows.x, law.cdf))
    ours = fs.stats.ks_test(df, "stars", distribution=stats.gamma(3), alternative="less")
    agree(ours, stats.ks_1samp(rows.stars, stats.gamma(3).cdf, alternative="less"))


def test_shapiro_wilk_states_its_sample(spark, df, rows, agree, monkeypatch):
    agree(fs.stats.shapiro_wilk(df, "x"), stats.shapiro(rows.x))
    monkeypatch.undo()
    large = fs.stats.shapiro_wilk(spark.range(0, 6000, 1, 2), "id")
    assert (large.rows_used, large.rows_left_out, large.significant) == (5000, 1000, True)
    assert "a random 5,000 of its 6,000 rows" in large.sentence


def test_a_refusal_leaves_nothing_cached(spark, df):
    before = set(spark.sparkContext._jsc.getPersistentRDDs())
    with pytest.raises(DataError, match="'v' holds infinite values"):
        fs.stats.mann_whitney(df.selectExpr("double('inf') as v", "arm"), "v", "arm")
    assert set(spark.sparkContext._jsc.getPersistentRDDs()) <= before


def test_an_input_that_changes_is_refused(df):
    with ranked(select(df, "y")) as before, ranked(select(df, "x")) as after:
        mismatched = Ranking(before.sample, after.ranges)
        with pytest.raises(DataError, match="got other rows"):
            mismatched.quantiles([0.5])


@pytest.mark.slow
@pytest.mark.parametrize("partitions", [1, 13])
def test_many_rows_under_any_partitioning(spark, agree, monkeypatch, partitions):
    monkeypatch.undo()
    y = "hash(id) % 100000 + 400 * (id % 3) as y"
    df = spark.range(0, 300_000, 1, partitions).selectExpr(y, "id % 3 = 0 as g")
    table = df.toPandas()
    a, b = table.y[~table.g], table.y[table.g]
    agree(fs.stats.mann_whitney(df, "y", "g"), stats.mannwhitneyu(a, b))
    for side in SIDES:
        agree(fs.stats.ks_test(df, "y", "g", alternative=side), stats.ks_2samp(a, b, side))


@pytest.mark.filterwarnings("error")
def test_samples_that_interleave_raise_no_warning():
    assert ks_two_sample([1, 0] * 30, [0, 1] * 30).p_value == pytest.approx(1)
