"""Text files as a DataFrame, with every record checked and every column typed."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from firesteel.engine.session import session
from firesteel.errors import DataError
from firesteel.io import storage
from firesteel.io.addresses import masked
from firesteel.io.columns import Columns, Planner
from firesteel.io.inference.choice import Judge
from firesteel.io.inference.shapes import Shape, absorb_fields
from firesteel.io.inference.values import TooManyFields
from firesteel.io.inputs import Inputs, NoRows, Source, local_path
from firesteel.io.local_scan import LocalScan, can_open
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import TOO_WIDE, Parsed, TextFile
from firesteel.io.rejects import REJECTS, REJECTS_DDL
from firesteel.io.scan import Scan, SparkScan
from firesteel.io.splits import Carry, Split, SplitKey, Splits
from firesteel.io.spool import Folder, PartWriter, new_spool, shortcuts, spooled
from firesteel.io.survey import Report, Surveyor, in_order

_SEED_BYTES = 256 << 10


def read_text_files(
    inputs: Inputs, files: Sequence[TextFile], judge: Judge, optional: frozenset[str] = frozenset()
) -> Source:
    """Read `files` as one table. Columns named in `optional` are dropped if they are empty."""
    planner = Planner(judge.options, judge.sep, optional)
    with storage.explained(f"Cannot read {inputs.name}"), ExitStack() as on_failure:
        scan = scan_of(files)
        if spool := new_spool(sum(file.plain_size for file in inputs.files), scan.tasks):
            on_failure.callback(shutil.rmtree, spool.path, ignore_errors=True)
        seed = _first_shapes(files[0], judge.options) if spool and scan.tasks > 1 else {}
        reports = Surveyor(files, planner, spool, seed).survey(scan)
        found = _Surveyed(files, judge.options, dict(in_order(reports)))
        found.require_rows(inputs.name)
        columns = _columns(inputs.name, reports, planner)
        data = _table(scan, found, columns, reports, spool)
        rejects = _rejects(scan, found) if found.total("rejected") else None
        on_failure.pop_all()
    notes = [*judge.notes, *found.notes(), *columns.notes]
    return Source(data, found.total("rows"), notes, rejects, found.total("rejected"))


def scan_of(files: Sequence[TextFile]) -> Scan:
    return LocalScan.of(files) if all(map(can_open, files)) else SparkScan.of(files)


@dataclass(frozen=True)
class _Surveyed:
    """An input whose splits are known, in their order, so that each can be parsed on its own."""

    files: Sequence[TextFile]
    options: ReadOptions
    splits: dict[SplitKey, Split]

    def total(self, count: str) -> int:
        return sum(getattr(split, count) for split in self.splits.values())

    def notes(self) -> Iterator[str]:
        yield from {note: None for split in self.splits.values() for note in split.notes}
        if empty_rows := self.total("empty_rows"):
            yield f"Skipped {empty_rows:,} empty row{'s' * (empty_rows > 1)}."

    def require_rows(self, name: str) -> None:
        if self.total("rows"):
            return
        for key, split in self.splits.items():
            if split.first_reject:
                fault = split.first_reject.moved(self._lines_before(key))._replace(stops=True)
                raise DataError(f"Every row is bad. {fault.message(self.files[key[0]].path)}")
        raise NoRows(name)

    def batches(self, columns: Columns, splits: Splits) -> Iterator[pa.RecordBatch]:
        for key, chunks in splits:
            yield from (columns.batch(parsed) for parsed in self._parse(key, chunks) if parsed.rows)

    def write(self, columns: Columns, folder: Folder, task: int, splits: Splits) -> None:
        writer = PartWriter(folder, task)
        for batch in self.batches(columns, splits):
            writer.add(batch)
        writer.finish()

    def rejects(self, splits: Splits) -> Iterator[pa.RecordBatch]:
        for key, chunks in splits:
            if not self.splits[key].rejected:
                continue
            path, first = masked(self.files[key[0]].path), self._lines_before(key) + 1
            for faults in filter(None, (parsed.faults for parsed in self._parse(key, chunks))):
                lines = [first + fault.line for fault in faults]
                raw = [fault.text.decode(errors="replace").rstrip("\r\n") for fault in faults]
                reasons = [fault.cause for fault in faults]
                yield pa.record_batch([[path] * len(lines), lines, raw, reasons], schema=REJECTS)

    def _parse(self, key: SplitKey, chunks: Iterator[bytes]) -> Iterator[Parsed]:
        file, surveyed = self.files[key[0]], self.splits[key]
        split = Split(surveyed.entry, surveyed.ends_file)
        yield from split.parse(file, chunks, self.options)
        if split.fault or split.failure or split.rows != surveyed.rows:
            raise DataError(f"{file.path} has changed since it was read. Read it again.")

    def _lines_before(self, key: SplitKey) -> int:
        return sum(one.lines for at, one in self.splits.items() if at[0] == key[0] and at < key)


def _first_shapes(file: TextFile, options: ReadOptions) -> dict[str, Shape]:
    shapes: dict[str, Shape] = {}
    if file.cut and file.content is None:
        head = storage.read_head(file.path, _SEED_BYTES).removeprefix(b"\xef\xbb\xbf")
        lines = head[: head.rfind(file.cut) + 1]
        list(Split(Carry(file.skip)).survey(file, [lines], options, shapes))
    return shapes


def _columns(name: str, reports: Sequence[Report], planner: Planner) -> Columns:
    shapes: dict[str, Shape] = {}
    try:
        for report in reports:
            absorb_fields(shapes, report.shapes)
        return planner.columns(shapes)
    except TooManyFields:
        raise DataError(f"{name}: {TOO_WIDE}") from None
    except DataError as error:
        raise DataError(f"{name}: {error}") from None


def _table(
    scan: Scan, found: _Surveyed, columns: Columns, reports: Sequence[Report], spool: Folder | None
) -> DataFrame:
    schema = from_arrow_schema(columns.schema, prefer_timestamp_ntz=True)
    if spool is None:
        data = scan.frame(partial(found.batches, columns), schema)
        shortcuts[data] = partial(_write_directly, scan, found, columns)
        return data
    stale = [
        task
        for task, splits, _, written in reports
        if any(split.rows for split in splits.values())
        and not (written and columns.confirm(written))
    ]
    if stale:
        scan.run(partial(found.write, columns, spool), stale)
    return spooled(spool, schema)


def _write_directly(scan: Scan, found: _Surveyed, columns: Columns, target: str) -> bool:
    """Write Parquet in the tasks that parse, if they can open the folder themselves."""
    if not (path := local_path(target)):
        return False
    scan.run(partial(found.write, columns, Folder(path, session().version)), range(scan.tasks))
    for draft in Path(path).glob(".draft-*"):  # of attempts that failed
        draft.unlink()
    return True


def _rejects(scan: Scan, found: _Surveyed) -> DataFrame:
    """In local mode they are kept at once, like the rows, so that they outlast their files."""
    rejects = scan.frame(found.rejects, REJECTS_DDL)
    return rejects.localCheckpoint() if session().sparkContext._jsc.isLocal() else rejects
