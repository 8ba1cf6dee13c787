"""Reading a file, folder, glob or other source as a DataFrame, with no schema given."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

from pyspark.sql import DataFrame

from firesteel.engine.columns import column
from firesteel.engine.session import session
from firesteel.errors import DataError, UsageError, suggest
from firesteel.io import formulas, storage
from firesteel.io.addresses import is_external, masked, split_part
from firesteel.io.casting import retyped
from firesteel.io.catalog import COMMON_OPTIONS, FORMATS, ORIGINS, Format, Origin
from firesteel.io.flattening import flattened
from firesteel.io.formats.log_parser import log_format
from firesteel.io.inputs import InputFile, Inputs, NoRows, find_inputs
from firesteel.io.inputs import Source as Source
from firesteel.io.options import ReadOptions
from firesteel.io.schemas import conformed, declarable, load_schema, save_schema, typed_paths
from firesteel.io.storage import Location

logger = logging.getLogger(__name__)

_BY_NAME = {name: format for format in FORMATS for name in format.names}

# Those that have no reader are named in the refusal.
_FIRST_BYTES = {start: format.names[0] for format in FORMATS for start in format.starts} | {
    b"\xfd7zXZ": "xz",
    b"PK\x03\x04": "zip",
    b"\x1f\x8b": "gzip with no .gz ending",
}
_UNSUPPORTED = ("avro", "html", "pdf")


class _Found(NamedTuple):
    """An input, its kind, and how to read it."""

    name: str
    kind: Format | Origin
    read: Callable[[ReadOptions], Source]


def read(path: Location | Sequence[Location], **options: Any) -> DataFrame:
    """Read a table from a file, folder, glob or URI, or a list of them.

    Every record is checked and every column is typed before this returns. `options` are the
    fields of `ReadOptions`. What was decided or skipped on the way is logged as a warning.
    """
    source = read_source(path, **options)
    for note in source.notes:
        logger.warning("%s: %s", masked(str(path)), note)
    return source.data


def read_source(
    path: Location | Sequence[Location], options: ReadOptions | None = None, /, **named: Any
) -> Source:
    """The same as `read`, but with the number of rows, the notes and the rejects too."""
    given = {name: getattr(options, name) for name in options.given()} if options else {}
    return read_sharing(path, ReadOptions.of(**given | named), _refuse)


def read_sharing(
    path: Location | Sequence[Location], options: ReadOptions, unused: Callable[[str, str], None]
) -> Source:
    """Read with options that may be meant for other inputs. `unused` gets each, and a complaint."""
    path, part = _without_part(path)
    found = _find(path, options := options.model_copy(update=part))
    options = _applicable(options, found, unused)
    schema = load_schema(options.schema_file) if options.schema_file else None
    types = options.types or {}
    is_text = "types" in found.kind.options
    expected = declarable(schema) if schema and is_text else {}
    source = found.read(
        options.model_copy(update={"types": (is_text and expected | types) or None})
    )
    paths = dict(typed_paths(source.data.schema)) if types and is_text else {}
    if options.flatten:
        source = source._replace(data=flattened(source.data))
    for name in types.keys() - (paths := paths | dict(source.data.dtypes)).keys():
        unused(
            f"types {name}", f"`types` names {name!r}, not in {found.name}. {suggest(name, paths)}"
        )
    if types and not is_text:
        source = retyped(source, types, found.name, rejects=options.on_bad_rows == "reject")
    if schema:
        allows_drift = options.on_drift == "report"
        data, drift = conformed(source.data, schema, found.name, allows_drift=allows_drift)
        source = source._replace(data=data, notes=source.notes + drift)
    if options.save_schema:
        save_schema(source.data.schema, options.save_schema)
    if source.rejected:
        source.notes.append(f"Set {source.rejected:,} bad row{'s' * (source.rejected > 1)} aside.")
    return source


def _without_part(
    path: Location | Sequence[Location],
) -> tuple[Location | Sequence[Location], dict[str, str]]:
    """The end of `shop.sqlite#orders` as an option, unless a file has that very name."""
    if isinstance(path, str | os.PathLike):
        whole, part = split_part(os.fspath(path))
        if part and (is_external(whole) or not storage.exists(path)):
            return whole, part
    return path, {}


def _refuse(option: str, complaint: str) -> None:
    raise UsageError(complaint)


def _applicable(
    options: ReadOptions, found: _Found, unused: Callable[[str, str], None]
) -> ReadOptions:
    if options.on_drift and not options.schema_file:
        raise UsageError("The option `on_drift` needs the option `schema_file`.")
    if options.header_rows and options.header is False:
        raise UsageError("The option `header_rows` needs a header, but `header` is false.")
    others = [name for name in options.given() if name not in COMMON_OPTIONS + found.kind.options]
    kind = f", which is {found.kind.names[0]}" if isinstance(found.kind, Format) else ""
    for name in others:
        unused(name, f"The option `{name}` does not apply to {found.name}{kind}.")
    return options.model_copy(update=dict.fromkeys(others))


def _find(path: Location | Sequence[Location], options: ReadOptions) -> _Found:
    paths = [path] if isinstance(path, str | os.PathLike) else path
    for origin in ORIGINS if len(paths) == 1 else ():
        if origin.claims(location := os.fspath(paths[0]), options):
            return _Found(masked(location), origin, partial(resolve_name(origin.reader), location))
    inputs = find_inputs(paths)
    if options.format and options.format not in _BY_NAME:
        hint = suggest(options.format, _BY_NAME)
        raise UsageError(f"There is no format {options.format!r}. {hint}")
    format = _BY_NAME[options.format] if options.format else _format_of(inputs)
    return _Found(inputs.name, format, partial(_read_files, inputs, format))


def _read_files(inputs: Inputs, format: Format, options: ReadOptions) -> Source:
    try:
        if not inputs.files or (source := resolve_name(format.reader)(inputs, options)).rows == 0:
            raise NoRows(inputs.name)
    except NoRows:
        if not inputs.manifest:
            raise
        return Source(session().createDataFrame([], inputs.manifest.schema), 0, inputs.notes)
    data = source.data
    if inputs.manifest and inputs.manifest.guards_formulas:
        data = formulas.unguarded(data, spare=inputs.manifest.partition_by)
    if inputs.manifest and inputs.manifest.partition_by:
        data = data.select(*map(column, inputs.manifest.schema.names))
    return source._replace(data=data, notes=list(dict.fromkeys(inputs.notes + source.notes)))


def _format_of(inputs: Inputs) -> Format:
    if inputs.manifest and (written := inputs.manifest.format) not in _BY_NAME:
        raise UsageError(f"{inputs.name} was written as {written}. Set `format` to that.")
    if inputs.manifest and not inputs.files:
        return _BY_NAME[inputs.manifest.format]
    examples = {file.ending: file for file in reversed(inputs.files)}
    formats = {_format_of_file(file): file.path for file in examples.values()}
    if len(formats) > 1:
        one, other, *_ = sorted(formats.values())
        raise DataError(f"{one} and {other} are of different formats. Choose files with a glob.")
    return next(iter(formats))


def _format_of_file(file: InputFile) -> Format:
    name = file.ending
    if name == "log" or name not in (*_BY_NAME, *_UNSUPPORTED):
        name = _format_of_content(file) or ("log" if name == "log" else "csv")
    if name not in _BY_NAME:
        raise DataError(
            f"Cannot read {file.path}: {name} is not supported. "
            "If its name misleads, set the option `format`."
        )
    return _BY_NAME[name]


def _format_of_content(file: InputFile) -> str | None:
    head = storage.read_head(file.path, 8192).removeprefix(b"\xef\xbb\xbf").lstrip()
    if head.startswith(b"ORC") and b"\0" in head:  # a header such as ORCID is text
        return "orc"
    first = b"".join(head.split()) if head.startswith(b"[") else head
    known = (kind for start, kind in _FIRST_BYTES.items() if first.startswith(start))
    return next(known, None) or log_format(head)
