"""How far apart the vertices are."""

from typing import NamedTuple

import numpy as np

from firesteel.errors import DataError
from firesteel.graph.native import NativeGraph
from firesteel.graph.neighbourhoods import Shards, distinct_edges, rounds
from firesteel.graph.options import require_whole
from firesteel.graph.prepared import GraphLike, as_graph
from firesteel.kernels.graphs.paths import newly_reached, reach

_SHARE = 0.9
_SEARCHES_AT_ONCE = 256


class Diameter(NamedTuple):
    """Of the pairs that a path joins. Exact if every vertex with an edge was a source."""

    effective: float
    """The hops within which 90% of the pairs are, interpolated as SNAP does."""
    mean: float
    longest: int
    sources: int
    pairs: list[int]
    """How many pairs were found 1 hop apart, 2 hops apart, and so on."""


def effective_diameter(
    graph: GraphLike, *, samples: int | None = 256, directed: bool = False, seed: int = 0
) -> Diameter:
    """Distances in hops from `samples` random vertices to all others, or from all if it is None."""
    require_whole("samples", 1 if samples is None else samples)
    require_whole("seed", seed, least=0)

    def run(native: NativeGraph) -> Diameter:
        sources = native.sample(samples, seed)
        pairs = distinct_edges(native, directed).solve(pairs_by_hops, sources, directed)
        if not pairs.any():
            raise DataError("No path leads from the sampled vertices to another. Sample more.")
        within, hops = np.append(0, pairs.cumsum()) / pairs.sum(), np.arange(len(pairs) + 1)
        effective, mean = np.interp(_SHARE, within, hops), np.average(hops[1:], weights=pairs)
        return Diameter(float(effective), float(mean), len(pairs), len(sources), pairs.tolist())

    return as_graph(graph).run_natively("effective_diameter", run)


def pairs_by_hops(graph: Shards, sources: np.ndarray, directed: bool) -> np.ndarray:
    pairs = np.zeros(graph.size + 1, np.int64)
    for first in range(0, len(sources), _SEARCHES_AT_ONCE):
        batch = sources[first : first + _SEARCHES_AT_ONCE]
        word, bit = np.divmod(np.arange(len(batch), dtype=np.uint64), np.uint64(64))
        reached = np.zeros((graph.size, int(word[-1]) + 1), np.uint64)
        reached[batch, word] = np.uint64(1) << bit
        for hop, update in enumerate(
            rounds(graph, reach, reached, np.arange(graph.size), directed)
        ):
            pairs[hop] += newly_reached(reached, update.vertices, update.values)
    return np.trim_zeros(pairs, "b")
