"""Excel and OpenDocument workbooks: one sheet of each file."""

from contextlib import suppress

from firesteel.errors import DataError
from firesteel.io import storage
from firesteel.io.formats.workbook_parser import WorkbookParser
from firesteel.io.inference.choice import Judge
from firesteel.io.inputs import InputFile, Inputs, Source
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import TextFile
from firesteel.io.scan import LARGEST_WHOLE_FILE
from firesteel.io.text_table import read_text_files

_LOCK = "/~$"  # Excel keeps such a file beside each workbook that it has open


def read_workbook(inputs: Inputs, options: ReadOptions) -> Source:
    files = [file for file in inputs.files if _LOCK not in file.path] or inputs.files
    for file in files:
        if file.size > LARGEST_WHOLE_FILE:
            raise DataError(
                f"{file.path} is over {LARGEST_WHOLE_FILE >> 20} MiB, the most for a workbook. "
                "Save it as CSV."
            )
    parser = WorkbookParser(options, _spellings(files[0], options) if len(files) > 1 else {})
    books = [TextFile(path, size, parser, "utf-8", None, 0, 0, keys) for path, size, keys in files]
    return read_text_files(inputs, books, Judge(options))


def _spellings(file: InputFile, options: ReadOptions) -> dict[str, str]:
    with suppress(DataError):  # the survey will meet it again, and name the file
        for parsed in WorkbookParser(options).stream([storage.read_head(file.path, 2**30)]):
            return {name.casefold(): name for name in parsed.columns}
    return {}
