"""A native graph as shards of whole neighbourhoods, and the rounds that run on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from firesteel.engine.blocks import Blocks
from firesteel.engine.tasks import Kernel
from firesteel.graph.native import Mailbox, NativeGraph
from firesteel.kernels.graphs import messages, shards
from firesteel.kernels.graphs.shards import Shard, Update

Answer = TypeVar("Answer")

# Fewer shards need fewer rounds, and a pass over this many takes about as long as an empty job.
MOST_ENDS_PER_SHARD = 1 << 24
_BYTES_PER_END = 40  # while a shard is sorted


class Shards(Protocol):
    """What a solver needs, whether it runs on the driver or beside the only shard."""

    @property
    def size(self) -> int: ...

    def step(self, kernel: Kernel, *state: Any) -> Update:
        """One pass of `kernel(shard, *state)`. `state[0]` has a row for each vertex."""

    def solve(self, solver: Callable[..., Answer], *arguments: Any) -> Answer:
        """`solver(shards, *arguments)`, in one task if there is one shard."""

    def rebuilt(self, size: int, kernel: Kernel, *state: Any) -> "Shards":
        """The graph of `size` vertices whose blocks of edges `kernel` makes from the shards."""


@dataclass(frozen=True)
class Whole:
    """The only shard, in the task that holds it."""

    shard: Shard
    size: int

    def step(self, kernel: Kernel, *state: Any) -> Update:
        return kernel(self.shard, *state)

    def solve(self, solver: Callable[..., Answer], *arguments: Any) -> Answer:
        return solver(self, *arguments)

    def rebuilt(self, size: int, kernel: Kernel, *state: Any) -> Shards:
        return Whole(shards.whole(kernel(self.shard, *state), size), size)


@dataclass(frozen=True)
class Spread:
    """Shards on the executors."""

    blocks: Blocks
    size: int

    def step(self, kernel: Kernel, *state: Any) -> Update:
        returns = 16 * self.size + state[0].nbytes
        return self.blocks.reduce(kernel, *state, merge=shards.joined, returns=returns)

    def solve(self, solver: Callable[..., Answer], *arguments: Any) -> Answer:
        if len(self.blocks) > 1:
            return solver(self, *arguments)
        size = self.size
        return self.blocks.map(lambda only, *rest: solver(Whole(only, size), *rest), *arguments)[0]

    def rebuilt(self, size: int, kernel: Kernel, *state: Any) -> Shards:
        edges = self.blocks.derive(kernel, *state)
        return _sharded(edges, Mailbox(edges, size, size).gather(messages.degrees))


def all_edges(graph: NativeGraph) -> Shards:
    """Every edge, with its weight."""
    return graph.layout(_all_edges)


def distinct_edges(graph: NativeGraph, directed: bool) -> Shards:
    """No weights, self-loops or repeats."""
    return graph.layout(_distinct_edges, directed)


def _all_edges(graph: NativeGraph) -> Shards:
    return _sharded(graph.blocks, graph.degrees)


def _distinct_edges(graph: NativeGraph, directed: bool) -> Shards:
    if not isinstance(every := all_edges(graph), Spread):
        return every
    return Spread(every.blocks.derive(shards.simplified, graph.size, directed), graph.size)


def _sharded(edges: Blocks, degrees: np.ndarray) -> Shards:
    size, budget = len(degrees), edges.workspace.budget
    if not degrees.any():
        return Whole(shards.empty(size), size)
    budget.require(degrees.max() * _BYTES_PER_END, "the edges of the busiest vertex")
    bounds = shards.even_bounds(degrees, min(MOST_ENDS_PER_SHARD, budget.bytes // _BYTES_PER_END))
    make = partial(shards.make, bounds=bounds)
    return Spread(
        edges.exchange(shards.split, bounds, combine=make, destinations=len(bounds) - 1), size
    )


def rounds(
    graph: Shards, kernel: Kernel, values: np.ndarray, awake: np.ndarray, *state: Any
) -> Iterator[Update]:
    """Run `kernel(shard, values, awake, *state)` until no vertex is awake.

    Each round's update is yielded before it is written to `values`.
    """
    while len(awake):
        update = graph.step(kernel, values, awake, *state)
        yield update
        values[update.vertices], awake = update.values, update.woken


def settled(
    graph: Shards, kernel: Kernel, start: np.ndarray, awake: np.ndarray, *state: Any
) -> np.ndarray:
    """The values that `rounds` end with."""
    values = start.copy()
    for _ in rounds(graph, kernel, values, awake, *state):
        pass
    return values


def per_vertex(graph: Shards, kernel: Kernel, *state: Any) -> np.ndarray:
    """One pass, with 0 for the vertices that it leaves out."""
    values, update = np.zeros(graph.size), graph.step(kernel, *state)
    values[update.vertices] = update.values
    return values
