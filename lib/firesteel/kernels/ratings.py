"""Ratings as they are packed, and regrouped into one layout by user and one by item."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from firesteel.kernels.jit import compiled

USERS, ITEMS = 0, 1  # the two sides, as indices of every pair here

_ID_SHIFT = 2**31  # makes any id a column of a sparse row
_ROW_COST = 12  # a row takes about as long to solve as this many more ratings would


class Coded(NamedTuple):
    """A column of ids, as `ids[codes]`."""

    ids: np.ndarray
    codes: np.ndarray


class Ratings(NamedTuple):
    sides: tuple[Coded, Coded]
    values: np.ndarray


class Tally(NamedTuple):
    """How many ratings each id has, as sparse rows, since adding those merges them."""

    users: csr_array
    items: csr_array


class Numbering(NamedTuple):
    """One side's ids in ascending order. Block `b` solves `ids[bounds[b]:bounds[b + 1]]`."""

    ids: np.ndarray
    bounds: np.ndarray


class Layout(NamedTuple):
    """Consecutive rows of one side, from row `first`, with their ratings in the input's order."""

    first: int
    starts: np.ndarray
    others: np.ndarray  # rows of the other side
    values: np.ndarray


class _Piece(NamedTuple):
    first: int
    rows: np.ndarray
    lengths: np.ndarray
    others: np.ndarray
    values: np.ndarray


def coded(column: pa.ChunkedArray) -> Coded:
    encoded = column.dictionary_encode().combine_chunks()
    distinct = encoded.dictionary.to_numpy()
    order = distinct.argsort()
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return Coded(distinct[order], places.take(encoded.indices.to_numpy()))


def tally(ratings: Ratings) -> Tally:
    def row(side: Coded) -> csr_array:
        parts = np.bincount(side.codes), side.ids + np.int64(_ID_SHIFT), [0, len(side.ids)]
        return csr_array(parts, shape=(1, 2 * _ID_SHIFT))

    return Tally(*map(row, ratings.sides))


def ids(counts: csr_array) -> np.ndarray:
    return (counts.indices - _ID_SHIFT).astype(np.int32)


def numbering(counts: csr_array, blocks: int, destinations: int) -> Numbering:
    return Numbering(ids(counts), balanced(counts.data, blocks, destinations))


def balanced(counts: np.ndarray, blocks: int, destinations: int) -> np.ndarray:
    """Bounds that give equal work to the first `blocks` destinations, and none to any others."""
    work = np.append(0, np.cumsum(counts + _ROW_COST))
    shares = np.minimum(np.arange(destinations + 1) / blocks, 1)
    return np.searchsorted(work, shares * work[-1])


def split(
    ratings: Ratings, numberings: Sequence[Numbering]
) -> Iterator[tuple[int, tuple[_Piece, _Piece]]]:
    """For each destination, this block's ratings of its users and those of its items."""
    rows = [
        np.searchsorted(numbering.ids, side.ids).astype(np.int32)
        for numbering, side in zip(numberings, ratings.sides, strict=True)
    ]

    def pieces(side: int) -> Iterator[_Piece]:
        own, bounds = rows[side], numberings[side].bounds
        others = rows[1 - side].take(ratings.sides[1 - side].codes)
        starts, others, values = _group(ratings.sides[side].codes, others, ratings.values, len(own))
        for first, (low, high) in zip(bounds, pairwise(np.searchsorted(own, bounds)), strict=False):
            span, lengths = slice(starts[low], starts[high]), np.diff(starts[low : high + 1])
            yield _Piece(first, own[low:high], lengths, others[span], values[span])

    return enumerate(zip(pieces(USERS), pieces(ITEMS), strict=True))


def combine(_: int, arrivals: Sequence[tuple[_Piece, _Piece]]) -> tuple[Layout, ...]:
    return tuple(_layout(pieces) for pieces in zip(*arrivals, strict=True))


def _layout(pieces: Sequence[_Piece]) -> Layout:
    first = int(pieces[0].first)
    rows = np.concatenate([np.repeat(piece.rows - first, piece.lengths) for piece in pieces])
    others = np.concatenate([piece.others for piece in pieces])
    values = np.concatenate([piece.values for piece in pieces])
    return Layout(first, *_group(rows, others, values, int(rows.max(initial=-1)) + 1))


@compiled
def _group(
    rows: np.ndarray, others: np.ndarray, values: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A stable counting sort by row. SciPy's would add up repeated ratings."""
    starts = np.zeros(count + 2, np.int64)
    for row in rows:
        starts[row + 2] += 1
    for row in range(count):
        starts[row + 2] += starts[row + 1]
    sorted_others, sorted_values = np.empty_like(others), np.empty_like(values)
    for rating, row in enumerate(rows):
        place = starts[row + 1]
        sorted_others[place], sorted_values[place] = others[rating], values[rating]
        starts[row + 1] = place + 1
    return starts[:-1], sorted_others, sorted_values
