"""Writing a table into a SQLite file, whose other tables stay as they are.

SQLite has one writer, so the rows pass through the driver, a partition at a time.
"""

import pickle
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import ArrayType, MapType, NullType, StructField, StructType

from firesteel.errors import DataError, UsageError
from firesteel.io import storage
from firesteel.io.addresses import split_part
from firesteel.io.formats.sqlite import require_settled
from firesteel.io.formats.sqlite_file import identifier
from firesteel.io.formats.sqlite_values import MARK, declaration, from_arrow
from firesteel.io.staging import staged_file


def write_sqlite(
    df: DataFrame,
    location: str,
    format: str | None,
    partition_by: Sequence[str],
    *,
    replace_all: bool = False,
    sql_table: str | None = None,
    one_file: bool = True,
) -> None:
    """A table that something else wrote may have keys and indexes, so it needs `replace_all`."""
    path, part = split_part(location)
    if partition_by:
        raise UsageError(f"{path} is one SQLite file, so leave `partition_by` out.")
    table = sql_table or part.get("sql_table") or PurePosixPath(path).stem
    columns = ", ".join(f"{identifier(field.name)} {_declared(field)}" for field in df.schema)
    definition = f"{identifier(table)} ({MARK} {columns})"
    found = storage.find(path)
    try:
        with tempfile.TemporaryDirectory(prefix="firesteel-") as scratch:
            staged, copy = Path(scratch, "rows.sqlite"), Path(scratch, "copy.sqlite")
            if found is None or found.is_folder:
                with staged_file(path) as draft:
                    _fill(staged, df, table, definition)
                    storage.upload(staged, draft)
            elif found.path.startswith("/"):
                _require_replaceable(Path(found.path), path, table, replace_all)
                _fill(staged, df, table, definition)
                _replace_table(Path(found.path), staged, table, definition)
            else:
                require_settled(found.path)
                storage.download(path, copy)
                _require_replaceable(copy, path, table, replace_all)
                _fill(staged, df, table, definition)
                _replace_table(copy, staged, table, definition)
                with staged_file(path) as draft:
                    storage.upload(copy, draft)
    except sqlite3.Error as error:
        raise DataError(f"Cannot write {path}: {error}.") from None


def _declared(field: StructField) -> str:
    if isinstance(field.dataType, NullType):
        return "TEXT"
    is_nested = isinstance(field.dataType, ArrayType | MapType | StructType)
    if not is_nested and (name := declaration(to_arrow_type(field.dataType))):
        return name
    raise UsageError(
        f"SQLite cannot hold the column {field.name!r}, of type {field.dataType.simpleString()}. "
        "Flatten it, or write parquet or jsonl instead."
    )


def _require_replaceable(file: Path, path: str, table: str, replace_all: bool) -> None:
    with closing(sqlite3.connect(file)) as database:
        query = "SELECT sql FROM sqlite_master WHERE name = ? COLLATE NOCASE"
        earlier = database.execute(query, [table]).fetchone()
    if earlier and MARK not in earlier[0] and not replace_all:
        raise UsageError(
            f"{path} has a table {table!r} that Firesteel did not write. Give replace_all=True to "
            "replace it, or name another table after a #."
        )


def _fill(file: Path, df: DataFrame, table: str, definition: str) -> None:
    insert = f"INSERT INTO {identifier(table)} VALUES ({', '.join('?' * len(df.columns))})"
    numbered = df.toDF(*(f"c{index}" for index in range(len(df.columns))))
    with closing(sqlite3.connect(file)) as database, database, storage.explained("Cannot write"):
        database.execute(f"CREATE TABLE {definition}")
        for (batch,) in numbered.mapInArrow(_pickled, "batch binary").toLocalIterator(True):
            database.executemany(insert, zip(*pickle.loads(batch), strict=True))


def _pickled(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield pa.record_batch({"batch": [pickle.dumps(list(map(from_arrow, batch.columns)))]})


def _replace_table(file: Path, staged: Path, table: str, definition: str) -> None:
    """In one transaction, which also respects the locks of other programs."""
    name = identifier(table)
    with closing(sqlite3.connect(file, isolation_level=None, timeout=30)) as database:
        database.execute("ATTACH ? AS staged", [str(staged)])
        database.execute("BEGIN IMMEDIATE")
        database.execute(f"DROP TABLE IF EXISTS main.{name}")
        database.execute(f"CREATE TABLE main.{definition}")
        database.execute(f"INSERT INTO main.{name} SELECT * FROM staged.{name}")
        database.execute("COMMIT")
