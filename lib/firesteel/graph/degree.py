"""Degrees, and their distribution."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.errors import require_choice
from firesteel.graph.native import NativeGraph
from firesteel.graph.prepared import Engine, GraphLike, as_graph
from firesteel.graph.stock import StockGraph

if TYPE_CHECKING:
    from firesteel.kernels.power_law import PowerLaw

_KINDS = ("degree", "in_degree", "out_degree")


class DegreeDistribution(NamedTuple):
    vertices: dict[int, int]
    """How many vertices have each degree, in ascending order of degree."""
    power_law: "PowerLaw | None"
    """The maximum-likelihood fit to the tail, if there are two different degrees above 0."""


def degrees(graph: GraphLike, *, engine: Engine = "auto") -> DataFrame:
    """`(id, in_degree, out_degree, degree)`: the edges that arrive, that leave, and their sum."""
    both = as_graph(graph).run("degrees", engine, _native, _graphframes)
    return both.withColumn("degree", F.col("in_degree") + F.col("out_degree"))


def degree_distribution(
    graph: GraphLike,
    kind: Literal["degree", "in_degree", "out_degree"] = "degree",
    *,
    engine: Engine = "auto",
) -> DegreeDistribution:
    """The number of vertices of each degree, and the power law that fits its tail best."""
    from firesteel.kernels.power_law import fit_power_law  # the executors need not load SciPy

    require_choice("kind of degree", kind, _KINDS)
    # A graph of E edges has at most 2√E different degrees.
    counted = degrees(graph, engine=engine).groupBy(kind).count().collect()
    vertices = {row[kind]: row["count"] for row in sorted(counted)}
    return DegreeDistribution(vertices, fit_power_law(list(vertices), list(vertices.values())))


def _native(graph: NativeGraph) -> DataFrame:
    return graph.frame(in_degree=graph.degrees - graph.out_degrees, out_degree=graph.out_degrees)


def _graphframes(graph: StockGraph) -> DataFrame:
    arriving, leaving = graph.graphframe.inDegrees, graph.graphframe.outDegrees
    both = graph.vertices.join(arriving, "id", "left").join(leaving, "id", "left")
    return graph.frame(
        both.select(
            "id",
            F.coalesce("inDegree", F.lit(0)).cast("long").alias("in_degree"),
            F.coalesce("outDegree", F.lit(0)).cast("long").alias("out_degree"),
        )
    )
