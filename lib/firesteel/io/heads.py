"""The first lines of a text file, read on the driver to learn how the file is laid out."""

import codecs
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from firesteel.errors import DataError
from firesteel.io import storage
from firesteel.io.inputs import InputFile, is_compressed, local_path
from firesteel.io.parsing import (
    LARGEST_RECORD,
    Parser,
    TextFile,
    count_lines,
    too_long,
    undecodable,
)
from firesteel.io.scan import LARGEST_WHOLE_FILE

_SIZES = (64 << 10, 1 << 20, LARGEST_RECORD)
_ENOUGH_LINES = 3


class Head(NamedTuple):
    """`text` is UTF-8 with no byte-order mark. `is_whole` if the file holds no more.

    `line_end` is the byte at which Spark may cut the file, if there is one.
    """

    file: InputFile
    encoding: str
    text: bytes
    is_whole: bool
    line_end: bytes | None

    def lines(self) -> bytes:
        """The lines that are complete."""
        if self.is_whole:
            return self.text + b"\n"
        if end := max(self.text.rfind(b"\n"), self.text.rfind(b"\r", 0, -1)) + 1:
            return self.text[:end]
        raise DataError(too_long().message(self.file.path))

    def text_file(
        self, parser: Parser, skip: int = 0, footer: int = 0, whole: bool = False
    ) -> TextFile:
        path, size, partition = self.file
        cut = None if whole else self.line_end
        if cut is None and self.file.plain_size > LARGEST_WHOLE_FILE:
            raise DataError(
                f"{path} has to be read in one piece, which may hold at most "
                f"{LARGEST_WHOLE_FILE >> 20} MiB of text. Convert it to UTF-8, one record a line."
            )
        return TextFile(path, size, parser, self.encoding, cut, skip, footer, partition)


def read_head(file: InputFile, encoding: str | None, enough: int = _ENOUGH_LINES) -> Head:
    """Read `enough` lines or more, unless the file or the limit on a record's size ends first."""
    encoding = codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")
    for size in _SIZES:
        data = _first_bytes(file.path, size)
        if len(data) < size or count_lines(data) >= enough:
            break
    is_whole = len(data) < size
    try:
        decoder = codecs.getincrementaldecoder(encoding)()
        text = decoder.decode(data.removeprefix(codecs.BOM_UTF8), final=is_whole)
    except UnicodeDecodeError as error:
        raise DataError(undecodable(error, encoding).message(file.path)) from None
    except UnicodeError as error:
        raise DataError(f"{file.path}: {error}. Set `encoding` to {encoding}-le or -be.") from None
    if text[:200].count("\0") > len(text[:200]) / 4:
        raise DataError(f"{file.path} is not {encoding.upper()} text. Set `format` or `encoding`.")
    utf8 = text.removeprefix("\ufeff").encode()
    return Head(file, encoding, utf8, is_whole, _line_end(text, encoding))


def _first_bytes(path: str, size: int) -> bytes:
    """Asking the JVM takes many times as long, which tells in a folder of small files."""
    if not is_compressed(path) and (local := local_path(path)):
        with suppress(OSError), Path(local).open("rb") as stream:  # Hadoop will say what is wrong
            return stream.read(size)
    return storage.read_head(path, size)


def _line_end(text: str, encoding: str) -> bytes | None:
    if not "a\n".encode(encoding).endswith(b"a\n"):
        return None  # in UTF-16 and its like, a byte of 10 may be half of a letter
    return b"\r" if "\r" in text and "\n" not in text else b"\n"
