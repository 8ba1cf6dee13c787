"""Sorted distinct values with their counts, and how they are regrouped into ranges of values."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from firesteel.kernels.statistics.groups import split
from firesteel.kernels.statistics.moments import GroupMoments

_MARKS = 128


class Tally(NamedTuple):
    values: np.ndarray
    counts: np.ndarray
    below: int = 0  # the rows in lower ranges

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    def up_to(self, values: np.ndarray) -> np.ndarray:
        """How many rows are at most each of `values`, which lie in this range."""
        running = np.concatenate([[0], self.counts.cumsum()]) + self.below
        return running[self.values.searchsorted(values, "right")]

    def at_least(self, start: float) -> "Tally":
        cut = self.values.searchsorted(start)
        return Tally(
            self.values[cut:], self.counts[cut:], self.below + int(self.counts[:cut].sum())
        )


class Range(NamedTuple):
    """All the rows whose values lie in one range, as a tally for each group."""

    number: int
    groups: list[Tally]


class Outline(NamedTuple):
    """What the driver learns of one table."""

    moments: GroupMoments
    entries: int
    marks: np.ndarray  # evenly spaced among the entries


class Tallied(NamedTuple):
    outline: Outline
    groups: dict[Any, Tally]


_EMPTY = Tally(np.empty(0), np.empty(0, np.int64))


def tally_tables(
    _partition: int, tables: Iterable[pa.Table], value: str, by: str | None
) -> Iterator[Tallied]:
    for table in tables:
        parts = split(table, value, by)
        groups = {key: Tally(*np.unique(part, return_counts=True)) for key, part in parts.items()}
        entries = np.concatenate([_EMPTY.values, *(tally.values for tally in groups.values())])
        marks = entries[:: len(entries) // _MARKS + 1].copy()
        yield Tallied(Outline(GroupMoments.of(len(table), parts, by), len(entries), marks), groups)


def outline(tallied: Any) -> Any:
    """A task's problem passes through as it is."""
    return tallied.outline if isinstance(tallied, Tallied) else tallied


def even_cuts(outlines: Sequence[Outline], ranges: int) -> np.ndarray:
    """Values that part the entries about equally. Ties are one entry, so they crowd no range."""
    marks = np.concatenate([one.marks for one in outlines])
    weights = [np.full(len(one.marks), one.entries / max(1, len(one.marks))) for one in outlines]
    order = marks.argsort()
    running = np.concatenate(weights)[order].cumsum()
    return np.unique(
        marks[order][running.searchsorted(running[-1] * np.arange(1, ranges) / ranges)]
    )


def cut_up(
    tallied: Tallied, labels: Sequence[Any], cuts: np.ndarray
) -> Iterator[tuple[int, list[Tally]]]:
    """A piece for every range. Even an empty one says how many of this table's rows lie below."""
    pieces = [_pieces(tallied.groups.get(label, _EMPTY), cuts) for label in labels]
    return enumerate(map(list, zip(*pieces, strict=True)))


def _pieces(tally: Tally, cuts: np.ndarray) -> Iterator[Tally]:
    start, below = 0, 0
    for end in [*tally.values.searchsorted(cuts), len(tally.values)]:
        piece = Tally(tally.values[start:end], tally.counts[start:end], below)
        yield piece
        start, below = end, below + piece.rows


def assemble(number: int, arrivals: Iterable[tuple[int, list[Tally]]]) -> Iterator[Range]:
    pieces = [piece for _, piece in arrivals]
    yield Range(number, [pooled(of_group) for of_group in zip(*pieces, strict=True)])


def pooled(tallies: Sequence[Tally]) -> Tally:
    values = np.concatenate([tally.values for tally in tallies])
    counts = np.concatenate([tally.counts for tally in tallies])
    order = values.argsort(kind="stable")  # which merges the sorted runs
    values, counts = values[order], counts[order]
    starts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]])[: len(values)])
    below = sum(tally.below for tally in tallies)
    return Tally(values[starts], np.add.reduceat(counts, starts), below)
