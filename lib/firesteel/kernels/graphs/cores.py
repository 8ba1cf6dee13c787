"""Core numbers, on a graph without direction, repeats or self-loops.

A vertex's core is the largest k such that k of its neighbours have a core of at least k, so upper
bounds that are lowered by that rule settle on it (Montresor, De Pellegrini and Miorandi, 2013).
"""

import numpy as np

from firesteel.kernels.graphs import shards
from firesteel.kernels.graphs.shards import BOTH, Shard, Update, span
from firesteel.kernels.jit import compiled


def lower(shard: Shard, bounds: np.ndarray, awake: np.ndarray) -> Update:
    lowered, is_woken = bounds.copy(), np.zeros(len(bounds), bool)
    vertices = shards.owned(shard, awake)
    _lower(shard, lowered, vertices[np.argsort(bounds[vertices], kind="stable")], is_woken)
    return shards.changes(bounds, lowered, is_woken)


@compiled
def _lower(shard: Shard, bounds: np.ndarray, vertices: np.ndarray, is_woken: np.ndarray) -> None:
    """A vertex is read again only when too few neighbours support its bound, which spares hubs."""
    size = len(bounds)
    support, tally = np.zeros(size, np.int64), np.zeros(size + 1, np.int64)
    queue, is_queued = np.empty(size, np.int64), np.zeros(size, np.bool_)
    head = tail = 0
    for vertex in vertices:
        queue[tail], is_queued[vertex] = vertex, True
        tail += 1
    while head < tail:
        vertex = queue[head % size]
        head += 1
        is_queued[vertex], old = False, bounds[vertex]
        begin, end = span(shard, vertex, BOTH)
        new, support[vertex] = _h_index(shard.others[begin:end], bounds, old, tally)
        bounds[vertex] = new
        for other in shard.others[begin:end] if new < old else shard.others[:0]:
            if not shard.first <= other < shard.last:
                is_woken[other] |= new < bounds[other]  # which may be falling too
            elif new < bounds[other] <= old:
                support[other] -= 1
                if support[other] < bounds[other] and not is_queued[other]:
                    queue[tail % size], is_queued[other] = other, True
                    tail += 1


@compiled
def _h_index(
    others: np.ndarray, bounds: np.ndarray, most: int, tally: np.ndarray
) -> tuple[int, int]:
    """The largest k up to `most` that k of `others` reach, and how many do."""
    k = min(most, len(others))
    tally[: k + 1] = 0
    for other in others:
        tally[min(bounds[other], k)] += 1
    reaching = tally[k]
    while reaching < k:
        k -= 1
        reaching += tally[k]
    return k, reaching
