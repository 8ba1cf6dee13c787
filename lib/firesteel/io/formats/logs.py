"""Syslog, and the access and error logs of web servers."""

import re
from datetime import date, timedelta

from firesteel.engine.columns import column
from firesteel.errors import DataError, UsageError
from firesteel.io import storage
from firesteel.io.formats.log_parser import GRAMMARS, LogParser, log_format
from firesteel.io.heads import Head, read_head
from firesteel.io.inference.choice import Judge
from firesteel.io.inputs import Inputs, Source
from firesteel.io.options import ReadOptions
from firesteel.io.text_table import read_text_files

_ZONED = re.compile(rb"^(<\d+>1 |(<\d+>)?\d{4}-)", re.MULTILINE)
_YEARLESS = re.compile(rb"^(<\d+>)?[A-Z][a-z]{2} +\d", re.MULTILINE)
_FURTHEST_ZONE = timedelta(hours=14)


def read_log(inputs: Inputs, options: ReadOptions) -> Source:
    first = read_head(inputs.files[0], options.encoding)
    format = options.format if options.format in GRAMMARS else log_format(first.lines())
    if format is None:
        raise DataError(
            f"{first.file.path} is neither syslog nor a web server's log. If it is something else, "
            "set the option `format`, as to csv, or to text for one column of lines."
        )
    if options.as_of and format != "syslog":
        raise UsageError(f"The option `as_of` does not apply to {inputs.name}, which has years.")
    keeps_stamps = (options.types or {}).get("time") == "string"
    files, ends, has_zones = [], [], format == "access-log"
    for file in inputs.files:
        head = first if file == first.file else read_head(file, options.encoding)
        end = options.as_of or _day_written(head)
        files.append(head.text_file(LogParser(format, None if keeps_stamps else end)))
        has_zones |= bool(_ZONED.search(head.text))
        ends += [end] * bool(not keeps_stamps and _YEARLESS.search(head.text))
    types = {name: type for name, type in GRAMMARS[format].types.items() if type}
    types["time"] = "timestamp" if has_zones else "timestamp_ntz"
    judge = Judge(options.model_copy(update={"types": types | (options.types or {})}))
    if ends and not options.as_of:
        judge.notes.append(
            f"The lines have no year, so they are taken to lie in the year up to {ends[0]}, the "
            "file's date. The option `as_of` changes that."
        )
    if ends and has_zones:
        judge.notes.append("Some times have no zone, and are read as UTC.")
    return _in_order(read_text_files(inputs, files, judge), [*GRAMMARS[format].types])


def _day_written(head: Head) -> date:
    """The latest date that any clock showed when the file was last written."""
    return (storage.modified(head.file.path) + _FURTHEST_ZONE).date()


def _in_order(source: Source, names: list[str]) -> Source:
    """A column that the first lines lack would otherwise come last."""
    found = source.data.columns
    wanted = sorted(found, key=[*names, *found].index)
    return (
        source
        if wanted == found
        else source._replace(data=source.data.select(*map(column, wanted)))
    )
