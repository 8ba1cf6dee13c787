"""Writing a table as a folder of Parquet, CSV or JSON Lines files."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath
from pkgutil import resolve_name
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DecimalType, NullType, StringType, StructField

from firesteel.engine.columns import column, require_columns
from firesteel.errors import UsageError, suggest
from firesteel.io import formulas, storage
from firesteel.io.catalog import DESTINATIONS
from firesteel.io.external.sources import Options, is_file_source
from firesteel.io.manifest import MANIFEST, Manifest
from firesteel.io.options import TYPE_NAMES
from firesteel.io.spool import shortcuts
from firesteel.io.staging import contents, stage_beside, staged_file, swap
from firesteel.io.storage import Location

# By default Spark cuts times to milliseconds.
_TIMES = {
    "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
    "timeZone": "UTC",
}
_RFC_4180 = {
    "header": "true",
    "escape": '"',
    "ignoreLeadingWhiteSpace": "false",
    "ignoreTrailingWhiteSpace": "false",
}
_WRITERS = {
    "parquet": ("parquet", {"timeZone": "UTC"}),
    "orc": ("orc", {"timeZone": "UTC"}),
    "csv": ("csv", _RFC_4180 | _TIMES),
    "jsonl": ("json", {"ignoreNullFields": "false"} | _TIMES),
}
_ALIASES = {"json": "jsonl", "ndjson": "jsonl"}
_Save = Callable[[DataFrame, str], None]
_NOT_WRITTEN = ("tsv", "xlsx", "xml", "gz")


def write(
    df: DataFrame,
    path: Location,
    format: str | None = None,
    partition_by: str | Sequence[str] | None = None,
    *,
    replace_all: bool = False,
    keep_formulas: bool = False,
    one_file: bool = False,
    **options: Any,
) -> None:
    """Write `df` as the folder `path`, in place of a table that was written there before.

    `format` is parquet, orc, csv, jsonl, sqlite or a data source, which gets `source_options`.
    Without it the path's ending decides, or else it is Parquet. `path` may also be `table:db.name`,
    a JDBC address or `source:NAME`.
    With `one_file`, `path` is a file instead, which one task writes.
    With `partition_by`, partitions that `df` has no rows for are kept, unless `replace_all`.
    In CSV, text that a spreadsheet would run gets an apostrophe, unless `keep_formulas`.
    The new files are complete before the old ones are touched, so `df` may be read from `path`.
    """
    keys = [partition_by] if isinstance(partition_by, str) else list(partition_by or [])
    require_columns(df, keys, "partition column")
    _require_distinct_names(df)
    for destination in DESTINATIONS:
        if destination.claims(str(path), format):
            flags = {"replace_all": replace_all, "keep_formulas": keep_formulas}
            flags["one_file"] = one_file
            options |= {name: True for name, is_set in flags.items() if is_set}
            _require_known(options, destination.options)
            resolve_name(destination.writer)(df, str(path), format, keys, **options)
            return
    if keys or any(isinstance(field.dataType, NullType) for field in df.schema):
        df = df.select(*(_storable(field, field.name in keys) for field in df.schema))
    format = _format_of(path, format)
    manifest = Manifest(format, df.schema, keys, format == "csv" and not keep_formulas)
    _require_known(options, () if format in ("csv", "jsonl") else ("source_options",))
    _require_writable(manifest)
    save = partial(_save, manifest=manifest, options=options.get("source_options") or {})
    if one_file:
        _write_file(df, path, manifest, save)
    else:
        _write_folder(df, path, manifest, save, replace_all)


def _write_file(df: DataFrame, path: Location, manifest: Manifest, save: _Save) -> None:
    if manifest.partition_by:
        raise UsageError("One file cannot be partitioned. Leave out `one_file` or `partition_by`.")
    with staged_file(path) as draft, storage.explained(f"Cannot write {path}"):
        save(df.coalesce(1), folder := f"{draft}.parts")
        (part,) = (entry for entry in contents(folder) if entry.name.startswith("part-"))
        storage.move(part.path, draft)


def _write_folder(
    df: DataFrame, path: Location, manifest: Manifest, save: _Save, replace_all: bool
) -> None:
    keys = manifest.partition_by
    _require_table(path)
    merging = bool(keys and not replace_all and contents(path))
    if merging:
        _require_same_layout(path, manifest)
    with stage_beside(path) as stage:
        with storage.explained(f"Cannot write {path}"):
            save(df, stage)
        _require_table(path)
        swap(stage, path, list(_partitions(stage, len(keys))) if merging else [""])


def _require_known(options: dict[str, Any], known: Sequence[str]) -> None:
    for name in options.keys() - known:
        raise UsageError(f"The option `{name}` does not apply to this output.")


def _format_of(path: Location, format: str | None) -> str:
    if format and format not in _ALIASES and is_file_source(format):
        return format
    if format is None:
        ending = PurePosixPath(path).suffix.lower().removeprefix(".")
        format = ending if ending in (*_WRITERS, *_ALIASES, *_NOT_WRITTEN) else "parquet"
    format = _ALIASES.get(format, format)
    if format not in _WRITERS:
        raise UsageError(f"Cannot write {path} as {format!r}. {suggest(format, _WRITERS)}")
    return format


def _storable(field: StructField, is_key: bool) -> Column:
    values = column(field.name)
    if isinstance(field.dataType, NullType):
        return values.cast("string").alias(field.name)
    if is_key and isinstance(field.dataType, StringType):
        refusal = F.raise_error(
            f"the partition column {field.name!r} holds an empty text, which a folder's name "
            "cannot tell from null. Fill it in, or partition by another column."
        )
        return F.when(values == "", refusal).otherwise(values).alias(field.name)
    return values


def _require_distinct_names(df: DataFrame) -> None:
    for name, count in Counter(name.casefold() for name in df.columns).items():
        if count > 1:
            raise UsageError(f"Several columns are called {name!r}. Rename or drop all but one.")


def _require_writable(manifest: Manifest) -> None:
    if len(manifest.partition_by) >= len(manifest.schema):
        raise UsageError("There is no column to write, other than partition columns.")
    for field in manifest.schema:
        flat = field.dataType.simpleString() in TYPE_NAMES or isinstance(
            field.dataType, DecimalType
        )
        if manifest.format == "csv" and not flat:
            raise UsageError(
                f"CSV cannot hold the column {field.name!r}, of type "
                f"{field.dataType.simpleString()}. Write parquet or jsonl instead."
            )


def _require_table(folder: Location) -> None:
    """Refuse a folder that holds anything but the files which Spark writes for a table."""
    entries = contents(folder)
    if entries and not {MANIFEST, "_SUCCESS"} & {entry.name for entry in entries}:
        stranger: str | None = entries[0].path
    else:
        stranger = next(_strangers(folder), None)
    if stranger:
        raise UsageError(
            f"{folder} will not be replaced: {stranger} is not part of a written table. "
            "Choose another folder, or move that away."
        )


def _strangers(folder: Location) -> Iterator[str]:
    for entry in contents(folder):
        if entry.is_folder and "=" in entry.name:
            yield from _strangers(entry.path)
        elif entry.is_folder or not entry.name.startswith(("part-", "_SUCCESS", MANIFEST)):
            yield entry.path


def _require_same_layout(path: Location, manifest: Manifest) -> None:
    earlier = Manifest.load(path)
    if earlier is None or not earlier.matches(manifest):
        raise UsageError(
            f"{path} holds a table with other columns, partitions or format, so its partitions "
            "cannot be kept. Give replace_all=True to replace it, or choose another folder."
        )


def _save(df: DataFrame, stage: str, manifest: Manifest, options: Options) -> None:
    shortcut = shortcuts.get(df) if manifest.format == "parquet" and not options else None
    if shortcut and shortcut(stage):
        storage.write_text(storage.join(stage, "_SUCCESS"), "")
    else:
        _save_through_spark(df, stage, manifest, options)
    manifest.save(stage)


def _save_through_spark(df: DataFrame, stage: str, manifest: Manifest, given: Options) -> None:
    source, options = _WRITERS.get(manifest.format, (manifest.format, {}))
    if manifest.guards_formulas:
        df = formulas.guarded(df, spare=manifest.partition_by)
    writer = (
        df.write.format(source).options(**options | dict(given)).partitionBy(*manifest.partition_by)
    )
    if source == "csv":
        writer = writer.option("nullValue", manifest.csv_null)
    writer.mode("append").save(stage)


def _partitions(folder: str, depth: int) -> Iterator[str]:
    """The paths, from `folder`, of the partitions that lie `depth` levels below it."""
    for entry in contents(folder):
        if entry.is_folder and depth == 1:
            yield entry.name
        elif entry.is_folder:
            yield from (f"{entry.name}/{rest}" for rest in _partitions(entry.path, depth - 1))
