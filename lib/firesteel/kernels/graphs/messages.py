"""What blocks of edges say about their vertices, and the simplest kernels that say it.

A block answers only for the vertices that it touches, so a pass costs in proportion to the edges
however many blocks hold them.
"""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from firesteel.kernels.graphs.edges import EdgeBlock
from firesteel.kernels.jit import compiled

Piece = TypeVar("Piece")


class Messages(NamedTuple):
    """One value for each of some vertices."""

    vertices: np.ndarray
    values: np.ndarray


class Pile(NamedTuple, Generic[Piece]):
    """Answers that are yet to be combined, and the number of vertices in each."""

    pieces: list[Piece]
    sizes: list[int]


def piled(
    left: Pile[Piece], right: Pile[Piece], collapse: Callable[[list[Piece]], Pile[Piece]], room: int
) -> Pile[Piece]:
    """Join two piles. Collapsing costs as much as the first piece, so wait for that much more."""
    pieces, sizes = left.pieces + right.pieces, left.sizes + right.sizes
    return collapse(pieces) if sum(sizes[1:]) > max(sizes[0], room) else Pile(pieces, sizes)


def add_up(messages: list[Messages], size: int) -> np.ndarray:
    """The sum of the values sent to each of `size` vertices."""
    totals = np.zeros(size)
    for vertices, values in messages:
        _add_at(totals, vertices, values)
    return totals


@compiled
def _add_at(totals: np.ndarray, vertices: np.ndarray, values: np.ndarray) -> None:
    for at in range(len(vertices)):
        totals[np.uint32(vertices[at])] += values[at]


def out_degrees(block: EdgeBlock) -> Messages:
    return _tally(block, block.src)


def degrees(block: EdgeBlock) -> Messages:
    return both_ways(block, out_degrees)


def both_ways(block: EdgeBlock, kernel: Callable[..., Messages], *state: Any) -> Messages:
    """The sum of what `kernel` sends along the edges and against them."""
    along, against = kernel(block, *state), kernel(block.turned(), *state)
    return Messages(block.vertices, along.values + against.values)


def out_weights(block: EdgeBlock) -> Messages:
    return _tally(block, block.src, block.weight)


def listings(block: EdgeBlock) -> Messages:
    return _tally(block, block.listed)


def _tally(block: EdgeBlock, ends: np.ndarray, weight: np.ndarray | None = None) -> Messages:
    totals = np.zeros(len(block.vertices))
    _count(totals, ends.view(np.uint32), weight)
    return Messages(block.vertices, totals)


@compiled
def _count(totals: np.ndarray, ends: np.ndarray, weight: np.ndarray | None) -> None:
    for edge in range(len(ends)):
        totals[ends[edge]] += 1.0 if weight is None else weight[edge]


def spread(block: EdgeBlock, values: np.ndarray) -> Messages:
    """Send each vertex's value along its edges, times their weights, and sum what arrives."""
    sent = values.take(block.vertices)
    return Messages(block.vertices, _spread(block.src, block.dst, block.weight, sent))


@compiled
def _spread(
    src: np.ndarray, dst: np.ndarray, weight: np.ndarray | None, sent: np.ndarray
) -> np.ndarray:
    arrived = np.zeros(len(sent))
    for edge in range(len(src)):
        arrived[dst[edge]] += sent[src[edge]] * (1.0 if weight is None else weight[edge])
    return arrived
