"""Ratings on the executors: numbered, merged, and laid out by user and by item."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from scipy.sparse import csr_array

from firesteel.analyses.ratings.columns import Census, checked
from firesteel.analyses.ratings.ids import Ids
from firesteel.analyses.ratings.parts import Entries, Grouped
from firesteel.engine.blocks import Blocks
from firesteel.engine.budget import Budget
from firesteel.engine.workspace import Workspace
from firesteel.kernels.merging import summed
from firesteel.kernels.ratings import ITEMS, USERS, Layout, balanced
from firesteel.ml.als_input import layout_blocks

_BYTES_PER_ID = 768  # its key, a finished vector, and the copies of one that is being fitted


class Packed(NamedTuple):
    blocks: Blocks  # of `Grouped`
    users: Ids  # of the input. Those that only the test rows have are numbered after them.
    items: Ids
    rows: int  # of the input
    findings: list[str]


class _Keyed(NamedTuple):
    """The complete rows of one table."""

    sides: tuple[pa.DictionaryArray, pa.DictionaryArray]
    ratings: np.ndarray
    tested: np.ndarray
    censuses: tuple[Census, Census]


class _Numbering(NamedTuple):
    ids: Ids
    bounds: np.ndarray  # block `b` has the numbers from `bounds[b]` to `bounds[b + 1]`

    @property
    def of_input(self) -> Ids:
        return Ids(self.ids.keys.slice(0, self.bounds[-1]))


class _Piece(NamedTuple):
    by_user: Entries
    by_item: Entries
    test: Entries


def pack(workspace: Workspace, rows: DataFrame, implicit: bool, has_test: bool) -> Packed:
    """`rows` are from `RatingColumns.select`."""
    keyed = workspace.pack(rows, _keyed, note=lambda block: block.censuses)
    given, tested = (
        reduce(summed, (note[part] for note in keyed.notes), Census()) for part in (0, 1)
    )
    findings = checked(given, tested if has_test else None, implicit)

    merge = partial(_merge_within, budget=workspace.budget)
    tallies = keyed.reduce(_tally, merge=merge, returns=workspace.budget.bytes // 16)
    _require_room(tallies, workspace.budget)
    count = layout_blocks(workspace, 2 * keyed.nbytes)
    numberings = [_numbering(tally, count) for tally in tallies]
    combine = partial(_combine, [each.bounds for each in numberings], implicit)
    blocks = keyed.exchange(_split, numberings, combine=combine, destinations=count)
    users, items = (each.of_input for each in numberings)
    return Packed(blocks, users, items, given.complete, findings)


def _keyed(table: pa.Table) -> _Keyed:
    complete = table.drop_null()
    ratings, tested = complete["rating"].to_numpy(), complete["tested"].to_numpy()

    def census(part: bool) -> Census:
        own = ratings[tested == part]
        return Census(
            int((table["tested"].to_numpy() == part).sum()), len(own), int((own < 0).sum())
        )

    def keys(name: str) -> pa.DictionaryArray:
        coded = complete[name].combine_chunks().dictionary_encode()
        return pa.DictionaryArray.from_arrays(coded.indices, coded.dictionary.cast(pa.string()))

    return _Keyed((keys("user"), keys("item")), ratings, tested, (census(False), census(True)))


def _tally(block: _Keyed) -> list[pa.Table]:
    """For each side, every key and its rows in the input."""

    def counted(keys: pa.DictionaryArray) -> pa.Table:
        rows = np.bincount(keys.indices.to_numpy()[~block.tested], minlength=len(keys.dictionary))
        return pa.table({"key": keys.dictionary, "rows": rows})

    return list(map(counted, block.sides))


def _merge_within(left: list[pa.Table], right: list[pa.Table], budget: Budget) -> list[pa.Table]:
    merged = [
        pa.concat_tables(pair)
        .group_by("key", use_threads=False)
        .aggregate([("rows", "sum")])
        .select(["key", "rows_sum"])
        .rename_columns(["key", "rows"])
        for pair in zip(left, right, strict=True)
    ]
    _require_room(merged, budget)
    return merged


def _require_room(tallies: Sequence[pa.Table], budget: Budget) -> None:
    ids = sum(map(len, tallies))
    budget.require(ids * _BYTES_PER_ID, f"the factors of {ids:,} users and items")


def _numbering(tally: pa.Table, blocks: int) -> _Numbering:
    """In the order of the keys, so that neither partitions nor test rows change the model."""
    ordered = tally.append_column("tested", pc.equal(tally["rows"], 0))
    ordered = ordered.sort_by([("tested", "ascending"), ("key", "ascending")])
    rows = ordered["rows"].to_numpy()
    return _Numbering(
        Ids(ordered["key"].combine_chunks()), balanced(rows[rows > 0], blocks, blocks)
    )


def _split(block: _Keyed, numberings: Sequence[_Numbering]) -> Iterator[tuple[int, _Piece]]:
    users, items = (
        each.ids.numbers(keys) for each, keys in zip(numberings, block.sides, strict=True)
    )
    entries = Entries(users, items, block.ratings)

    def dealt(chosen: np.ndarray, side: int) -> Iterator[Entries]:
        own, bounds = entries.where(chosen), numberings[side].bounds
        homes = np.searchsorted(bounds[1:-1], own[side], side="right").astype(np.uint16)
        order = np.argsort(homes, kind="stable")
        ends = np.cumsum(np.bincount(homes, minlength=len(bounds) - 1))
        return (own.where(order[low:high]) for low, high in pairwise([0, *ends]))

    given = ~block.tested
    return enumerate(map(_Piece, dealt(given, USERS), dealt(given, ITEMS), dealt(~given, USERS)))


def _combine(
    bounds: Sequence[np.ndarray], implicit: bool, destination: int, pieces: Sequence[_Piece]
) -> Grouped:
    by_user, by_item, test = (
        Entries(*map(np.concatenate, zip(*each, strict=True))) for each in zip(*pieces, strict=True)
    )

    def layout(entries: Entries, side: int) -> Layout:
        """A pair that repeats counts once: the mean of its ratings, or the sum of its strengths."""
        first, end = bounds[side][destination : destination + 2].tolist()
        cells, shape = (
            (entries[side] - first, entries[1 - side]),
            (end - first, bounds[1 - side][-1]),
        )
        merged = csr_array((entries.ratings + 1j, cells), shape)  # the imaginary part counts rows
        values = merged.data.real / (1 if implicit else merged.data.imag)
        return Layout(
            first, merged.indptr.astype(np.int64), merged.indices.astype(np.int32), values
        )

    return Grouped(layout(by_user, USERS), layout(by_item, ITEMS), by_user, test)
