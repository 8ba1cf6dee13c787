"""Finding a delimited file's separator, the start of its table and its header, from its head."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile, zip_longest
from typing import NamedTuple

from firesteel.io.formats.dialect import Cells, Dialect, Record
from firesteel.io.inference.evidence import MARKERS, is_typed
from firesteel.io.options import ReadOptions

_SEPARATORS = ",\t;|"
_EXCEL_HINT = re.compile(rb'"?sep=([^\r\n"])"?[\r\n]+')
_SAMPLE_ROWS = 100
_MOST_TITLE_ROWS = 30
_MOST_HEADER_ROWS = 4
_UNIT = re.compile(r"\(.+\)|\[.+\]|[%$€£¥]|°[CF]|[kmc]?[gm]|EUR|USD|GBP")
_YEAR = re.compile(r"(19|20)\d\d")


class Layout(NamedTuple):
    """`header` has a cell for each column. Offsets are those of the table and of its first data.

    `likely_header_rows` counts the header and any rows below it that look like more of it.
    """

    dialect: Dialect
    header: Cells | None
    width: int
    table_start: int
    data_start: int
    header_is_certain: bool = True
    likely_header_rows: int = 1


def sniff(text: bytes, ending: str, options: ReadOptions) -> Layout | None:
    """The layout of a file that starts with the whole lines `text`. None if they hold no table."""
    start = sum(map(len, text.splitlines(keepends=True)[: options.skip or 0]))
    sep = options.sep or ("\t" if options.format == "tsv" else None)
    if hint := _EXCEL_HINT.match(text, start):
        start, sep = hint.end(), sep or hint[1].decode()
    text = text[start:]
    dialect = _dialect(text, sep or _separator(text, ending, options), options)
    rows = _rows(text, dialect)
    if not rows:
        return None
    top = 0
    if options.skip is None:
        rows = _below_comments(rows, text, dialect, options)
        top = len(rows) - len(_below_titles(rows, text, options))
    height = options.header_rows or 1
    while top and height > 1 + _wordy_rows(rows[top + 1 :]):
        top -= 1  # what looked like a title is the header's first row
    rows = rows[top:]
    first, *body = (row.cells or [] for row in rows)
    if height > 1:
        first, body = _joined([first, *body[: height - 1]]), body[height - 1 :]
    if not _has_header(first, body, options):
        return Layout(dialect, None, len(first), start + rows[0].start, start + rows[0].start)
    header = _aligned(first, body)
    certain = _names_typed_column(first, body) or _names_years(first, body)
    table_start, data_start = start + rows[0].start, start + rows[:height][-1].end
    likely = height if options.header_rows else _likely_height(body)
    return Layout(dialect, header, len(header), table_start, data_start, certain, likely)


def _wordy_rows(rows: list[Record]) -> int:
    """How many rows on top hold no number or date."""
    return len(list(takewhile(lambda row: _is_wordy(row.cells or []), rows)))


def _is_wordy(row: Cells) -> bool:
    return not any(cell and is_typed(cell) for cell in row)


def _joined(rows: list[Cells]) -> Cells:
    return [" ".join(filter(None, cells)) or None for cells in zip_longest(*rows)]


def _likely_height(body: list[Cells]) -> int:
    """More than 1 if words, such as units, stand below the header and above columns of numbers."""
    wordy = list(takewhile(_is_wordy, body[:_MOST_HEADER_ROWS]))
    if not wordy or len(wordy) == _MOST_HEADER_ROWS or len(body) < 2 * len(wordy) + 1:
        return 1
    words = list(_typed_columns_named(wordy[-1], body[len(wordy) :]))
    are_units = len(words) > 1 or any(map(_UNIT.fullmatch, words))
    return 1 + len(wordy) * (are_units and not any(re.search(r"^\W*\d", word) for word in words))


def _dialect(text: bytes, sep: str, options: ReadOptions) -> Dialect:
    """A backslash escapes only if the table is regular with that, and is not without."""
    plain = _quoting(text, sep, options)
    escaping = replace(plain, escapes=True)
    if options.escape or not re.search(rf"\\[{re.escape(sep)}\"']".encode(), text):
        return escaping if options.escape == "backslash" else plain
    return escaping if _regularity(text, plain) < _regularity(text, escaping) == 1 else plain


def _quoting(text: bytes, sep: str, options: ReadOptions) -> Dialect:
    if options.quote:
        return Dialect(sep, None if options.quote == "none" else options.quote)
    # Tab-separated text is often written with no quoting at all.
    sample = islice(Dialect(sep).records(text), _SAMPLE_ROWS)
    is_plain = sep == "\t" and any(row.cells is None and not row.is_open for row in sample)
    return Dialect(sep, None if is_plain else '"')


def _rows(text: bytes, dialect: Dialect) -> list[Record]:
    """The first records that hold anything. One with a misplaced quote is split as plain text."""
    plain = Dialect(dialect.sep, None)
    rows = (
        row if row.cells else row._replace(cells=next(plain.records(text[row.start :])).cells)
        for row in dialect.records(text)
    )
    return list(islice((row for row in rows if any(row.cells or [])), _SAMPLE_ROWS))


def _separator(text: bytes, ending: str, options: ReadOptions) -> str:
    """The one that gives most rows the same width. CleverCSV settles a tie."""
    lines = text.splitlines(keepends=True)[: 2 * _SAMPLE_ROWS]
    text = b"".join(line for line in lines if not line.startswith(b"#")) or text
    shares = {sep: _regularity(text, _dialect(text, sep, options)) for sep in _SEPARATORS}
    best = [sep for sep, share in shares.items() if share == max(shares.values()) >= 0.4]
    if len(best) > 1:
        from clevercsv import Detector  # slow to import, and seldom needed

        found = Detector().detect(text[:4096].decode(errors="ignore"), delimiters=best)
        return str(found.delimiter) if found and found.delimiter in best else best[0]
    if best:
        return best[0]
    if ending not in ("csv", "tsv") and _regularity(text, _dialect(text, " ", options)) >= 0.9:
        return " "
    in_first_line = (sep for sep in _SEPARATORS if sep.encode() in text.splitlines()[0])
    return next(in_first_line, "," if ending == "csv" else "\t") if text else ","


def _regularity(text: bytes, dialect: Dialect) -> float:
    """The share of rows that have the commonest width above one."""
    if dialect.sep.encode() not in text:
        return 0
    rows = [row for row in islice(dialect.records(text), _SAMPLE_ROWS) if not row.is_open]
    widths = [len(row.cells or []) for row in rows if row.cells != [None]]
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0


def _usual_width(rows: list[Record]) -> int:
    """Of equally common widths the later one, because titles stand above the table."""
    return Counter(len(row.cells or []) for row in reversed(rows)).most_common(1)[0][0]


def _below_comments(
    rows: list[Record], text: bytes, dialect: Dialect, options: ReadOptions
) -> list[Record]:
    """Drop leading lines that start with #, but not a header such as #id,name or data like #fff."""
    marked = list(takewhile(lambda row: text.startswith(b"#", row.start), rows))
    rest = rows[len(marked) :]
    if not marked or not rest:
        return rows
    is_row = [len(row.cells or []) == _usual_width(rest) for row in marked]
    if text.startswith(b"# ", marked[-1].start):
        first, *body = (row.cells or [] for row in rest)
        may_be_header = dialect.sep != " " and (options.header or dialect.sep != "\t")
        is_header = is_row[-1] and may_be_header and _is_data(first, body)
        return rows[len(marked) - 1 :] if is_header else rest
    return rows[len(marked) - len(list(takewhile(bool, reversed(is_row)))) :]


def _below_titles(rows: list[Record], text: bytes, options: ReadOptions) -> list[Record]:
    """Drop narrow rows above a header. In doubt keep them, so that they fail as bad rows."""
    width, cells = _usual_width(rows), [row.cells or [] for row in rows]
    for index in range(min(len(rows) - 1, _MOST_TITLE_ROWS)):
        row, body = cells[index], cells[index + 1 :]
        is_sparse = 2 * _filled(row) <= width and options.header is not False
        if is_sparse or len(_aligned(row, body)) != width:
            continue
        if index == 0 or options.header is False or _names_typed_column(row, body):
            return rows[index:] if all(map(_may_be_title, cells[:index])) else rows
        stands_apart = rows[index - 1].end < rows[index].start
        are_captions = all(title[0] and _filled(title) == 1 for title in cells[:index])
        return rows[index:] if (stands_apart or are_captions) and not _is_data(row, body) else rows
    return rows


def _may_be_title(row: Cells) -> bool:
    return not all(is_typed(cell) for cell in row if cell)


def _filled(row: Cells) -> int:
    return sum(map(bool, row))


def _aligned(header: Cells, body: list[Cells]) -> Cells:
    """`header` at the body's width, if they differ only by a separator at the end of the line."""
    widths = {len(row) for row in body}
    if widths == {len(header) + 1} and not any(row[-1] for row in body):
        return [*header, None]
    return header[:-1] if widths == {len(header) - 1} and not header[-1] else header


def _has_header(first: Cells, body: list[Cells], options: ReadOptions) -> bool:
    if options.header is not None or options.header_rows:
        return options.header is not False
    if options.columns:
        return tuple(first) == options.columns or _names_typed_column(first, body)
    return not _is_data(first, body)


def _is_data(first: Cells, body: list[Cells]) -> bool:
    if _names_typed_column(first, body) or _names_years(first, body):
        return False
    if any(cell and is_typed(cell) for cell in first):
        return True
    others = [row for row in body if row != first]
    if {cell for row in others for cell in row if cell} & set(first):  # as in a list of edges
        return True
    return any(_belongs(cell, _column(others, index)) for index, cell in enumerate(first) if cell)


def _belongs(cell: str, column: list[str]) -> bool:
    """Whether a word is an id of the same form as all of `column`, like C042."""
    forms = {re.sub(r"\d+", "0", value) for value in (cell, *column)}
    return len(column) > 1 and len(forms) == 1


def _names_typed_column(first: Cells, body: list[Cells]) -> bool:
    """Whether a word stands above nothing but numbers or dates."""
    return any(re.search(r"[^\W\d]", word) for word in _typed_columns_named(first, body))


def _typed_columns_named(row: Cells, body: list[Cells]) -> Iterator[str]:
    for index, cell in enumerate(row):
        if cell and cell not in MARKERS and not is_typed(cell):
            values = _column(body, index)
            if values and all(map(is_typed, values)):
                yield cell


def _names_years(first: Cells, body: list[Cells]) -> bool:
    """Whether `first` is like country,2022,2023, above values that are not years."""
    typed = [index for index, cell in enumerate(first) if cell and is_typed(cell)]
    below = [value for index in typed for value in _column(body, index)]
    years = [str(first[index]) for index in typed]
    are_years = len(set(years)) == len(years) > 1 and all(map(_YEAR.fullmatch, years))
    return are_years and sum(bool(_YEAR.fullmatch(value)) for value in below) < len(below) / 2


def _column(rows: list[Cells], index: int) -> list[str]:
    cells = (row[index] for row in rows if index < len(row))
    return [cell for cell in cells if cell and cell not in MARKERS]
