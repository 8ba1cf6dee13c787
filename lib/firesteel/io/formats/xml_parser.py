"""An XML document to its records, as a stream.

libxml2 parses, and bounds the expansion of entities. It loads no DTD and no external entity.
After each feed the finished elements are taken off its tree, so memory holds about one feed.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from lxml import etree

from firesteel.errors import DataError
from firesteel.io.formats.xml_columns import (
    SPACE,
    TOO_DEEP,
    Element,
    Unreadable,
    Wishes,
    columns_of,
    local_name,
)
from firesteel.io.parsing import LARGEST_RECORD, TOO_LONG, Fault, Parsed

# Gives the cause for which a record is invalid, if it is.
Validator = Callable[[Element], str | None]

FEED = 1 << 20
# `collect_ids` must stay on: without it, libxml2 loads external DTDs in spite of these.
SAFELY: dict[str, Any] = {"resolve_entities": "internal", "load_dtd": False, "no_network": True}

_SIP = 4096
_ENCODING_ADVICE = "Name the file's encoding with the option `encoding`, such as cp1252."
_ADVICE = {
    "Entity '": "External entities and DTDs are never loaded. Write the character itself.",
    "encoding": _ENCODING_ADVICE,
}
_LIMITS = {
    "amplification": "entities expand to many times the file's size, more than can be read.",
    "entity nesting": "entities are nested more deeply than can be read.",
    "Excessive depth": TOO_DEEP,
    "XML_PARSE_HUGE": "a text or an attribute is longer than 10 MB, the most that can be read.",
}


@dataclass(frozen=True)
class XmlParser:
    """If the tag `is_guessed`, data outside the records is refused: nobody chose to skip it."""

    row_tag: str
    is_guessed: bool = False
    encoding: str | None = None
    wishes: Wishes = field(default_factory=Wishes)
    new_validator: Callable[[], Validator] | None = None

    def stream(self, chunks: Iterable[bytes]) -> Iterator[Parsed]:
        validator = self.new_validator() if self.new_validator else None
        unfinished = 0
        try:
            for root, fed in growing_tree(chunks, self.encoding):
                finished = _take_finished(root, self.row_tag) if fed else [root]
                unfinished = 0 if finished else unfinished + fed
                if unfinished > LARGEST_RECORD:
                    raise Unreadable(Fault(_last_start(root, self.row_tag), TOO_LONG))
                if records := [row for top in finished for row in self._rows(top)]:
                    yield self._parsed(records, validator)
        except Unreadable as error:
            yield Parsed(0, {}, int, [error.fault])

    def _parsed(self, records: list[Element], validator: Validator | None) -> Parsed:
        good, faults = [], []
        for record in records:
            if cause := validator and validator(record):
                faults.append(Fault(record.sourceline - 1, cause, _text_of(record)))
            else:
                good.append(record)
        return Parsed(
            len(good),
            dict(columns_of(good, self.wishes)),
            lambda row: good[row].sourceline - 1,
            faults,
            text_of=lambda row: _text_of(good[row]),
        )

    def _rows(self, element: Element) -> Iterator[Element]:
        if local_name(element.tag) == self.row_tag:
            yield element
            return
        if self.is_guessed and len(element) == 0 and _holds_data(element):
            cause = f"<{local_name(element.tag)}> lies outside the <{self.row_tag}> records."
            advice = "Name the element that is a row with the option `row_tag`."
            raise Unreadable(Fault(element.sourceline - 1, cause, advice=advice))
        for child in element:
            yield from self._rows(child)


def growing_tree(
    chunks: Iterable[bytes], encoding: str | None = None
) -> Iterator[tuple[Element, int]]:
    """Yield the root and the size of each feed, and at last the finished root and 0."""
    feeds = _feeds(_in_utf8(chunks, encoding) if encoding else chunks)
    settings = SAFELY | {"remove_comments": True, "remove_pis": True}
    settings |= {"events": ("start",), "encoding": encoding and "utf-8"}
    try:
        start, root_tag = _until_root(feeds, etree.XMLPullParser(**settings))
        # An event for every element would take longer than parsing it.
        parser, root = etree.XMLPullParser(tag=root_tag, **settings), None
        for feed in chain([start], feeds):
            parser.feed(feed)
            started = [element for _, element in parser.read_events()]
            root = started[0] if root is None and started else root
            if root is not None:
                yield root, len(feed)
        yield parser.close(), 0
    except etree.XMLSyntaxError as error:
        raise Unreadable(_syntax_fault(error)) from None


def _take_finished(element: Element, row_tag: str) -> list[Element]:
    """Detach what has been parsed in full. Only an element's last child can still be open."""
    finished = []
    while len(element) and local_name(element.tag) != row_tag:
        finished += element[:-1]
        del element[:-1]
        element = element[0]
    return finished


def _last_start(element: Element, row_tag: str) -> int:
    while len(element) and local_name(element.tag) != row_tag:
        element = element[-1]
    return int(element.sourceline) - 1


def _holds_data(element: Element) -> bool:
    is_root = element.getroottree().getroot() is element
    return bool((element.text or "").strip(SPACE) or (element.keys() and not is_root))


def _text_of(record: Element) -> bytes:
    return bytes(etree.tostring(record, encoding="utf-8", with_tail=False))


def _until_root(feeds: Iterator[bytes], parser: Any) -> tuple[bytes, str]:
    """The bytes up to the root's start tag or beyond, and the root's name."""
    start = b""
    for feed in feeds:
        start += feed
        for offset in range(0, len(feed), _SIP):
            parser.feed(feed[offset : offset + _SIP])
            for _, root in parser.read_events():
                return start, root.tag
        if len(start) > LARGEST_RECORD:
            raise Unreadable(Fault(0, TOO_LONG))
    return start, parser.close().tag


def _feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        held += chunk
        whole = len(held) - len(held) % FEED
        yield from (held[start : start + FEED] for start in range(0, whole, FEED))
        held = held[whole:]
    if held:
        yield held


def _in_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        yield from (text.encode() for text in codecs.iterdecode(chunks, encoding))
    except UnicodeError:
        raise DataError(f"the text is not {encoding.upper()}. {_ENCODING_ADVICE}") from None


def _syntax_fault(error: Any) -> Fault:
    line = max(0, (error.lineno or 1) - 1)
    for sign, cause in _LIMITS.items():
        if sign in error.msg:
            return Fault(line, cause)
    advice = next((text for sign, text in _ADVICE.items() if sign in error.msg), "Mend the file.")
    detail = " ".join(re.sub(r", line \d+(?=, column)", "", error.msg).split())
    return Fault(line, f"not XML ({detail}).", advice=advice)
