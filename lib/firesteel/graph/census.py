"""The size of a graph, and how often each rule for untidy input applied."""

from typing import NamedTuple

import numpy as np
from pyspark.sql import Column
from pyspark.sql import functions as F

from firesteel.graph.native import NativeGraph
from firesteel.graph.prepared import Engine, GraphLike, as_graph
from firesteel.graph.simple import SimpleGraph
from firesteel.graph.stock import StockGraph
from firesteel.kernels.graphs import messages


class Counts(NamedTuple):
    vertices: int
    edges: int
    """Rows that have both ends, with repeats and self-loops."""
    repeated_edges: int
    """Edges with the `src` and `dst` of an earlier one."""
    self_loops: int
    null_ends: int
    """Rows that lack an end, and so are not edges."""
    isolated_vertices: int
    unknown_vertices: int = 0
    """Ids in the edges that the vertex table lacks."""
    repeated_vertices: int = 0
    """Rows of the vertex table with the id of an earlier one."""
    null_vertices: int = 0
    """Rows of the vertex table without an id."""


def counts(graph: GraphLike, *, engine: Engine = "auto") -> Counts:
    """Count the vertices, the edges, and whatever was repeated, missing or unknown."""
    return as_graph(graph).run("counts", engine, _native, _graphframes)


def density(graph: GraphLike, *, directed: bool = True, engine: Engine = "auto") -> float:
    """The share of the pairs of different vertices that an edge joins; 0 if there is no pair.

    If `directed`, (a, b) and (b, a) are two pairs.
    """

    def native(graph: NativeGraph) -> tuple[int, int]:
        tally = graph.layout(SimpleGraph).tally
        return graph.size, tally.pairs + directed * tally.mutual

    def graphframes(graph: StockGraph) -> tuple[int, int]:
        return graph.vertices.count(), graph.links(directed).count()

    size, joined = as_graph(graph).run("density", engine, native, graphframes)
    return joined * (1 if directed else 2) / max(1, size * (size - 1))


def _native(graph: NativeGraph) -> Counts:
    tally = graph.layout(SimpleGraph).tally
    found = Counts(
        vertices=graph.size,
        edges=int(graph.degrees.sum() // 2),
        repeated_edges=tally.repeats,
        self_loops=tally.self_loops,
        null_ends=sum(block.null_ends for block in graph.contents),
        isolated_vertices=int(np.sum(graph.degrees == 0)),
    )
    if not graph.source.lists_vertices:
        return found
    listings = graph.edges.gather(messages.listings)
    nulls = sum(block.null_vertices for block in graph.contents)
    return _with_vertex_table(found, int(listings.sum()), int(np.sum(listings > 0)), nulls)


def _graphframes(graph: StockGraph) -> Counts:
    source, src, dst = graph.source, F.col("src"), F.col("dst")
    listed = F.col("listed") if source.lists_vertices else F.lit(False)
    whole = src.isNotNull() & dst.isNotNull()
    [rows] = source.rows.agg(
        _rows_where(whole).alias("edges"),
        _rows_where(src == dst).alias("self_loops"),
        _rows_where(~whole & ~listed).alias("null_ends"),
        _rows_where(listed & src.isNotNull()).alias("listings"),
        _rows_where(listed & src.isNull()).alias("null_vertices"),
    ).collect()
    vertices = graph.vertices.count()
    found = Counts(
        vertices=vertices,
        edges=rows.edges,
        repeated_edges=rows.edges - graph.graphframe.edges.distinct().count(),
        self_loops=rows.self_loops,
        null_ends=rows.null_ends,
        isolated_vertices=vertices - graph.graphframe.degrees.count(),
    )
    if not source.lists_vertices:
        return found
    known = source.rows.where(listed & src.isNotNull()).select("src").distinct().count()
    return _with_vertex_table(found, rows.listings, known, rows.null_vertices)


def _rows_where(condition: Column) -> Column:
    return F.count(F.when(condition, 1))


def _with_vertex_table(found: Counts, listings: int, known: int, nulls: int) -> Counts:
    return found._replace(
        unknown_vertices=found.vertices - known,
        repeated_vertices=listings - known,
        null_vertices=nulls,
    )
