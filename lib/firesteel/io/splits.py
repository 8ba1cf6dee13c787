"""A pass over one split of a text file, without Spark.

A file is cut at line ends, but a record may span lines. So each split starts from what the one
before it left unfinished, its `Carry`, and hands its own unfinished end to the next.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from firesteel.errors import DataError
from firesteel.io.inference.evidence import Rules
from firesteel.io.inference.shapes import Shape, absorb_fields, shape_of
from firesteel.io.inference.values import TooManyFields, compact
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import (
    LARGEST_RECORD,
    TOO_WIDE,
    DocumentParser,
    Fault,
    Parsed,
    Parser,
    RecordTooLong,
    TextFile,
    count_lines,
    too_long,
    undecodable,
)
from firesteel.io.screening import screened

# A split is named by its file's position in the input, and by the offset at which it starts.
SplitKey = tuple[int, int]
Splits = Iterator[tuple[SplitKey, Iterator[bytes]]]

_LARGEST_PIECE = 1 << 30
_LARGEST_CHUNK, _ENOUGH_LINES, _SAMPLE = 32 << 20, 8_000, 256 << 10


class Carry(NamedTuple):
    """Bytes still to skip above the table, an unfinished record, and what may be the footer."""

    skip: int = 0
    tail: bytes = b""
    held: bytes = b""


@dataclass
class Split:
    """What a pass found. `fault` or `failure` has stopped it; `first_reject` has not.

    If it `ends_file`, a record that is unfinished at its end is a bad one.
    """

    entry: Carry
    ends_file: bool = False
    carry: Carry = field(init=False)
    lines: int = 0
    rows: int = 0
    empty_rows: int = 0
    rejected: int = 0
    first_reject: Fault | None = None
    fault: Fault | None = None
    failure: str | None = None
    closing: Fault | None = None
    notes: dict[str, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.carry = self.entry

    def parse(
        self, file: TextFile, chunks: Iterable[bytes], options: ReadOptions
    ) -> Iterator[Parsed]:
        """Yield the records of each chunk, with its rejects as `faults`, until a fault stops it.

        A wrong `entry` brings faults at the start only, so the end is still sought after them.
        """
        bad_chunks = 0
        for parsed in self._guarded(file, chunks, options):
            stopping = [f for f in parsed.faults if f.stops or options.on_bad_rows != "reject"]
            self._record(parsed, stopping)
            if not self.fault:
                yield parsed._replace(faults=[fault.moved(self.lines) for fault in parsed.faults])
            if (bad_chunks := bad_chunks + bool(stopping)) > 1:
                break

    def survey(
        self, file: TextFile, chunks: Iterable[bytes], options: ReadOptions, found: dict[str, Shape]
    ) -> Iterator[Parsed]:
        """The same as `parse`, and what each chunk shows of its columns is added to `found`."""
        for parsed in self.parse(file, chunks, options):
            try:
                columns = parsed.columns.items()
                absorb_fields(found, {n: shape_of(v, Rules.of(options, n)) for n, v in columns})
            except TooManyFields:
                return self._stop(Fault(0, TOO_WIDE, stops=True))
            yield parsed
        return None

    def _guarded(
        self, file: TextFile, chunks: Iterable[bytes], options: ReadOptions
    ) -> Iterator[Parsed]:
        try:
            if isinstance(file.parser, DocumentParser):
                pieces = file.parser.stream(chunks)
            else:
                pieces = self._texts(
                    file, file.parser, (_with_rows if file.cut else _in_one)(chunks)
                )
            for parsed in pieces:
                yield screened(_prepared(parsed, file.constants), options)
        except RecordTooLong:
            self._stop(too_long(self._lines_carried))
        except TooManyFields:
            self._stop(Fault(0, TOO_WIDE, stops=True))
        except DataError as error:
            self.failure = str(error)

    def _texts(self, file: TextFile, parser: Parser, chunks: Iterable[bytes]) -> Iterator[Parsed]:
        for chunk in chunks:
            try:
                text = self._resume(_as_utf8(chunk, file.encoding), file.footer)
            except UnicodeDecodeError as error:
                return self._stop(undecodable(error, file.encoding).moved(self._lines_carried))
            yield from self._text(parser, text)
            if len(self.carry.tail) > LARGEST_RECORD:
                yield from self._give_up(parser)
            if self.fault and self.fault.stops:
                return None
        if self.ends_file and self.carry.tail:
            yield from self._give_up(parser)
        return None

    def _text(self, parser: Parser, text: bytes) -> Iterator[Parsed]:
        parsed = parser.parse(text)
        self.carry = self.carry._replace(tail=parsed.tail)
        yield parsed if parsed.text_of else parsed._replace(text_of=_Lines(text, parsed).text_of)
        self.lines += count_lines(text) - count_lines(parsed.tail)

    def _give_up(self, parser: Parser) -> Iterator[Parsed]:
        """Take the first line of a record that never ends for a bad row, and go on after it."""
        tail = self.carry.tail
        first = tail.splitlines(keepends=True)[0]
        fault = parser.unfinished(tail)._replace(text=first)
        yield Parsed(0, {}, int, [too_long() if len(first) > LARGEST_RECORD else fault])
        self.lines += 1
        if self.fault:
            self.carry = self.carry._replace(tail=b"")
        else:
            yield from self._text(parser, tail[len(first) :])

    @property
    def _lines_carried(self) -> int:
        return count_lines(self.carry.tail + self.carry.held)

    def _stop(self, fault: Fault) -> None:
        self.fault = self.fault or fault.moved(self.lines)

    def _resume(self, text: bytes, footer: int) -> bytes:
        """The text to parse next: what was carried, and `text` without the lines to skip."""
        skip, tail, held = self.carry
        self.lines += count_lines(text[:skip])
        body, held = _without_footer(held + text[skip:], footer)
        self.carry = Carry(max(0, skip - len(text)), held=held)
        return tail + body

    def _record(self, parsed: Parsed, stopping: list[Fault]) -> None:
        self.rows += parsed.rows
        self.empty_rows += parsed.empty_rows
        self.notes |= dict.fromkeys(parsed.notes)
        if parsed.rows:
            self.closing = parsed.closing and parsed.closing.moved(self.lines)
        if stopping:
            self._stop(stopping[0])
        elif parsed.faults:
            self.rejected += len(parsed.faults)
            self.first_reject = self.first_reject or parsed.faults[0].moved(self.lines)


@dataclass
class _Lines:
    """The text of rows that are one line each. It is cut up only if a row is asked for."""

    text: bytes
    parsed: Parsed
    lines: list[bytes] | None = None

    def text_of(self, row: int) -> bytes:
        self.lines = self.lines or self.text.splitlines()
        return self.lines[self.parsed.line_of(row)]


def _with_rows(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Join large chunks that have few lines, since every chunk costs some time for each column."""
    held, lines = b"", 0
    try:
        for chunk in chunks:
            held, lines = (
                held + chunk,
                lines + chunk.count(b"\n", 0, _SAMPLE) * len(chunk) // _SAMPLE,
            )
            if lines >= _ENOUGH_LINES or not _SAMPLE < len(held) < _LARGEST_CHUNK:
                yield held
                held, lines = b"", 0
    except RecordTooLong:
        yield held
        raise
    if held:
        yield held


def _in_one(chunks: Iterable[bytes]) -> Iterator[bytes]:
    whole = bytearray()
    for chunk in chunks:
        whole += chunk
        if len(whole) > _LARGEST_PIECE:
            raise DataError("it unpacks to over 1 GiB, too much to be read in one piece.")
    yield bytes(whole)


def _as_utf8(chunk: bytes, encoding: str) -> bytes:
    if encoding != "utf-8":
        return chunk.decode(encoding).removeprefix("\ufeff").encode()
    if not chunk.isascii():
        chunk.decode()
    return chunk


def _prepared(parsed: Parsed, constants: dict[str, str | None]) -> Parsed:
    more = {
        name: pa.repeat(pa.scalar(value, pa.string()), parsed.rows)
        for name, value in constants.items()
        if name not in parsed.columns and parsed.rows
    }
    columns = {name: compact(values) for name, values in (parsed.columns | more).items()}
    return parsed._replace(columns=columns)


def _without_footer(text: bytes, footer: int) -> tuple[bytes, bytes]:
    end = len(text)
    while footer and end:
        filled = text[:end].rstrip()
        end, footer = max(filled.rfind(b"\n"), filled.rfind(b"\r")) + 1, footer - 1
    return text[:end], text[end:]
