"""Communities by the Louvain method."""

from itertools import count

import numpy as np
from pyspark.sql import DataFrame

from firesteel.graph.cohesion import Ties, strengths
from firesteel.graph.native import NativeGraph, smallest_member
from firesteel.graph.neighbourhoods import Shards, Whole, all_edges
from firesteel.graph.options import require_not_negative, require_whole
from firesteel.graph.prepared import GraphLike, as_graph
from firesteel.kernels.graphs.louvain import Sweep, contract, move

_LEAST_GAIN = 1e-4  # of modularity in a sweep
_SHARE_AT_ONCE, _PATIENCE = 0.75, 2


def louvain(
    graph: GraphLike, *, weight: str | None = None, resolution: float = 1.0, seed: int = 0
) -> DataFrame:
    """`(id, community)`: groups of high modularity, each labelled by its smallest id.

    Direction is ignored. A higher `resolution` gives smaller communities.
    """
    require_not_negative("resolution", resolution)
    require_whole("seed", seed, least=0)

    def run(native: NativeGraph) -> DataFrame:
        community = all_edges(native).solve(merge_levels, float(resolution), seed)
        return native.frame(community=smallest_member(community), labels=("community",))

    return as_graph(graph, weight).run_natively("louvain", run)


def merge_levels(graph: Shards, resolution: float, seed: int) -> np.ndarray:
    """Move vertices between communities, then do the same with each community as a vertex."""
    names, community = np.unique(_local_optimum(graph, resolution, seed), return_inverse=True)
    community = community.astype(np.int32)
    if len(names) == graph.size:
        return community
    coarser = graph.rebuilt(len(names), contract, community, len(names))
    return coarser.solve(merge_levels, resolution, seed)[community]


def _local_optimum(graph: Shards, resolution: float, seed: int) -> np.ndarray:
    community, strength = np.arange(graph.size, dtype=np.int32), strengths(graph)
    if not strength.any():
        return community

    def quality() -> float:
        return Ties.of(graph, community, strength).modularity(resolution).sum()

    # Shards that move at once may undo each other's gains, so one idle sweep proves little.
    share, patience = (1.0, 1) if isinstance(graph, Whole) else (_SHARE_AT_ONCE, _PATIENCE)
    best, highest, idle = community.copy(), quality(), 0
    for number in count():
        moves = graph.step(move, community, strength, Sweep(resolution, seed, number, share))
        community[moves.vertices] = moves.values
        if (gain := quality() - highest) > 0:
            best, highest = community.copy(), highest + gain
        idle = 0 if gain > _LEAST_GAIN else idle + 1
        if idle == patience:
            break
    return best
