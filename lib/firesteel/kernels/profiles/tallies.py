"""The first pass: what values each column has.

Values are counted exactly while there are at most `EXACT_VALUES` of them. Beyond that, Apache
DataSketches' KLL and HLL sketches give the quantiles and the number of values, and the tally keeps
only candidates for the commonest (Misra and Gries, merged as in Agarwal et al., 2012).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from datasketches import HLL_8, hll_sketch, hll_union, kll_doubles_sketch

from firesteel.kernels.profiles.coding import Coded, CodedRows

EXACT_VALUES = 1 << 15
BYTES_PER_COLUMN = 1 << 20  # about what a full tally and its sketches take

_KLL_SIZE = 8192  # ranks within 0.04%, 99 times in 100
_HLL_BITS = 16  # a standard error of 0.4%


class Tally(NamedTuple):
    keys: np.ndarray
    counts: np.ndarray
    labels: pa.Array
    exact: bool


class Lengths(NamedTuple):
    shortest: float
    longest: int
    total: int
    empty: int

    def merged(self, other: "Lengths") -> "Lengths":
        ends = min(self.shortest, other.shortest), max(self.longest, other.longest)
        return Lengths(*ends, self.total + other.total, self.empty + other.empty)


@dataclass
class Survey:
    """One column, over any number of blocks. Sketches are kept as bytes, which Spark can send."""

    present: int
    missing: int
    finite: int
    ends: np.ndarray  # the least and the greatest finite number, if there are any
    lengths: Lengths
    tally: Tally
    kll: bytes
    hll: bytes

    @property
    def is_text(self) -> bool:
        return self.tally.keys.dtype == np.uint64

    @cached_property
    def distinct(self) -> int:
        if self.tally.exact:
            return len(self.tally.keys)
        estimate = round(hll_sketch.deserialize(self.hll).get_estimate())
        return min(self.present, max(EXACT_VALUES + 1, estimate))

    @cached_property
    def distribution(self) -> tuple[np.ndarray, np.ndarray]:
        """Finite numbers in ascending order, and the rows that each stands for."""
        if self.tally.exact:
            finite = np.isfinite(self.tally.keys)
            return self.tally.keys[finite], self.tally.counts[finite]
        # Iterating over a merged sketch can give weights that fall short of its rows.
        shares = ((np.arange(_KLL_SIZE) + 0.5) / _KLL_SIZE).tolist()
        values = kll_doubles_sketch.deserialize(self.kll).get_quantiles(shares)
        points, slices = np.unique(values, return_counts=True)
        return points, slices * (self.finite / _KLL_SIZE)

    def quantiles(self, shares: np.ndarray | list[float]) -> np.ndarray:
        return quantiles(*self.distribution, shares)

    def commonest(self, most: int) -> np.ndarray:
        """Places in the tally, the commonest first."""
        return np.argsort(-self.tally.counts, kind="stable")[:most]


def quantiles(values: np.ndarray, rows: np.ndarray, shares: np.ndarray | list[float]) -> np.ndarray:
    """The least values with those shares of the rows at or below them, as in Spark."""
    ranks = np.round(np.multiply(shares, rows.sum()), 6)  # 0.07 * 100 is just above 7
    return values[np.cumsum(rows)[:-1].searchsorted(ranks)]


def survey(block: CodedRows) -> list[Survey]:
    return [_surveyed(column) for column in block.columns()]


def merge_surveys(left: list[Survey], right: list[Survey]) -> list[Survey]:
    return list(map(_merged, left, right))


def _surveyed(column: Coded) -> Survey:
    keys, counts = column.keys, column.counts()[:-1]
    finite = np.isfinite(keys) & (keys.dtype != np.uint64)
    numbers, lengths = keys[finite], column.lengths
    kll, hll = kll_doubles_sketch(_KLL_SIZE), hll_sketch(_HLL_BITS, HLL_8)
    kll.update(np.repeat(numbers.astype(float), counts[finite]))  # quickest on sorted values
    for key in keys.view(np.int64).tolist():
        hll.update(key)
    texts = counts[: len(lengths)]
    return Survey(
        present=int(counts.sum()),
        missing=len(column.codes) - int(counts.sum()),
        finite=kll.n,
        ends=_ends(numbers),
        lengths=Lengths(
            shortest=int(lengths.min()) if len(lengths) else np.inf,
            longest=int(lengths.max(initial=0)),
            total=int(lengths @ texts),
            empty=int(texts[lengths == 0].sum()),
        ),
        tally=_trimmed(Tally(keys, counts, column.labels, exact=True)),
        kll=kll.serialize(),
        hll=hll.serialize_compact(),
    )


def _merged(left: Survey, right: Survey) -> Survey:
    kll, hll = kll_doubles_sketch.deserialize(left.kll), hll_union(_HLL_BITS)
    kll.merge(kll_doubles_sketch.deserialize(right.kll))
    for side in (left, right):
        hll.update(hll_sketch.deserialize(side.hll))
    return Survey(
        present=left.present + right.present,
        missing=left.missing + right.missing,
        finite=left.finite + right.finite,
        ends=_ends(np.sort(np.concatenate([left.ends, right.ends]))),
        lengths=left.lengths.merged(right.lengths),
        tally=_trimmed(_added(left.tally, right.tally)),
        kll=kll.serialize(),
        hll=hll.get_result(HLL_8).serialize_compact(),
    )


def _ends(ascending: np.ndarray) -> np.ndarray:
    return ascending[[0, -1] if len(ascending) else []]


def _added(left: Tally, right: Tally) -> Tally:
    both = np.concatenate([left.keys, right.keys])
    keys, first, places = np.unique(both, return_index=True, return_inverse=True)
    counts = np.zeros(len(keys), np.int64)
    np.add.at(counts, places, np.concatenate([left.counts, right.counts]))
    labels = pa.concat_arrays([left.labels, right.labels])
    return Tally(keys, counts, _chosen(labels, first), left.exact and right.exact)


def _trimmed(tally: Tally) -> Tally:
    """At most `EXACT_VALUES` keys, with every one that has over one row in that many."""
    keys, counts, labels, exact = tally
    if len(keys) > EXACT_VALUES:
        counts, exact = counts - np.sort(counts)[-EXACT_VALUES - 1], False
    kept = np.flatnonzero(counts > 0)
    return Tally(keys[kept], counts[kept], _chosen(labels, kept), exact)


def _chosen(labels: pa.Array, places: np.ndarray) -> pa.Array:
    """A copy: pickling a slice would send all of the block's labels."""
    return labels.take(places if len(labels) else places[:0])
