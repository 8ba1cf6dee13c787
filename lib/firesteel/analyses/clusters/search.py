"""Fitting a clustering well, and finding how many clusters it should have."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from firesteel.analyses.clusters.cohesion import Cohesion, measure
from firesteel.analyses.clusters.points import Points
from firesteel.analyses.options import Criterion, Engine

_FIRST_TRIED = 8
_MOST_TRIED = 20
_PATIENCE = 3  # values of k past the best


class Search:
    """`kind` is a clusterer's file in `models`, and `origin` is near the middle of the rows."""

    def __init__(self, points: Points, kind: Any, origin: np.ndarray, seed: int, engine: Engine):
        self._points, self._kind, self._origin = points, kind, origin
        [self.whole] = measure(points, [origin[None]], origin)
        spread = (self.whole.inertia / self.whole.rows / len(origin)) ** 0.5
        self._settings = {"rows": self.whole.rows, "spread": spread, "seed": seed, "engine": engine}

    def fit(self, k: int) -> tuple[Any, Cohesion]:
        model = self._points.fit(self._kind.estimator(k, trial=False, **self._settings))
        [found] = measure(self._points, [self._kind.centers(model)], self._origin)
        return model, found

    def trials(self, criterion: Criterion, max_k: int | None) -> dict[int, Cohesion]:
        """From 2 to `max_k`. Without one, it goes on until the best is well behind it."""
        most = min(max_k or _MOST_TRIED, self.whole.rows)
        tried: dict[int, Cohesion] = {}
        wanted = max_k or _FIRST_TRIED
        while ks := range(len(tried) + 2, min(wanted, most) + 1)[:_FIRST_TRIED]:
            tried |= zip(ks, self._tried(ks), strict=True)
            if tried[ks[-1]].clusters < ks[-1]:  # every different row is a cluster already
                break
            wanted = max(wanted, best_k(tried, criterion) + _PATIENCE)
        return tried

    def _tried(self, ks: Sequence[int]) -> list[Cohesion]:
        estimators = (self._kind.estimator(k, trial=True, **self._settings) for k in ks)
        centers = [self._kind.centers(self._points.fit(each)) for each in estimators]
        return measure(self._points, centers, self._origin)


def best_k(tried: dict[int, Cohesion], criterion: Criterion) -> int:
    """The least, of any that tie."""
    if criterion == "aic":
        return min(tried, key=lambda k: tried[k].aic)
    return max(tried, key=lambda k: tried[k].silhouette or 0)
