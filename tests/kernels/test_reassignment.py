from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from firesteel.kernels.examples import Examples
from firesteel.kernels.merging import summed
from firesteel.kernels.reassignment import Centers, moves


@pytest.mark.parametrize("k", [1, 3, 17, 40])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e4, 1), (0, 1e-25), (0, 1e30)])
def test_changes_add_up_to_the_sums_of_the_nearest_rows(k, offset, scale):
    random = np.random.default_rng(k)
    rows = random.normal(size=(300, 30)) * (random.random((300, 30)) < 0.2) * scale
    rows[:, 0] += offset  # in float32, this drowns every other column
    block = Examples(csr_array(rows), None, random.uniform(0, 2, 300))
    sums, clusters = [], None

    for _ in range(3):
        centers = rows[random.choice(300, k)] + random.normal(size=(k, 30)) * scale / 4
        found = moves(block, Centers(centers), clusters)
        [clusters] = found.clusters
        sums.append(found.change)

        assert_array_equal(clusters, cdist(rows, centers).argmin(axis=1))
        expected = (np.eye(k)[clusters].T * block.weights) @ rows
        assert_allclose(reduce(summed, sums).toarray(), expected, atol=1e-8 * scale)
