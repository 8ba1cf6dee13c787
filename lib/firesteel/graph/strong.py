"""Strong components, by splitting the graph into groups that no component crosses.

Each vertex draws a ticket, and learns the least ticket in its group that reaches it and the least
that it reaches. A component's vertices agree on both, so the pair names a finer group, and where
the two are equal that group is a component. Tickets are random, so a chain is split in a number of
rounds that grows as the logarithm of its length (compare Blelloch and others, 2016).
"""

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.graph.native import NativeGraph, smallest_member
from firesteel.graph.neighbourhoods import Shards, all_edges, settled
from firesteel.graph.prepared import Engine, GraphLike, as_graph
from firesteel.graph.source import checkpoint
from firesteel.graph.stock import StockGraph
from firesteel.kernels.graphs.paths import Route, relax
from firesteel.kernels.graphs.shards import ARRIVING, LEAVING

_FORWARDS, _BACKWARDS = Route(ARRIVING, LEAVING, 0.0), Route(LEAVING, ARRIVING, 0.0)


def strong_components(graph: GraphLike, *, engine: Engine = "auto") -> DataFrame:
    """`(id, component)`: the smallest id that each vertex both reaches and is reached from."""
    return as_graph(graph).run("strong_components", engine, _native, _graphframes)


def split_into_components(graph: Shards) -> np.ndarray:
    tickets = np.random.default_rng(0).permutation(graph.size).astype(float)
    groups, undecided = np.zeros(graph.size, np.int64), np.arange(graph.size)
    while len(undecided):
        before, after = (
            settled(graph, relax, tickets, undecided, route, groups)[undecided].astype(np.int64)
            for route in (_FORWARDS, _BACKWARDS)
        )
        groups[undecided] = before * graph.size + after
        undecided = undecided[before != after]
    return smallest_member(groups // (graph.size + 1))


def _native(graph: NativeGraph) -> DataFrame:
    smallest = all_edges(graph).solve(split_into_components)
    return graph.frame(component=smallest, labels=("component",))


def _graphframes(graph: StockGraph) -> DataFrame:
    """On its Pregel. Its own algorithm never cuts its lineage, so a deep graph ends the JVM."""
    undecided = graph.vertices.withColumn("start", F.xxhash64(F.col("id").cast("long")))
    edges = graph.edges.select("src", "dst", F.lit(0).alias("cost"))
    decided = undecided.toDF("id", "component").limit(0)
    while not undecided.isEmpty():
        before = graph.spread_least(undecided, edges).toDF("id", "before")
        after = graph.spread_least(undecided, edges.toDF("dst", "src", "cost")).toDF("id", "after")
        groups = checkpoint(undecided.join(before, "id", "inner").join(after, "id", "inner"))
        decided = checkpoint(decided.union(groups.where("before = after").select("id", "before")))
        others = groups.where("before != after")
        undecided, edges = others.select("id", "start"), checkpoint(_within(edges, others))
    return graph.labelled_by_smallest(decided)


def _within(edges: DataFrame, groups: DataFrame) -> DataFrame:
    ends = groups.select("id", "before", "after")
    from_group = edges.join(ends.withColumnRenamed("id", "src"), "src", "inner")
    kept = from_group.join(ends.withColumnRenamed("id", "dst"), ["dst", "before", "after"], "semi")
    return kept.select(edges.columns)
