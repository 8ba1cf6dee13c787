"""A table or view of SQLite files, read in the executors: one job types it, another reads it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from sqlite3 import Connection

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema

from firesteel.errors import DataError, FiresteelError
from firesteel.io import storage
from firesteel.io.formats.sqlite_file import Survey, batches, opened, survey
from firesteel.io.inputs import InputFile, Inputs, Source, is_compressed, local_path
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import Parsed, TextFile
from firesteel.io.splits import Splits
from firesteel.io.spool import Folder, PartWriter, new_spool, spooled
from firesteel.io.text_table import scan_of


def read_sqlite(inputs: Inputs, options: ReadOptions) -> Source:
    places = [None if is_compressed(file.path) else local_path(file.path) for file in inputs.files]
    for file, place in zip(inputs.files, places, strict=True):
        if place is None:
            require_settled(file.path)
    tables = _Tables(inputs.files, places, options.sql_table)
    with storage.explained(f"Cannot read {inputs.name}"):
        scan = scan_of([TextFile(f.path, f.size, tables, "", None, 0, 0, {}) for f in inputs.files])
        whole = Survey()
        for found in scan.run(tables.survey, range(scan.tasks)):
            if isinstance(found, FiresteelError):
                raise found
            whole.absorb(found)
        schema = from_arrow_schema(whole.schema(), prefer_timestamp_ntz=True)
        if whole.rows and (spool := new_spool(sum(f.plain_size for f in inputs.files), scan.tasks)):
            scan.run(partial(tables.write, whole.schema(), spool), range(scan.tasks))
            data = spooled(spool, schema)
        else:
            data = scan.frame(partial(tables.batches, whole.schema()), schema)
    return Source(data, whole.rows, list(whole.notes()))


def require_settled(path: str) -> None:
    """Refuse to copy a database whose latest changes are in a file beside it."""
    for ending in ("-wal", "-journal"):
        if (found := storage.find(path + ending)) and found.size:
            raise DataError(
                f"{path} is in use, or was not closed: some changes are in {found.name}. "
                "Close it, or name a copy made with VACUUM INTO."
            )


@dataclass(frozen=True)
class _Tables:
    """A file with a local place is opened there, under SQLite's locks. Others are copied."""

    files: Sequence[InputFile]
    places: Sequence[str | None]
    table: str | None

    def stream(self, chunks: Iterable[bytes]) -> Iterator[Parsed]:
        """Having this makes a scan hand over whole files. Their values are no texts to parse."""
        raise NotImplementedError

    def survey(self, task: int, splits: Splits) -> Survey | FiresteelError:
        whole = Survey()
        try:
            for (index, _), chunks in splits:
                path, _, constants = self.files[index]
                with self._opened(index, chunks) as database:
                    whole.absorb(survey(database, path, self.table, constants))
        except FiresteelError as error:
            return error
        return whole

    def batches(self, schema: pa.Schema, splits: Splits) -> Iterator[pa.RecordBatch]:
        for (index, _), chunks in splits:
            path, _, constants = self.files[index]
            with self._opened(index, chunks) as database:
                yield from batches(database, path, self.table, constants, schema)

    def write(self, schema: pa.Schema, folder: Folder, task: int, splits: Splits) -> None:
        writer = PartWriter(folder, task)
        for batch in self.batches(schema, splits):
            writer.add(batch)
        writer.finish()

    def _opened(self, index: int, chunks: Iterable[bytes]) -> AbstractContextManager[Connection]:
        place = self.places[index]
        return opened(place) if place else opened(self.files[index].path, chunks)
