"""From a file, folder, glob or list of them to the files that hold the table."""

import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from pyspark.sql import DataFrame, DataFrameReader, SparkSession

from firesteel.errors import DataError, UsageError
from firesteel.io import storage
from firesteel.io.addresses import is_external, masked
from firesteel.io.manifest import MANIFEST, Manifest
from firesteel.io.preflight import JOB_MARKER, is_glob, is_litter, missing_input
from firesteel.io.storage import Entry, Location

_COMPRESSED = re.compile(r"\.(gz|bz2|deflate|lz4|snappy|zst)$", re.IGNORECASE)
_USUAL_INFLATION = 6
_BOOKKEEPING = (MANIFEST, "_SUCCESS", "_metadata", "_common_metadata", "_committed_", "_started_")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class NoRows(DataError):
    def __init__(self, name: str):
        super().__init__(f"{name} has no rows.")


class Source(NamedTuple):
    """A table, its number of rows, and what was decided or skipped in reading it.

    `rejects` holds the `rejected` bad rows, as file, line, raw and reason. It is None without any.
    """

    data: DataFrame
    rows: int
    notes: list[str]
    rejects: DataFrame | None = None
    rejected: int = 0


class Lake(NamedTuple):
    """A folder whose log says which of its files count. `kind` is the data source for it."""

    kind: str
    folder: str


class InputFile(NamedTuple):
    """`partition` holds the values in the names of the folders above it, such as day=1."""

    path: str
    size: int
    partition: dict[str, str | None]

    @property
    def plain_size(self) -> int:
        """The size without compression, which for a compressed file is an estimate."""
        return self.size * (_USUAL_INFLATION if is_compressed(self.path) else 1)

    @property
    def ending(self) -> str:
        """The name's ending in lower case, without that of its compression."""
        stem, _, ending = _COMPRESSED.sub("", self.path.rpartition("/")[2]).rpartition(".")
        return ending.lower() if stem else ""


@dataclass
class Inputs:
    name: str
    files: list[InputFile] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    manifest: Manifest | None = None
    folder: str | None = None

    def spark_reader(self, spark: SparkSession) -> DataFrameReader:
        """A reader that takes partition columns from below the folder."""
        reader = uncached(literal_reader(spark))
        if self.manifest:
            reader = reader.option("timeZone", "UTC")  # of the times in folders' names
        is_partitioned = self.folder and self.files[0].partition
        return reader.option("basePath", self.folder) if is_partitioned else reader


def find_inputs(paths: Sequence[Location]) -> Inputs:
    if not paths:
        raise UsageError("The list of paths is empty. Name a file or a folder.")
    inputs = Inputs(", ".join(map(str, paths)))
    skipped: list[str] = []
    roots = [_data_of(root) for path in paths for root in _roots(path, skipped)]
    files = {file.path: file for root in roots for file in _files(root, {}, skipped)}
    inputs.files = [file for file in files.values() if file.size]
    if len(roots) == 1 and roots[0].is_folder:
        inputs.folder = roots[0].path
        if all(path.rpartition("/")[2].startswith("part-") for path in files):
            inputs.manifest = Manifest.load(inputs.folder)
    if not inputs.files and not inputs.manifest:
        but_for_hidden = f", but for hidden files such as {skipped[0]}" if skipped else ""
        raise DataError(f"{inputs.name} is empty{but_for_hidden}.")
    if skipped:
        more = f" and {len(skipped) - 1:,} more" if len(skipped) > 1 else ""
        inputs.notes.append(f"Skipped the hidden {skipped[0]}{more}. Name a file to read it.")
    return inputs


def literal_reader(spark: SparkSession) -> DataFrameReader:
    """A reader to which brackets are no pattern, and a colon in a local file's name no scheme."""
    return spark.read.options(
        **{
            "__globPaths__": "false",
            "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
            "fs.file.impl.disable.cache": "true",
        }
    )


def uncached(reader: DataFrameReader) -> DataFrameReader:
    """Spark would answer from the cache of an earlier read, even if its files have changed."""
    return reader.option("firesteel.read", secrets.token_hex(8))


def is_compressed(path: str) -> bool:
    return _COMPRESSED.search(path) is not None


def local_path(path: str) -> str | None:
    """How Python opens a path that `storage` has spelled in full, if it is not a remote one."""
    return path.removeprefix("file:") if path.startswith(("/", "file:/")) else None


def is_hidden(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def require_visible(path: str) -> None:
    if is_hidden(path):
        raise DataError(f"Spark cannot open {path}, because of how its name starts. Rename it.")


def lake_at(path: Location) -> Lake | None:
    """The table of Delta or its like that `path` is, or that a job wrote in it."""
    if not (found := storage.find(path)) or not found.is_folder:
        return None
    is_job = storage.exists(storage.join(found.path, JOB_MARKER))
    folder = storage.join(found.path, "data") if is_job else found.path
    return Lake(kind, folder) if (kind := _lake_kind(folder)) else None


def _roots(path: Location, skipped: list[str]) -> list[Entry]:
    if is_external(str(path)):
        raise UsageError(
            f"{masked(str(path))} is no file, so it cannot be in a list. Read it alone."
        )
    # A name that exists is taken literally, so that "sales [2024].csv" is no pattern.
    if found := storage.find(path):
        roots = [found]
    elif is_glob(path) and (matches := storage.glob(path)):
        roots = _visible(matches, skipped)
    else:
        raise missing_input(path)
    for folder in {root.path.rpartition("/")[0] for root in roots if _may_hold_parquet(root)}:
        _refuse_table_above(folder)
    return roots


def _data_of(root: Entry) -> Entry:
    """A job's folder stands for the table in it."""
    if root.is_folder and storage.exists(storage.join(root.path, JOB_MARKER)):
        if data := storage.find(storage.join(root.path, "data")):
            return data
        raise DataError(f"{root.path} has no table of its own. Name the folder of one step.")
    return root


def _files(
    entry: Entry, partition: dict[str, str | None], skipped: list[str]
) -> Iterator[InputFile]:
    if not entry.is_folder:
        yield InputFile(entry.path, entry.size, partition)
        return
    _refuse_table(entry.path)
    for child in _visible(storage.list_folder(entry.path), skipped):
        key, is_partition, value = child.name.partition("=")
        more = {unquote(key): None if value == _NULL_PARTITION else unquote(value)}
        inner = partition | more if child.is_folder and is_partition else partition
        yield from _files(child, inner, skipped)


def _visible(entries: list[Entry], skipped: list[str]) -> list[Entry]:
    kept = [e for e in entries if not is_litter(e.name) and not e.name.startswith(_BOOKKEEPING)]
    skipped += [entry.path for entry in kept if is_hidden(entry.path)]
    return [entry for entry in kept if not is_hidden(entry.path)]


def _may_hold_parquet(root: Entry) -> bool:
    return root.is_folder or root.name.endswith(".parquet")


def _refuse_table_above(folder: str) -> None:
    """A glob or a partition's path reaches into a table as surely as the table's own path."""
    while "=" in (name := folder.rpartition("/")[2]) or name == "data":
        _refuse_table(folder)
        folder = folder.rpartition("/")[0]
    _refuse_table(folder)


def _refuse_table(folder: str) -> None:
    if kind := _lake_kind(folder):
        raise DataError(
            f"{folder} is a table of {kind.title()}, whose files also hold deleted rows. "
            "Name that folder alone, with no `format`."
        )


def _lake_kind(folder: str) -> str | None:
    for kind, log in (("delta", "_delta_log"), ("hudi", ".hoodie")):
        if storage.exists(storage.join(folder, log)):
            return kind
    metadata = storage.find(storage.join(folder, "metadata"))
    listed = storage.list_folder(metadata.path) if metadata else []
    return "iceberg" if any(".metadata.json" in entry.name for entry in listed) else None
