"""k-means, keeping the best of several starts."""

import numpy as np
from pyspark.ml.clustering import KMeansModel

from firesteel.analyses.features.recipe import Recipe
from firesteel.analyses.options import Engine
from firesteel.ml import KMeans

RECIPE = Recipe(derived=False, fewest_documents=2, most_terms=5_000)
STORED_AS = KMeansModel

_MANY_ROWS = 100_000
# Starts and rounds, by whether it is a trial and has many rows. Each start is already the best of
# several that have had their first rounds on a sample.
_EFFORT = {
    (True, True): (1, 5),
    (True, False): (3, 20),
    (False, True): (3, 100),
    (False, False): (10, 100),
}
_SETTLED = 3e-3  # of the spread


def estimator(k: int, trial: bool, rows: int, spread: float, seed: int, engine: Engine) -> KMeans:
    """A `trial` only compares values of `k`. `spread` is a feature's usual standard deviation."""
    starts, rounds = _EFFORT[trial, rows > _MANY_ROWS]
    return KMeans(
        k=k,
        restarts=starts,
        maxIter=rounds,
        tol=_SETTLED * spread,
        seed=seed,
        engine=engine,
    )


def centers(model: KMeansModel) -> np.ndarray:
    return np.array(model.clusterCenters())
