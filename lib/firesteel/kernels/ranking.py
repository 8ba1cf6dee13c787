"""Scores from factors: for given pairs, and the best few targets for each source."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from firesteel.kernels.jit import compiled, vectorised

_SCORES_IN_CACHE = 1 << 17
_TARGETS_PER_TILE = 512
_MOST_ENTRIES = 1 << 22  # in one block of results
_ROUNDING = 1.001  # a computed score can pass the product of the computed lengths


class Embedding:
    """A factor for each id, with forms of them that each worker computes once."""

    def __init__(self, ids: np.ndarray, factors: np.ndarray):
        self.ids = ids
        self.factors = factors

    def rows(self, ids: np.ndarray) -> np.ndarray:
        """The row of each id, or -1."""
        return self._index.get_indexer(ids)

    @cached_property
    def longest_first(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ids, factors and factors' lengths."""
        lengths = np.linalg.norm(self.factors, axis=1)
        order = np.argsort(-lengths, kind="stable")
        return self.ids[order], self.factors[order], lengths[order]

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.ids)


def predict(sides: Sequence[Embedding], user_ids: np.ndarray, item_ids: np.ndarray) -> np.ndarray:
    """The dot product for each pair, or NaN if either id is new."""
    users, items = sides
    return dots(users.factors, users.rows(user_ids), items.factors, items.rows(item_ids))


def best(
    sources: Embedding,
    rows: np.ndarray,
    targets: Embedding,
    count: int,
    block: int,
    seen: csr_array | None = None,
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each `block` of `rows`: their ids, and their best targets' ids and scores, best first.

    `seen` marks the ids that each of `rows` may not get. If too few remain, scores end in -inf.
    """
    ids, factors, lengths = targets.longest_first
    if seen is not None:
        seen = seen[:, ids].sorted_indices()
    count = min(count, len(ids))
    block = max(1, min(block, _MOST_ENTRIES // count))
    for start in range(0, len(rows), block):
        chosen = rows[start : start + block]
        barred = None if seen is None else seen[start : start + block]
        scores, places = _search(sources.factors[chosen], factors, lengths, count, barred)
        order = np.lexsort((places, -scores))
        places, scores = (np.take_along_axis(each, order, 1) for each in (places, scores))
        yield sources.ids[chosen], ids[places], scores


def _search(
    sources: np.ndarray,
    targets: np.ndarray,
    lengths: np.ndarray,
    count: int,
    seen: csr_array | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Exact. Targets come longest first, and a score is at most the product of the two lengths,
    so a source is done once that falls to the worst score it keeps (Teflioudi et al., LEMP, 2015).
    """
    scores = np.full((len(sources), count), -np.inf, np.float32)
    places = np.zeros((len(sources), count), np.int32)
    reach = np.linalg.norm(sources, axis=1) * _ROUNDING
    active, step = np.arange(len(sources)), _SCORES_IN_CACHE // _TARGETS_PER_TILE
    for first in range(0, len(targets), _TARGETS_PER_TILE):
        active = active[reach[active] * lengths[first] > scores[active, 0]]
        if not len(active):
            break
        tile = targets[first : first + _TARGETS_PER_TILE].T
        for start in range(0, len(active), step):
            some = active[start : start + step]
            offered = sources[some] @ tile
            if seen is not None:
                _hide(offered, first, some, seen.indptr, seen.indices)
            _offer(offered, first, some, scores, places)
    return scores, places


@compiled
def _hide(
    tile: np.ndarray, first: int, sources: np.ndarray, starts: np.ndarray, seen: np.ndarray
) -> None:
    for row, source in enumerate(sources):
        own = seen[starts[source] : starts[source + 1]]
        for target in own[np.searchsorted(own, first) :]:
            if target >= first + tile.shape[1]:
                break
            tile[row, target - first] = -np.inf


@compiled
def _offer(
    tile: np.ndarray, first: int, sources: np.ndarray, scores: np.ndarray, places: np.ndarray
) -> None:
    """Each source's scores are a heap, with the worst at its root."""
    for row, source in enumerate(sources):
        offered, worst, better = tile[row], scores[source, 0], False
        for target in range(len(offered)):  # in SIMD, and it seldom finds one
            better |= offered[target] > worst
        for target in range(len(offered) if better else 0):
            if offered[target] > worst:
                _replace_root(scores[source], places[source], offered[target], first + target)
                worst = scores[source, 0]


@compiled
def _replace_root(scores: np.ndarray, places: np.ndarray, score: float, place: int) -> None:
    parent, child = 0, 1
    while child < len(scores):
        child += child + 1 < len(scores) and scores[child + 1] < scores[child]
        if scores[child] >= score:
            break
        scores[parent], places[parent] = scores[child], places[child]
        parent, child = child, 2 * child + 1
    scores[parent], places[parent] = score, place


@vectorised
def dots(
    users: np.ndarray, user_rows: np.ndarray, items: np.ndarray, item_rows: np.ndarray
) -> np.ndarray:
    """For each pair of rows, or NaN if either is -1."""
    scores = np.full(len(user_rows), np.nan, np.float32)
    for pair in range(len(scores)):
        if user_rows[pair] >= 0 and item_rows[pair] >= 0:
            user, item, score = users[user_rows[pair]], items[item_rows[pair]], np.float32(0)
            for k in range(len(user)):
                score += user[k] * item[k]
            scores[pair] = score
    return scores
