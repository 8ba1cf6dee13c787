"""Weak components."""

from pyspark.sql import DataFrame

from firesteel.graph.native import NativeGraph
from firesteel.graph.prepared import Engine, GraphLike, as_graph
from firesteel.graph.stock import StockGraph
from firesteel.kernels.graphs import components as kernels


def components(graph: GraphLike, *, engine: Engine = "auto") -> DataFrame:
    """`(id, component)`: the smallest id that each vertex is connected to, ignoring direction."""
    return as_graph(graph).run("components", engine, _native, _graphframes)


def _native(graph: NativeGraph) -> DataFrame:
    smallest = graph.edges.gather(kernels.links, combine=kernels.smallest_linked)
    return graph.frame(component=smallest, labels=("component",))


def _graphframes(graph: StockGraph) -> DataFrame:
    found = graph.graphframe.connectedComponents(
        broadcastThreshold=-1,  # with any other, it turns off the session's adaptive execution
        use_local_checkpoints=graph.checkpoints_locally,
    )
    return graph.labelled_by_smallest(graph.kept(found))
