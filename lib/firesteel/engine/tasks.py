"""What Spark's tasks do with blocks.

A task never raises for a missing block or a user's mistake. It yields the problem as a value, so
that Spark neither retries it nor wraps it in a Java trace.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from pyspark import Broadcast

from firesteel.engine import scratch, worker
from firesteel.engine.scratch import Census, Folder, Handle
from firesteel.errors import FiresteelError
from firesteel.kernels.merging import summed

Kernel = Callable[..., Any]
Merge = Callable[[Any, Any], Any]


class BlockMissing(Exception):
    """This executor does not have a block that the task needs."""


Problem = BlockMissing | FiresteelError


@dataclass(frozen=True)
class PerBlock:
    """State with one value for each block, in order. A kernel receives only its block's."""

    values: Sequence[Any]


class Done(NamedTuple):
    """The result for one partition, or for a run of them."""

    partitions: tuple[int, ...]
    home: str
    value: Any


@dataclass(frozen=True)
class MergeTree:
    """Merges the partitions' results in pairs, then in pairs of pairs, and so on.

    A task merges the branches that it holds whole, which saves traffic, and the driver merges the
    rest. The tree is the same whoever merges what, and so are the bits.
    """

    leaves: Mapping[int, int]  # each partition's place, from 0
    merge: Merge

    def branches(self, outcomes: Iterable[Done]) -> Iterator[Done]:
        held: list[Done] = []
        for right in outcomes:
            while held and self._are_siblings(held[-1], right):
                left = held.pop()
                value = self.merge(left.value, right.value)
                right = Done(left.partitions + right.partitions, right.home, value)
            held.append(right)
        yield from held

    def root(self, outcomes: Iterable[Done]) -> Any:
        return reduce(self.merge, (branch.value for branch in self.branches(outcomes)))

    def _are_siblings(self, left: Done, right: Done) -> bool:
        size, start = len(left.partitions), self.leaves[left.partitions[0]]
        follows = self.leaves[right.partitions[0]] == start + size
        return follows and len(right.partitions) == size and start % (2 * size) == 0


@dataclass(frozen=True)
class Shelf:
    """A set of blocks as a task sees it: for each partition, its handles and their positions."""

    folder: Folder
    census: Census
    partitions: Mapping[int, Sequence[tuple[int, Handle]]]

    def apply(self, partition: int, kernel: Kernel, state: Sequence[Any]) -> Iterator[Any]:
        """The kernel's result for each block of a partition. One block is mapped at a time."""
        for position, handle in self.partitions.get(partition, ()):
            try:
                block = self.folder.read(handle)
            except FileNotFoundError:
                raise BlockMissing from None
            yield kernel(block, *(_unwrapped(value, position) for value in state))

    def tree(self, merge: Merge) -> MergeTree:
        return MergeTree({partition: at for at, partition in enumerate(self.partitions)}, merge)


@dataclass(frozen=True)
class LocalBlocks:
    """The passes of `Blocks`, inside one task that has every block."""

    shelf: Shelf
    rows: int
    first_rows: PerBlock

    def map(self, kernel: Kernel, *state: Any, returns: int = 0) -> list[Any]:
        partitions = self.shelf.partitions
        return [result for each in partitions for result in self.shelf.apply(each, kernel, state)]

    def reduce(self, kernel: Kernel, *state: Any, merge: Merge = summed, returns: int = 0) -> Any:
        return self.shelf.tree(merge).root(
            Done((partition,), "", reduce(merge, self.shelf.apply(partition, kernel, state)))
            for partition in self.shelf.partitions
        )

    def lend(self, state: Sequence[Any]) -> AbstractContextManager[Sequence[Any]]:
        return nullcontext(state)


def guarded(census: Census, upstream: Iterable[Any], results: Iterable[Any]) -> Iterator[Any]:
    """The frame of every task: yield the lazy `results`, ending with a problem if they meet one."""
    worker.hurry()
    deque(upstream, maxlen=0)  # on a rebuild, this is what writes the blocks
    census.sweep()
    try:
        yield from results
    except (BlockMissing, FiresteelError) as problem:
        yield problem.with_traceback(None)
    worker.settle()


def visit(partitions: Iterable[int], work: Callable[[int], Any]) -> Iterator[Done]:
    """Do `work` for each partition whose blocks are here. The driver notices the others."""
    for partition in partitions:
        try:
            yield Done((partition,), scratch.home(), work(partition))
        except BlockMissing:
            continue


def derive(shelf: Shelf, partition: int, kernel: Kernel, state: Sequence[Any]) -> Iterator[Handle]:
    sources = shelf.partitions.get(partition, ())
    for block, (_, source) in zip(shelf.apply(partition, kernel, state), sources, strict=True):
        yield shelf.folder.write(block, partition, source.rows)


def scatter(shelf: Shelf, partition: int, split: Kernel, state: Sequence[Any]) -> Iterator[Any]:
    """Key each piece by its destination, and mark it with its origin to fix the pieces' order."""
    for index, pieces in enumerate(shelf.apply(partition, split, state)):
        for order, (destination, piece) in enumerate(pieces):
            yield int(destination), ((partition, index, order), piece)


def tell_all(outcomes: Iterable[Any], destinations: int) -> Iterator[Any]:
    """Send a problem to every destination, since none may build a block that lacks pieces."""
    for outcome in outcomes:
        if isinstance(outcome, Problem):
            yield from ((destination, outcome) for destination in range(destinations))
        else:
            yield outcome


def gather(
    folder: Folder, destination: int, arrivals: Iterable[Any], combine: Kernel
) -> Iterator[Handle]:
    marked = [arrival for _, arrival in arrivals]
    if problems := [arrival for arrival in marked if isinstance(arrival, Problem)]:
        raise problems[0]
    if marked:
        marked.sort(key=lambda arrival: arrival[0])
        block = combine(destination, [piece for _, piece in marked])
        yield folder.write(block, destination, rows=0)


def _unwrapped(value: Any, position: int) -> Any:
    if isinstance(value, Broadcast):
        value = value.value
    return value.values[position] if isinstance(value, PerBlock) else value
