"""The two sweeps of Brandes' algorithm (2001), from one source, on a graph without repeats.

Each kernel takes `vertices` in an order in which all that one needs is known before its turn.
Paths are counted as logarithms: on a large grid there are more than a float can hold.
"""

import math

import numpy as np

from firesteel.kernels.graphs.shards import Shard, Side, Update, span
from firesteel.kernels.jit import compiled


def count_paths(
    shard: Shard, log_paths: np.ndarray, vertices: np.ndarray, hops: np.ndarray, side: Side
) -> Update:
    """σ(v) = Σ σ(u), over the neighbours u that are one hop nearer."""
    own, log_paths = _owned(shard, vertices), log_paths.copy()
    _count_paths(shard, log_paths, own, hops, side)
    return Update(own, log_paths[own])


def depend(
    shard: Shard,
    dependency: np.ndarray,
    vertices: np.ndarray,
    hops: np.ndarray,
    side: Side,
    log_paths: np.ndarray,
) -> Update:
    """δ(v) = Σ σ(v) / σ(w) · (1 + δ(w)), over the neighbours w that are one hop further."""
    own, dependency = _owned(shard, vertices), dependency.copy()
    _depend(shard, dependency, own, hops, side, log_paths)
    return Update(own, dependency[own])


def _owned(shard: Shard, vertices: np.ndarray) -> np.ndarray:
    return vertices[(vertices >= shard.first) & (vertices < shard.last)]


@compiled
def _count_paths(
    shard: Shard, log_paths: np.ndarray, vertices: np.ndarray, hops: np.ndarray, side: Side
) -> None:
    for vertex in vertices:
        begin, end = span(shard, vertex, side)
        largest, multiple, nearer = -math.inf, 0.0, hops[vertex] - 1
        for other in shard.others[begin:end]:
            if hops[other] != nearer:
                continue
            if log_paths[other] > largest:
                multiple = multiple * math.exp(largest - log_paths[other]) + 1
                largest = log_paths[other]
            else:
                multiple += math.exp(log_paths[other] - largest)
        log_paths[vertex] = largest + math.log(multiple)


@compiled
def _depend(
    shard: Shard,
    dependency: np.ndarray,
    vertices: np.ndarray,
    hops: np.ndarray,
    side: Side,
    log_paths: np.ndarray,
) -> None:
    for vertex in vertices:
        begin, end = span(shard, vertex, side)
        total, further = 0.0, hops[vertex] + 1
        for other in shard.others[begin:end]:
            if hops[other] == further:
                total += math.exp(log_paths[vertex] - log_paths[other]) * (1 + dependency[other])
        dependency[vertex] = total
