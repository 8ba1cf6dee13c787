import numpy as np
import pytest
from scipy import stats

import firesteel as fs
from firesteel.errors import DataError, UsageError
from firesteel.kernels.power_law import fit_power_law

LAWS = {
    "normal": stats.norm(3, 2),
    "exponential": stats.expon(scale=4),
    "poisson": stats.poisson(6),
    "binomial": stats.binom(12, 0.3),
    "zipf": stats.zipf(2.2),
}


@pytest.fixture(scope="module")
def drawn():
    return {name: law.rvs(2000, random_state=3) for name, law in LAWS.items()}


@pytest.fixture(scope="module")
def draws(frame, drawn):
    return frame(drawn)


def test_normal(draws, drawn):
    ours, x = fs.stats.fit_distribution(draws, "normal"), drawn["normal"]
    law = stats.norm(*stats.norm.fit(x))
    assert ours.parameters == pytest.approx({"mean": law.mean(), "sd": law.std()}, rel=1e-9)
    assert ours.log_likelihood == pytest.approx(law.logpdf(x).sum(), rel=1e-9)
    assert ours.effect_size == pytest.approx(stats.kstest(x, law.cdf).statistic, rel=1e-9)
    bins = ours.degrees_of_freedom + 3
    theirs = stats.chisquare(np.histogram(law.cdf(x), bins, (0, 1))[0], ddof=2)
    assert (ours.statistic, ours.p_value) == pytest.approx(tuple(theirs), rel=1e-9)


@pytest.mark.parametrize(
    ("family", "options", "parameter"),
    [
        pytest.param("exponential", {}, lambda mean: 1 / mean, marks=pytest.mark.slow),
        pytest.param("poisson", {}, lambda mean: mean, marks=pytest.mark.slow),
        ("binomial", {"trials": 12}, lambda mean: mean / 12),
    ],
)
def test_the_true_family_fits(draws, drawn, family, options, parameter):
    ours = fs.stats.fit_distribution(draws, family, family, **options)
    assert ours.estimate == pytest.approx(parameter(drawn[family].mean()), rel=1e-9)
    assert ours.interval.low < parameter(LAWS[family].mean()) < ours.interval.high
    assert ours.p_value > 0.01
    assert ours.effect_size < 0.03


def test_a_wrong_family_is_rejected_or_refused(draws):
    assert fs.stats.fit_distribution(draws, "binomial", "poisson").p_value < 1e-6
    with pytest.raises(DataError, match="holds fractions"):
        fs.stats.fit_distribution(draws, "exponential", "poisson")
    with pytest.raises(UsageError, match="trials is None"):
        fs.stats.fit_distribution(draws, "binomial", "binomial")


def test_a_power_law_is_the_one_that_all_the_values_give(draws, drawn):
    ours = fs.stats.fit_distribution(draws, "zipf", "power-law", x_min=2)
    whole = fit_power_law(*np.unique(drawn["zipf"], return_counts=True), x_min=2)
    found = ours.estimate, ours.effect_size, ours.log_likelihood, ours.rows_used
    assert found == pytest.approx((whole.alpha, whole.distance, whole.log_likelihood, whole.tail))
    assert ours.p_value > 0.01


@pytest.mark.slow
def test_the_start_of_a_tail_is_found_among_many_values(spark):
    u = "(pmod(xxhash64(id), 1000000007) + 1) / 1000000008d"
    df = spark.range(0, 200_000, 1, 4).selectExpr(f"20 * pow({u}, if(id % 2 = 0, 1, -1/1.5)) as x")
    ours, x = fs.stats.fit_distribution(df, "x", "power-law"), df.toPandas().x
    start = ours.parameters["x_min"]
    assert start > 19.5
    assert ours.effect_size < 1.1 * fit_power_law(*np.unique(x, return_counts=True)).distance
    shape, _, _ = stats.pareto.fit(x[x >= start], floc=0, fscale=start)
    assert ours.estimate == pytest.approx(shape + 1, rel=1e-9)
    assert ours.p_value > 0.01
