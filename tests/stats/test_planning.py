import math

import pytest
from statsmodels.stats import power as reference
from statsmodels.stats.multitest import multipletests

import firesteel as fs
from firesteel.errors import UsageError


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"ratio": 2}, lambda: reference.TTestIndPower().power(0.3, 40, 0.05, 2)),
        (
            {"test": "paired", "alternative": "greater"},
            lambda: reference.TTestPower().power(0.3, 40, 0.05, alternative="larger"),
        ),
        ({"test": "proportions"}, lambda: reference.NormalIndPower().power(0.3, 40, 0.05)),
        ({"test": "anova", "k": 3}, lambda: reference.FTestAnovaPower().power(0.3, 120, 0.05, 3)),
        (
            {"test": "chi-squared", "k": 3, "alpha": 0.01},
            lambda: reference.GofChisquarePower().power(0.3, 40, 0.01, 4),
        ),
    ],
)
def test_power(options, expected):
    assert fs.stats.power(0.3, 40, **options) == pytest.approx(expected(), rel=1e-9)


@pytest.mark.parametrize("effect", [0.001, 0.5, 2])
def test_sample_size_is_the_least_that_suffices(effect):
    n = fs.stats.sample_size(effect)
    assert fs.stats.power(effect, n - 1) < 0.8 <= fs.stats.power(effect, n)
    assert n == pytest.approx(math.ceil(reference.tt_ind_solve_power(effect, None, 0.05, 0.8)))


def test_a_large_effect_is_sure_to_be_found():
    assert [fs.stats.power(1, n) for n in (10**3, 10**6, 10**12)] == pytest.approx([1, 1, 1])


def test_refusals():
    with pytest.raises(UsageError, match="No sample size"):
        fs.stats.sample_size(0.5, alternative="less")
    with pytest.raises(UsageError, match="ratio has no meaning"):
        fs.stats.power(0.5, 10, "paired", ratio=2)
    with pytest.raises(UsageError, match="not a p-value"):
        fs.stats.adjust_p_values([0.1, 3])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("holm", "holm"),
        ("bonferroni", "bonferroni"),
        ("benjamini-hochberg", "fdr_bh"),
        ("benjamini-yekutieli", "fdr_by"),
    ],
)
def test_corrections_skip_tests_that_were_not_made(ours, theirs):
    p_values = [0.04, 0.001, 0.9, 0.04, 0.012, 0.3]
    expected = multipletests(p_values, method=theirs)[1]
    assert fs.stats.adjust_p_values([None, *p_values], ours) == pytest.approx([None, *expected])
