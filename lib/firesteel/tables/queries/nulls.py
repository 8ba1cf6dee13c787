"""Making NOT IN mean what it says. In standard SQL, one null on its right rules out every row."""

from collections.abc import Collection
from dataclasses import dataclass, field

from firesteel.tables.queries.tokens import Token, tokens

_STARTS_QUERY = ("SELECT", "WITH", "VALUES", "TABLE", "FROM")
_JOINS_QUERIES = ("UNION", "EXCEPT", "INTERSECT", "MINUS")
_ENDS_NEGATION = (",", "AND", "OR", "FOR", "FROM", "SELECT", "THEN")
# After any other word, a bracket holds a function's arguments and not a row of values.
_BEFORE_VALUE = ("", "(", ",", "AND", "OR", "NOT", "WHERE", "ON", "HAVING", "WHEN", "SELECT")

Edit = tuple[int, int, str]


@dataclass
class _Bracket:
    opening: Token
    after: str = ""
    negated: bool = False  # from outside
    left_width: int = 0  # of the values before a negated IN, or 0 if this is not its list
    items: list[list[Token]] = field(default_factory=lambda: [[]])
    commas: list[Token] = field(default_factory=list)
    under_not: bool = False
    wraps_query: bool = False

    @property
    def is_query(self) -> bool:
        first, second, *_ = [*(token.word for token in self.items[0][:2]), "", ""]
        only_wraps = self.wraps_query and not self.commas and second in ("", *_JOINS_QUERIES)
        return first in _STARTS_QUERY or (first == "(" and only_wraps)

    @property
    def width(self) -> int:
        return len(self.items) if self.after in _BEFORE_VALUE and not self.is_query else 1

    def take(self, token: Token, previous: str) -> None:
        if token.text == ",":
            self.items.append([])
            self.commas.append(token)
        else:
            self.items[-1].append(token)
        if token.word in ("NOT", *_ENDS_NEGATION):
            self.under_not = token.word == "NOT" and previous != "IS"


def with_nulls_ignored(query: str, null_params: Collection[str] = ()) -> str:
    """`query`, with the nulls taken out of the subquery or list of each IN that is negated."""
    pieces, position = [], 0
    for start, end, text in sorted(_edits(list(tokens(query)), null_params)):
        pieces += [query[position:start], text]
        position = end
    return "".join([*pieces, query[position:]])


def _edits(found: list[Token], null_params: Collection[str]) -> list[Edit]:
    edits: list[Edit] = []
    brackets = [_Bracket(Token("", 0, 0))]
    widths: dict[int, int] = {}  # of the row of values that each closing bracket ends
    words = [*(token.word for token in found), "", ""]  # so that the start follows nothing
    for at, token in enumerate(found):
        inner, previous = brackets[-1], words[at - 1]
        if token.text == ")" and len(brackets) > 1:
            widths[at] = brackets.pop().width
            brackets[-1].wraps_query = inner.is_query
            edits += _mended(inner, token, null_params) if inner.left_width else []
            continue
        inner.take(token, previous)
        if token.text == "(":
            negated = inner.under_not or (inner.negated and not inner.is_query)
            left = widths.get(at - 2 - (words[at - 2] == "NOT"), 1)
            brackets.append(
                _Bracket(token, previous, negated, left * (negated and previous == "IN"))
            )
    return edits


def _mended(bracket: _Bracket, closing: Token, null_params: Collection[str]) -> list[Edit]:
    if bracket.is_query:
        names = [f"listed{at}" for at in range(bracket.left_width)]
        known = " AND ".join(f"{name} IS NOT NULL" for name in names)
        return [
            (bracket.opening.start, bracket.opening.end, "(SELECT * FROM ("),
            (closing.start, closing.end, f") AS listed({', '.join(names)}) WHERE {known})"),
        ]
    nulls = [_is_null(item, null_params) for item in bracket.items]
    if all(nulls):
        return []
    # Each null goes with the comma on the side of the first real value.
    first = nulls.index(False)
    return [
        (token.start, token.end, "")
        for at, item in enumerate(bracket.items)
        if nulls[at]
        for token in (*item, bracket.commas[at - (at > first)])
    ]


def _is_null(item: list[Token], null_params: Collection[str]) -> bool:
    if len(item) == 2 and item[0].text == ":":
        return item[1].text.strip("`") in null_params
    return [token.word for token in item] == ["NULL"]
