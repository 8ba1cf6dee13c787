"""Blocks that stay on the executors, and the passes over them.

A kernel is a plain function `kernel(block, *state)`. It gets read-only arrays and must give the
same result whenever it is run again. Results are always combined in block order, so the same
blocks give the same bits.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial, reduce
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from pyspark import RDD

from firesteel.engine import tasks
from firesteel.engine.placement import InputChanged, Placement, raise_mistakes
from firesteel.engine.scratch import Handle
from firesteel.engine.tasks import Done, Kernel, Merge, PerBlock
from firesteel.engine.threads import one_blas_thread
from firesteel.kernels.merging import summed

if TYPE_CHECKING:
    from firesteel.engine.workspace import Workspace

T = TypeVar("T")

# Below this size a pass takes less time than the Spark job around it.
SINGLE_TASK_BYTES = 16 << 20


class Passes(Protocol):
    """What a solver needs, whether it runs on the driver or inside one task."""

    @property
    def rows(self) -> int: ...
    @property
    def first_rows(self) -> PerBlock: ...
    def map(self, kernel: Kernel, *state: Any, returns: int = 0) -> list[Any]: ...
    def reduce(
        self, kernel: Kernel, *state: Any, merge: Merge = summed, returns: int = 0
    ) -> Any: ...
    def lend(self, state: Sequence[Any]) -> AbstractContextManager[Sequence[Any]]: ...


class Blocks:
    """A data set as blocks in the executors' scratch folders. `Workspace.pack` makes one."""

    def __init__(
        self,
        workspace: "Workspace",
        cached: RDD,
        rebuilding: Callable[[], RDD],
        handles: Sequence[Handle],
        notes: Sequence[Any] = (),
    ):
        self.workspace = workspace
        self.handles = handles
        self.notes = notes
        self.placement = Placement(cached, cache(rebuilding), handles)
        self.rows = sum(handle.rows for handle in handles)
        self.nbytes = sum(handle.nbytes for handle in handles)
        # As state, this tells each block the number of its first row in the whole data set.
        self.first_rows = PerBlock([0, *accumulate(handle.rows for handle in handles)][:-1])
        self._partitions: dict[int, list[tuple[int, Handle]]] = defaultdict(list)
        for position, handle in enumerate(handles):
            self._partitions[handle.partition].append((position, handle))

    def __len__(self) -> int:
        return len(self.handles)

    def map(self, kernel: Kernel, *state: Any, returns: int = 0) -> list[Any]:
        """One pass that returns each block's result. See `reduce` for `returns`."""
        outcomes = self._pass(kernel, state, list, iter, returns)
        return [result for outcome in outcomes for result in outcome.value]

    def reduce(self, kernel: Kernel, *state: Any, merge: Merge = summed, returns: int = 0) -> Any:
        """One pass that merges the blocks' results. There must be at least one block.

        `returns` is the size in bytes of one partition's result. Give it when that can be large:
        the pass then goes in as many jobs as keep each within the memory budget.
        """
        tree = self._shelf().tree(merge)
        return tree.root(self._pass(kernel, state, partial(reduce, merge), tree.branches, returns))

    def lend(self, state: Sequence[Any]) -> AbstractContextManager[Sequence[Any]]:
        """`state` sent once, for all the passes inside a `with` block."""
        return self.workspace.lend(state)

    def solve(
        self,
        solver: Callable[..., T],
        *arguments: Any,
        state: int = 0,
        up_to: int = SINGLE_TASK_BYTES,
    ) -> T:
        """`solver(passes, *arguments)`, inside a single task if the blocks are few and together.

        `up_to` is the bytes that a pass gets through in the time of an empty job. `state` is the
        bytes that each pass sends, and moving them costs more than reading as many.
        """
        if self.nbytes <= up_to + 8 * state and self.placement.on_one_executor:
            local = tasks.LocalBlocks(self._shelf(), self.rows, self.first_rows)
            first = self.handles[0].partition
            done = self.placement.attempt(
                self.placement.cached,
                {first: [first]},
                lambda only: tasks.visit(only, lambda _: solver(local, *arguments)),
                local.shelf.census,
            )
            if done:
                return done[0].value
        with one_blas_thread():
            return solver(self, *arguments)

    def derive(self, kernel: Kernel, *state: Any) -> "Blocks":
        """New blocks, each the kernel's result for one of these, and kept beside it."""
        shelf, state = self._shelf(), self.workspace.ship(state)

        def task(partition: int, upstream: Any) -> Iterator[Any]:
            handles = tasks.derive(shelf, partition, kernel, state)
            return tasks.guarded(shelf.census, upstream, handles)

        return self._descendant(lambda source: source.mapPartitionsWithIndex(task))

    def exchange(self, split: Kernel, *state: Any, combine: Kernel, destinations: int) -> "Blocks":
        """Regroup through Spark's shuffle into at most `destinations` new blocks.

        `split(block, *state)` yields `(destination, piece)` pairs. `combine(destination, pieces)`
        makes one block from the pieces that arrive, which are in block order. A destination with
        no pieces gets no block. The new blocks count no rows.
        """
        shelf, state = self._shelf(), self.workspace.ship(state)
        folder, census = shelf.folder, shelf.census

        def send(partition: int, upstream: Any) -> Iterator[Any]:
            pieces = tasks.scatter(shelf, partition, split, state)
            return tasks.tell_all(tasks.guarded(census, upstream, pieces), destinations)

        def receive(destination: int, arrivals: Any) -> Iterator[Any]:
            return tasks.guarded(census, (), tasks.gather(folder, destination, arrivals, combine))

        return self._descendant(
            lambda source: (
                source.mapPartitionsWithIndex(send)
                .partitionBy(destinations, int)
                .mapPartitionsWithIndex(receive)
            )
        )

    def _pass(
        self,
        kernel: Kernel,
        state: Sequence[Any],
        finish_partition: Callable[[Iterator[Any]], Any],
        finish_task: Callable[[Iterator[Done]], Iterator[Done]],
        returns: int,
    ) -> Iterator[Done]:
        shelf, partitions = self._shelf(), list(self._partitions)
        per_job = max(1, self.workspace.budget.bytes // max(1, returns))
        with self.lend(state) as shipped:

            def result(partition: int) -> Any:
                return finish_partition(shelf.apply(partition, kernel, shipped))

            def work(own: Sequence[int]) -> Iterator[Done]:
                return finish_task(tasks.visit(own, result))

            for start in range(0, len(partitions), per_job):
                wave = partitions[start : start + per_job]
                yield from self.placement.run(wave, work, shelf.census)

    def _descendant(self, lineage: Callable[[RDD], RDD]) -> "Blocks":
        def rebuilding() -> RDD:
            return lineage(self.placement.rebuilding())

        for build in (lambda: lineage(self.placement.cached), rebuilding):
            cached = self.workspace.keep(build())
            handles = cached.collect()
            raise_mistakes(handles)
            if not any(isinstance(handle, tasks.BlockMissing) for handle in handles):
                return Blocks(self.workspace, cached, rebuilding, handles)
            self.placement.rebuilds += 1
        raise InputChanged

    def _shelf(self) -> tasks.Shelf:
        return tasks.Shelf(self.workspace.folder, self.workspace.census(), dict(self._partitions))
