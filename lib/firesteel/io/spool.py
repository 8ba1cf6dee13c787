"""Parsed text as Parquet, written by the tasks straight from Arrow.

In local mode a text input is parsed once, into Spark's scratch folder, and the DataFrame reads
that copy. Writing such a DataFrame as Parquet then needs no more than its files.
"""

import secrets
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from firesteel.engine.session import session
from firesteel.io import storage
from firesteel.io.inputs import literal_reader

# For a DataFrame as it was read: a function that puts its rows in a folder, if it can.
shortcuts: WeakKeyDictionary[DataFrame, Callable[[str], bool]] = WeakKeyDictionary()

_ROW_GROUP_BYTES = 64 << 20
_LARGEST_DICTIONARY = 256 << 10  # so that little time is lost on values that never repeat
_MOST_PARTS = 256
_SPARE_ROOM = 4


class Folder(NamedTuple):
    """A folder that every executor can write to."""

    path: str
    spark_version: str

    def part(self, task: int) -> Path:
        return Path(self.path, f"part-{task:05}.snappy.parquet")

    def parts(self) -> list[Path]:
        return sorted(Path(self.path).glob("part-*"))


@dataclass
class PartWriter:
    """One task's file. It gets its name only when it is complete."""

    folder: Folder
    task: int
    _writer: pq.ParquetWriter | None = None
    _held: list[pa.RecordBatch] = field(default_factory=list)
    _held_bytes: int = 0

    def __post_init__(self) -> None:
        self._draft = Path(self.folder.path, f".draft-{secrets.token_hex(8)}")

    def add(self, batch: pa.RecordBatch) -> None:
        self._held.append(batch)
        self._held_bytes += batch.get_total_buffer_size()
        if self._held_bytes >= _ROW_GROUP_BYTES:
            self._flush()

    def finish(self) -> None:
        self._flush()
        if self._writer:
            self._writer.close()
            self._draft.replace(self.folder.part(self.task))
        else:
            self.abandon()

    def abandon(self) -> None:
        """Leave nothing, not even what an earlier attempt at this task wrote."""
        if self._writer:
            self._writer.close()
        self._draft.unlink(missing_ok=True)
        self.folder.part(self.task).unlink(missing_ok=True)

    def _flush(self) -> None:
        if not self._held:
            return
        table = pa.Table.from_batches(self._held)
        if not self._writer:
            self._writer = pq.ParquetWriter(
                self._draft, table.schema, dictionary_pagesize_limit=_LARGEST_DICTIONARY
            )
            # By this key Spark knows that old dates are in the calendar that it uses itself.
            self._writer.add_key_value_metadata(
                {"org.apache.spark.version": self.folder.spark_version}
            )
        self._writer.write_table(table)
        self._held, self._held_bytes = [], 0


def new_spool(size: int, tasks: int) -> Folder | None:
    """A private folder that goes with the JVM, if a copy of `size` bytes may be kept there."""
    context = session().sparkContext
    is_secret = context._conf.get("spark.io.encryption.enabled", "false").lower() == "true"
    if is_secret or tasks > _MOST_PARTS or not context._jsc.isLocal():
        return None
    # Any plan may still use an earlier copy, so none is deleted. They share one allowance instead.
    kept = sum(part.stat().st_size for part in Path(context._temp_dir).glob("read-*/part-*"))
    if shutil.disk_usage(context._temp_dir).free < _SPARE_ROOM * (kept + size):
        return None
    return Folder(tempfile.mkdtemp(prefix="read-", dir=context._temp_dir), context.version)


def spooled(folder: Folder, schema: StructType) -> DataFrame:
    """The parts are read one by one, because Spark would put the rows of the largest first."""
    parts = folder.parts()
    frames = (literal_reader(session()).schema(schema).parquet(f"file:{part}") for part in parts)
    data = reduce(DataFrame.union, frames)
    shortcuts[data] = lambda target: _copy(parts, target)
    return data


def _copy(parts: Sequence[Path], target: str) -> bool:
    for part in parts:
        storage.upload(part, storage.join(target, part.name))
    return True
