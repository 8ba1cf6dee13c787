"""What a parser of text files is given, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from firesteel.io.inference.values import MOST_FIELDS, Values

LARGEST_RECORD = 16 << 20
TOO_LONG = f"the record is longer than {LARGEST_RECORD >> 20} MiB, the most that can be read."
TOO_WIDE = (
    f"there are more than {MOST_FIELDS:,} columns or keys, or keys that differ from row to row. "
    "The option `types` can read a column of such objects as a string."
)
_SET_ASIDE = "To set bad rows aside, set `on_bad_rows` to reject."
_SHOWN = 120


class Fault(NamedTuple):
    """A bad record. `line` counts the lines before it, in whatever text it was found in.

    One that `stops` ends the read even if bad rows are to be set aside.
    """

    line: int
    cause: str
    text: bytes = b""
    advice: str = ""
    about_quotes: bool = False
    stops: bool = False

    def moved(self, lines: int) -> "Fault":
        return self._replace(line=self.line + lines)

    def message(self, path: str) -> str:
        start = self.text[: 4 * _SHOWN].decode(errors="replace").strip().partition("\n")[0]
        shown = "".join(c if c.isprintable() or c == "\t" else "?" for c in start[:_SHOWN].strip())
        heading = f"{path}, line {self.line + 1:,}: {self.cause}"
        advice = self.advice if self.stops else f"{self.advice} {_SET_ASIDE}".strip()
        return "\n".join(filter(None, [heading, shown and f"  {shown}", advice]))


class Parsed(NamedTuple):
    """The good records of a text as columns, its bad ones, and its unfinished end.

    `closing` is a fault only if the file ends with this text. `text_of` gives a row as it was
    written; a parser whose rows are single lines needs none.
    """

    rows: int
    columns: dict[str, Values]
    line_of: Callable[[int], int]
    faults: Sequence[Fault] = ()
    tail: bytes = b""
    empty_rows: int = 0
    closing: Fault | None = None
    text_of: Callable[[int], bytes] | None = None
    notes: Sequence[str] = ()


class Parser(Protocol):
    def parse(self, text: bytes) -> Parsed:
        """Parse whole lines of UTF-8, the first of which starts a record."""

    def unfinished(self, tail: bytes) -> Fault:
        """The fault of a record that never ends."""


@runtime_checkable
class DocumentParser(Protocol):
    def stream(self, chunks: Iterable[bytes]) -> Iterator[Parsed]:
        """Parse a whole file, decompressed but not decoded. Lines count from its start."""


class TextFile(NamedTuple):
    """`cut` is the byte at which the file may be cut, if there is one.

    A file with `content` is on the driver, and its `path` is only a name.
    """

    path: str
    size: int
    parser: Parser | DocumentParser
    encoding: str
    cut: bytes | None
    skip: int
    footer: int
    constants: dict[str, str | None]
    content: bytes | None = None


class RecordTooLong(Exception):
    """A line has outgrown the limit, and the rest of it has not been read."""


def too_long(line: int = 0) -> Fault:
    return Fault(line, TOO_LONG, stops=True)


def undecodable(error: UnicodeDecodeError, encoding: str) -> Fault:
    before = error.object[: error.start].decode(encoding, "replace").encode()
    advice = "Name the file's encoding with the option `encoding`, such as cp1252 or utf-16."
    cause = f"the text is not {encoding.upper()}."
    return Fault(count_lines(before), cause, advice=advice, stops=True)


def count_lines(text: bytes) -> int:
    lines = text.count(b"\n")
    return lines + text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else lines
