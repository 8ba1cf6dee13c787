"""The sizes, centers, inertia, silhouette and AIC of any number of clusterings, in two passes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from firesteel.analyses.clusters.points import Points
from firesteel.analyses.intervals import Z
from firesteel.kernels.examples import Matrix, dense, squared_norms
from firesteel.kernels.merging import summed
from firesteel.kernels.nearest import nearest

_ROUNDING = 1e-12  # of the rows' scatter, below which an inertia is nothing


class Totals(NamedTuple):
    """For each cluster: its rows, and the sums of its features and of their squares."""

    rows: np.ndarray
    sums: np.ndarray
    squares: np.ndarray

    @property
    def centers(self) -> np.ndarray:
        return self.sums / np.maximum(self.rows, 1)[:, None]

    @property
    def scatter(self) -> np.ndarray:
        """The squared distances from each cluster's center, feature by feature."""
        return np.maximum(self.squares - self.sums * self.centers, 0)

    def pooled(self) -> "Totals":
        return Totals(*(part.sum(axis=0, keepdims=True) for part in self))


class Cohesion(NamedTuple):
    totals: Totals  # of the features less `origin`
    origin: np.ndarray
    silhouette: float | None
    # Half the 95% interval of a mean over the rows, given the clusters.
    silhouette_margin: float
    distance_margin: float  # of the squared distance from a row to its center

    @property
    def rows(self) -> int:
        return int(self.totals.rows.sum())

    @property
    def clusters(self) -> int:
        return int(np.count_nonzero(self.totals.rows))

    @property
    def inertia(self) -> float:
        return float(self.totals.scatter.sum())

    @property
    def aic(self) -> float:
        """Of round Gaussians with one variance, each row being in one (Pelleg and Moore, 2000)."""
        spread, sizes = self.totals.pooled().scatter[0], self.totals.rows[self.totals.rows > 0]
        width = max(1, int(np.count_nonzero(spread > _ROUNDING * spread.sum())))
        inertia = max(self.inertia, _ROUNDING * spread.sum(), np.finfo(float).tiny)
        variance = inertia / (self.rows * width)
        misfit = self.rows * width * (np.log(2 * np.pi * variance) + 1)
        membership = -2 * sizes @ np.log(sizes / self.rows)
        return float(misfit + membership + 2 * len(sizes) * (width + 1))


def measure(points: Points, centers: Sequence[np.ndarray], origin: np.ndarray) -> list[Cohesion]:
    """`origin` is near the middle of the rows. Sums of squares lose their digits far from it."""
    moved = [each - origin for each in centers]

    def assigned(rows: Matrix) -> Iterator[tuple[Matrix, np.ndarray, np.ndarray]]:
        rows = shifted(rows, origin)
        return ((rows, *nearest(rows, each)) for each in moved)

    def all_totals(rows: Matrix) -> list[Totals]:
        pairs = zip(assigned(rows), moved, strict=True)
        return [totals(near, clusters, len(each)) for (near, clusters, _), each in pairs]

    found = points.reduce(all_totals, lambda left, right: list(map(summed, left, right)))

    def all_sums(rows: Matrix) -> np.ndarray:
        figures = (
            (silhouettes(near, clusters, whole), distances)
            for (near, clusters, distances), whole in zip(assigned(rows), found, strict=True)
        )
        return np.array([[(each.sum(), each @ each) for each in both] for both in figures])

    count = int(found[0].rows.sum())
    means, squares = np.moveaxis(points.reduce(all_sums), -1, 0) / count
    margins = Z * np.sqrt(np.maximum(squares - means**2, 0) / max(1, count - 1))
    return [
        Cohesion(whole, origin, mean if np.count_nonzero(whole.rows) > 1 else None, *margin)
        for whole, mean, margin in zip(found, means[:, 0].tolist(), margins.tolist(), strict=True)
    ]


def totals(points: Matrix, clusters: np.ndarray, k: int) -> Totals:
    n = len(clusters)
    members = csr_array((np.ones(n), (clusters, np.arange(n))), shape=(k, n))
    sums, squares = (dense(members @ values) for values in (points, points * points))
    return Totals(np.bincount(clusters, minlength=k), sums, squares)


def silhouettes(points: Matrix, clusters: np.ndarray, whole: Totals) -> np.ndarray:
    """Each row's silhouette under squared distance, which needs no pairs of rows.

    The mean of |x - y|² over the y of a cluster is |x - center|² plus the cluster's variance.
    """
    if np.count_nonzero(whole.rows) < 2:
        return np.zeros(len(clusters))
    mean_square = np.where(whole.rows, whole.squares.sum(axis=1), np.inf) / np.maximum(
        whole.rows, 1
    )
    distances = squared_norms(points)[:, None] - points @ (2 * whole.centers.T) + mean_square
    own, size = (np.arange(len(clusters)), clusters), whole.rows[clusters]
    within = np.maximum(distances[own], 0) * size / np.maximum(size - 1, 1)  # without itself
    distances[own] = np.inf
    other = distances.min(axis=1)
    larger = np.maximum(within, other)
    return np.where(size > 1, other - within, 0) / np.where(larger > 0, larger, 1)


def shifted(points: Matrix, origin: np.ndarray) -> Matrix:
    if not issparse(points):
        return points - origin
    return points - csr_array(np.ones((points.shape[0], 1))) @ csr_array(origin[None])
