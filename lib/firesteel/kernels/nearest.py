"""Each row's nearest center, exactly.

Dense rows are screened by a float32 matrix product, ‖c‖² - 2 x·c, which is twice as fast as
float64. A row whose best two scores are within that product's rounding error is measured again
directly, so the answer does not depend on the rounding.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from firesteel.kernels.examples import Matrix
from firesteel.kernels.jit import compiled, vectorised

_SCORES_AT_ONCE = 48_000  # with their rows, these stay in a core's own cache
FLOAT32_ERROR = 2.0**-23
FLOAT32_FLOOR = 1e-30


def nearest(rows: Matrix, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The index of each row's nearest center, and the squared distance to it."""
    indices, distances = zip(*(found for _, *found in in_chunks(rows, centers)), strict=True)
    return np.concatenate(indices), np.concatenate(distances)


def in_chunks(rows: Matrix, centers: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """`nearest` for a few rows at a time, so that the caller finds them still in the cache."""
    if not isinstance(rows, np.ndarray):
        norms = np.einsum("ij,ij->i", centers, centers)
        yield slice(None), *among_sparse(rows, centers, norms)
        return

    centers = np.array(centers, order="C")
    origin = centers.mean(axis=0)  # far from the origin, float32 would resolve nothing
    moved = centers - origin
    reach = np.linalg.norm(moved, axis=1).max()
    with np.errstate(over="ignore", invalid="ignore"):  # such rows are measured again
        norms = np.square(moved).sum(axis=1).astype(np.float32)
        doubled = (-2 * moved).astype(np.float32)
    step = max(256, _SCORES_AT_ONCE // max(centers.shape))
    for start in range(0, len(rows), step):
        chunk = rows[start : start + step]
        with np.errstate(over="ignore", invalid="ignore"):
            products = doubled @ _moved(chunk, origin).T
        best, margins = _best_two(products, norms)
        yield slice(start, start + step), best, _confirm(chunk, centers, reach, best, margins)


def among_sparse(
    rows: csr_array, centers: np.ndarray, norms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`nearest`, given the centers' squared norms. Centers in Fortran order need no copy."""
    by_feature = np.ascontiguousarray(centers.T)
    return _search_sparse(rows.data, rows.indices, rows.indptr, by_feature, norms)


@vectorised
def _moved(rows: np.ndarray, origin: np.ndarray) -> np.ndarray:
    moved = np.empty(rows.shape, np.float32)
    for i in range(rows.shape[0]):
        for j in range(rows.shape[1]):
            moved[i, j] = rows[i, j] - origin[j]
    return moved


@compiled
def _best_two(products: np.ndarray, norms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's lowest score, and its lead over the next. Rows are the SIMD lanes."""
    count = products.shape[1]
    best = np.empty(count, np.int32)
    lowest, second = np.empty(count, np.float32), np.empty(count, np.float32)
    for i in range(count):
        best[i], lowest[i], second[i] = 0, np.inf, np.inf
    for center in range(products.shape[0]):
        scores, norm, index = products[center], norms[center], np.int32(center)
        for i in range(count):
            score, low, runner_up = scores[i] + norm, lowest[i], second[i]
            loser = low if score < low else score
            second[i] = loser if loser < runner_up else runner_up
            best[i] = index if score < low else best[i]
            lowest[i] = score if score < low else low
    for i in range(count):
        second[i] -= lowest[i]
    return best, second


@vectorised
def _confirm(
    rows: np.ndarray, centers: np.ndarray, reach: float, best: np.ndarray, margins: np.ndarray
) -> np.ndarray:
    """Squared distances to `best`, which is corrected where its lead could be rounding."""
    width = rows.shape[1]
    distances = np.empty(len(rows))
    for i in range(len(rows)):
        distance = 0.0
        for j in range(width):
            distance += (rows[i, j] - centers[best[i], j]) ** 2
        # (‖x‖ + ‖c‖)², about the origin, is at most this.
        magnitude = 2 * distance + 8 * reach**2
        error = (width + 4) * FLOAT32_ERROR * magnitude + FLOAT32_FLOOR
        if not (error < margins[i] and magnitude < 1 / FLOAT32_FLOOR):
            distance = np.inf
            for center in range(len(centers)):
                candidate = 0.0
                for j in range(width):
                    candidate += (rows[i, j] - centers[center, j]) ** 2
                if candidate < distance:
                    best[i], distance = center, candidate
        distances[i] = distance
    return distances


@vectorised
def _search_sparse(
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    by_feature: np.ndarray,
    norms: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    count, k = len(starts) - 1, len(norms)
    best, distances, scores = np.empty(count, np.int32), np.empty(count), np.empty(k)
    for i in range(count):
        own = 0.0
        for center in range(k):
            scores[center] = norms[center]
        for at in range(starts[i], starts[i + 1]):
            value, coordinates = values[at], by_feature[np.uint32(columns[at])]
            own += value * value
            for center in range(k):
                scores[center] -= 2 * value * coordinates[center]
        winner = 0
        for center in range(k):
            winner = center if scores[center] < scores[winner] else winner
        best[i], distances[i] = winner, max(0.0, own + scores[winner])
    return best, distances
