"""Shortest paths: Dijkstra's algorithm inside each shard, and Bellman and Ford's between them.

A round follows every path as far as it stays in one shard, so the rounds are as many as the times
that a shortest path changes shard, however long it is.
"""

import heapq
from typing import NamedTuple

import numpy as np

from firesteel.kernels.graphs import shards
from firesteel.kernels.graphs.shards import NO_VERTICES, Shard, Side, Update, span
from firesteel.kernels.jit import compiled


class Route(NamedTuple):
    """Which edges a path may take, and at what cost."""

    hears: Side
    tells: Side
    cost: float | None = None  # of every edge, in place of its weight


def relax(
    shard: Shard,
    least: np.ndarray,
    awake: np.ndarray,
    route: Route,
    groups: np.ndarray = NO_VERTICES,
) -> Update:
    """Lower each value to a neighbour's plus the cost of their edge, within `groups` if given."""
    if route.cost is not None:
        shard = shards.unweighted(shard)
    cost = 1.0 if route.cost is None else route.cost
    lowered, is_woken = least.copy(), np.zeros(len(least), bool)
    vertices = shards.owned(shard, awake)
    _listen(shard, lowered, vertices, route.hears, cost, groups)
    seeds = vertices[np.argsort(lowered[vertices], kind="stable")]
    _spread(shard, lowered, seeds, route.tells, cost, groups, is_woken)
    return shards.changes(least, lowered, is_woken)


@compiled
def _listen(
    shard: Shard,
    least: np.ndarray,
    vertices: np.ndarray,
    side: Side,
    cost: float,
    groups: np.ndarray,
) -> None:
    for vertex in vertices:
        for edge in range(*span(shard, vertex, side)):
            other = shard.others[edge]
            offer = least[other] + (shard.weights[edge] if len(shard.weights) else cost)
            if offer < least[vertex] and (len(groups) == 0 or groups[other] == groups[vertex]):
                least[vertex] = offer


@compiled
def _spread(
    shard: Shard,
    least: np.ndarray,
    seeds: np.ndarray,
    side: Side,
    cost: float,
    groups: np.ndarray,
    is_woken: np.ndarray,
) -> None:
    heap = [(least[seed], seed) for seed in seeds]  # in ascending order, which is a heap
    while heap:
        value, vertex = heapq.heappop(heap)
        if value > least[vertex]:
            continue
        for edge in range(*span(shard, vertex, side)):
            other = np.int64(shard.others[edge])
            offer = value + (shard.weights[edge] if len(shard.weights) else cost)
            if offer < least[other] and (len(groups) == 0 or groups[other] == groups[vertex]):
                if shard.first <= other < shard.last:
                    least[other] = offer
                    heapq.heappush(heap, (offer, other))
                else:
                    is_woken[other] = True


def reach(shard: Shard, reached: np.ndarray, awake: np.ndarray, directed: bool) -> Update:
    """One hop of many breadth-first searches at once. `reached` has a bit for each at a vertex."""
    hears, tells = shards.sides(directed)
    vertices, bits = _union_of_neighbours(shard, reached, shards.owned(shard, awake), hears)
    return Update(vertices, bits, shards.neighbours(shard, vertices, tells, len(reached)))


@compiled
def _union_of_neighbours(
    shard: Shard, reached: np.ndarray, vertices: np.ndarray, side: Side
) -> tuple[np.ndarray, np.ndarray]:
    words = reached.shape[1]
    grown, bits = np.empty(len(vertices), np.int64), np.empty((len(vertices), words), np.uint64)
    count = 0
    for vertex in vertices:
        begin, end = span(shard, vertex, side)
        grew = False
        for word in range(words):
            union = reached[vertex, word]
            for other in shard.others[begin:end]:
                union |= reached[other, word]
            bits[count, word] = union
            grew |= union != reached[vertex, word]
        grown[count] = vertex
        count += grew
    return grown[:count], bits[:count]


@compiled
def newly_reached(reached: np.ndarray, vertices: np.ndarray, bits: np.ndarray) -> int:
    """How many of `bits` are not yet set at `vertices`."""
    count = 0
    for at in range(len(vertices)):
        for word in range(bits.shape[1]):
            fresh = bits[at, word] & ~reached[vertices[at], word]
            while fresh:
                fresh &= fresh - np.uint64(1)
                count += 1
    return count
