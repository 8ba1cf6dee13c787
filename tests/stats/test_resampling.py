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
