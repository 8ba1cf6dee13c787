"""Triangles and clustering coefficients."""

from typing import NamedTuple

from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from firesteel.graph.native import NativeGraph
from firesteel.graph.prepared import Engine, GraphLike, as_graph
from firesteel.graph.simple import SimpleGraph
from firesteel.graph.stock import StockGraph, refusal


class Clustering(NamedTuple):
    triangles: int
    mean: float | None
    """The mean of the vertices' coefficients, with 0 for those of fewer than two neighbours."""
    transitivity: float | None
    """The global coefficient: the share that is linked of all pairs with a neighbour in common."""


def triangles(graph: GraphLike, *, directed: bool = False, engine: Engine = "auto") -> DataFrame:
    """`(id, triangles, clustering)`, ignoring direction, repeated edges and self-loops.

    `clustering` is the share of the pairs of a vertex's neighbours that are linked, and 0 for a
    vertex with fewer than two. If `directed`, a pair that is linked only one way counts half.
    """
    counted = _counted(graph, directed, engine)
    return counted.select("id", "triangles", _coefficient().alias("clustering"))


def clustering(graph: GraphLike, *, directed: bool = False, engine: Engine = "auto") -> Clustering:
    """The whole graph's triangles, and its mean and global clustering coefficients."""
    totals = F.sum("triangles"), F.avg(_coefficient()), F.sum("linked"), F.sum(_pairs())
    [(corners, mean, linked, pairs)] = _counted(graph, directed, engine).agg(*totals).collect()
    return Clustering((corners or 0) // 3, mean, linked / pairs if pairs else None)


def _pairs() -> Column:
    return F.expr("neighbours * (neighbours - 1) / 2")


def _coefficient() -> Column:
    return F.expr("if(neighbours > 1, 2 * linked / (neighbours * (neighbours - 1)), 0D)")


def _counted(graph: GraphLike, directed: bool, engine: Engine) -> DataFrame:
    """`id`, `triangles`, `neighbours`, and how many pairs of those are `linked`."""

    def native(graph: NativeGraph) -> DataFrame:
        simple = graph.layout(SimpleGraph)
        found, neighbours = simple.corners
        linked = (found + simple.facing_mutual_edges()) / 2 if directed else found
        return graph.frame(triangles=found, neighbours=neighbours, linked=linked)

    def graphframes(graph: StockGraph) -> DataFrame:
        if directed:
            raise refusal("triangles have no direction. Leave out directed")
        return graph.layout(_counted_by_graphframes)

    return as_graph(graph).run("triangles", engine, native, graphframes)


def _counted_by_graphframes(graph: StockGraph) -> DataFrame:
    ends = graph.links(directed=False).select(F.explode(F.array("src", "dst")).alias("id"))
    neighbours = ends.groupBy("id").agg(F.count("*").alias("neighbours"))
    found = graph.kept(graph.graphframe.triangleCount(StorageLevel.MEMORY_AND_DISK))
    counted = found.selectExpr("id", "bigint(count) AS triangles", "count AS linked")
    return graph.frame(counted.join(neighbours, "id", "left"))
