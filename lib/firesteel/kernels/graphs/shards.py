"""Shards: every edge of a range of vertices, for algorithms that need a whole neighbourhood.

An edge is listed at both of its ends. Only the shard that owns a vertex gives it a new value, so
a kernel may follow changes through its own vertices before it answers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firesteel.kernels.graphs.edges import EdgeBlock, read_only
from firesteel.kernels.jit import compiled

NO_VERTICES, NO_WEIGHTS = np.zeros(0, np.int64), np.zeros(0)

# Which of a vertex's two rows to read: from the first of these up to the second.
Side = tuple[int, int]
ARRIVING, LEAVING, BOTH = (0, 1), (1, 2), (0, 2)


class Shard(NamedTuple):
    """Vertex `first + i` has the edges that arrive in row 2i, and those that leave in 2i + 1."""

    first: int
    last: int  # exclusive
    starts: np.ndarray
    others: np.ndarray  # the far end of each edge
    weights: np.ndarray  # empty if all are 1


class Update(NamedTuple):
    """New values for some vertices, and the vertices that must look again because of them."""

    vertices: np.ndarray
    values: np.ndarray
    woken: np.ndarray = NO_VERTICES  # ascending


class _Piece(NamedTuple):
    rows: np.ndarray
    others: np.ndarray
    weights: np.ndarray


def sides(directed: bool) -> tuple[Side, Side]:
    """The edges along which a vertex hears, and those along which it tells."""
    return (ARRIVING, LEAVING) if directed else (BOTH, BOTH)


def even_bounds(degrees: np.ndarray, most: int) -> np.ndarray:
    """Cut the vertices into the fewest ranges that list about `most` edges or fewer."""
    listed = np.cumsum(degrees)
    total = int(degrees.sum())
    shares = np.linspace(0, total, -(-total // most) + 1)[1:-1]
    return np.array([0, *np.searchsorted(listed, shares, "right").tolist(), len(degrees)])


def split(block: EdgeBlock, bounds: np.ndarray) -> Iterator[tuple[int, _Piece]]:
    """Each edge, for the shard of either end."""
    vertices = block.vertices.astype(np.uint32)
    weights = NO_WEIGHTS if block.weight is None else block.weight
    owners = (np.searchsorted(bounds, vertices, "right") - 1).astype(
        np.min_scalar_type(len(bounds))
    )
    for row, (near, far) in enumerate([(block.dst, block.src), (block.src, block.dst)]):
        piece = _Piece((2 * vertices + row).take(near), vertices.take(far), weights)
        if len(bounds) == 2:
            yield 0, piece
            continue
        homes = owners.take(near)
        order, ends = np.argsort(homes, kind="stable"), np.cumsum(np.bincount(homes))
        for home, part in enumerate(np.split(order, ends[:-1])):
            if len(part):
                yield home, _Piece(*(each.take(part) if len(each) else each for each in piece))


def make(number: int, pieces: list[_Piece], bounds: np.ndarray) -> Shard:
    first, last = bounds[number : number + 2].tolist()
    rows, others, weights = map(np.concatenate, zip(*pieces, strict=True))
    rows -= np.uint32(2 * first)
    starts = np.zeros(2 * (last - first) + 2, np.int64)
    return _frozen(first, last, starts[:-1], *_by_row(rows, others, weights, starts))


def whole(block: EdgeBlock, size: int) -> Shard:
    """The one shard of a graph that is one block."""
    bounds = np.array([0, size])
    return make(0, [piece for _, piece in split(block, bounds)], bounds)


@compiled
def _by_row(
    rows: np.ndarray, others: np.ndarray, weights: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort, which leaves where each row begins in `starts`."""
    for row in rows:
        starts[row + 2] += 1
    for row in range(2, len(starts)):
        starts[row] += starts[row - 1]
    sorted_others, sorted_weights = np.empty_like(others), np.empty_like(weights)
    for edge in range(len(rows)):
        at = starts[rows[edge] + 1]
        starts[rows[edge] + 1] = at + 1
        sorted_others[at] = others[edge]
        if len(weights):
            sorted_weights[at] = weights[edge]
    return sorted_others, sorted_weights


def simplified(shard: Shard, size: int, directed: bool) -> Shard:
    """Without weights, self-loops or repeats. Unless `directed`, a → b repeats b → a."""
    starts, others = _first_mentions(shard, np.full(size, -1), 1 if directed else 2)
    return _frozen(shard.first, shard.last, starts, others, NO_WEIGHTS)


@compiled
def _first_mentions(shard: Shard, seen: np.ndarray, together: int) -> tuple[np.ndarray, np.ndarray]:
    starts, others = np.zeros(len(shard.starts), np.int64), np.empty(len(shard.others), np.uint32)
    kept = 0
    for row in range(len(starts) - 1):
        mark = row // together
        seen[shard.first + row // 2] = mark
        for other in shard.others[shard.starts[row] : shard.starts[row + 1]]:
            if seen[other] != mark:
                seen[other], others[kept] = mark, other
                kept += 1
        starts[row + 1] = kept
    return starts, others[:kept]


def unweighted(shard: Shard) -> Shard:
    return _frozen(*shard[:-1], NO_WEIGHTS)


def empty(size: int) -> Shard:
    return _frozen(0, size, np.zeros(2 * size + 1, np.int64), np.zeros(0, np.uint32), NO_WEIGHTS)


def _frozen(first: int, last: int, *arrays: np.ndarray) -> Shard:
    return Shard(first, last, *map(read_only, arrays))


def owned(shard: Shard, ascending: np.ndarray) -> np.ndarray:
    return ascending[ascending.searchsorted(shard.first) : ascending.searchsorted(shard.last)]


@compiled
def span(shard: Shard, vertex: int, side: Side) -> tuple[int, int]:
    """Where the edges on one side of an owned vertex begin and end."""
    row = 2 * (vertex - shard.first)
    return shard.starts[row + side[0]], shard.starts[row + side[1]]


def lengths(shard: Shard, vertices: np.ndarray, side: Side) -> np.ndarray:
    rows = 2 * (vertices - shard.first)
    return shard.starts[rows + side[1]] - shard.starts[rows + side[0]]


@compiled
def edges_of(shard: Shard, vertices: np.ndarray, side: Side) -> tuple[np.ndarray, np.ndarray]:
    """The far ends and the weights of the edges of `vertices`, one vertex after another."""
    total = 0
    for vertex in vertices:
        begin, end = span(shard, vertex, side)
        total += end - begin
    others, weights, at = np.empty(total, np.int64), np.empty(total), 0
    for vertex in vertices:
        for edge in range(*span(shard, vertex, side)):
            others[at] = shard.others[edge]
            weights[at] = shard.weights[edge] if len(shard.weights) else 1.0
            at += 1
    return others, weights


def neighbours(shard: Shard, vertices: np.ndarray, side: Side, size: int) -> np.ndarray:
    """Each neighbour of `vertices` once, ascending, at a cost that follows their edges."""
    found = _each_neighbour(shard, vertices, side, size)
    found.sort()
    return found


@compiled
def _each_neighbour(shard: Shard, vertices: np.ndarray, side: Side, size: int) -> np.ndarray:
    total = 0
    for vertex in vertices:
        begin, end = span(shard, vertex, side)
        total += end - begin
    seen, found = np.zeros(size // 64 + 1, np.int64), np.empty(min(total, size), np.int64)
    count = 0
    for vertex in vertices:
        begin, end = span(shard, vertex, side)
        for other in shard.others[begin:end]:
            if not seen[other >> 6] >> (other & 63) & 1:
                seen[other >> 6] |= 1 << (other & 63)
                found[count] = other
                count += 1
    return found[:count]


def changes(before: np.ndarray, after: np.ndarray, is_woken: np.ndarray) -> Update:
    changed = np.flatnonzero(after != before)
    return Update(changed, after[changed], np.flatnonzero(is_woken))


def joined(left: Update, right: Update) -> Update:
    vertices, values, woken = map(np.concatenate, zip(left, right, strict=True))
    woken.sort()
    return Update(vertices, values, woken[np.diff(woken, prepend=-1) > 0])
