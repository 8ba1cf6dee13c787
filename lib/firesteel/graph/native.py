"""A graph on the native engine: edges stay in blocks, and state is one array entry per vertex."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import types as T
from pyspark.sql.pandas.types import from_arrow_type

from firesteel.engine.blocks import Blocks, Passes
from firesteel.engine.frames import to_frame
from firesteel.engine.tasks import Kernel
from firesteel.engine.workspace import Workspace
from firesteel.errors import NotNative
from firesteel.graph.layouts import Layouts
from firesteel.graph.source import Source
from firesteel.kernels.graphs import edges, messages
from firesteel.kernels.graphs.messages import Messages, Pile, piled

Answer = TypeVar("Answer")
Combine = Callable[[list[Messages], int], np.ndarray]

_MESSAGE_BYTES = 12
_STATE_BYTES_PER_VERTEX = 80  # an algorithm's few arrays, and the messages that update them
_MOST_ID_BYTES = 1 << 30  # leaves room to grow below Arrow's limit of 2 GiB for an array of text

# Arrow and Spark agree on the equality and the order of these ids. A collated string is not one.
_ARROW_ID_TYPES = (
    T.NumericType,
    T.BooleanType,
    T.BinaryType,
    T.DateType,
    T.TimestampType,
    T.TimestampNTZType,
)


def numbers_itself(id_type: T.DataType) -> bool:
    return isinstance(id_type, _ARROW_ID_TYPES) or id_type == T.StringType()


@dataclass(frozen=True)
class Mailbox:
    """Passes whose kernels answer with `Messages` to some of `size` vertices."""

    passes: Passes
    size: int
    most_messages: int  # from one partition

    def gather(self, kernel: Kernel, *state: Any, combine: Combine = messages.add_up) -> np.ndarray:
        """One pass. `combine` must accept its own result as a message to every vertex."""
        size = self.size

        def send(*arguments: Any) -> Pile[Messages]:
            sent = kernel(*arguments)
            return Pile([sent], [len(sent.vertices)])

        def collapse(pieces: list[Messages]) -> Pile[Messages]:
            return Pile([Messages(np.arange(size, dtype=np.int32), combine(pieces, size))], [size])

        if not size:
            return combine([], size)
        merge = partial(piled, collapse=collapse, room=2 * size)
        returns = min(self.most_messages, 3 * size) * _MESSAGE_BYTES
        return combine(self.passes.reduce(send, *state, merge=merge, returns=returns).pieces, size)


class NativeGraph(Layouts):
    """Vertices are numbered in the order of their ids, so the least number is the least id."""

    def __init__(self, source: Source, workspace: Workspace, rows: DataFrame):
        super().__init__()
        self.source = source
        self.workspace = workspace
        packed = workspace.pack(rows, edges.pack, note=lambda block: block.contents)
        self.contents: list[edges.Contents] = list(packed.notes)
        self.ids = _sorted_ids(packed)
        self.size = len(self.ids)
        self.blocks = packed.derive(edges.renumber, self.ids)
        self.edges = Mailbox(self.blocks, self.size, _most_per_partition(packed, "vertices"))

    @cached_property
    def degrees(self) -> np.ndarray:
        return self.edges.gather(messages.degrees).astype(np.int64)

    @cached_property
    def out_degrees(self) -> np.ndarray:
        return self.edges.gather(messages.out_degrees).astype(np.int64)

    def require_values(self, each: int) -> None:
        """Refuse more doubles for each vertex than fit, with their updates, in the budget."""
        what = f"{each:,} values for each of {self.size:,} vertices"
        self.workspace.budget.require(4 * 8 * each * self.size, what)

    def sample(self, count: int | None, seed: int) -> np.ndarray:
        """`count` of the vertices that have an edge, at random, or all of them."""
        return np.random.default_rng(seed).permutation(np.flatnonzero(self.degrees))[:count]

    def iterate(self, solver: Callable[..., Answer], *arguments: Any) -> Answer:
        """`solver(mailbox, *arguments)`, in one task if moving the state would cost more."""
        size, most = self.size, self.edges.most_messages
        touched = sum(block.vertices for block in self.contents)
        return self.blocks.solve(
            lambda passes, *rest: solver(Mailbox(passes, size, most), *rest),
            *arguments,
            state=8 * size + _MESSAGE_BYTES * touched,
        )

    def frame(
        self,
        *,
        labels: tuple[str, ...] = (),
        types: dict[str, T.DataType] | None = None,
        **columns: Any,
    ) -> DataFrame:
        """`id` and `columns`, one row a vertex. The columns named in `labels` hold vertices.

        A masked value is null. `types` is for the columns whose Arrow type does not tell Spark's.
        """
        types = dict.fromkeys(labels, self.source.id_type) | (types or {})
        arrays, schema = [self.ids], T.StructType().add("id", self.source.id_type)
        for name, values in columns.items():
            arrays.append(self.ids.take(values) if name in labels else pa.array(values))
            schema.add(name, types[name] if name in types else from_arrow_type(arrays[-1].type))
        spark = self.workspace.spark
        if not self.size:
            return self.source.named(spark.createDataFrame([], schema), "id", *labels)
        table = pa.table(arrays, names=schema.names)
        return self.source.named(to_frame(spark, table, schema), "id", *labels)

    def numbers(self) -> DataFrame:
        """Each `id`, and the `number` that this engine knows it by."""
        return self.frame(number=np.arange(self.size))


def smallest_member(groups: np.ndarray) -> np.ndarray:
    """For each vertex, the smallest vertex in its group."""
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    return firsts[places]


def _sorted_ids(packed: Blocks) -> pa.Array:
    """Every id once. Stops as soon as the ids seen so far are too many for the budget."""
    if not packed:
        return pa.array([], pa.int64())
    budget = packed.workspace.budget

    def require(vertices: int, id_bytes: int) -> None:
        what = f"the state of at least {vertices:,} vertices"
        budget.require(vertices * _STATE_BYTES_PER_VERTEX + 3 * id_bytes, what)
        if id_bytes > _MOST_ID_BYTES:
            raise NotNative("the distinct vertex ids take more than 1 GiB")

    def collapse(pieces: list[pa.Array]) -> Pile[pa.Array]:
        ids = edges.distinct(pieces)
        require(len(ids), ids.nbytes)
        return Pile([ids], [len(ids)])

    require(*max((block.vertices, block.id_bytes) for block in packed.notes))
    pile = packed.reduce(
        lambda block: Pile([block.edges.vertices], [block.contents.vertices]),
        merge=partial(piled, collapse=collapse, room=1 << 20),
        returns=_most_per_partition(packed, "id_bytes"),
    )
    [ids] = collapse(pile.pieces).pieces
    return ids.sort()


def _most_per_partition(packed: Blocks, field: str) -> int:
    totals: Counter[int] = Counter()
    for handle, contents in zip(packed.handles, packed.notes, strict=True):
        totals[handle.partition] += getattr(contents, field)
    return max(totals.values(), default=0)
