"""A tall matrix reduced to its column means and the R of a QR of its centered columns.

RᵀR holds the sums of products, but R keeps twice as many of their digits. Factors merge by
another QR of the stacked triangles (TSQR).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtpqrt

_CHUNK_CELLS = 1 << 15  # so that LAPACK works in the CPU's cache
_PANEL = 8


class Factor(NamedTuple):
    rows: int  # with those that were left out
    n: int
    # The means are centers + offsets, as in Moments.
    centers: np.ndarray
    offsets: np.ndarray
    r: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray, rows: int) -> "Factor":
        n, width = matrix.shape
        if not n:
            return cls(rows, 0, np.zeros(width), np.zeros(width), np.zeros((width, width)))
        centers = matrix.mean(axis=0)
        centered = matrix - centers
        offsets = centered.mean(axis=0)
        centered -= offsets
        return cls(rows, n, centers, offsets, with_rows(np.zeros((width, width)), centered))

    @property
    def means(self) -> np.ndarray:
        return self.centers + self.offsets

    def merged(self, other: "Factor") -> "Factor":
        rows, n = self.rows + other.rows, self.n + other.n
        if not (self.n and other.n):
            return (self if self.n else other)._replace(rows=rows)
        step = (other.centers - self.centers) + (other.offsets - self.offsets)
        r = with_rows(self.r, np.vstack([other.r, step * (self.n * other.n / n) ** 0.5]))
        offsets = self.offsets + step * other.n / n
        centers = self.centers + offsets
        return Factor(rows, n, centers, offsets - (centers - self.centers), r)

    def uncentered(self) -> np.ndarray:
        """The R of the columns as they are."""
        return with_rows(self.r, self.means[np.newaxis] * self.n**0.5)


def with_rows(r: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The R of `r` stacked on `rows`."""
    step = max(256, _CHUNK_CELLS // len(r))
    for start in range(0, len(rows), step):
        r = dtpqrt(0, min(_PANEL, len(r)), r, rows[start : start + step])[0]
    return r
