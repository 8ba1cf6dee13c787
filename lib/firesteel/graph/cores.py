"""k-cores."""

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.graph.native import NativeGraph
from firesteel.graph.neighbourhoods import Shards, distinct_edges, settled
from firesteel.graph.prepared import Engine, GraphLike, as_graph
from firesteel.graph.stock import StockGraph
from firesteel.kernels.graphs.cores import lower


def k_cores(graph: GraphLike, *, engine: Engine = "auto") -> DataFrame:
    """`(id, core)`: the largest k such that the vertex is in a part where all have k neighbours.

    Direction, repeated edges and self-loops are ignored.
    """
    return as_graph(graph).run("k_cores", engine, _native, _graphframes)


def core_numbers(graph: Shards, degrees: np.ndarray) -> np.ndarray:
    return settled(graph, lower, degrees, np.arange(graph.size))


def _native(graph: NativeGraph) -> DataFrame:
    cores = distinct_edges(graph, directed=False).solve(core_numbers, graph.degrees)
    return graph.frame(core=cores)


def _graphframes(graph: StockGraph) -> DataFrame:
    simple = graph.with_edges(graph.links(directed=False))
    found = graph.kept(simple.k_core(use_local_checkpoints=graph.checkpoints_locally))
    cores = graph.vertices.join(found.select("id", "kcore"), "id", "left")
    return graph.frame(cores.select("id", F.coalesce("kcore", F.lit(0)).cast("long").alias("core")))
