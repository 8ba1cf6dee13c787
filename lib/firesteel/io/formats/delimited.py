"""CSV, TSV and other delimited text. Files are matched by column name."""

from collections.abc import Iterator

from firesteel.errors import DataError, UsageError
from firesteel.io.catalog import COMMON_OPTIONS
from firesteel.io.formats.delimited_parser import DelimitedParser
from firesteel.io.formats.dialect import Dialect
from firesteel.io.formats.layout import Layout, sniff
from firesteel.io.heads import Head, read_head
from firesteel.io.inference.choice import Judge
from firesteel.io.inference.shapes import distinct_names
from firesteel.io.inference.values import MOST_FIELDS
from firesteel.io.inputs import Inputs, NoRows, Source
from firesteel.io.manifest import Manifest
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import TOO_WIDE, count_lines
from firesteel.io.survey import QuoteError
from firesteel.io.text_table import read_text_files

_NO_HEADER = (
    "The first row looks like data, so the columns are called _c0, _c1 and so on. "
    "The options `columns` and `header` change that."
)


def read_delimited(inputs: Inputs, options: ReadOptions) -> Source:
    if inputs.manifest and set(options.given()) <= {*COMMON_OPTIONS, "types"}:
        return _read_written(inputs, inputs.manifest, options)
    laid_out = list(_layouts(inputs, options))
    if not laid_out:
        raise NoRows(inputs.name)
    try:
        return _read(inputs, laid_out, options)
    except QuoteError:
        is_tabbed = all(layout.dialect.sep == "\t" for _, layout in laid_out)
        if is_tabbed and options.quote is None:
            source = read_delimited(inputs, options.model_copy(update={"quote": "none"}))
            return source._replace(notes=["Quotes are read as plain text.", *source.notes])
        raise


def _read(inputs: Inputs, laid_out: list[tuple[Head, Layout]], options: ReadOptions) -> Source:
    seps = {layout.dialect.sep for _, layout in laid_out}
    judge = Judge(options, ";" if ";" in seps else min(seps))  # semicolons hint at decimal commas
    spellings: dict[str, str] = {}
    names_by_path, files, unnamed = {}, [], set()
    for head, layout in laid_out:
        names = [
            spellings.setdefault(n.casefold(), n)
            for n in column_names(head.file.path, layout, options)
        ]
        names_by_path[head.file.path] = names
        unnamed.update(_unnamed(names, layout, options))
        parser = DelimitedParser(
            layout.dialect,
            tuple(names),
            doubts_quotes=layout.dialect.sep == "\t" and options.quote is None,
            doubts_totals=options.footer is None,
        )
        files.append(head.text_file(parser, layout.data_start, options.footer or 0))
        judge.notes += _notes(head, layout, names, options)
    judge.notes += _compare_columns(names_by_path, unnamed)
    return read_text_files(inputs, files, judge, frozenset(unnamed))


def _read_written(inputs: Inputs, manifest: Manifest, options: ReadOptions) -> Source:
    """What `write` wrote needs no guesses, and its spaces and empty rows are data."""
    dialect = Dialect(",", trim=False)
    names = tuple(name for name in manifest.types if name not in manifest.partition_by)
    parser = DelimitedParser(dialect, names, keeps_empty_rows=True)
    heads = (read_head(file, None) for file in inputs.files)
    files = [head.text_file(parser, next(dialect.records(head.lines())).end) for head in heads]
    nulls = (manifest.csv_null,) if manifest.csv_null else ()
    types = manifest.types | (options.types or {})
    exact = ReadOptions(types=types, nulls=nulls, on_bad_rows=options.on_bad_rows)
    return read_text_files(inputs, files, Judge(exact))


def _layouts(inputs: Inputs, options: ReadOptions) -> Iterator[tuple[Head, Layout]]:
    """Each file's own layout, which need not be sought again for the same lines on top."""
    first: tuple[Head, Layout] | None = None
    for file in inputs.files:
        head = read_head(
            file, options.encoding, (options.skip or 0) + (options.header_rows or 1) + 2
        )
        if first and first[1].header and head.text.startswith(first[0].text):
            yield _top_of(head, first[1]), first[1]
        elif layout := sniff(head.lines(), file.ending, options):
            if first is None:
                first = _top_of(head, layout), layout
                if layout.header is None:
                    options = options.model_copy(update={"header": False})
            elif first[1].header and layout.header is None:
                raise DataError(f"{file.path} has no header, but {first[0].file.path} has one.")
            yield _top_of(head, layout), layout


def _top_of(head: Head, layout: Layout) -> Head:
    """Only the lines above the data, for there may be thousands of heads."""
    return head._replace(text=head.lines()[: layout.data_start])


def column_names(path: str, layout: Layout, options: ReadOptions) -> list[str]:
    if (height := layout.likely_header_rows) > 1 and not options.header_rows:
        raise DataError(
            f"{path}: words, such as units, stand between the header and the numbers. Set "
            f"`header_rows` to {height} to join them to the header, or to 1 to keep them as data."
        )
    if layout.width > MOST_FIELDS:
        raise DataError(f"{path}: {TOO_WIDE}")
    if options.columns and len(options.columns) != layout.width:
        raise UsageError(
            f"`columns` has {len(options.columns)} names, but {path} has {layout.width} columns."
        )
    cells = options.columns or layout.header or [None] * layout.width
    return list(distinct_names((cell or "").strip() or f"_c{i}" for i, cell in enumerate(cells)))


def _unnamed(names: list[str], layout: Layout, options: ReadOptions) -> list[str]:
    """The columns that may be no more than a separator at the end of each line."""
    if options.columns:
        return []
    if layout.header is None:
        return names[-1:]
    return [name for name, cell in zip(names, layout.header, strict=True) if not cell]


def _notes(head: Head, layout: Layout, names: list[str], options: ReadOptions) -> Iterator[str]:
    above = head.text[: layout.table_start]
    if above.strip() and options.skip is None:
        count, first = count_lines(above), above.strip().splitlines()[0].decode()
        yield f"Skipped {count} line{'s' * (count > 1)} above the table, starting {first[:60]!r}."
        *_, last = layout.dialect.records(above.rstrip())
        if len(cells := last.cells or []) == layout.width and sum(map(bool, cells)) > 1:
            yield "If the header has several rows, set the option `header_rows`."
    if layout.dialect.escapes and options.escape is None:
        yield "A backslash is read as an escape. The option `escape` changes that."
    if layout.dialect.quote is None and options.quote is None:
        yield "Quotes are read as plain text."
    if options.header is None and bool(layout.header) == bool(options.columns):
        yield (
            "The first row is a header, which `columns` replaces." if layout.header else _NO_HEADER
        )
    if options.header is None and not options.columns and not layout.header_is_certain:
        yield "The first row is taken for a header. If it is data, say so with the option `header`."
    for cell, name in zip(layout.header or [], names, strict=False):
        if cell and not options.columns and cell.strip().casefold() not in ("", name.casefold()):
            yield f"The name {cell!r} is repeated, so a column is called {name!r}."


def _compare_columns(names_by_path: dict[str, list[str]], unnamed: set[str]) -> Iterator[str]:
    (first_path, first_names), *others = names_by_path.items()
    for path, names in others:
        if not set(names) & set(first_names):
            raise DataError(f"{path} and {first_path} share no column. Choose files with a glob.")
    columns = [set(names) for names in names_by_path.values()]
    for name in sorted(set.union(*columns) - set.intersection(*columns) - unnamed):
        yield f"Some files lack the column {name!r}, so it is missing in their rows."
