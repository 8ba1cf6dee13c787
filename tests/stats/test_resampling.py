import numpy as np
import pytest
from scipy import stats

import firesteel as fs

pytestmark = pytest.mark.usefixtures("several_ranges")


def test_permutations_agree_with_students_test(df, samples):
    ours = fs.stats.permutation_test(df, "y", "arm", replicates=40_000, alternative="greater")
    theirs = stats.ttest_ind(*samples("y", "arm", 0, 1), alternative="greater")
    assert 0.02 < theirs.pvalue < 0.98
    assert ours.p_value == pytest.approx(theirs.pvalue, abs=0.01)


@pytest.mark.parametrize("statistic", [np.mean, np.median])
def test_bootstrap_of_a_difference(df, samples, statistic):
    def difference(a, b, axis=-1):
        return statistic(a, axis=axis) - statistic(b, axis=axis)

    data = samples("y", "arm", 0, 1)
    ours = fs.stats.bootstrap(df, "y", "arm", statistic=statistic.__name__, replicates=9999)
    theirs = stats.bootstrap(data, difference, method="percentile", random_state=0)
    assert ours.estimate == pytest.approx(difference(*data), rel=1e-9)
    assert ours.standard_error == pytest.approx(theirs.standard_error, rel=0.04)
    assert ours.interval == pytest.approx(theirs.confidence_interval, abs=0.2 * ours.standard_error)


def test_a_bootstrap_of_means_agrees_with_welchs_test(df):
    asked = {"alternative": "greater"}
    ours = fs.stats.bootstrap(df, "y", "arm", null=-0.1, replicates=9999, **asked)
    welch = fs.stats.t_test(df, "y", "arm", mean=-0.1, **asked)
    assert 0.02 < welch.p_value < 0.98
    assert ours.p_value == pytest.approx(welch.p_value, abs=0.02)
    assert ours.effect_size == pytest.approx(welch.effect_size, rel=1e-9)


def test_a_bootstrap_tests_one_median_against_a_value(df, rows):
    ours = fs.stats.bootstrap(df, "x", statistic="median", null=60, replicates=999)
    assert ours.p_value == 2 / 1000
    assert ours.effect_size == pytest.approx((rows.x.median() - 60) / rows.x.std())
    assert ours.sentence.startswith("There is evidence that the median of 'x' is below 60")


def test_a_bootstrap_of_a_few_rows_claims_nothing(frame):
    ours = fs.stats.bootstrap(frame({"v": [1, 2, 3, 5], "g": list("aabb")}), "v", "g")
    assert (ours.p_value, ours.estimate) == (None, -2.5)
    assert ours.sentence.startswith("The data cannot tell")
    assert "is -2.5" in ours.sentence
