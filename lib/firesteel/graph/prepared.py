"""The graph that every algorithm takes, and the choice of the engine that runs it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, TypeVar

from pyspark.sql import DataFrame

from firesteel.engine.budget import SETTING
from firesteel.engine.choice import choose
from firesteel.engine.resident import Resident
from firesteel.errors import NotNative, UsageError
from firesteel.graph.native import NativeGraph, numbers_itself
from firesteel.graph.source import Source
from firesteel.graph.stock import StockGraph

if TYPE_CHECKING:
    from graphframes import GraphFrame

Engine = Literal["auto", "native", "graphframes"]
GraphLike: TypeAlias = "Graph | GraphFrame | DataFrame"
Answer = TypeVar("Answer")


class Graph:
    """A directed graph: a DataFrame of edges, or a GraphFrame, with ids of any type.

    `vertices` is a DataFrame with an `id` column, for vertices that may have no edge.

    Inside `with graph:` the edges are read once and serve every algorithm. Outside, each call
    reads them and leaves nothing behind. Results stay usable either way.
    """

    def __init__(
        self,
        edges: "DataFrame | GraphFrame",
        src: str = "src",
        dst: str = "dst",
        *,
        weight: str | None = None,
        vertices: DataFrame | None = None,
    ):
        if not isinstance(edges, DataFrame):
            edges, vertices = _tables_of(edges, vertices)
        self.edges, self.vertices = edges, vertices
        self.src, self.dst, self.weight = src, dst, weight
        self.engines: dict[str, str] = {}
        """Each algorithm that has run on this graph, and the engine that ran it."""
        self.source = Source.of(edges, src, dst, weight, vertices)
        self._native: Resident[NativeGraph] | None = None
        self._stock: StockGraph | None = None
        self._users = 0

    def __enter__(self) -> Self:
        self._users += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._users -= 1
        if not self._users:
            if self._native is not None:
                self._native.release()
            self._native = self._stock = None

    def run(
        self,
        algorithm: str,
        engine: Engine,
        native: Callable[[NativeGraph], Answer],
        graphframes: Callable[[StockGraph], Answer],
    ) -> Answer:
        """Run whichever of an algorithm's two forms `engine` and the memory budget call for."""
        with self:
            answer, self.engines[algorithm] = choose(
                engine,
                algorithm,
                lambda: self._on_native().use(native),
                graphframes=lambda: graphframes(self._on_graphframes()),
            )
        return answer

    def run_natively(self, algorithm: str, native: Callable[[NativeGraph], Answer]) -> Answer:
        """Run an algorithm that GraphFrames lacks."""
        with self:
            try:
                answer = self._on_native().use(native)
            except NotNative as reason:
                raise NotNative(
                    f"{algorithm} cannot run natively: {reason}. GraphFrames has no such "
                    f"algorithm, so change that; {SETTING} sets the memory."
                ) from None
        self.engines[algorithm] = "native"
        return answer

    def _on_native(self) -> Resident[NativeGraph]:
        if self._native is None:
            source = self.source
            if not numbers_itself(source.id_type):
                source = source.numbered()
            self._native = Resident(source.rows, partial(NativeGraph, source))
        return self._native

    def _on_graphframes(self) -> StockGraph:
        if self._stock is None:
            self._stock = StockGraph(self.source)
        return self._stock


def as_graph(graph: GraphLike, weight: str | None = None) -> Graph:
    if not isinstance(graph, Graph):
        return Graph(graph, weight=weight)
    if weight not in (None, graph.weight):
        raise UsageError(
            f"This Graph was made with weight={graph.weight!r}. "
            f"Make it with Graph(..., weight={weight!r}) instead."
        )
    return graph


def _tables_of(graphframe: "GraphFrame", vertices: DataFrame | None) -> tuple[DataFrame, DataFrame]:
    if not isinstance(getattr(graphframe, "edges", None), DataFrame):
        raise UsageError(
            "A graph is a Spark DataFrame of edges or a GraphFrame, "
            f"not a {type(graphframe).__module__}.{type(graphframe).__name__}."
        )
    if vertices is not None:
        raise UsageError("A GraphFrame has its own vertices. Leave out `vertices`.")
    return graphframe.edges, graphframe.vertices
