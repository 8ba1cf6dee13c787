"""Enough of Spark SQL's syntax to tell code from strings, quoted names and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""--(?:\\\n|[^\r\n])*|/\*|[rR]'[^']*'?|[rR]"[^"]*"?
    |'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|`[^`]*`?|::|\w+|\S""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")


class Token(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def word(self) -> str:
        return self.text.upper()


def tokens(query: str) -> Iterator[Token]:
    """Everything but spaces and comments."""
    position = 0
    while found := _TOKEN.search(query, position):
        position = found.end()
        if found[0] == "/*":
            position = _end_of_comment(query, position)
        elif not found[0].startswith("--"):
            yield Token(found[0], *found.span())


def _end_of_comment(query: str, start: int) -> int:
    depth = 1  # Spark's comments nest
    for edge in _COMMENT_EDGE.finditer(query, start):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    return len(query)
