"""Reading a file, folder, glob or other source as a DataFrame, with no schema given."""

import logging
import os
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from pyspark.sql import DataFrame

from firesteel.engine.columns import column
from firesteel.errors import DataError, UsageError, suggest
from firesteel.io import formulas, storage
from firesteel.io.catalog import COMMON_OPTIONS, FORMATS, ORIGINS, Format, Origin
from firesteel.io.inputs import InputFile, Inputs, find_inputs
from firesteel.io.inputs import Source as Source
from firesteel.io.options import ReadOptions
from firesteel.io.storage import Location

logger = logging.getLogger(__name__)

_BY_NAME = {name: format for format in FORMATS for name in format.names}

# Those that have no reader are named in the refusal.
_FIRST_BYTES = {start: format.names[0] for format in FORMATS for start in format.starts} | {
    b"PK\x03\x04": "zip",
    b"\x1f\x8b": "gzip with no .gz ending",
}
_UNSUPPORTED = ("avro", "html", "ods", "pdf", "xls")


def read(path: Location | Sequence[Location], **options: Any) -> DataFrame:
    """Read delimited text, JSON or Parquet from a file, folder, glob or URI, or a list of them.

    Every record is checked and every column is typed before this returns. `options` are the
    fields of `ReadOptions`. What was decided or skipped on the way is logged as a warning.
    """
    source = read_source(path, ReadOptions.of(**options))
    for note in source.notes:
        logger.warning("%s: %s", path, note)
    return source.data


def read_source(path: Location | Sequence[Location], options: ReadOptions | None = None) -> Source:
    """The same as `read`, but with the number of rows, and with the notes returned, not logged."""
    options = options or ReadOptions()
    paths = [path] if isinstance(path, str | os.PathLike) else path
    for origin in ORIGINS if len(paths) == 1 else ():
        if origin.claims(location := os.fspath(paths[0]), options):
            _require_applicable(options, origin, origin.name)
            source: Source = resolve_name(origin.reader)(location, options)
            return source
    return _read_files(find_inputs(paths), options)


def _read_files(inputs: Inputs, options: ReadOptions) -> Source:
    if options.format and options.format not in _BY_NAME:
        raise UsageError(
            f"There is no format {options.format!r}. {suggest(options.format, _BY_NAME)}"
        )
    format = _BY_NAME[options.format] if options.format else _format_of(inputs)
    _require_applicable(options, format, f"{inputs.name}, which is {format.names[0]}")
    source: Source = resolve_name(format.reader)(inputs, options)
    data = source.data
    if source.rows == 0:
        raise DataError(f"{inputs.name} has no rows.")
    if inputs.manifest and inputs.manifest.guards_formulas:
        data = formulas.unguarded(data, spare=inputs.manifest.partition_by)
    if inputs.manifest and inputs.manifest.partition_by:
        data = data.select(*map(column, inputs.manifest.schema.names))
    return source._replace(data=data, notes=list(dict.fromkeys(inputs.notes + source.notes)))


def _require_applicable(options: ReadOptions, kind: Format | Origin, what: str) -> None:
    for name in options.given():
        if name not in (*COMMON_OPTIONS, *kind.options):
            raise UsageError(f"The option `{name}` does not apply to {what}.")


def _format_of(inputs: Inputs) -> Format:
    examples = {file.ending: file for file in reversed(inputs.files)}
    formats = {_format_of_file(file): file.path for file in examples.values()}
    if len(formats) > 1:
        one, other, *_ = sorted(formats.values())
        raise DataError(f"{one} and {other} are of different formats. Choose files with a glob.")
    return next(iter(formats))


def _format_of_file(file: InputFile) -> Format:
    name = file.ending
    if name not in (*_BY_NAME, *_UNSUPPORTED):
        head = storage.read_head(file.path, 256).removeprefix(b"\xef\xbb\xbf").lstrip()
        head = b"".join(head.split()) if head.startswith(b"[") else head
        name = next((kind for start, kind in _FIRST_BYTES.items() if head.startswith(start)), "csv")
    if name not in _BY_NAME:
        raise DataError(
            f"Cannot read {file.path}: {name} is not supported. "
            "If its name misleads, set the option `format`."
        )
    return _BY_NAME[name]
