"""A file that holds one large JSON array, parsed a few megabytes of its items at a time."""

from collections.abc import Iterable, Iterator

from firesteel.io.formats.json_parser import JsonParser
from firesteel.io.parsing import LARGEST_RECORD, Parsed, too_long, undecodable

_PARSER = JsonParser(by_line=False, in_bulk=True)


class JsonArrayParser:
    """Cuts UTF-8 text between two items, and closes and reopens the array there."""

    def stream(self, chunks: Iterable[bytes]) -> Iterator[Parsed]:
        from firesteel.kernels.json_tags import last_item_end  # small inputs never wait for Numba

        pending, lines = b"", 0
        for chunk in chunks:
            pending += chunk
            if (end := last_item_end(pending)) > 0:
                yield _parsed(pending[:end] + b"]", lines)
                lines += pending.count(b"\n", 0, end)
                pending = b"[" + pending[end + 1 :]
            if len(pending) > LARGEST_RECORD:
                blank = len(pending) - len(pending.lstrip(b"[ \t\r\n"))
                yield Parsed(0, {}, int, [too_long(lines + pending.count(b"\n", 0, blank))])
                return
        yield _parsed(pending, lines)


def _parsed(text: bytes, lines_before: int) -> Parsed:
    try:
        text.decode()
    except UnicodeDecodeError as error:
        return Parsed(0, {}, int, [undecodable(error, "utf-8").moved(lines_before)])
    parsed = _PARSER.parse(text)
    return parsed._replace(
        line_of=lambda row: lines_before + parsed.line_of(row),
        faults=[fault.moved(lines_before) for fault in parsed.faults],
    )
