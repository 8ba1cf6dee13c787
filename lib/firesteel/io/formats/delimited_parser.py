"""Delimited text to columns of strings.

Arrow parses tidy text at once, but it accepts misplaced quotes and knows no line numbers. Of text
that is not tidy, or that Arrow refuses, it gets the plain lines. The rest go record by record.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import accumulate, compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from firesteel.io.formats.dialect import Cells, Dialect, Record
from firesteel.io.inference.evidence import is_typed
from firesteel.io.parsing import LARGEST_RECORD, Fault, Parsed, count_lines, too_long

_QUOTE_ADVICE = "Mend the line, or set the option `quote` to none if quotes are plain text."
_ESCAPE_ADVICE = "If a backslash escapes what follows it, set the option `escape` to backslash."
_WIDTH_ADVICE = (
    "Mend the line. If the table was misjudged, set `sep`, `skip`, `header` or `footer`."
)
TOTALS_ADVICE = "Set the option `footer` to 1 to leave it out, or to 0 to keep it."
_TOTALS_LABEL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class DelimitedParser:
    """`doubts_quotes` and `doubts_totals` make faults of what is valid, but likely a misreading."""

    dialect: Dialect
    names: tuple[str, ...]
    keeps_empty_rows: bool = False
    doubts_quotes: bool = False
    doubts_totals: bool = False

    def parse(self, text: bytes) -> Parsed:
        parsed = self.parse_at_once(text) or self.parse_by_line(text)
        if self.doubts_totals and parsed.text_of and ends_in_totals(parsed):
            last, cause = parsed.rows - 1, "the last row holds totals."
            fault = Fault(parsed.line_of(last), cause, parsed.text_of(last), TOTALS_ADVICE)
            return parsed._replace(closing=fault)
        return parsed

    def unfinished(self, tail: bytes) -> Fault:
        limit = f" within {LARGEST_RECORD >> 20} MiB" if len(tail) > LARGEST_RECORD else ""
        return self._quote_fault(0, f"a quote is not closed{limit}.", tail[:1000])

    def parse_at_once(self, text: bytes) -> Parsed | None:
        has_quotes = self._has_quotes(text)
        if (has_quotes and not self.dialect.is_tidy(text)) or self._has_escapes(text):
            return None
        columns = self._arrow_columns(text)
        if columns is None or (self.dialect.sep == " " and any(c.null_count for c in columns)):
            return None
        if has_quotes and self.doubts_quotes and len(columns[0]) < count_lines(text):
            return None
        if len(text) > LARGEST_RECORD and _longest_row(columns) > LARGEST_RECORD:
            return None
        all_rows = len(columns[0])
        if not self.keeps_empty_rows and all(column.null_count for column in columns):
            is_filled = reduce(pc.or_, map(pc.is_valid, columns))
            columns = [column.filter(is_filled) for column in columns]
        located = cache(lambda: self.parse_by_line(text))
        return Parsed(
            len(columns[0]),
            dict(zip(self.names, columns, strict=True)),
            lambda row: located().line_of(row),
            empty_rows=all_rows - len(columns[0]),
            text_of=lambda row: (located().text_of or bytes)(row),
        )

    def parse_by_line(self, text: bytes, *, with_arrow: bool = True) -> Parsed:
        lines = text.splitlines(keepends=True)
        is_plain = self._plain_lines(text, lines) if with_arrow else np.zeros(len(lines), bool)
        odd: dict[int, tuple[Cells, bytes]] = {}
        faults, empty_rows, tail = [], 0, b""
        for line, record in self._odd_records(text, lines, is_plain):
            raw, cells = text[record.start : record.end], record.cells or []
            is_full_width = len(cells) == len(self.names)
            if record.is_open:
                tail = raw
            elif self.doubts_quotes and self._swallows_rows(raw):
                faults.append(self._quote_fault(line, "quotes join whole rows.", raw))
            elif set(cells) == {None} and not (self.keeps_empty_rows and is_full_width):
                empty_rows += is_full_width
            elif is_full_width and len(raw) <= LARGEST_RECORD:
                odd[line] = cells, raw
            else:
                faults.append(self._fault(record, raw, line))
        firsts = np.concatenate([np.flatnonzero(is_plain), np.fromiter(odd, np.int64)])
        columns = self._columns(
            b"".join(compress(lines, is_plain)), [row for row, _ in odd.values()]
        )
        order = firsts.argsort()
        line_of = firsts[order].tolist().__getitem__
        return Parsed(
            len(order),
            {name: column.take(order) for name, column in zip(self.names, columns, strict=True)},
            line_of,
            faults,
            tail,
            empty_rows,
            text_of=lambda row: odd[at][1] if (at := line_of(row)) in odd else lines[at],
        )

    def _plain_lines(self, text: bytes, lines: list[bytes]) -> np.ndarray:
        """Whether each line, if a record starts there, is a good row that Arrow reads aright."""
        sep, array = self.dialect.sep, pa.array(lines, pa.binary())
        if sep == " " or not lines:
            return np.zeros(len(lines), bool)
        if self._has_quotes(text):
            widths = self.dialect.tidy_widths(array).to_numpy()
        else:
            widths = pc.count_substring(array, sep).to_numpy() + 1
        odd = rf"^[ {re.escape(sep)}\r\n]*$|^\xef\xbb\xbf" + r"|\\" * self.dialect.escapes
        is_odd = pc.match_substring_regex(array, odd).to_numpy(zero_copy_only=False)
        is_short = pc.binary_length(array).to_numpy() <= LARGEST_RECORD
        return np.array((widths == len(self.names)) & is_short & ~is_odd)

    def _odd_records(
        self, text: bytes, lines: list[bytes], is_plain: np.ndarray
    ) -> Iterator[tuple[int, Record]]:
        """Those that do not start on a plain line. The lines inside them are no longer plain.

        A stray quote seems to run on to the next quote in the text. It spoils only its own line.
        """
        starts = list(accumulate(map(len, lines), initial=0))
        end = overrun = 0
        for line in np.flatnonzero(~is_plain).tolist():
            if line < end:
                continue
            start, end = starts[line], line + 1
            if line < overrun:
                record = Record(start, starts[end], self.dialect.record(lines[line], 0).cells)
            elif (record := self.dialect.record(text, start)).cells or record.is_open:
                end = bisect_left(starts, record.end)
            else:
                overrun = bisect_left(starts, record.end) - 1
                record = Record(start, starts[end], None)
            is_plain[line:end] = False
            yield line, record

    def _columns(self, plain: bytes, rows: list[Cells]) -> Iterator[pa.Array]:
        parsed = self._arrow_columns(plain) if plain else None
        for index in range(len(self.names)):
            others = pa.array([row[index] for row in rows], pa.string())
            yield pa.concat_arrays([parsed[index], others]) if parsed else others

    def _arrow_columns(self, text: bytes) -> list[pa.Array] | None:
        try:
            table = csv.read_csv(
                pa.py_buffer(text),
                csv.ReadOptions(
                    column_names=self.names, use_threads=False, block_size=len(text) + 1
                ),
                csv.ParseOptions(
                    delimiter=self.dialect.sep,
                    quote_char=self.dialect.quote or False,
                    ignore_empty_lines=len(self.names) > 1,
                    newlines_in_values=True,
                ),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(self.names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
        may_be_padded = self.dialect.trim and b" " in text and not self._has_quotes(text)
        return list(map(_trimmed, columns)) if may_be_padded else columns

    def _has_quotes(self, text: bytes) -> bool:
        return self.dialect.quote is not None and self.dialect.quote.encode() in text

    def _has_escapes(self, text: bytes) -> bool:
        return self.dialect.escapes and b"\\" in text

    def _swallows_rows(self, raw: bytes) -> bool:
        """Whether a record spans lines that would each be a row if quotes were plain text."""
        seps = [line.count(self.dialect.sep.encode()) for line in raw.splitlines()]
        return len(seps) > 1 and len(self.names) > 1 and set(seps) == {len(self.names) - 1}

    def _fault(self, record: Record, raw: bytes, line: int) -> Fault:
        if len(raw) > LARGEST_RECORD:
            return too_long(line)
        if record.cells is None:
            is_open = self.dialect.record(raw, 0).is_open
            cause = "a quote is not closed." if is_open else "text follows a closing quote."
            return self._quote_fault(line, cause, raw)
        count = len(record.cells)
        cause = f"{count} field{'s' * (count > 1)}, but the table has {len(self.names)}."
        return Fault(line, cause, raw, self._advice(raw, self.dialect.sep) or _WIDTH_ADVICE)

    def _quote_fault(self, line: int, cause: str, raw: bytes) -> Fault:
        advice = self._advice(raw, str(self.dialect.quote)) or _QUOTE_ADVICE
        return Fault(line, cause, raw, advice, about_quotes=True, stops=self.doubts_quotes)

    def _advice(self, raw: bytes, culprit: str) -> str:
        return _ESCAPE_ADVICE * (not self.dialect.escapes and f"\\{culprit}".encode() in raw)


def ends_in_totals(parsed: Parsed) -> bool:
    """Whether the last row is a label such as Total, which no other row has, and then numbers."""
    columns: list[pa.Array] = list(parsed.columns.values()) if parsed.rows > 1 else []
    filled = [(column, cell) for column in columns if (cell := column[-1].as_py())]
    if len(filled) < 2 or not _TOTALS_LABEL.fullmatch(filled[0][1]):
        return False
    (labels, label), *sums = filled
    return all(is_typed(cell) for _, cell in sums) and pc.equal(labels, label).true_count == 1


def _trimmed(column: pa.Array) -> pa.Array:
    has_spaces = (np.frombuffer(column.buffers()[2] or b"", np.uint8) == ord(" ")).any()
    if not has_spaces or not any(f(column, " ").true_count for f in (pc.starts_with, pc.ends_with)):
        return column
    column = pc.ascii_trim(column, " ")
    return pc.if_else(pc.equal(column, ""), None, column)


def _longest_row(columns: list[pa.Array]) -> int:
    sizes = reduce(pc.add, (pc.binary_length(column).fill_null(0) for column in columns))
    return int(pc.max(sizes).as_py() or 0)
