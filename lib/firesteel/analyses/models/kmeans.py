"""k-means, keeping the best of several starts."""

import numpy as np
from pyspark.ml.clustering import KMeansModel

from firesteel.analyses.features.recipe import Recipe
from firesteel.analyses.options import Engine
from firesteel.ml import KMeans

RECIPE = Recipe(derived=False, fewest_documents=2, most_terms=5_000)
STORED_AS = KMeansModel

_MANY_ROWS = 100_000  # each start is already the best of several on a sample, and costs more here
_SETTLED = 3e-3  # of the spread


def estimator(k: int, trial: bool, rows: int, spread: float, seed: int, engine: Engine) -> KMeans:
    """A `trial` only compares values of `k`. `spread` is a feature's usual standard deviation."""
    for_trial, for_fit = (1, 3) if rows > _MANY_ROWS else (3, 10)
    return KMeans(
        k=k,
        restarts=for_trial if trial else for_fit,
        maxIter=20 if trial else 100,
        tol=_SETTLED * spread,
        seed=seed,
        engine=engine,
    )


def centers(model: KMeansModel) -> np.ndarray:
    return np.array(model.clusterCenters())
