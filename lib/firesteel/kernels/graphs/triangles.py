"""Triangles, counted in pieces that each hold a small part of the graph.

Vertices are ranked by degree and every edge points up the ranking, so a hub has few edges out and
each triangle u < v < w is found once (Chiba and Nishizeki). Ranks are dealt out to `colours`
colours in turn. A *cell* holds the edges from one colour to another, and a *trio* holds the cells
among three colours: at most 6 / colours² of the edges, and every triangle of just those colours.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement, permutations
from typing import NamedTuple

import numpy as np

from firesteel.kernels.graphs.edges import EdgeBlock, read_only
from firesteel.kernels.graphs.messages import Messages, add_up
from firesteel.kernels.jit import compiled


class Tally(NamedTuple):
    pairs: int = 0  # of different vertices that an edge joins
    mutual: int = 0  # pairs with an edge each way
    repeats: int = 0  # edges with the src and dst of another
    self_loops: int = 0


class Cell(NamedTuple):
    """Distinct edges in ascending order, without self-loops. An end is its rank // colours."""

    number: int  # colour of the lower end * colours + colour of the higher end
    lows: np.ndarray  # each lower end once
    lengths: np.ndarray  # the edges of each
    highs: np.ndarray
    mutual: np.ndarray  # one bit for each edge
    tally: Tally


def ranks(degrees: np.ndarray) -> np.ndarray:
    rank = np.empty(len(degrees), np.int32)
    rank[np.argsort(degrees, kind="stable")] = np.arange(len(degrees))
    return rank


def trios(colours: int) -> list[tuple[int, ...]]:
    return list(combinations_with_replacement(range(colours), 3))


def split_into_cells(
    block: EdgeBlock, rank: np.ndarray, colours: int
) -> Iterator[tuple[int, np.ndarray]]:
    keys, starts = _keys_by_cell(block.src, block.dst, rank.take(block.vertices), colours)
    return enumerate(np.split(keys, starts[1:-1]))


@compiled
def _keys_by_cell(
    src: np.ndarray, dst: np.ndarray, rank: np.ndarray, colours: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each edge as the bits (lower end: 31, higher end: 31, self-loop: 1, was turned round: 1)."""
    starts = np.zeros(colours * colours + 2, np.int64)
    for edge in range(len(src)):
        a, b = rank[src[edge]], rank[dst[edge]]
        starts[min(a, b) % colours * colours + max(a, b) % colours + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    keys = np.empty(len(src), np.int64)
    for edge in range(len(src)):
        a, b = rank[src[edge]], rank[dst[edge]]
        low, high = min(a, b), max(a, b)
        after = low % colours * colours + high % colours + 1
        keys[starts[after]] = low // colours << 33 | high // colours << 2 | (a == b) << 1 | (a > b)
        starts[after] += 1
    return keys, starts[:-1]


def make_cell(number: int, pieces: list[np.ndarray]) -> Cell:
    keys = np.concatenate(pieces)
    keys.sort()
    lows, highs, mutual, repeats, self_loops = _distinct(keys)
    starts = np.flatnonzero(_begins_run(lows))
    lengths = np.diff(starts, append=len(lows)).astype(np.uint32)
    tally = Tally(len(highs), int(np.count_nonzero(mutual)), repeats, self_loops)
    return Cell(number, lows[starts], lengths, read_only(highs), np.packbits(mutual), tally)


@compiled
def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, int, int]:
    lows, highs = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
    mutual = np.zeros(len(keys), np.bool_)
    kept, repeats, self_loops, previous = 0, 0, 0, -1
    for key in keys:
        self_loops += key >> 1 & 1
        repeats += key == previous
        if key >> 2 != previous >> 2 and not key & 2:
            lows[kept], highs[kept] = key >> 33, key >> 2 & 2**31 - 1
            kept += 1
        elif key == previous + 1 and not key & 2:
            mutual[kept - 1] = True
        previous = key
    return lows[:kept], highs[:kept], mutual[:kept], repeats, self_loops


def _begins_run(values: np.ndarray) -> np.ndarray:
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins


def neighbours(cell: Cell, colours: int) -> Messages:
    """How many of the cell's edges touch each rank."""
    low, high = divmod(cell.number, colours)
    as_low = np.bincount(cell.lows, cell.lengths)
    return _by_rank([(low, as_low), (high, np.bincount(cell.highs))], colours)


def split_into_trios(cell: Cell, colours: int) -> Iterator[tuple[int, Cell]]:
    pair = divmod(cell.number, colours)
    wanted = {tuple(sorted((*pair, third))) for third in range(colours)}
    return ((number, cell) for number, trio in enumerate(trios(colours)) if trio in wanted)


def count(trio: tuple[int, list[Cell]], colours: int, size: int) -> Messages:
    """How many of the triangles that have the trio's colours touch each of `size` ranks."""
    number, cells = trio
    own, width = trios(colours)[number], -(-size // colours)
    edges = {divmod(cell.number, colours): _compressed_rows(cell, width) for cell in cells}
    found = {colour: np.zeros(width, np.int64) for colour in own}
    for a, b, c in set(permutations(own)):
        _close_paths(*edges[a, b], *edges[b, c], *edges[a, c], found[a], found[b], found[c])
    return _by_rank(list(found.items()), colours)


def count_mutual(trio: tuple[int, list[Cell]], colours: int, size: int) -> Messages:
    """As `count`, but a triangle touches only the corners that face an edge each way."""
    number, cells = trio
    own, width = trios(colours)[number], -(-size // colours)
    edges = {divmod(cell.number, colours): _compressed_rows(cell, width) for cell in cells}
    mutual = {divmod(cell.number, colours): _mutual_rows(cell, width) for cell in cells}
    found, spare = {colour: np.zeros(width, np.int64) for colour in own}, np.zeros(width, np.int64)
    for a, b, c in set(permutations(own)):
        _close_paths(*edges[a, b], *mutual[b, c], *edges[a, c], found[a], spare, spare)
        _close_paths(*edges[a, b], *edges[b, c], *mutual[a, c], spare, found[b], spare)
        _close_paths(*mutual[a, b], *edges[b, c], *edges[a, c], spare, spare, found[c])
    return _by_rank(list(found.items()), colours)


def count_whole(blocks: list[EdgeBlock], rank: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex's triangles and neighbours, with all the edges in one cell."""
    size = len(rank)
    cell = make_cell(0, [keys for block in blocks for _, keys in split_into_cells(block, rank, 1)])
    found, near = count((0, [cell]), 1, size), neighbours(cell, 1)
    return add_up([found], size)[rank].astype(np.int64), add_up([near], size)[rank].astype(np.int64)


def _compressed_rows(cell: Cell, width: int) -> tuple[np.ndarray, np.ndarray]:
    starts = np.zeros(width + 1, np.uint64)
    starts[cell.lows + 1] = cell.lengths
    return starts.cumsum(), cell.highs


def _mutual_rows(cell: Cell, width: int) -> tuple[np.ndarray, np.ndarray]:
    starts, highs = _compressed_rows(cell, width)
    kept = np.flatnonzero(np.unpackbits(cell.mutual))
    return kept.searchsorted(starts.astype(np.int64)).astype(np.uint64), read_only(highs[kept])


@compiled
def _close_paths(
    uv_starts: np.ndarray,
    uv: np.ndarray,
    vw_starts: np.ndarray,
    vw: np.ndarray,
    uw_starts: np.ndarray,
    uw: np.ndarray,
    at_u: np.ndarray,
    at_v: np.ndarray,
    at_w: np.ndarray,
) -> None:
    """Credit the corners of each path u → v → w that an edge u → w closes."""
    closes = np.zeros(len(at_w), np.uint8)
    for u in range(len(at_u)):
        closing = uw[uw_starts[u] : uw_starts[u + 1]]
        if len(closing) == 0:
            continue
        for w in closing:
            closes[w] = 1
        for v in uv[uv_starts[u] : uv_starts[u + 1]]:
            closed = 0
            for at in range(vw_starts[v], vw_starts[v + 1]):
                w = vw[at]
                closed += int(closes[w])  # adding a zero is quicker than a branch
                at_w[w] += closes[w]
            at_u[u] += closed
            at_v[v] += closed
        for w in closing:
            closes[w] = 0


def _by_rank(counts: list[tuple[int, np.ndarray]], colours: int) -> Messages:
    ranks = [np.flatnonzero(each) * colours + colour for colour, each in counts]
    values = [each[each != 0] for _, each in counts]
    return Messages(np.concatenate(ranks, dtype=np.int32), np.concatenate(values, dtype=float))
