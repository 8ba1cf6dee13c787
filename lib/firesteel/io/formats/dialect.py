"""The grammar of delimited text: RFC 4180, with any line ends and spaces around fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

Cells = list[str | None]

_LINE_END = r"\r\n|\n|\r"
_REST_OF_LINE = re.compile(rf"[^\r\n]*(?:{_LINE_END}|\Z)".encode())


class Record(NamedTuple):
    """`cells` is None if a quote is misplaced, or if it `is_open` to the end of the text.

    A cell is None if its field is empty, and "" if it is a pair of quotes.
    """

    start: int
    end: int
    cells: Cells | None
    is_open: bool = False


@dataclass(frozen=True)
class Dialect:
    """A `sep` of " " stands for any run of spaces. With `trim`, fields may be padded.

    If it `escapes`, a backslash makes plain text of a separator, a quote or another backslash.
    """

    sep: str
    quote: str | None = '"'
    trim: bool = True
    escapes: bool = False

    def records(self, text: bytes) -> Iterator[Record]:
        start = 0
        while start < len(text):
            record = self.record(text, start)
            yield record
            start = record.end

    def is_tidy(self, text: bytes) -> bool:
        """Whether every quote in `text` is in place and no field is padded, as Arrow needs."""
        fields = rf"^(?:{self._tidy_field}[{re.escape(self.sep)}\r\n])*$"
        return bool(pc.match_substring_regex(pa.scalar(text, pa.binary()), fields).as_py())

    def tidy_widths(self, lines: pa.Array) -> pa.Array:
        """The number of fields in each line that is a tidy record, and 0 for the others."""
        field, sep = self._tidy_field, re.escape(self.sep)
        is_tidy = pc.match_substring_regex(lines, rf"^(?:{field}{sep})*{field}(?:{_LINE_END})$")
        is_quoted = pc.match_substring(lines, str(self.quote))
        fields = pc.count_substring_regex(lines.filter(is_quoted), rf"{field}(?:{sep}|{_LINE_END})")
        widths = pc.add(pc.count_substring(lines, self.sep), 1).cast(fields.type)
        widths = pc.replace_with_mask(widths, is_quoted, fields)
        return pc.if_else(is_tidy, widths, 0)

    @cached_property
    def _tidy_field(self) -> str:
        outside = rf"{re.escape(self.sep)}\r\n"
        pad = " " if self.trim else ""
        first, last = f"[^{outside}{pad}{self.quote}]", f"[^{outside}{pad}]"
        quoted = f"{self.quote}(?:[^{self.quote}]|{self.quote}{self.quote})*{self.quote}"
        return f"(?:{quoted}|{first}(?:[^{outside}]*{last})?)?"

    def record(self, text: bytes, start: int) -> Record:
        cells: Cells = []
        position = start
        while field := self._field.match(text, position):
            quoted, bare, line_end = field.groups()
            if quoted is not None:
                cells.append(self._in_quotes.sub(_last_character, quoted.decode()))
            else:
                cell = (bare.rstrip(b" ") if self.trim else bare).decode()
                cells.append(
                    (self._escaped.sub(_last_character, cell) if self.escapes else cell) or None
                )
            position = field.end()
            if line_end is not None:
                return Record(start, position, cells)
        if closed := self._quoted.match(text, position):
            rest = _REST_OF_LINE.match(text, closed.end())
            return Record(start, rest.end() if rest else len(text), None)
        return Record(start, len(text), None, is_open=True)

    @cached_property
    def _escaped(self) -> re.Pattern[str]:
        return re.compile(rf"\\[\\{re.escape(self.sep)}{self.quote or ''}]")

    @cached_property
    def _in_quotes(self) -> re.Pattern[str]:
        doubled = 2 * str(self.quote)
        return re.compile(f"{self._escaped.pattern}|{doubled}" if self.escapes else doubled)

    def _plain(self, ends: str) -> str:
        """A pattern for some text that holds none of `ends`, unless they are escaped."""
        return rf"[^{ends}\\]++|\\[^\r\n]?+" if self.escapes else f"[^{ends}]++"

    @cached_property
    def _quoted(self) -> re.Pattern[bytes]:
        pad, quote = " *+" if self.trim else "", self.quote or "(?!)"
        inside = f"(?:{self._plain(quote)}|{quote}{quote})*+" if self.quote else ""
        return re.compile(f"{pad}{quote}({inside}){quote}".encode())

    @cached_property
    def _field(self) -> re.Pattern[bytes]:
        pad, sep = " *+" if self.trim else "", re.escape(self.sep)
        unquoted = f"(?!{self.quote})" if self.quote else ""
        plain = self._plain(rf"{sep}\r\n")
        bare = f"{pad}{unquoted}((?:{plain})*+)"
        gap = " ++" if self.sep == " " else pad + sep
        quoted = self._quoted.pattern.decode()
        return re.compile(rf"(?:{quoted}|{bare})(?:{pad}({_LINE_END}|\Z)|{gap})".encode())


def _last_character(match: re.Match[str]) -> str:
    return match[0][-1]
