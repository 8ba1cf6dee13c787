"""Parquet files, whose schemas may differ. Spark reads them, so filters and columns push down."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from firesteel.engine.columns import quoted
from firesteel.engine.session import session
from firesteel.errors import DataError
from firesteel.io import storage
from firesteel.io.formats.drift import united, with_partitions
from firesteel.io.inputs import InputFile, Inputs, Source, literal_reader, require_visible
from firesteel.io.options import ReadOptions
from firesteel.io.scan import pinned

MAGIC = b"PAR1"


class _Stored(NamedTuple):
    """A file's columns. `nanoseconds` names those in that unit, each with its type in Spark."""

    schema: pa.Schema
    nanoseconds: tuple[tuple[str, str], ...]


def read_parquet(inputs: Inputs, options: ReadOptions) -> Source:
    groups: dict[_Stored, list[str]] = defaultdict(list)
    rows = 0
    for file in inputs.files:
        footer = _footer(file)
        groups[_stored(footer.schema)].append(file.path)
        rows += footer.num_rows
    with storage.explained(f"Cannot read {inputs.name}"):
        frames = [_read_alike(inputs, paths, stored) for stored, paths in groups.items()]
        untyped = [{f.name for f in stored.schema if f.type == pa.null()} for stored in groups]
        data = united(inputs, frames, untyped)
    notes = [
        f"The column {name!r} is cut from nanoseconds to Spark's microseconds."
        for stored in groups
        for name, _ in stored.nanoseconds
    ]
    return Source(data, rows, notes)


def _footer(file: InputFile) -> pq.FileMetaData:
    require_visible(file.path)
    end = storage.read_range(file.path, max(0, file.size - 8), 8)
    size = int.from_bytes(end[:4], "little") + 8
    with suppress(pa.ArrowException, OSError):
        if end[4:] == MAGIC and size < file.size:
            footer = storage.read_range(file.path, file.size - size, size)
            return pq.read_metadata(pa.BufferReader(MAGIC + footer))
    raise DataError(f"{file.path} is not Parquet, or it is cut short.")


def _stored(schema: pq.ParquetSchema) -> _Stored:
    logical = {leaf.path: json.loads(leaf.logical_type.to_json()) for leaf in schema}
    nanoseconds = tuple(
        (name, "timestamp" if type["isAdjustedToUTC"] else "timestamp_ntz")
        for name, type in logical.items()
        if (type["Type"], type.get("timeUnit")) == ("Timestamp", "nanoseconds")
    )
    return _Stored(schema.to_arrow_schema().remove_metadata(), nanoseconds)


def _read_alike(inputs: Inputs, paths: list[str], stored: _Stored) -> DataFrame:
    nanoseconds = dict(stored.nanoseconds)
    if nested := set(nanoseconds) - set(stored.schema.names):
        raise DataError(f"{paths[0]}: Spark cannot read the nested nanoseconds in {min(nested)!r}.")
    spark = _session_for_nanoseconds() if nanoseconds else session()
    schema = with_partitions(inputs, literal_reader(spark).parquet(paths[0]).schema)
    data = inputs.spark_reader(spark).schema(schema).parquet(*paths)
    if not nanoseconds:
        return data
    times = {
        name: F.timestamp_micros(F.expr(f"{quoted(name)} div 1000")).cast(type)
        for name, type in nanoseconds.items()
    }
    return pinned(data.withColumns(times), session())


def _session_for_nanoseconds() -> SparkSession:
    """Spark reads nanoseconds only under a setting, and the user's session is not ours to set."""
    private = session().newSession()
    private.conf.set("spark.sql.legacy.parquet.nanosAsLong", "true")
    private.conf.set("spark.sql.session.timeZone", "UTC")
    return private
