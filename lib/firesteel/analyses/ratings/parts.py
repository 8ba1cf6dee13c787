"""Dividing packed ratings into pairs to learn from and rows to score, with no further shuffle.

A pair's bucket is a hash of its numbers, so its user's block and its item's block agree on it.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from firesteel.kernels.ratings import ITEMS, USERS, Layout

BUCKETS = 1 << 16


class Entries(NamedTuple):
    users: np.ndarray
    items: np.ndarray
    ratings: np.ndarray

    def where(self, chosen: np.ndarray) -> "Entries":
        return Entries(*(part[chosen] for part in self))


class Grouped(NamedTuple):
    """All that is known of some users, and of some items."""

    by_user: Layout
    by_item: Layout
    rows: Entries  # of these users, with their repeats
    test: Entries


class Part(NamedTuple):
    """Pairs to learn from, and the rows of the same users that are held out."""

    by_user: Layout
    by_item: Layout
    held: Entries

    @property
    def learnt(self) -> Entries:
        return Entries(owners(self.by_user), self.by_user.others, self.by_user.values)

    def seen(self, users: np.ndarray, items: int) -> csr_array:
        """A row for each of `users`, which marks the items that they have in the learnt pairs."""
        first, starts, others, _ = self.by_user
        # One more row, which is empty, serves the users that only the test rows have.
        parts = np.ones(len(others), bool), others, np.append(starts, starts[-1])
        return csr_array(parts, (len(starts), items))[np.minimum(users - first, len(starts) - 1)]


def owners(layout: Layout) -> np.ndarray:
    """The row of each rating."""
    rows = np.arange(layout.first, layout.first + len(layout.starts) - 1, dtype=np.int32)
    return np.repeat(rows, np.diff(layout.starts))


def bucket_sizes(block: Grouped, seed: int) -> np.ndarray:
    """The pairs in each bucket."""
    return np.bincount(_buckets(owners(block.by_user), block.by_user.others, seed), None, BUCKETS)


def bucket_at(sizes: np.ndarray, share: float) -> int:
    """The bucket that has `share` of the pairs before it, as nearly as can be."""
    ends = np.append(0, np.cumsum(sizes))
    return int(np.searchsorted(ends, round(share * ends[-1])))


def whole(block: Grouped) -> Part:
    """Learn from every pair, and hold out the test rows, if any were given."""
    return Part(block.by_user, block.by_item, block.test)


def divided(block: Grouped, held: range, seed: int) -> Part:
    """Learn from the buckets before those that are `held`."""

    def learnt(layout: Layout, side: int) -> Layout:
        pairs = {side: owners(layout), 1 - side: layout.others}
        kept = np.flatnonzero(_buckets(pairs[USERS], pairs[ITEMS], seed) < held.start)
        starts = np.searchsorted(kept, layout.starts)
        return Layout(layout.first, starts, layout.others[kept], layout.values[kept])

    buckets = _buckets(block.rows.users, block.rows.items, seed)
    rows = block.rows.where((held.start <= buckets) & (buckets < held.stop))
    return Part(learnt(block.by_user, USERS), learnt(block.by_item, ITEMS), rows)


def _buckets(users: np.ndarray, items: np.ndarray, seed: int) -> np.ndarray:
    """The top bits of SplitMix64's mix of the pair."""
    bits = (users.astype(np.uint64) << np.uint64(32)) + items.astype(np.uint64)
    bits += np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(multiplier)
    return (bits >> np.uint64(48)).astype(np.int32)
