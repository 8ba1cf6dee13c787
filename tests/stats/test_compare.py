"""`fs.compare` and its job, which share this folder's rows."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import firesteel as fs
from firesteel.analyses.comparisons import categories
from firesteel.analyses.comparisons.plan import Plan
from firesteel.cli import main
from firesteel.errors import DataError, UsageError
from firesteel.kernels.statistics.moments import Moments
from firesteel.stats.counts import Counts
from firesteel.stats.question import Question
from firesteel.stats.samples import Sample

AUTO = Plan("auto", Question(), None, None, None, 0)
EVEN = np.linspace(-1, 1, 30)


def figures(result):
    return pytest.approx((result.metrics["statistic"], result.metrics["p_value"]), rel=1e-9)


@pytest.mark.parametrize(
    ("groups", "method", "words"),
    [
        ([EVEN, 3 * EVEN], "welch", "two groups"),
        ([EVEN, EVEN + 1, EVEN], "anova", "similar spreads"),
        ([EVEN, EVEN, 3 * EVEN], "welch", "unequal spreads"),
        ([EVEN, np.r_[EVEN, 50]], "mann-whitney", "skewness"),
        ([EVEN, EVEN, EVEN[:1]], "kruskal", "only one value"),
    ],
)
def test_the_choice_for_numbers(groups, method, words):
    sample = Sample("y", "g", list(range(len(groups))), list(map(Moments.of, groups)), 0)
    choice = AUTO.for_numbers(sample)
    assert choice.method == method
    assert words in choice.reason


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ([[30, 20], [25, 40]], "Chi-squared test"),
        ([[3, 1], [2, 40]], "Fisher's exact test"),
        ([[3, 1, 0], [2, 4, 1]], "Chi-squared test, simulated"),
    ],
)
def test_the_choice_for_categories(table, name):
    counts = Counts("v", "g", ["a", "b"], list("xyz"[: len(table[0])]), np.array(table), 0)
    assert categories.run_test(AUTO.for_categories(counts).method, counts, AUTO).method == name


def test_numbers_get_a_summary_and_corrected_pairs(df, samples):
    result, (a, b, c) = fs.compare(df, "y", "group", "anova"), samples("y", "group", *"abc")
    assert tuple(stats.f_oneway(a, b, c)) == figures(result)
    first = result.data.first()
    assert (first.group, first.rows) == ("a", len(a))
    assert (first.median, first.max) == pytest.approx((np.median(a), a.max()))
    tests = [stats.ttest_ind(*two, equal_var=False).pvalue for two in [(a, b), (a, c), (b, c)]]
    holm = sorted(multipletests(tests, method="holm")[1])
    assert [pair["p_value"] for pair in result.details["pairs"]] == pytest.approx(holm)


def test_zeros_and_ones_are_categories(df, rows):
    result = fs.compare(df, "arm", "group")
    assert tuple(stats.chi2_contingency(pd.crosstab(rows.group, rows.arm)))[:2] == figures(result)
    assert "Test used: Chi-squared test. 'arm' holds categories." in result.findings


def test_greater_means_greater_values_for_kolmogorov_smirnov_too(df, samples):
    result = fs.compare(df, "x", "bought", "ks", groups=["true", "false"], alternative="greater")
    assert tuple(stats.ks_2samp(*samples("x", "bought", True, False), "less")) == figures(result)
    assert result.metrics["p_value"] < 0.001


def test_pairs(df, rows):
    result = fs.compare(df, "x", paired_with="stars", mean=47)
    assert tuple(stats.ttest_rel(rows.x - 47, rows.stars)) == figures(result)
    assert result.details["test"]["name"] == "Paired t-test"


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({}, UsageError, "Say what to compare"),
        ({"by": "arm", "method": "anva"}, UsageError, "Did you mean 'anova'"),
        ({"by": "group", "alternative": "less"}, UsageError, "alternative has no meaning"),
        ({"by": "x"}, DataError, "too many to make groups"),
    ],
)
def test_refusals(df, options, error, words):
    with pytest.raises(error, match=words):
        fs.compare(df, "y", **options)


def test_the_job(spark, rows, samples, tmp_path):
    rows.to_parquet(tmp_path / "rows.parquet")
    options = ["--value", "y", "--by", "arm", "--out", str(tmp_path / "out")]
    assert main(["compare", str(tmp_path / "rows.parquet"), *options]) == 0
    metrics = json.loads((tmp_path / "out/summary.json").read_text())["metrics"]
    theirs = stats.ttest_ind(*samples("y", "arm", 0, 1), equal_var=False)
    assert (metrics["statistic"], metrics["p_value"]) == pytest.approx(tuple(theirs), rel=1e-9)
    assert "Distributions" in (tmp_path / "out/report.html").read_text()
