"""One SQLite file: its table, the types that fit, and its rows."""

import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from firesteel.errors import DataError, UsageError, suggest
from firesteel.io.formats.sqlite_values import MARK, candidates, fitting, to_arrow

Constants = Mapping[str, str | None]

_BATCH = 10_000
_TABLES = r"""SELECT name, sql FROM sqlite_master
    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"""


class Column(NamedTuple):
    """`types` are those that fit so far. `wished` is the one that its declaration asks for."""

    name: str
    wished: pa.DataType | None
    types: list[pa.DataType]


@dataclass
class Survey:
    """`columns` are by name in lower case, as SQLite and Spark both ignore it."""

    rows: int = 0
    columns: dict[str, Column] = field(default_factory=dict)

    def absorb(self, other: "Survey") -> None:
        self.rows += other.rows
        for key, column in other.columns.items():
            earlier = self.columns.get(key, column)
            shared = [type for type in earlier.types if type in column.types]
            self.columns[key] = earlier._replace(types=shared)

    def schema(self) -> pa.Schema:
        return pa.schema((column.name, column.types[0]) for column in self.columns.values())

    def notes(self) -> Iterator[str]:
        for name, wished, (type, *_) in self.columns.values():
            if wished not in (None, type) and type in (pa.string(), pa.binary()):
                kind = "text" if type == pa.string() else "binary"
                yield f"The column {name!r} is {kind}, as some values are not of its declared type."


@contextmanager
def opened(path: str, content: Iterable[bytes] | None = None) -> Iterator[sqlite3.Connection]:
    """Open, to read only, the local `path` or else a private copy of its `content`."""
    with ExitStack() as stack:
        file = Path(path)
        if content is not None:
            copy = stack.enter_context(tempfile.NamedTemporaryFile(prefix="firesteel-"))
            copy.writelines(content)
            copy.write(b"<")  # a scan drops a last one, and SQLite ignores a byte too many
            copy.flush()
            file = Path(copy.name)
        try:
            database = stack.enter_context(closing(sqlite3.connect(_uri(file), 30, uri=True)))
            database.execute("PRAGMA trusted_schema = OFF")
            yield database
        except (sqlite3.Error, OSError) as error:
            raise DataError(f"Cannot read {path}: {str(error)[:200]}.") from None


def survey(
    database: sqlite3.Connection, path: str, table: str | None, constants: Constants
) -> Survey:
    table, definition = _table(database, path, table)
    query = "SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1"
    declared = dict(database.execute(query, [table]).fetchall())
    found = Survey()
    for name, spelled in (dict.fromkeys(constants, "") | declared).items():
        types = candidates(spelled, MARK in definition)
        found.columns[name.lower()] = Column(name, types[0] if spelled else None, types)
    for rows, columns in _fetched(database, table, constants):
        found.rows += rows
        for key, values in columns.items():
            found.columns[key].types[:] = fitting(values, found.columns[key].types)
    return found


def batches(
    database: sqlite3.Connection,
    path: str,
    table: str | None,
    constants: Constants,
    schema: pa.Schema,
) -> Iterator[pa.RecordBatch]:
    for rows, columns in _fetched(database, _table(database, path, table)[0], constants):
        arrays = []
        for name, type in zip(schema.names, schema.types, strict=True):
            values = columns.get(name.lower(), [None] * rows)
            if not fitting(values, [type]):
                raise DataError(f"{path} has changed since it was read. Read it again.")
            arrays.append(to_arrow(values, type))
        yield pa.record_batch(arrays, schema=schema)


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _uri(file: Path) -> str:
    """With no log beside it, nobody has a file in WAL mode open. Locking it would leave litter."""
    with file.open("rb") as stream:
        uses_log = stream.read(20)[18:] == b"\2\2"
    is_idle = uses_log and not Path(f"{file.resolve()}-wal").exists()
    return f"{file.as_uri()}?{'immutable=1' if is_idle else 'mode=ro'}"


def _table(database: sqlite3.Connection, path: str, wanted: str | None) -> tuple[str, str]:
    tables = {name.lower(): (name, sql) for name, sql in database.execute(_TABLES)}
    names = [name for name, _ in tables.values()]
    if not tables:
        raise DataError(f"{path} has no tables.")
    if wanted is None and len(tables) > 1:
        raise UsageError(
            f"{path} has {len(tables):,} tables. Name one after a #, or with the option "
            f"`sql_table`. {suggest('', names)}"
        )
    if wanted and wanted.lower() not in tables:
        raise UsageError(f"{path} has no table {wanted!r}. {suggest(wanted, names)}")
    return tables[(wanted or names[0]).lower()]


def _fetched(
    database: sqlite3.Connection, table: str, constants: Constants
) -> Iterator[tuple[int, dict[str, list[Any]]]]:
    cursor = database.execute(f"SELECT * FROM {identifier(table)}")
    keys = [description[0].lower() for description in cursor.description]
    while rows := cursor.fetchmany(_BATCH):
        columns = {name.lower(): [value] * len(rows) for name, value in constants.items()}
        yield len(rows), columns | dict(zip(keys, map(list, zip(*rows, strict=True)), strict=True))
