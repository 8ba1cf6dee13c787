import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from firesteel.analyses.ratings import scoring
from firesteel.analyses.ratings.factors import Constants


@given(st.integers(0, 1000), st.integers(1, 12))
def test_ndcg_agrees_with_scikit_learn(seed, top):
    relevant = np.random.default_rng(seed).random((6, 9)) < 0.3
    relevant[:, -1] = True
    owners, places = np.nonzero(relevant)
    ndcg, recall = scoring.gains(owners, np.where(places < top, places + 1, 0), top)
    assert ndcg.mean() == pytest.approx(ndcg_score(relevant, np.tile(-np.arange(9), (6, 1)), k=top))
    assert recall == pytest.approx(relevant[:, :top].sum(axis=1) / relevant.sum(axis=1))


def test_intervals_agree_with_standard_errors_clustered_by_user():
    random = np.random.default_rng(0)
    owners = np.repeat(range(30), random.integers(1, 20, 30))
    ratings = random.normal(size=len(owners)) * random.uniform(0.2, 3, 30)[owners]
    zeros = np.zeros(len(owners), int)
    outcomes = scoring.Outcomes(owners, ratings, zeros, zeros, zeros == 0, zeros > 0, zeros, zeros)

    found = scoring.metrics(scoring.totals(outcomes, Constants(30, 0, (-9, 9)), 10), explicit=True)

    for name, losses, power in (("mae", np.abs(ratings), 1), ("rmse", ratings**2, 0.5)):
        reference = sm.OLS(losses, zeros + 1).fit(cov_type="cluster", cov_kwds={"groups": owners})
        ends = [found[f"{name}_low"], found[f"{name}_high"]]
        assert ends == pytest.approx(reference.conf_int()[0] ** power, rel=1e-4)
    assert found["ndcg"] is found["ndcg_low"] is None
