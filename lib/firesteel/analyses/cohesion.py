"""The sizes, centers, inertia and silhouette of any number of clusterings, in two passes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from scipy.sparse import csr_array, issparse

from firesteel.analyses.features.encoding import FEATURES
from firesteel.engine.passes import fold
from firesteel.engine.vectors import to_matrix, vector_parts
from firesteel.kernels.examples import Matrix, dense
from firesteel.kernels.merging import summed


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

    @property
    def clusters(self) -> int:
        return int(np.count_nonzero(self.totals.rows))

    @property
    def inertia(self) -> float:
        return float(self.totals.scatter.sum())


def measure(
    encoded: DataFrame, models: Sequence[Any], ks: Sequence[int], origin: np.ndarray
) -> list[Cohesion]:
    """`origin` is near the middle of the rows. Sums of squares lose their digits far from it."""
    names = [f"clustering{place}" for place in range(len(models))]
    for name, model in zip(names, models, strict=True):
        encoded = model.transform(encoded).withColumnRenamed("prediction", name)
    rows = encoded.select(*vector_parts(encoded, FEATURES), *names)

    def all_totals(table: pa.Table) -> list[Totals]:
        points = _shifted(to_matrix(table, FEATURES), origin)
        return [
            totals(points, table[name].to_numpy(), k) for name, k in zip(names, ks, strict=True)
        ]

    found = fold(rows, all_totals, lambda left, right: list(map(summed, left, right)))

    def all_silhouettes(table: pa.Table) -> np.ndarray:
        points = _shifted(to_matrix(table, FEATURES), origin)
        pairs = zip(names, found, strict=True)
        return np.array([silhouettes(points, table[n].to_numpy(), t).sum() for n, t in pairs])

    means = fold(rows, all_silhouettes) / found[0].rows.sum()
    return [
        Cohesion(each, origin, mean if np.count_nonzero(each.rows) > 1 else None)
        for each, mean in zip(found, means.tolist(), strict=True)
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
    distances = (points * points).sum(axis=1)[:, None] - 2 * points @ whole.centers.T + mean_square
    own, size = (np.arange(len(clusters)), clusters), whole.rows[clusters]
    within = np.maximum(distances[own], 0) * size / np.maximum(size - 1, 1)  # without itself
    distances[own] = np.inf
    nearest = distances.min(axis=1)
    larger = np.maximum(within, nearest)
    return np.where(size > 1, nearest - within, 0) / np.where(larger > 0, larger, 1)


def _shifted(points: Matrix, origin: np.ndarray) -> Matrix:
    if not issparse(points):
        return points - origin
    return points - csr_array(np.ones((points.shape[0], 1))) @ csr_array(origin[None])
