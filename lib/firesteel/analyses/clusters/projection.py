"""A small random sample of the rows, on its first two principal components."""

import zlib
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import issparse

from firesteel.analyses.clusters.cohesion import shifted
from firesteel.analyses.clusters.points import Points
from firesteel.analyses.details.cluster import Projection
from firesteel.kernels.examples import Matrix, dense, stacked
from firesteel.kernels.nearest import nearest

_MOST_ROWS = 600
_MOST_VALUES = 1 << 20  # in the sample, which wide rows make smaller


class _Sample(NamedTuple):
    rows: Matrix
    priorities: np.ndarray

    def top(self) -> "_Sample":
        size = min(_MOST_ROWS, max(3, _MOST_VALUES * len(self.priorities) // (self.rows.size + 1)))
        kept = np.argsort(self.priorities)[:size]
        return _Sample(self.rows[kept], self.priorities[kept])


def project(points: Points, centers: np.ndarray, origin: np.ndarray, seed: int) -> Projection:
    rows = shifted(points.reduce(partial(_sample, seed), _merged).rows, origin)
    places, shares = principal_components(rows)
    clusters, _ = nearest(rows, centers - origin)
    rounded = ([float(f"{value:.4g}") for value in place] for place in places)
    return Projection(
        points=[(x, y, int(cluster)) for (x, y), cluster in zip(rounded, clusters, strict=True)],
        explained=shares.tolist(),
    )


def principal_components(rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Two or more rows on two axes, and each axis's share of their variance.

    The rows' products with one another are few, however many features there are.
    """
    products = dense(rows @ rows.T)
    means = products.mean(axis=0)
    products += means.mean() - means - means[:, None]
    variances, axes = eigh(products, subset_by_index=(len(means) - 2, len(means) - 1))
    variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1]
    return axes * np.sqrt(variances), variances / max(np.trace(products), np.finfo(float).tiny)


def _sample(seed: int, rows: Matrix) -> _Sample:
    """Each chunk of rows seeds its own draws, since it does not know its place among the rest."""
    checksum = zlib.crc32(np.ascontiguousarray(rows.data if issparse(rows) else rows).data)
    random = np.random.default_rng([seed % 2**64, checksum])
    return _Sample(rows, random.random(int(rows.shape[0]))).top()


def _merged(left: _Sample, right: _Sample) -> _Sample:
    priorities = np.append(left.priorities, right.priorities)
    return _Sample(stacked([left.rows, right.rows]), priorities).top()
