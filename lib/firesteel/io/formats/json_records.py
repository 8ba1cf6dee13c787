"""JSON Lines, and JSON files that hold an array of objects."""

import re
from collections.abc import Iterator
from itertools import islice

from pyspark.sql.types import ArrayType, StructType

from firesteel.engine.session import session
from firesteel.errors import DataError
from firesteel.io import storage
from firesteel.io.catalog import COMMON_OPTIONS
from firesteel.io.formats.json_arrays import JsonArrayParser
from firesteel.io.formats.json_parser import JsonParser, is_json_lines
from firesteel.io.heads import read_head
from firesteel.io.inference.choice import Judge
from firesteel.io.inputs import InputFile, Inputs, Source
from firesteel.io.manifest import Manifest
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import TextFile, too_long
from firesteel.io.text_table import read_text_files

_GEOJSON = re.compile(rb'\s*\{\s*"type"\s*:\s*"FeatureCollection"')
_BULK = 4 << 20
_MOST_PATHS_SHOWN = 3


def read_json(inputs: Inputs, options: ReadOptions) -> Source:
    if inputs.manifest and set(options.given()) <= set(COMMON_OPTIONS) - {"types"}:
        return _read_written(inputs, inputs.manifest)
    in_bulk = sum(file.plain_size for file in inputs.files) >= _BULK
    files = [_text_file(file, options, in_bulk) for file in inputs.files]
    source = read_text_files(inputs, files, Judge(options))
    if source.rows == 1 and not options.records:
        source.notes.extend(_one_row_notes(source.data.schema, is_document=files[0].cut is None))
    return source


def _text_file(file: InputFile, options: ReadOptions, in_bulk: bool) -> TextFile:
    head = read_head(file, options.encoding, enough=0)
    if records := options.records or ("features" if _GEOJSON.match(head.text) else None):
        keys = tuple(filter(None, records.split(".")))
        return head.text_file(JsonParser(by_line=False, records=keys, in_bulk=in_bulk), whole=True)
    if head.text.lstrip().startswith(b"[") and in_bulk and head.encoding == "utf-8":
        return TextFile(
            file.path, file.size, JsonArrayParser(), "utf-8", None, 0, 0, file.partition
        )
    if head.text.lstrip().startswith(b"{") and len(head.text.splitlines()) < 3:
        head = read_head(file, options.encoding)
    if head.text.lstrip().startswith(b"{") and not head.is_whole and b"\n" not in head.text:
        fault = too_long()._replace(advice="If it holds many records, set the option `records`.")
        raise DataError(fault.message(file.path))
    by_line = not head.text.lstrip().startswith(b"[") and is_json_lines(head.lines())
    return head.text_file(JsonParser(by_line, in_bulk=in_bulk), whole=not by_line)


def _one_row_notes(schema: StructType, is_document: bool) -> Iterator[str]:
    if lists := " or ".join(islice(_lists_of_objects(schema), _MOST_PATHS_SHOWN)):
        yield f"The file holds one object. To read its items as rows, set `records` to {lists}."
    elif is_document:
        yield "The file holds one object, so the table has one row."


def _lists_of_objects(struct: StructType) -> Iterator[str]:
    for field in struct:
        if isinstance(type := field.dataType, StructType):
            yield from (f"{field.name}.{path}" for path in _lists_of_objects(type))
        elif isinstance(type, ArrayType) and isinstance(type.elementType, StructType):
            yield field.name


def _read_written(inputs: Inputs, manifest: Manifest) -> Source:
    """Spark reads its own JSON back exactly, maps and binary values too, given the schema."""
    reader = inputs.spark_reader(session()).schema(manifest.schema).option("mode", "FAILFAST")
    with storage.explained(f"Cannot read {inputs.name}"):
        data = reader.json([file.path for file in inputs.files])
        return Source(data, data.count(), [])
