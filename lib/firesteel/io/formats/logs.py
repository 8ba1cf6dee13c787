"""Syslog, and the access and error logs of web servers."""

import re

from firesteel.engine.columns import column
from firesteel.errors import DataError, UsageError
from firesteel.io.formats.log_parser import GRAMMARS, YEAR_ADVICE, LogParser, log_format
from firesteel.io.heads import read_head
from firesteel.io.inference.choice import Judge
from firesteel.io.inputs import Inputs, Source
from firesteel.io.options import ReadOptions
from firesteel.io.text_table import read_text_files

_ZONED = re.compile(rb"^(<\d+>1 |(<\d+>)?\d{4}-)", re.MULTILINE)
_YEARLESS = re.compile(rb"^(<\d+>)?[A-Z][a-z]{2} +\d", re.MULTILINE)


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
    given = options.types or {}
    parser = LogParser(format, options.as_of, keeps_stamps=given.get("time") == "string")
    files, has_zones, lacks_years = [], format == "access-log", False
    for file in inputs.files:
        head = first if file == first.file else read_head(file, options.encoding)
        files.append(head.text_file(parser))
        has_zones |= bool(_ZONED.search(head.text))
        lacks_years |= not parser.keeps_stamps and bool(_YEARLESS.search(head.text))
    types = {name: type for name, type in GRAMMARS[format].types.items() if type}
    types["time"], notes = "timestamp" if has_zones else "timestamp_ntz", []
    if lacks_years and not options.as_of:
        if "time" in given:
            raise UsageError(f"The times in {inputs.name} have no year. {YEAR_ADVICE}")
        types["time"] = "string"  # a file's date is no guide, since copying changes it
        notes.append(f"The times have no year, so they stay text. {YEAR_ADVICE}")
    elif lacks_years and has_zones:
        notes.append("Some times have no zone, and are read as UTC.")
    judge = Judge(options.model_copy(update={"types": types | given}), notes=notes)
    return _in_order(read_text_files(inputs, files, judge), [*GRAMMARS[format].types])


def _in_order(source: Source, names: list[str]) -> Source:
    """A column that the first lines lack would otherwise come last."""
    found = source.data.columns
    wanted = sorted(found, key=[*names, *found].index)
    return (
        source
        if wanted == found
        else source._replace(data=source.data.select(*map(column, wanted)))
    )
