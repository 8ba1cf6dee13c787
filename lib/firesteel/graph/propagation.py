"""Communities by label propagation."""

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.graph.native import NativeGraph
from firesteel.graph.neighbourhoods import all_edges
from firesteel.graph.options import require_whole
from firesteel.graph.prepared import Engine, GraphLike, as_graph
from firesteel.graph.programs import iterate
from firesteel.graph.stock import StockGraph, refusal
from firesteel.kernels.graphs.programs import VertexProgram

FOLLOW_THE_MAJORITY = VertexProgram(combine="mode", directed=False)


def label_propagation(
    graph: GraphLike, *, weight: str | None = None, max_iter: int = 10, engine: Engine = "auto"
) -> DataFrame:
    """`(id, community)`: each vertex starts as its own label, and takes its neighbours' commonest.

    All change at once, for `max_iter` rounds, and a tie goes to the smallest id. Every edge votes
    at both ends, with its weight.
    """
    require_whole("max_iter", max_iter)

    def native(graph: NativeGraph) -> DataFrame:
        start = np.arange(graph.size, dtype=np.int32)
        labels, _ = all_edges(graph).solve(iterate, FOLLOW_THE_MAJORITY, start, max_iter)
        return graph.frame(community=labels, labels=("community",))

    def graphframes(graph: StockGraph) -> DataFrame:
        if graph.source.weighted:
            raise refusal("label propagation cannot use weight. Leave that out")
        found = graph.with_edges(graph.edges_for(directed=False)).labelPropagation(
            int(max_iter),
            algorithm="graphframes",  # GraphX breaks ties at random
            use_local_checkpoints=graph.checkpoints_locally,
        )
        labels = graph.kept(found).select("id", F.coalesce("label", "id").alias("community"))
        return graph.frame(labels, labels=("community",))

    return as_graph(graph, weight).run("label_propagation", engine, native, graphframes)
