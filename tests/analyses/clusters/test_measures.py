import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples

from firesteel.analyses.clusters.cohesion import Cohesion, silhouettes, totals
from firesteel.analyses.clusters.projection import principal_components
from firesteel.analyses.clusters.units import on_one_range

POINTS = np.repeat([[0, 0, 1], [2, 1, 0], [1, 3, 5]], 20, axis=0)
POINTS = POINTS + np.random.default_rng(0).normal(size=POINTS.shape)
LAYOUTS = pytest.mark.parametrize("layout", [np.asarray, csr_array])


@LAYOUTS
def test_silhouettes_agree_with_scikit_learn(layout):
    clusters = np.append(np.repeat([0, 1, 3], 20)[:-1], 4)  # one is empty, and one has a lone row
    found = silhouettes(layout(POINTS), clusters, totals(layout(POINTS), clusters, 5))
    assert found == pytest.approx(silhouette_samples(POINTS, clusters, metric="sqeuclidean"))


def test_aic_is_that_of_round_gaussians_and_ignores_constant_features():
    sizes = np.array([15, 25, 20])
    clusters = np.repeat(range(3), sizes)
    means = np.array([POINTS[clusters == each].mean(axis=0) for each in range(3)])[clusters]
    likelihood = stats.norm.logpdf(POINTS, means, (POINTS - means).std()).sum()
    likelihood += np.log(sizes[clusters] / 60).sum()
    padded = np.column_stack([POINTS, np.zeros(60)])
    found = Cohesion(totals(padded, clusters, 3), np.zeros(4), None, 0, 0)
    assert found.aic == pytest.approx(2 * (9 + 2 + 1) - 2 * likelihood)


@LAYOUTS
def test_principal_components_agree_with_scikit_learn(layout):
    places, shares = principal_components(layout(POINTS))
    reference = PCA(2).fit(POINTS)
    assert np.abs(places) == pytest.approx(np.abs(reference.transform(POINTS)))
    assert shares == pytest.approx(reference.explained_variance_ratio_)


@pytest.mark.parametrize(
    ("ranges", "shared"),
    [
        ([(0, 255)] * 6 + [(0, 3), (0, 240), (0, 0)], True),
        ([(0, 1)] * 8 + [(17, 90)], False),
        ([(0, 10)] * 4 + [(1000, 1010)] * 4, False),
        ([(0, 100)] * 2 + [(0, 1)] + [(0, 0)] * 6, False),
    ],
)
def test_one_range_is_one_that_most_columns_fill(ranges, shared):
    assert on_one_range(ranges) == shared
