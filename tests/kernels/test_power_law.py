import igraph
import numpy as np
import pytest
from scipy import stats

from firesteel.kernels.power_law import fit_power_law


def fitted(sample, **options):
    return fit_power_law(*np.unique(sample, return_counts=True), **options)


@pytest.mark.parametrize("method", ["discrete", "continuous"])
def test_a_given_tail_has_the_exponent_that_igraph_finds(method):
    law = stats.zipf(2.3) if method == "discrete" else stats.pareto(1.3)
    sample = law.rvs(5000, random_state=1)
    ours = fitted(sample, x_min=3)
    theirs = igraph.power_law_fit(sample.tolist(), xmin=3, method=method, p_precision=0.5)
    assert ours.discrete == (method == "discrete")
    assert ours.alpha == pytest.approx(theirs.alpha, abs=1e-4)
    assert ours.log_likelihood == pytest.approx(theirs.L, rel=1e-7)
    assert ours.standard_error == pytest.approx((ours.alpha - 1) / ours.tail**0.5, rel=0.02)


def test_the_search_finds_where_a_tail_leaves_its_body():
    random = np.random.default_rng(0)
    sample = np.r_[random.uniform(-1, 20, 8000), 20 * stats.pareto(1.5).rvs(8000, random)]
    law = fitted(sample)
    assert 19 < law.x_min < 30
    assert law.alpha == pytest.approx(2.5, abs=3 * law.standard_error)
    tail = stats.kstest(sample[sample >= law.x_min], stats.pareto(law.alpha - 1, 0, law.x_min).cdf)
    assert law.distance == pytest.approx(tail.statistic)


def test_the_discrete_distance_is_the_largest_gap_at_any_whole_number():
    sample = stats.zipf(1.9).rvs(300, random_state=2)
    law, grid = fitted(sample, x_min=1), np.arange(1, sample.max() + 1)
    gaps = stats.ecdf(sample).cdf.evaluate(grid) - stats.zipf(law.alpha).pmf(grid).cumsum()
    assert law.distance == pytest.approx(np.abs(gaps).max())


@pytest.mark.parametrize("sample", [[], [4, 4], [0, -1, 3]])
def test_fewer_than_two_positive_values_have_no_fit(sample):
    assert fitted(sample) is None


def test_a_steep_tail_far_from_zero_stays_finite():
    assert np.isfinite(fit_power_law([10**6, 10**6 + 1], [10**6, 1])).all()
