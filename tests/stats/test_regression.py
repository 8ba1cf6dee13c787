import numpy as np
import pytest
import statsmodels.formula.api as smf
from pyspark.ml.feature import VectorAssembler
from scipy import stats

import firesteel as fs
from firesteel.errors import DataError


def same_coefficients(ours, theirs):
    found = [(*one[:4], *one.interval) for one in ours.coefficients.values()]
    columns = theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()
    np.testing.assert_allclose(found, np.column_stack(columns), rtol=1e-9)
    assert ours.rows_used == theirs.nobs
    assert ours.log_likelihood == pytest.approx(theirs.llf, rel=1e-9)


def test_least_squares_with_categories_and_gaps(df, rows, agree):
    ours = fs.stats.least_squares(df, "y", ["group", "x", "arm"])
    theirs = smf.ols("y ~ group + x + arm", rows).fit()
    assert list(ours.coefficients) == ["(intercept)", "group[b]", "group[c]", "x", "arm"]
    same_coefficients(ours, theirs)
    agree(ours, (theirs.fvalue, theirs.f_pvalue))
    assert (ours.r2, ours.adjusted_r2) == pytest.approx((theirs.rsquared, theirs.rsquared_adj))
    assert ours.interval.low < ours.r2 < ours.interval.high
    assert "group[c]" in str(ours)


def test_vectors_without_an_intercept(df, rows):
    vectors = VectorAssembler(inputCols=["x", "arm"], outputCol="v").transform(df).select("v", "y")
    ours = fs.stats.least_squares(vectors, "y", intercept=False)
    theirs = smf.ols("y ~ x + arm - 1", rows).fit()
    same_coefficients(ours, theirs)
    assert (ours.statistic, ours.adjusted_r2) == pytest.approx((theirs.fvalue, theirs.rsquared_adj))


def test_a_redundant_term_is_named(df):
    with pytest.raises(DataError, match="The term 'sum' is constant, or follows"):
        fs.stats.least_squares(df.selectExpr("y", "x", "arm", "0.1 * x + arm as sum"), "y")


def test_logistic_regression(df, rows, agree):
    ours = fs.stats.logistic_regression(df, "bought", ["group", "x", "y"])
    theirs = smf.logit("bought ~ group + x + y", rows.astype({"bought": int})).fit(disp=0)
    same_coefficients(ours, theirs)
    assert (ours.statistic, ours.r2) == pytest.approx((theirs.llr, theirs.prsquared), rel=1e-7)


@pytest.mark.parametrize("feature", ["x", "if(x > 58, 1, 0)"])
def test_separation_is_refused(df, feature):
    with pytest.raises(DataError, match="separate the values of 'high' perfectly"):
        fs.stats.logistic_regression(df.selectExpr("x > 50 as high", feature), "high")


def test_correlation_skips_nulls(spark):
    values = [(1, 10, 1), (2, 20, 1), (3, 30, 1), (4, None, 1)]
    df = spark.createDataFrame(values, ["x", "y", "c"])
    found = fs.stats.covariance(df, "x", "y")
    assert (found.r, found.estimate, found.rows_used) == pytest.approx((1, 10, 3))
    constant = fs.stats.correlation(df, "x", "c")
    assert (constant.r, constant.p_value, constant.covariance) == (None, None, 0)
    assert "cannot tell" in constant.sentence


def test_correlations(df, rows, agree):
    both = rows.dropna(subset="y")
    theirs = stats.pearsonr(both.x, both.y, alternative="greater")
    ours = fs.stats.correlation(df, "x", "y", alternative="greater")
    agree(ours, theirs, theirs.confidence_interval())
    ranks = fs.stats.correlation(df.selectExpr("round(x) as x", "y"), "y", "x", "spearman")
    agree(ranks, stats.spearmanr(both.y, both.x.round()))
    assert ranks.rows_left_out == 900 - len(both)
