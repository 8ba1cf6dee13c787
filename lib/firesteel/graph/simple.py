"""The simple graph under a native one: no direction, no repeated edges and no self-loops."""

from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from firesteel.engine.blocks import Blocks, Passes
from firesteel.engine.tasks import Kernel
from firesteel.graph.native import Mailbox, NativeGraph
from firesteel.kernels.graphs import triangles as kernels

# Up to this size of the blocks, two shuffles cost more than the other cores save.
SINGLE_TASK_BYTES = 24 << 20
_MOST_EDGES_PER_TRIO = 1 << 25
_FEWEST_EDGES_PER_TRIO = 1 << 17  # fewer are not worth a task
_BYTES_PER_EDGE = 32  # while a cell is sorted


class SimpleGraph:
    """Edges in cells, by the colours of their ends: see `kernels.graphs.triangles`.

    Get it by `layout`.
    """

    def __init__(self, graph: NativeGraph):
        self._graph = graph
        self._colours = _colours(graph)

    @cached_property
    def tally(self) -> kernels.Tally:
        return self._cells.reduce(lambda cell: cell.tally) if self._cells else kernels.Tally()

    @cached_property
    def corners(self) -> tuple[np.ndarray, np.ndarray]:
        """Each vertex's triangles, and its neighbours."""
        graph = self._graph
        room = min(SINGLE_TASK_BYTES, graph.workspace.budget.bytes * 8 // _BYTES_PER_EDGE)
        if found := graph.blocks.solve(_corners_if_together, self._rank, up_to=room):
            return found
        triangles = self._gather(self._trios, kernels.count, graph.size)
        return triangles, self._gather(self._cells, kernels.neighbours)

    def facing_mutual_edges(self) -> np.ndarray:
        """Each vertex's triangles whose far side has an edge each way."""
        return self._gather(self._trios, kernels.count_mutual, self._graph.size)

    @cached_property
    def _rank(self) -> np.ndarray:
        return kernels.ranks(self._graph.degrees)

    @cached_property
    def _cells(self) -> Blocks:
        return self._graph.blocks.exchange(
            kernels.split_into_cells,
            self._rank,
            self._colours,
            combine=kernels.make_cell,
            destinations=self._colours**2,
        )

    @cached_property
    def _trios(self) -> Blocks:
        return self._cells.exchange(
            kernels.split_into_trios,
            self._colours,
            combine=lambda number, cells: (number, cells),
            destinations=len(kernels.trios(self._colours)),
        )

    def _gather(self, blocks: Blocks, kernel: Kernel, *state: Any) -> np.ndarray:
        size = self._graph.size
        mailbox = Mailbox(blocks, size, most_messages=3 * -(-size // self._colours))
        return mailbox.gather(kernel, self._colours, *state)[self._rank].astype(np.int64)


def _corners_if_together(passes: Passes, rank: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    on_the_driver = isinstance(passes, Blocks)
    return None if on_the_driver else kernels.count_whole(passes.map(lambda block: block), rank)


def _colours(graph: NativeGraph) -> int:
    """The fewest that fit the budget and occupy the cores, since each one copies every edge."""
    edges, workspace = graph.blocks.rows, graph.workspace
    most_edges = min(_MOST_EDGES_PER_TRIO, max(1, workspace.budget.bytes // _BYTES_PER_EDGE))
    tasks = min(workspace.cores, edges // _FEWEST_EDGES_PER_TRIO)

    def enough(colours: int) -> bool:
        cells_per_trio = {1: 1, 2: 3}.get(colours, 6)
        fits = edges * cells_per_trio <= most_edges * colours**2
        return fits and len(kernels.trios(colours)) >= tasks

    return next(filter(enough, count(1)))
