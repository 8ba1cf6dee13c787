"""Betweenness, estimated from a sample of sources (Brandes and Pich, 2007)."""

from typing import Any

import numpy as np
from pyspark.sql import DataFrame

from firesteel.engine.tasks import Kernel
from firesteel.graph.native import NativeGraph
from firesteel.graph.neighbourhoods import Shards, Whole, distinct_edges
from firesteel.graph.options import require_whole
from firesteel.graph.paths import distances_from
from firesteel.graph.prepared import GraphLike, as_graph
from firesteel.kernels.graphs.betweenness import count_paths, depend
from firesteel.kernels.graphs.paths import Route
from firesteel.kernels.graphs.shards import sides


def betweenness(
    graph: GraphLike, *, samples: int | None = 64, directed: bool = False, seed: int = 0
) -> DataFrame:
    """`(id, betweenness)`: how many pairs of other vertices have their shortest path through it.

    Paths are measured in hops, and a pair with several shares itself among them. The paths from
    `samples` random vertices give an unbiased estimate; None follows those from all.
    """
    require_whole("samples", 1 if samples is None else samples)
    require_whole("seed", seed, least=0)

    def run(native: NativeGraph) -> DataFrame:
        sources = native.sample(samples, seed)
        total = distinct_edges(native, directed).solve(dependencies, sources, directed)
        scale = np.count_nonzero(native.degrees) / max(1, len(sources))
        return native.frame(betweenness=total * (scale if directed else scale / 2))

    return as_graph(graph).run_natively("betweenness", run)


def dependencies(graph: Shards, sources: np.ndarray, directed: bool) -> np.ndarray:
    """How much the paths from `sources` depend on each vertex."""
    hears, tells = sides(directed)
    total = np.zeros(graph.size)
    for source in sources:
        distances = distances_from(graph, np.array([source]), Route(hears, tells, 1.0))
        hops = np.nan_to_num(distances, posinf=-1).astype(np.int32)
        outwards = np.flatnonzero(hops > 0)
        outwards = outwards[np.argsort(hops[outwards], kind="stable")]
        log_paths = _swept(graph, count_paths, outwards, hops, hears)
        total += _swept(graph, depend, outwards[::-1], hops, tells, log_paths)
    return total


def _swept(
    graph: Shards, kernel: Kernel, order: np.ndarray, hops: np.ndarray, *state: Any
) -> np.ndarray:
    """Several shards must finish one level before any starts the next."""
    levels = np.flatnonzero(np.diff(hops[order])) + 1
    values = np.zeros(graph.size)
    for vertices in [order] if isinstance(graph, Whole) else np.split(order, levels):
        update = graph.step(kernel, values, vertices, hops, *state)
        values[update.vertices] = update.values
    return values
