"""Correlations over the rows where both columns have a number."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_ROWS_AT_ONCE = 4096  # so that a matrix of them stays in the processor's cache
_ROUNDING = 1e-12


class PairSums(NamedTuple):
    """Entry (i, j) is a sum over the rows that have both xi and xj."""

    rows: np.ndarray
    sums: np.ndarray  # of xi
    squares: np.ndarray  # of xi²
    products: np.ndarray  # of xi xj

    def correlations(self) -> np.ndarray:
        """NaN where either column is constant over those rows."""
        with np.errstate(divide="ignore", invalid="ignore"):
            scatter = self.squares - self.sums**2 / self.rows
            spread = np.sqrt(np.where(scatter > _ROUNDING * self.squares, scatter, np.nan))
            shared = self.products - self.sums * self.sums.T / self.rows
            return np.clip(shared / spread / spread.T, -1, 1)


def pair_sums(values: Sequence[np.ndarray], codes: Sequence[np.ndarray]) -> PairSums:
    """Of the columns `values[i][codes[i]]`, in which NaN is missing. They should be centred."""
    width, height = len(values), len(codes[0]) if codes else 0
    known = [~np.isnan(each) for each in values]
    filled = [np.nan_to_num(each) for each in values]
    gappy = [at for at in range(width) if not known[at].take(codes[at]).all()]
    # The columns without gaps share one row of ones, which spares most of the multiplication.
    mask_of = np.zeros(width, int)
    mask_of[gappy] = np.arange(1, len(gappy) + 1)
    masks = len(gappy) + 1
    rows, products = np.zeros((masks, masks)), np.zeros((width, width))
    sums, squares = np.zeros((2, width, masks))
    for start in range(0, height, _ROWS_AT_ONCE):
        some = [each[start : start + _ROWS_AT_ONCE] for each in codes]
        x = np.array(list(map(np.take, filled, some)))
        mask = np.array([np.ones(x.shape[1]), *(known[at].take(some[at]) for at in gappy)])
        rows += mask @ mask.T
        sums += x @ mask.T
        squares += (x * x) @ mask.T
        products += x @ x.T
    return PairSums(rows[mask_of][:, mask_of], sums[:, mask_of], squares[:, mask_of], products)
