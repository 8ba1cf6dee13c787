"""k-means: seeding from a sample, then Lloyd's rounds over all the rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from firesteel.engine.blocks import Passes
from firesteel.kernels import seeding
from firesteel.kernels.examples import Examples, squared_norms
from firesteel.kernels.kmeans import ClusterTotals, cluster_totals
from firesteel.kernels.nearest import nearest
from firesteel.ml.solvers.running_totals import RunningTotals

_SEEDINGS_TRIED = 3
_ROUNDS_ON_SAMPLE = 10
_LEAST_EXPLAINED = 0.01  # of the cost, by a start that is worth keeping
_NUDGE = 0.01


@dataclass(frozen=True)
class Settings:
    k: int
    max_iter: int
    tol: float
    spherical: bool  # rows are unit vectors, and centers must be too
    seeding_passes: int  # 0 picks rows at random
    sample_size: int
    restarts: int
    running_totals: bool  # of the rows that move, where those are much less than the centers
    seed: int


class Clustering(NamedTuple):
    centers: np.ndarray
    cost: float
    iterations: int


def kmeans(points: Passes, settings: Settings) -> Clustering:
    """The cheapest of `restarts` clusterings."""
    random = np.random.default_rng(settings.seed % 2**64)
    sample = _sample(points, settings, random)

    def totals(centers: np.ndarray) -> ClusterTotals:
        return points.reduce(cluster_totals, centers, returns=centers.nbytes)

    def one_run() -> Clustering:
        totals_for = RunningTotals(points) if settings.running_totals else totals
        start = _first_centers(sample, settings, random)
        if (
            settings.running_totals
            and settings.seeding_passes
            and points.rows > len(sample.weights)
        ):
            start = _unless_noise(start, totals_for(start), sample, settings, random)
        return lloyd(totals_for, start, sample, settings, settings.max_iter)

    return min((one_run() for _ in range(settings.restarts)), key=lambda run: run.cost)


def lloyd(
    totals_for: Callable[[np.ndarray], ClusterTotals],
    centers: np.ndarray,
    sample: Examples,
    settings: Settings,
    max_iter: int,
) -> Clustering:
    """Move each center to the mean of its points until none moves further than `tol`."""
    # As in MLlib, `tol` is a cosine distance on the sphere.
    settled = 2 * settings.tol if settings.spherical else settings.tol**2
    cost, iterations = 0.0, 0
    while iterations < max_iter:
        totals = totals_for(centers)
        previous, centers = centers, _means(totals, centers, sample, settings.spherical)
        cost, iterations = totals.cost, iterations + 1
        steps = centers - previous
        if np.einsum("ij,ij->i", steps, steps).max() <= settled:
            break
    return Clustering(centers, cost, iterations)


def _means(
    totals: ClusterTotals, previous: np.ndarray, sample: Examples, spherical: bool
) -> np.ndarray:
    """An empty cluster's center moves to a row that is badly served, if there is one."""
    divisors = np.linalg.norm(totals.sums, axis=1) if spherical else totals.weights
    empty = np.flatnonzero(divisors == 0)
    centers = totals.sums / np.where(divisors == 0, 1, divisors)[:, None]
    if len(empty):
        centers[empty] = previous[empty]
        spares = seeding.farthest(sample, centers, len(empty))
        centers[empty[: len(spares)]] = spares
    return centers


def _sample(points: Passes, settings: Settings, random: np.random.Generator) -> Examples:
    """Each pass after the first favours the rows that the last sample represents badly."""

    def drawn(draw: seeding.Draw, centers: np.ndarray | None) -> Examples:
        offers = points.map(seeding.sample, points.first_rows, draw, centers)
        return seeding.merged(offers, draw.size).examples()

    draw = seeding.Draw(settings.sample_size, points.rows, settings.seed)
    sample = drawn(draw, None)
    for step in range(1, settings.seeding_passes if points.rows > draw.size else 0):
        centers = seeding.spread_out(sample, settings.k, random, trials=1)
        usual = np.average(nearest(sample.features, centers)[1], weights=sample.weights)
        sample = drawn(draw._replace(step=step, usual_distance=max(usual, 1e-100)), centers)
    return sample


def _first_centers(sample: Examples, settings: Settings, random: np.random.Generator) -> np.ndarray:
    if not settings.seeding_passes:
        return seeding.at_random(sample, settings.k, random)
    trials = 2 + int(2 * np.log(settings.k))
    starts = (
        seeding.spread_out(sample, settings.k, random, trials) for _ in range(_SEEDINGS_TRIED)
    )
    totals = partial(cluster_totals, sample)
    runs = (lloyd(totals, start, sample, settings, _ROUNDS_ON_SAMPLE) for start in starts)
    return min(runs, key=lambda run: run.cost).centers


def _unless_noise(
    start: np.ndarray,
    totals: ClusterTotals,
    sample: Examples,
    settings: Settings,
    random: np.random.Generator,
) -> np.ndarray:
    """`start`, unless it serves all the rows hardly better than one center would.

    In very many dimensions a center made of a few rows is far from every other row, and never gains
    one. Centers that are only nudged from the mean, each towards a row, all get their share.
    """
    weight = totals.weights.sum()
    mean = totals.sums.sum(axis=0) / weight
    saved = 2 * np.einsum("ij,ij->", totals.sums, start) - totals.weights @ squared_norms(start)
    saved_by_one = weight * (2 * np.linalg.norm(mean) - 1 if settings.spherical else mean @ mean)
    if saved - saved_by_one >= _LEAST_EXPLAINED * totals.cost:
        return start
    nudged = mean + _NUDGE * (seeding.at_random(sample, len(start), random) - mean)
    return nudged / np.linalg.norm(nudged, axis=1)[:, None] if settings.spherical else nudged
