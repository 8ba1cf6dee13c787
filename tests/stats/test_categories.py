import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats import proportion

import firesteel as fs
from firesteel.errors import DataError
from firesteel.stats.categories import chi_squared_outcome
from firesteel.stats.counts import Counts
from firesteel.stats.proportions import fisher_outcome
from firesteel.stats.question import Question


def counts(table):
    height, width = np.shape(table)
    return Counts("v", "g", list(range(height)), list(range(width)), np.array(table), 0)


@pytest.mark.parametrize("by", ["group", "arm"])
def test_independence(df, rows, agree, by):
    table = pd.crosstab(rows[by], rows.bought).to_numpy()
    ours = fs.stats.chi_squared(df, "bought", by)
    agree(ours, stats.chi2_contingency(table))
    assert ours.effect_size == pytest.approx(stats.contingency.association(table))
    assert ours.rows_left_out == rows[by].isna().sum()


def test_fit(df, rows, agree):
    seen = np.r_[rows.group.value_counts().sort_index(), 0]
    ours = fs.stats.goodness_of_fit(df, "group", {"a": 50, "b": 30, "c": 19.9, "d": 0.1})
    agree(ours, stats.chisquare(seen, seen.sum() * np.array([0.5, 0.3, 0.199, 0.001])))
    with pytest.raises(DataError, match="holds 'c', which expected lacks"):
        fs.stats.goodness_of_fit(df, "group", {"a": 1, "b": 1})


def test_proportions(df, rows, agree):
    hits, sizes = rows.groupby("arm").bought.agg(["sum", "size"]).to_numpy().T
    interval = proportion.confint_proportions_2indep(hits[0], sizes[0], hits[1], sizes[1])
    ours = fs.stats.proportion_test(df, "bought", "arm")
    agree(ours, proportion.proportions_ztest(hits, sizes), interval)
    hits, size = (rows.group == "b").sum(), rows.group.count()
    ours = fs.stats.proportion_test(df, "group", proportion=0.25, positive="b")
    interval = proportion.proportion_confint(hits, size, method="wilson")
    agree(ours, proportion.proportions_ztest(hits, size, 0.25, prop_var=0.25), interval)


@pytest.mark.parametrize("side", ["two-sided", "less", "greater"])
@pytest.mark.parametrize("table", [[[8, 2], [1, 5]], [[4, 0], [3, 6]], [[900, 1100], [1000, 950]]])
def test_fisher(agree, table, side):
    ours = fisher_outcome(counts(table), Question(side), positive=0)
    agree(ours, stats.fisher_exact(table, side))
    interval = stats.contingency.odds_ratio(table).confidence_interval(alternative=side)
    assert ours.interval == pytest.approx(tuple(interval), rel=1e-8)


def test_a_simulated_p_value_is_the_exact_one():
    ours = chi_squared_outcome(counts([[1, 3], [3, 1]]), Question(), replicates=20_001)
    assert ours.p_value == pytest.approx(34 / 70, abs=0.015)  # Fisher's tea tasting


@pytest.mark.parametrize("scale", [10, 10**4, 10**8])
def test_the_interval_closes_on_the_association(scale):
    ours = chi_squared_outcome(counts(scale * np.array([[30, 10], [10, 30]])), Question())
    margin = 1.96 / (80 * scale) ** 0.5  # with one degree of freedom, √χ² is normal
    assert np.subtract(ours.interval, 0.5) == pytest.approx([-margin, margin], rel=0.01)


def test_a_figure_above_its_interval_says_why(df):
    result = fs.stats.chi_squared(df.selectExpr("round(x * 4) AS x", "arm"), "x", "arm")
    assert result.estimate > result.interval.high
    assert "95% interval, less what chance adds" in result.sentence
