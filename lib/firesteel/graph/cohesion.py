"""How well any given communities hold together: modularity and conductance."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from firesteel.engine.frames import to_frame
from firesteel.errors import DataError, UsageError
from firesteel.graph.lookups import Groups, groups_of
from firesteel.graph.native import NativeGraph
from firesteel.graph.neighbourhoods import Shards, all_edges, per_vertex
from firesteel.graph.options import require_not_negative, require_table
from firesteel.graph.prepared import GraphLike, as_graph
from firesteel.kernels.graphs.louvain import inside


class Ties(NamedTuple):
    """For each community, the weight of its edges, counted at each end that it has."""

    within: np.ndarray
    volume: np.ndarray

    @classmethod
    def of(cls, graph: Shards, community: np.ndarray, strength: np.ndarray) -> Self:
        within = np.bincount(community, per_vertex(graph, inside, community))
        return cls(within, np.bincount(community, strength))

    def modularity(self, resolution: float) -> np.ndarray:
        total = self.volume.sum()
        return self.within / total - resolution * (self.volume / total) ** 2

    def conductance(self) -> np.ndarray:
        smaller_side = np.minimum(self.volume, self.volume.sum() - self.volume)
        return np.ma.divide(self.volume - self.within, smaller_side)


def strengths(graph: Shards) -> np.ndarray:
    return per_vertex(graph, inside, np.zeros(graph.size, np.int32))


def modularity(
    graph: GraphLike, communities: DataFrame, *, weight: str | None = None, resolution: float = 1.0
) -> float:
    """The share of the edges' weight inside communities, less the share that chance would give.

    `communities` has `id` and one more column, of any type. Direction is ignored.
    """
    require_not_negative("resolution", resolution)
    _, ties = as_graph(graph, weight).run_natively(
        "modularity", lambda native: _measured(native, communities)
    )
    return float(ties.modularity(resolution).sum())


def community_profile(
    graph: GraphLike, communities: DataFrame, *, weight: str | None = None, resolution: float = 1.0
) -> DataFrame:
    """`(community, size, inside, cut, conductance, modularity)`, one row for each community.

    `inside` and `cut` are the weight of the edges with two ends and with one end in it.
    `conductance` is `cut` over the total degree of the community or of the rest, whichever is
    less, and null if that is 0. The column `modularity` sums to the whole graph's.
    """
    require_not_negative("resolution", resolution)
    groups, ties = as_graph(graph, weight).run_natively(
        "community_profile", lambda native: _measured(native, communities)
    )
    figures = {
        "inside": ties.within / 2,
        "cut": ties.volume - ties.within,
        "conductance": ties.conductance(),
        "modularity": ties.modularity(resolution),
    }
    schema = StructType().add("community", groups.label_type).add("size", "long")
    for name in figures:
        schema.add(name, "double")
    columns = [groups.labels, *map(pa.array, (np.bincount(groups.of_vertex), *figures.values()))]
    return to_frame(communities.sparkSession, pa.table(columns, schema.names), schema)


def _measured(graph: NativeGraph, communities: DataFrame) -> tuple[Groups, Ties]:
    require_table("communities", communities)
    others = [name for name in communities.columns if name != "id"]
    if len(others) != 1 and "community" not in others:
        raise UsageError(
            "communities needs id and one more column, or one called community, but it has "
            f"{', '.join(map(repr, communities.columns))}. Select two."
        )
    groups = groups_of(graph, communities, others[0] if len(others) == 1 else "community")
    if missing := int(np.sum(groups.of_vertex < 0)):
        raise DataError(
            f"{missing:,} of the graph's {graph.size:,} vertices are in no community. Add them."
        )
    ties = all_edges(graph).solve(_ties, groups.of_vertex)
    if not ties.volume.any():
        raise DataError("The graph has no edge of any weight, so communities cannot be judged.")
    return groups, ties


def _ties(graph: Shards, community: np.ndarray) -> Ties:
    return Ties.of(graph, community, strengths(graph))
