"""A table or view of SQLite files, read in the executors: one job types it, a later one reads."""

import pickle
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from firesteel.engine.session import session
from firesteel.errors import DataError, FiresteelError
from firesteel.io import storage
from firesteel.io.formats.sqlite_file import Survey, batches, opened, survey
from firesteel.io.inputs import InputFile, Inputs, Source
from firesteel.io.options import ReadOptions
from firesteel.io.scan import file_key
from firesteel.io.streams import by_file, byte_streams

Files = dict[int, InputFile]


def read_sqlite(inputs: Inputs, options: ReadOptions) -> Source:
    files = {file_key(file.path): file for file in inputs.files}
    with storage.explained(f"Cannot read {inputs.name}"):
        pieces, in_place = _pieces(files)
        surveying = partial(_surveys, files, in_place, options.sql_table)
        reports = dict(
            pickle.loads(row[0]) for row in pieces.mapInArrow(surveying, "report binary").collect()
        )
    whole = Survey()
    for key in files:
        if isinstance(reports[key], FiresteelError):
            raise reports[key]
        whole.absorb(reports[key])
    schema = whole.schema()
    data = pieces.mapInArrow(
        partial(_rows, files, in_place, options.sql_table, schema),
        from_arrow_schema(schema, prefer_timestamp_ntz=True),
    )
    return Source(data, whole.rows, list(whole.notes()))


def require_settled(path: str) -> None:
    """Refuse to copy a database whose latest changes are in a file beside it."""
    for ending in ("-wal", "-journal"):
        if (found := storage.find(path + ending)) and found.size:
            raise DataError(
                f"{path} is in use, or was not closed: some changes are in {found.name}. "
                "Close it, or name a copy made with VACUUM INTO."
            )


def _pieces(files: Files) -> tuple[DataFrame, bool]:
    """Local files are opened where they lie, under SQLite's locks. Others are sent as bytes."""
    spark = session()
    if spark.sparkContext._jsc.isLocal() and all(map(_is_plain_and_local, files.values())):
        keys = F.lit(list(files))[F.col("id").cast("int")].cast("long").alias("file")
        tasks = min(len(files), spark.sparkContext.defaultParallelism)
        return spark.range(0, len(files), 1, tasks).select(keys, F.lit(b"").alias("piece")), True
    for file in files.values():
        require_settled(file.path)
    return byte_streams(list(files.values())), False


def _is_plain_and_local(file: InputFile) -> bool:
    return file.plain_size == file.size and Path(file.path).is_absolute()


def _surveys(
    files: Files, in_place: bool, table: str | None, pieces: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for key, chunks in by_file(pieces):
        report: Survey | FiresteelError
        try:
            with opened(files[key].path, None if in_place else chunks) as database:
                report = survey(database, files[key].path, table, files[key].partition)
        except FiresteelError as error:
            report = error
        yield pa.record_batch({"report": [pickle.dumps((key, report))]})


def _rows(
    files: Files,
    in_place: bool,
    table: str | None,
    schema: pa.Schema,
    pieces: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    for key, chunks in by_file(pieces):
        with opened(files[key].path, None if in_place else chunks) as database:
            yield from batches(database, files[key].path, table, files[key].partition, schema)
