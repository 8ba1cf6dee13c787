import numpy as np
from numpy.testing import assert_allclose
from scipy.linalg import eigvalsh

from firesteel.kernels.curvature import Measuring, curvature


def test_a_sample_keeps_the_curvature_along_rare_features():
    random = np.random.default_rng(0)
    rows = random.normal(size=(60_000, 6)) + random.normal(size=(60_000, 1))
    rows[:, 0] = 0
    rows[random.choice(60_000, 3), 0] = 1
    bends, centers, factors = random.random(60_000), rows.mean(axis=0), 1 / rows.std(axis=0)
    scaled = np.column_stack([(rows - centers) * factors, np.ones(60_000)])
    exact = scaled.T * bends @ scaled

    whole, sampled = (curvature(rows, bends, Measuring(centers, factors, s)) for s in (1, 0.05))

    assert_allclose(eigvalsh(whole, exact), 1, atol=1e-4)
    assert_allclose(eigvalsh(sampled, exact), 1, atol=0.15)
