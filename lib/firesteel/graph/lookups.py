"""The ids in a user's options and tables, as the numbers that an engine knows them by.

Spark matches the ids, since it alone knows how Python's values map to each of its types.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.engine.columns import column, require_columns
from firesteel.engine.frames import to_table
from firesteel.errors import DataError, UsageError
from firesteel.graph.native import NativeGraph
from firesteel.graph.source import common_type
from firesteel.graph.stock import StockGraph


class Groups(NamedTuple):
    """Vertices that share a label. Groups are in the order of their smallest ids."""

    of_vertex: np.ndarray  # -1 for a vertex without a label
    labels: pa.Array
    label_type: T.DataType


def require_ids(option: str, ids: Collection[Any]) -> None:
    if isinstance(ids, DataFrame):
        raise UsageError(f"{option} takes a list of ids, not a DataFrame. Collect them first.")
    if isinstance(ids, str | bytes) or not isinstance(ids, Collection):
        raise UsageError(f"{option} takes a list of ids, such as [{ids!r}].")
    if not len(ids):
        raise UsageError(f"{option} needs at least one id.")


def numbers_of(graph: NativeGraph | StockGraph, option: str, ids: Collection[Any]) -> list[int]:
    if not len(ids):
        return []
    numbers = graph.numbers()
    matched = numbers.join(F.broadcast(_as_frame(option, ids, like=numbers)), "id", "inner")
    number_at = {row.place: row.number for row in matched.collect()}
    for place, vertex in enumerate(ids):
        if place not in number_at:
            raise DataError(f"{option} names {vertex!r}, which is not a vertex of the graph.")
    return [number_at[place] for place in range(len(ids))]


def rows_of(graph: NativeGraph, table: DataFrame, values: list[Column]) -> pa.Table:
    """`number` and `values`, for each vertex that `table` has in its `id` column."""
    return _one_each(graph, _numbered(graph, table, values))


def groups_of(graph: NativeGraph, table: DataFrame, label: str) -> Groups:
    require_columns(table, [label], "label column")
    label_type, labels = table.schema[label].dataType, column(label)
    missing = F.isnan(labels) if isinstance(label_type, T.FractionalType) else F.lit(False)
    known = _numbered(graph, table.where(labels.isNotNull() & ~missing), [labels.alias("label")])
    first = F.min("number").over(Window.partitionBy("label"))
    rows = _one_each(graph, known.withColumn("first", first))
    _, places, codes = np.unique(rows["first"].to_numpy(), return_index=True, return_inverse=True)
    of_vertex = np.full(graph.size, -1, np.int32)
    of_vertex[rows["number"].to_numpy()] = codes
    return Groups(of_vertex, rows["label"].combine_chunks().take(places), label_type)


def _numbered(graph: NativeGraph, table: DataFrame, values: list[Column]) -> DataFrame:
    require_columns(table, ["id"], "vertex column")
    numbers = graph.numbers()
    common_type({"the graph's": numbers.schema["id"].dataType, "id": table.schema["id"].dataType})
    return numbers.join(table.select("id", *values), "id", "inner").drop("id").distinct()


def _one_each(graph: NativeGraph, numbered: DataFrame) -> pa.Table:
    rows = to_table(numbered.limit(graph.size + 1))  # any more, and some vertex has two
    if len(twice := np.flatnonzero(np.bincount(rows["number"].to_numpy()) > 1)):
        [[vertex, _]] = graph.numbers().where(F.col("number") == int(twice[0])).collect()
        raise DataError(f"Vertex {vertex!r} has rows with different values. Keep one of them.")
    return rows


def _as_frame(option: str, ids: Collection[Any], like: DataFrame) -> DataFrame:
    id_type = like.schema["id"].dataType
    plain = [vertex.item() if isinstance(vertex, np.generic) else vertex for vertex in ids]
    schema = T.StructType().add("place", "long").add("id", id_type)
    try:
        return like.sparkSession.createDataFrame(list(enumerate(plain)), schema)
    except (TypeError, ValueError):
        raise UsageError(f"{option} needs ids of type {id_type.simpleString()}.") from None
