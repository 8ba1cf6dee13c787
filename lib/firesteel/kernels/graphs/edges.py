"""Blocks of edges, and the numbering of their vertices.

A block holds any of the graph's edges (a vertex cut) and numbers their ends from zero. Its
`vertices` say which vertex each local number stands for: at first by id, and then by the vertex's
place among all the graph's ids in ascending order.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firesteel.errors import DataError


class EdgeBlock(NamedTuple):
    vertices: Any
    src: np.ndarray
    dst: np.ndarray
    weight: np.ndarray | None
    listed: np.ndarray  # the rows of the vertex table that fell in this block

    def turned(self) -> "EdgeBlock":
        return self._replace(src=self.dst, dst=self.src)


class Contents(NamedTuple):
    """What the driver is told of a block."""

    vertices: int
    id_bytes: int
    null_ends: int
    null_vertices: int


class Packed(NamedTuple):
    edges: EdgeBlock
    contents: Contents


def pack(table: pa.Table) -> Packed:
    """Number the ids in `src` and `dst`. A `listed` row is the vertex `src`, not an edge."""
    rows = len(table)
    ids, ends = _encode(pa.chunked_array(table["src"].chunks + table["dst"].chunks))
    src, dst = ends[:rows], ends[rows:]
    weight = table["weight"].to_numpy() if "weight" in table.column_names else None
    listed, listed_rows = src[:0], 0
    if "listed" in table.column_names:
        is_listed = table["listed"].to_numpy()
        listed, listed_rows = src[is_listed & (src >= 0)], int(is_listed.sum())
    if table["src"].null_count or table["dst"].null_count:
        whole = (src >= 0) & (dst >= 0)
        src, dst, weight = src[whole], dst[whole], None if weight is None else weight[whole]
    if weight is not None and not (fit := np.isfinite(weight) & (weight >= 0)).all():
        raise bad_weight(weight[~fit][0])

    block = EdgeBlock(ids, src.view(np.uint32), dst.view(np.uint32), weight, listed)
    null_ends = rows - listed_rows - len(src)
    return Packed(block, Contents(len(ids), ids.nbytes, null_ends, listed_rows - len(listed)))


def read_only(array: np.ndarray) -> np.ndarray:
    """Like the arrays of a stored block, or Numba would compile each kernel for both kinds."""
    view = array.view()
    view.flags.writeable = False
    return view


def bad_weight(weight: float | None) -> DataError:
    shown = "missing" if weight is None or np.isnan(weight) else f"{weight:g}"
    return DataError(
        f"An edge's weight is {shown}, but weights must be finite and not negative. "
        "Fill in or filter out such edges."
    )


def _encode(ids: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct ids, and each id's place among them; -1 for a null."""
    encoded = ids.dictionary_encode()
    places = [chunk.indices.fill_null(-1).to_numpy() for chunk in encoded.chunks]
    return encoded.chunks[-1].dictionary, np.concatenate(places)


def distinct(ids: list[pa.Array]) -> pa.Array:
    return pc.unique(pa.chunked_array(ids))


def renumber(block: Packed, all_ids: pa.Array) -> EdgeBlock:
    return block.edges._replace(vertices=_places(block.edges.vertices, all_ids))


def _places(ids: pa.Array, ascending: pa.Array) -> np.ndarray:
    """Binary search for all `ids` at once. A hash table would cost every block all the vertices."""
    places, span = np.zeros(len(ids), np.int32), len(ascending)
    while half := span // 2:
        beyond = pc.less_equal(ascending.take(places + half), ids)
        places += beyond.to_numpy(zero_copy_only=False) * np.int32(half)
        span -= half
    return places
