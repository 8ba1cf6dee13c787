"""The two phases of Louvain (Blondel and others, 2008), and the sums behind modularity.

Direction is ignored. A vertex's strength is the weight of its edges, with a self-loop's twice.
"""

from typing import NamedTuple

import numpy as np

from firesteel.kernels.graphs.edges import EdgeBlock
from firesteel.kernels.graphs.shards import BOTH, LEAVING, Shard, Update, span
from firesteel.kernels.jit import compiled

_LEAST_GAIN = 1e-10  # of a vertex's strength; rounding must not move it to and fro


class Sweep(NamedTuple):
    resolution: float
    seed: int
    number: int
    share: float  # of the vertices that may move


def inside(shard: Shard, community: np.ndarray) -> Update:
    """The part of each vertex's strength that stays in its community."""
    return Update(np.arange(shard.first, shard.last), _inside(shard, community))


@compiled
def _inside(shard: Shard, community: np.ndarray) -> np.ndarray:
    weights = np.zeros(shard.last - shard.first)
    for vertex in range(shard.first, shard.last):
        total = 0.0
        for edge in range(*span(shard, vertex, BOTH)):
            weight = shard.weights[edge] if len(shard.weights) else 1.0
            total += weight * (community[shard.others[edge]] == community[vertex])
        weights[vertex - shard.first] = total
    return weights


def move(shard: Shard, community: np.ndarray, strength: np.ndarray, sweep: Sweep) -> Update:
    """Move the shard's vertices, in a random order, to where modularity gains most.

    Other shards move theirs at the same time, so a vertex may join a neighbour who is leaving.
    Two such vertices would swap places for ever, if all moved in every sweep.
    """
    random = np.random.default_rng([sweep.seed, sweep.number, shard.first])
    queue = shard.first + random.permutation(shard.last - shard.first)
    queue = queue[random.random(len(queue)) < sweep.share]
    moved, volumes = community.copy(), np.bincount(community, strength, len(community))
    _move(shard, moved, strength, volumes, queue, sweep.resolution / strength.sum())
    changed = np.flatnonzero(moved != community)
    return Update(changed, moved[changed])


@compiled
def _move(
    shard: Shard,
    community: np.ndarray,
    strength: np.ndarray,
    volumes: np.ndarray,
    queue: np.ndarray,
    penalty: float,
) -> None:
    """Only the neighbours of a vertex that moved are visited again (Traag and others, 2019)."""
    links, near = np.full(len(community), -1.0), np.empty(len(community), np.int32)
    is_queued = np.ones(len(community), np.bool_)  # stays so for those that may not move
    head, tail = 0, len(queue)
    while head < tail:
        vertex = queue[head % len(queue)]
        head += 1
        is_queued[vertex], own = False, community[vertex]
        found = _link(shard, vertex, BOTH, community, links, near, 0, False)
        volumes[own] -= strength[vertex]
        pull = penalty * strength[vertex]
        best = own
        most = max(links[own], 0.0) - pull * volumes[own] + _LEAST_GAIN * strength[vertex]
        for other in near[:found]:
            gain, links[other] = links[other] - pull * volumes[other], -1.0
            if gain > most or (gain == most and best != own and other < best):
                best, most = other, gain
        volumes[best] += strength[vertex]
        community[vertex] = best
        begin, end = span(shard, vertex, BOTH)
        for other in shard.others[begin : end if best != own else begin]:
            if not is_queued[other] and community[other] != best:
                queue[tail % len(queue)], is_queued[other] = other, True
                tail += 1


@compiled
def _link(
    shard: Shard,
    vertex: int,
    side: tuple[int, int],
    community: np.ndarray,
    links: np.ndarray,
    near: np.ndarray,
    found: int,
    loops: bool,
) -> int:
    """Add the vertex's edges to `links`, by community. One still at -1 is first put in `near`."""
    for edge in range(*span(shard, vertex, side)):
        if loops or shard.others[edge] != vertex:
            other = community[shard.others[edge]]
            if links[other] < 0:
                links[other], near[found] = 0.0, other
                found += 1
            links[other] += shard.weights[edge] if len(shard.weights) else 1.0
    return found


def contract(shard: Shard, community: np.ndarray, count: int) -> EdgeBlock:
    """The edges that leave the shard's vertices, summed by the communities of their ends."""
    members = shard.first + np.argsort(community[shard.first : shard.last], kind="stable")
    src, dst, weight = _contract(shard, community, members, count)
    return EdgeBlock(np.arange(count, dtype=np.int32), src, dst, weight, np.zeros(0, np.int32))


@compiled
def _contract(
    shard: Shard, community: np.ndarray, members: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    links, near = np.full(count, -1.0), np.empty(count, np.int32)
    room = len(shard.others)
    src, dst, weight = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room)
    edges = found = 0
    for at in range(len(members)):
        own = community[members[at]]
        found = _link(shard, members[at], LEAVING, community, links, near, found, True)
        if at + 1 == len(members) or community[members[at + 1]] != own:
            for other in near[:found]:
                src[edges], dst[edges], weight[edges], links[other] = own, other, links[other], -1.0
                edges += 1
            found = 0
    return src[:edges], dst[:edges], weight[:edges]
