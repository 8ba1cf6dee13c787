"""A real GraphFrame, for motifs and the rest of its API."""

from typing import TYPE_CHECKING

from pyspark.sql import Column, DataFrame

from firesteel.engine.columns import column
from firesteel.errors import UsageError
from firesteel.graph.prepared import GraphLike, as_graph
from firesteel.graph.source import as_id
from firesteel.graph.stock import require_graphframes

if TYPE_CHECKING:
    from graphframes import GraphFrame


def frame(graph: GraphLike) -> "GraphFrame":
    """The graph with all its columns, tidied: every vertex once, and no edge that lacks an end."""
    given = as_graph(graph)
    require_graphframes(given.edges.sparkSession)
    from graphframes import GraphFrame

    id_type = given.source.id_type
    ends = {"src": as_id(given.src, id_type), "dst": as_id(given.dst, id_type)}
    edges = _with_keys(given.edges, ends, [given.src, given.dst])
    vertices = given.source.ids()
    if given.vertices is not None:
        listed = _with_keys(given.vertices, {"id": as_id("id", id_type)}, ["id"])
        vertices = vertices.join(listed.dropDuplicates(["id"]), "id", "left")
    return GraphFrame(vertices, edges.where("src IS NOT NULL AND dst IS NOT NULL"))


def _with_keys(table: DataFrame, keys: dict[str, Column], replaced: list[str]) -> DataFrame:
    others = [name for name in table.columns if name not in replaced]
    for name in others:
        if name.casefold() in keys:
            raise UsageError(
                f"A GraphFrame needs the name {name!r} for its ids. Rename that column."
            )
    return table.select(*(key.alias(name) for name, key in keys.items()), *map(column, others))
