"""Shortest paths, in hops and by weight."""

from collections.abc import Collection
from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.errors import UsageError
from firesteel.graph.lookups import numbers_of, require_ids
from firesteel.graph.native import NativeGraph
from firesteel.graph.neighbourhoods import Shards, all_edges, settled
from firesteel.graph.prepared import Engine, Graph, GraphLike, as_graph
from firesteel.graph.stock import StockGraph
from firesteel.kernels.graphs.paths import Route, relax
from firesteel.kernels.graphs.shards import sides


def hops(
    graph: GraphLike, sources: Collection[Any], *, directed: bool = True, engine: Engine = "auto"
) -> DataFrame:
    """`(id, hops)`: the fewest edges from any of `sources`, or null where no path leads."""
    found = _distances(as_graph(graph), "hops", sources, directed, engine, cost=1.0)
    return found.select("id", F.col("distance").cast("long").alias("hops"))


def shortest_paths(
    graph: GraphLike,
    sources: Collection[Any],
    *,
    weight: str | None = None,
    directed: bool = True,
    engine: Engine = "auto",
) -> DataFrame:
    """`(id, distance)`: the least weight from any of `sources`, or null if no path leads."""
    weighted = as_graph(graph, weight)
    if weighted.weight is None:
        raise UsageError(
            "shortest_paths needs the column of each edge's length, as weight. To count edges "
            "instead, use hops."
        )
    return _distances(weighted, "shortest_paths", sources, directed, engine, cost=None)


def distances_from(graph: Shards, sources: np.ndarray, route: Route) -> np.ndarray:
    start = np.full(graph.size, np.inf)
    start[sources] = 0
    return settled(graph, relax, start, sources, route)


def _distances(
    graph: Graph,
    algorithm: str,
    sources: Collection[Any],
    directed: bool,
    engine: Engine,
    cost: float | None,
) -> DataFrame:
    require_ids("sources", sources)

    def native(graph: NativeGraph) -> DataFrame:
        numbers = np.unique(numbers_of(graph, "sources", sources))
        found = all_edges(graph).solve(distances_from, numbers, Route(*sides(directed), cost))
        return graph.frame(distance=np.ma.masked_invalid(found))

    def graphframes(graph: StockGraph) -> DataFrame:
        start = F.when(F.col("id").isin(numbers_of(graph, "sources", sources)), 0.0)
        edges = graph.edges_for(directed)
        edges = edges.withColumn("cost", F.col("weight") if cost is None else F.lit(cost))
        found = graph.spread_least(graph.vertices.withColumn("start", start), edges)
        return graph.frame(found.toDF("id", "distance"))

    return graph.run(algorithm, engine, native, graphframes)
