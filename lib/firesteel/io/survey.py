"""One job that checks every record of an input, and gathers the evidence for its types."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

from firesteel.errors import DataError
from firesteel.io.columns import Columns, Draft, Planner
from firesteel.io.inference.shapes import Shape
from firesteel.io.parsing import Fault, TextFile
from firesteel.io.scan import Scan
from firesteel.io.splits import Carry, Split, SplitKey, Splits
from firesteel.io.spool import Folder, PartWriter


class QuoteError(DataError):
    """A bad record that would be none if quotes were plain text."""


class Start(NamedTuple):
    """What a split has to know of the rest of its file."""

    entry: Carry
    ends_file: bool = False


class Report(NamedTuple):
    """What a task found, and the columns of the file that it wrote, if it did."""

    task: int
    splits: dict[SplitKey, Split]
    shapes: dict[str, Shape]
    written: Columns | None


@dataclass(frozen=True)
class Surveyor:
    """`seed` holds the shapes of the input's first rows, so that all tasks start out alike."""

    files: Sequence[TextFile]
    planner: Planner
    spool: Folder | None
    seed: dict[str, Shape] = field(default_factory=dict)

    def survey(self, scan: Scan) -> list[Report]:
        """Survey all splits at once, each on the guess that it starts between two records.

        A split whose guess proves wrong is surveyed again, from what the one before it left over.
        """
        reports: dict[int, Report] = {}
        starts: dict[SplitKey, Start] = {}
        tasks = list(range(scan.tasks))
        while tasks:
            reports |= {one.task: one for one in scan.run(partial(self._task, starts), tasks)}
            redo: dict[SplitKey, Start] = {}
            for index, splits in groupby(in_order(reports.values()), lambda item: item[0][0]):
                redo |= _wrong_guesses(self.files[index], splits)
            tasks = [task for task, report in reports.items() if report.splits.keys() & redo]
            starts = starts | redo
        return sorted(reports.values(), key=lambda report: min(report.splits, default=(0, 0)))

    def _task(self, starts: dict[SplitKey, Start], task: int, splits: Splits) -> Report:
        draft = Draft(self.planner, self.spool and PartWriter(self.spool, task))
        found, shapes = {}, deepcopy(self.seed)
        for key, chunks in splits:
            file = self.files[key[0]]
            found[key] = split = Split(*starts.get(key, Start(Carry(0 if key[1] else file.skip))))
            for parsed in split.survey(file, chunks, self.planner.options, shapes):
                draft.add(parsed, shapes)
        return Report(task, found, shapes, draft.finish())


def in_order(reports: Iterable[Report]) -> list[tuple[SplitKey, Split]]:
    splits = (item for report in reports for item in report.splits.items())
    return sorted(splits, key=lambda item: item[0])


def _wrong_guesses(
    file: TextFile, found: Iterable[tuple[SplitKey, Split]]
) -> dict[SplitKey, Start]:
    """The splits to survey again. Raises the first fault that no wrong guess can explain."""
    redo: dict[SplitKey, Start] = {}
    carry, lines, closing = Carry(file.skip), 0, None
    for key, split in found:
        if split.entry != carry:
            redo[key] = Start(carry)
        elif split.fault and not redo:
            raise _error(file, split.fault.moved(lines))
        elif split.failure and not redo:
            raise DataError(f"Cannot read {file.path}: {split.failure}")
        if split.rows:
            closing = split.closing and split.closing.moved(lines)
        carry, lines = split.carry, lines + split.lines
    if carry.tail and not redo:
        if split.ends_file:
            raise _error(file, Fault(lines, "the record does not end.", carry.tail, stops=True))
        redo[key] = Start(split.entry, ends_file=True)
    if closing and not redo:
        raise _error(file, closing._replace(stops=True))
    return redo


def _error(file: TextFile, fault: Fault) -> DataError:
    return (QuoteError if fault.about_quotes else DataError)(fault.message(file.path))
