"""Which columns and vertices a user means."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType, StringType

from firesteel.engine.columns import column, require_columns
from firesteel.errors import DataError, UsageError
from firesteel.graph import Graph

_USUAL_ENDS = (("src", "dst"), ("source", "target"), ("from", "to"))


def graph_of(
    edges: DataFrame,
    src: str | None,
    dst: str | None,
    weight: str | None,
    vertices: DataFrame | None,
) -> Graph:
    if not isinstance(edges, DataFrame | str | PathLike):
        given = Graph(edges, vertices=vertices)
        edges, vertices = given.edges, given.vertices
    src, dst = _ends(edges, src, dst, weight)
    require_columns(edges, [src], "source column")
    require_columns(edges, [dst], "destination column")
    types = [edges.schema[end].dataType for end in (src, dst)]
    if vertices is not None:
        if "id" not in vertices.columns:
            ids = _called("id", vertices.columns) or vertices.columns[0]
            vertices = vertices.withColumn("id", column(ids))
        types.append(vertices.schema["id"].dataType)
    # A reader makes numbers of a column whose ids all happen to be digits.
    if StringType() in types and any(isinstance(each, IntegralType) for each in types):
        edges = _as_text(edges, src, dst)
        vertices = None if vertices is None else _as_text(vertices, "id")
    return Graph(edges, src, dst, weight=weight, vertices=vertices)


def ids_written(graph: Graph, option: str, given: Sequence[Any]) -> list[Any]:
    """The ids that are written as `given`, which come from a command line as text."""
    texts = [each for each in given if isinstance(each, str)]
    if not texts or graph.source.id_type == StringType():
        return list(given)
    text = F.col("id").cast("string")
    named = graph.source.ids().where(text.isin(texts)).withColumn("text", text)
    found = {row.text: row.id for row in named.collect()}
    for each in texts:
        if each not in found:
            raise DataError(f"{option} names {each!r}, which is not a vertex of the graph.")
    return [found.get(each, each) for each in given]


def _ends(edges: DataFrame, src: str | None, dst: str | None, weight: str | None) -> list[str]:
    require_columns(edges, [])
    spare = [name for name in edges.columns if name not in (src, dst, weight)]
    if len(spare) < [src, dst].count(None):
        raise UsageError(
            "A graph needs a column for each end of its edges, but the data has only "
            f"{', '.join(map(repr, edges.columns))}. Check the separator, or name src and dst."
        )
    if src is not None and src == dst:
        raise UsageError(f"src and dst are both {src!r}. Name a column for each end of the edges.")
    for start, end in _USUAL_ENDS:
        named = src or _called(start, spare), dst or _called(end, spare)
        if named[0] and named[1]:
            return [named[0], named[1]]
    return [spare.pop(0) if end is None else end for end in (src, dst)]


def _called(wanted: str, names: list[str]) -> str | None:
    return next((name for name in names if name.casefold() == wanted), None)


def _as_text(table: DataFrame, *names: str) -> DataFrame:
    whole = [name for name in names if isinstance(table.schema[name].dataType, IntegralType)]
    return table.withColumns({name: column(name).cast("string") for name in whole})
