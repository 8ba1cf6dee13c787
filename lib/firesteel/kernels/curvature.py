"""A linear model's curvature matrix, Σ b z zᵀ, where z is a standardised row with a 1 appended.

It only steers the search, so on many rows a sample serves. A row's chance is in proportion to
b ‖z‖², which keeps every row that has a rare feature: a uniform sample would miss those.
"""

from typing import NamedTuple

import numpy as np

from firesteel.kernels.examples import Matrix, dense
from firesteel.kernels.jit import vectorised

_ROWS_AT_ONCE = 2048
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples spread evenly, and follow no period of the rows


class Measuring(NamedTuple):
    """(x - centers) * factors is a standardised row. `share` of the rows are to be used."""

    centers: np.ndarray
    factors: np.ndarray
    share: float


def curvature(rows: Matrix, bends: np.ndarray, measuring: Measuring) -> np.ndarray:
    gram = np.zeros((rows.shape[1] + 1,) * 2)
    for start in range(0, len(bends), _ROWS_AT_ONCE):
        chunk = slice(start, start + _ROWS_AT_ONCE)
        scaled = _standardised_sample(dense(rows[chunk]), bends[chunk], *measuring)
        gram += scaled.T @ scaled
    return gram


@vectorised
def _standardised_sample(
    rows: np.ndarray, bends: np.ndarray, centers: np.ndarray, factors: np.ndarray, share: float
) -> np.ndarray:
    count, width = rows.shape
    sizes, total = np.empty(count), 1e-300
    for i in range(count):
        squares = 1.0
        for j in range(width):
            squares += ((rows[i, j] - centers[j]) * factors[j]) ** 2
        sizes[i] = bends[i] * squares
        total += sizes[i]

    scaled, kept = np.empty((count, width + 1), np.float32), 0
    for i in range(count):
        chance = 1.0 if share >= 1 else min(1.0, share * count * sizes[i] / total)
        if (i + 1) * _GOLDEN_RATIO % 1 < chance and bends[i] > 1e-24:  # denormals are slow
            length = np.sqrt(bends[i] / chance)
            for j in range(width):
                scaled[kept, j] = (rows[i, j] - centers[j]) * factors[j] * length
            scaled[kept, width] = length
            kept += 1
    return scaled[:kept]
