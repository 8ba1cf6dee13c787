"""JSON text to columns of parsed values: one record a line, or documents of any layout."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from firesteel.errors import suggest
from firesteel.io.formats.json_arrow import tagged_records
from firesteel.io.inference.values import Number, Tagged, Values, by_key, fields_of
from firesteel.io.parsing import LARGEST_RECORD, TOO_LONG, Fault, Parsed

DEEPEST_NESTING = 32

# A line, the record or the fault that starts there, and its text.
_Found = tuple[int, dict[str, Any] | Fault, str]

_TOO_DEEP = f"values are nested more than {DEEPEST_NESTING} deep, the most that can be read."
_SPACE = re.compile(r"[ \t\r\n]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class _Refusal(Exception):
    """Valid JSON that cannot become a row."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise _Refusal("an object has the same key twice.")
    return record


_DECODER = json.JSONDecoder(
    parse_float=Number, parse_int=Number, parse_constant=Number, object_pairs_hook=_object
)
_LENIENT = json.JSONDecoder(parse_float=str, parse_int=str)


@dataclass(frozen=True)
class JsonParser:
    """With `by_line` each line is a record. Otherwise the text holds objects, or arrays of them.

    Those are the records, unless `records` has the keys under which they hold them. Arrow parses
    them if they come `in_bulk`, which is worth the wait for a compiled kernel.
    """

    by_line: bool
    records: tuple[str, ...] = ()
    in_bulk: bool = False

    def parse(self, text: bytes) -> Parsed:
        at_once = self.parse_at_once(text) if self.in_bulk else None
        return at_once or self.parse_by_record(text)

    def parse_at_once(self, text: bytes) -> Parsed | None:
        records = tagged_records(*self._bare_records(text), DEEPEST_NESTING)
        if records is None:
            return None
        located = cache(lambda: self.parse_by_record(text))
        return Parsed(
            len(records),
            fields_of(Tagged(records, lambda: [record for _, record, _ in self._found(text)])),
            lambda row: located().line_of(row),
            text_of=lambda row: (located().text_of or bytes)(row),
        )

    def parse_by_record(self, text: bytes) -> Parsed:
        records, lines, texts, faults = [], [], [], []
        for line, found, raw in self._found(text):
            if isinstance(found, Fault):
                faults.append(found)
            else:
                records.append(found)
                lines.append(line)
                texts.append(raw)
        columns: dict[str, Values] = dict(by_key(records))
        return Parsed(
            len(records),
            columns,
            lines.__getitem__,
            faults,
            text_of=lambda row: texts[row].encode(),
        )

    def _bare_records(self, text: bytes) -> tuple[bytes, bytes]:
        """The records with nothing around them, and what separates them."""
        if self.by_line:
            return text, b"\n"
        if self.records:
            found = [one for _, _, one in _Lists(text.decode()).records(self.records)]
            return ",".join(filter(str.strip, found)).encode() if all(found) else b"", b","
        text = text.strip(b" \t\r\n")
        return (text[1:-1], b",") if text[:1] + text[-1:] == b"[]" else (text, b" ")

    def _found(self, text: bytes) -> Iterator[_Found]:
        return _lines(text) if self.by_line else _Documents(text.decode()).records(self.records)

    def unfinished(self, tail: bytes) -> Fault:
        return Fault(0, "the record does not end.", tail)


def is_json_lines(head: bytes) -> bool:
    """Whether the first line is a whole object, or else the second is, so the first is just bad."""
    first, second = [*filter(bytes.strip, head.splitlines()[:100]), b"", b""][:2]
    if first.lstrip().startswith(b"["):
        return False
    return first.rstrip().endswith(b"}") or (second.startswith(b"{") and second.endswith(b"}"))


def _lines(text: bytes) -> Iterator[_Found]:
    for number, raw in enumerate(text.splitlines()):
        if line := raw.strip().decode():
            try:
                if len(raw) > LARGEST_RECORD:
                    raise _Refusal(TOO_LONG)
                record, end = _record(line, 0)
                if end < len(line):
                    raise json.JSONDecodeError("Extra data", line, end)
                yield number, record, line
            except (json.JSONDecodeError, _Refusal) as error:
                yield number, _fault(error, number, raw), line


@dataclass
class _Documents:
    """Walks down to the records and decodes them one by one, so that each has a line and a size."""

    text: str
    at: int = 0
    _line: int = 0
    _counted: int = 0

    def records(self, keys: tuple[str, ...]) -> Iterator[_Found]:
        """Nothing can be trusted after a mistake of syntax, so that stops the read."""
        try:
            while self._next():
                yield from self._within(keys)
        except json.JSONDecodeError as error:
            nearby = self.text[error.pos - min(error.colno - 1, 60) : error.pos + 60].encode()
            yield 0, _fault(error, error.lineno - 1, nearby)._replace(stops=True), ""
        except (_Refusal, RecursionError) as error:
            cause = str(error) if isinstance(error, _Refusal) else _TOO_DEEP
            nearby = self.text[self.at : self.at + 120].encode()
            yield 0, Fault(self._line_here(), cause, nearby, stops=True), ""

    def _within(self, keys: tuple[str, ...]) -> Iterator[_Found]:
        for _ in self._members("]") if self._next() == "[" else [None]:
            yield from self._under(keys) if keys else [self._record()]

    def _under(self, keys: tuple[str, ...]) -> Iterator[_Found]:
        start, seen = self.at, []
        for _ in self._members("}") if self._next() == "{" else ():
            self._require('"', "a key")
            key, self.at = _DECODER.raw_decode(self.text, self.at)
            self._require(":", "':'")
            self.at += 1
            self._next()
            seen.append(key)
            if key == keys[0]:
                yield from self._within(keys[1:])
            else:
                _, self.at = _LENIENT.raw_decode(self.text, self.at)
        if keys[0] not in seen:
            self.at, self._counted, self._line = start, 0, 0
            hint = suggest(keys[0], seen) if seen else ""
            raise _Refusal(
                f"the option `records` names the key {keys[0]!r}, which is not here. {hint}"
            )

    def _members(self, closing: str) -> Iterator[None]:
        """Stops at the start of each member, which the caller then reads."""
        self.at += 1
        while (following := self._next()) != closing:
            if not following:
                raise json.JSONDecodeError(f"Expecting {closing!r}", self.text, self.at)
            yield
            self._require(f",{closing}", f"',' or {closing!r}")
            self.at += self._next() == ","
        self.at += 1

    def _record(self) -> _Found:
        line, start = self._line_here(), self.at
        try:
            record, self.at = _record(self.text, start)
        except _Refusal as error:
            _, self.at = _LENIENT.raw_decode(self.text, start)
            return line, _fault(error, line, self.text[start : self.at].encode()), ""
        return line, record, self.text[start : self.at]

    def _require(self, marks: str, what: str) -> None:
        if not self._next() or self._next() not in marks:
            raise json.JSONDecodeError(f"Expecting {what}", self.text, self.at)

    def _next(self) -> str:
        """Pass any white space, and return the character after it."""
        if space := _SPACE.match(self.text, self.at):
            self.at = space.end()
        return self.text[self.at : self.at + 1]

    def _line_here(self) -> int:
        self._line += self.text.count("\n", self._counted, self.at)
        self._counted = self.at
        return self._line


class _Lists(_Documents):
    """Gives the text of each list of records whole, without its brackets. A fault has no text."""

    def _within(self, keys: tuple[str, ...]) -> Iterator[_Found]:
        if keys:
            yield from super()._within(keys)
            return
        start = self.at
        _, self.at = _LENIENT.raw_decode(self.text, start)
        text = self.text[start : self.at]
        yield 0, {}, f" {text[1:-1]}" if text.startswith("[") else text


def _record(text: str, start: int) -> tuple[dict[str, Any], int]:
    try:
        record, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise _Refusal(_TOO_DEEP) from None
    if not isinstance(record, dict):
        raise _Refusal("a record must be an object, in braces.")
    if end - start > LARGEST_RECORD:
        raise _Refusal(TOO_LONG)
    brackets = text.count("{", start, end) + text.count("[", start, end)
    if brackets > DEEPEST_NESTING and _is_too_deep(record):
        raise _Refusal(_TOO_DEEP)
    if _SURROGATE.search(text, start, end) and _has_half_character(record):
        raise _Refusal("a \\u escape stands for half a character.")
    return record, end


def _is_too_deep(record: dict[str, Any]) -> bool:
    level: list[Any] = [record]
    for _ in range(DEEPEST_NESTING):
        children = (child for v in level for child in (v.values() if isinstance(v, dict) else v))
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)


def _has_half_character(record: dict[str, Any]) -> bool:
    return re.search("[\ud800-\udfff]", json.dumps(record, ensure_ascii=False)) is not None


def _fault(error: Exception, line: int, text: bytes) -> Fault:
    if isinstance(error, json.JSONDecodeError):
        cause = f"not JSON at column {error.colno} ({error.msg.removesuffix(' at')})."
        return Fault(line, cause, text, "Mend or remove the record.")
    return Fault(line, str(error), text, stops=str(error) == TOO_LONG)
