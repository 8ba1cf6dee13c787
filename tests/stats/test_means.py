import numpy as np
import pytest
from scipy import stats
from statsmodels.stats import oneway, weightstats

import firesteel as fs
from firesteel.errors import DataError, UsageError


@pytest.mark.parametrize(("equal_var", "side"), [(False, "two-sided"), (True, "less")])
def test_two_samples(df, samples, agree, equal_var, side):
    b, a = samples("y", "group", "b", "a")
    ours = fs.stats.t_test(
        df, "y", "group", groups=["b", "a"], equal_var=equal_var, alternative=side
    )
    theirs = stats.ttest_ind(b, a, equal_var=equal_var, alternative=side)
    agree(ours, theirs, theirs.confidence_interval())
    assert ours.degrees_of_freedom == pytest.approx(theirs.df)
    assert (ours.rows_used, ours.rows_left_out) == (len(a) + len(b), 900 - len(a) - len(b))
    student = stats.ttest_ind(b, a).statistic
    assert ours.effect_size == pytest.approx(student * (1 / len(a) + 1 / len(b)) ** 0.5)


def test_one_sample_and_pairs(df, rows, agree):
    both = rows.dropna(subset="y")
    theirs = stats.ttest_1samp(both.y, 5.5, alternative="greater")
    ours = fs.stats.t_test(df, "y", mean=5.5, alternative="greater", confidence=0.9)
    agree(ours, theirs, theirs.confidence_interval(0.9))
    theirs = stats.ttest_rel(both.x - 44, both.y)
    agree(fs.stats.paired_t_test(df, "x", "y", mean=44), theirs)


def test_z(df, rows, samples, agree):
    a, b = samples("y", "arm", 0, 1)
    agree(fs.stats.z_test(df, "y", "arm", mean=0.1), weightstats.ztest(a, b, 0.1, usevar="unequal"))
    z = (rows.x.mean() - 50) / (5 / 30)
    agree(fs.stats.z_test(df, "x", mean=50, sigma=5), (z, 2 * stats.norm.sf(abs(z))))


def test_anova(df, samples, agree):
    groups = samples("y", "group", *"abc")
    ours, theirs = fs.stats.anova(df, value="y", by="group"), stats.f_oneway(*groups)
    agree(ours, theirs)
    shifts = oneway.confint_noncentrality(theirs.statistic, ours.degrees_of_freedom)
    assert ours.interval == pytest.approx(shifts / (shifts + ours.rows_used), abs=1e-6)
    welch = oneway.anova_oneway(groups, use_var="unequal")
    agree(fs.stats.anova(df, "y", "group", equal_var=False), welch)


def test_null_nan_and_blank_are_left_out_and_names_are_literal(spark):
    values = [
        (5.0, "a"),
        (-1.0, "a"),
        (np.nan, "a"),
        (None, "b"),
        (1.0, "b"),
        (3.0, "b"),
        (9.0, " "),
    ]
    df = spark.createDataFrame(values, ["temp.max", "the `site`"])
    result = fs.stats.t_test(df, "temp.max", "the `site`")
    assert (result.estimate, result.rows_used, result.rows_left_out) == (0, 4, 3)
    assert result.sentence.startswith("There is no clear evidence that the mean of 'temp.max'")


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"value": "yy"}, UsageError, "Did you mean 'y'"),
        ({"value": "group"}, UsageError, "holds string, where numbers are needed"),
        ({"value": "y", "alternative": "larger"}, UsageError, "no alternative 'larger'"),
        ({"value": "y", "confidence": 95}, UsageError, "between 0 and 1"),
        ({"value": "y", "equal_var": True}, UsageError, "is for two groups"),
        ({"value": "y", "by": "group"}, DataError, "has 3: 'a', 'b', 'c'"),
        ({"value": "y", "by": "group", "groups": ["a", "B"]}, DataError, "Did you mean 'b'"),
    ],
)
def test_refusals(df, options, error, words):
    with pytest.raises(error, match=words):
        fs.stats.t_test(df, **options)


@pytest.mark.parametrize(
    ("value", "words"),
    [("0.1d", "every 'v' is 0.1"), ("double('inf')", "infinite"), ("null", "No row has a value")],
)
def test_values_that_cannot_be_tested(spark, value, words):
    with pytest.raises(DataError, match=words):
        fs.stats.t_test(spark.range(0, 7, 1, 2).selectExpr(f"{value} as v"), "v")


def test_what_is_not_a_spark_table_or_a_name_is_explained(df, rows):
    with pytest.raises(UsageError, match="takes a Spark DataFrame"):
        fs.stats.t_test(rows, "y")
    with pytest.raises(UsageError, match="Give one name"):
        fs.stats.t_test(df, "y", by=["arm"])
