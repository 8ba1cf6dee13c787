"""Summaries and tables as Rich renderables, for the command line to print."""

from collections.abc import Iterable, Iterator, Sequence
from shutil import get_terminal_size

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from firesteel.report.evidence import module_for
from firesteel.report.headlines import headlines
from firesteel.report.summary import Field, JobSummary, PipelineSummary

# A terminal would obey these, so data shows them as escapes.
_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


def plain(text: str, style: str = "") -> Text:
    """`text` with no markup read into it, and no control character but the line break."""
    return Text("\n".join(line.translate(_CONTROLS) for line in text.split("\n")), style)


def job_parts(summary: JobSummary) -> Iterator[Text | Table]:
    """The headlines, the job's table for the terminal if it has one, and the findings."""
    yield _figures(summary)
    if in_terminal := getattr(module_for(summary["job"]), "in_terminal", None):
        shown = in_terminal(summary)
        table = _table(zip(shown.header, shown.numeric, strict=True), shown.rows)
        yield from (Text(), table, plain(shown.caption, "dim"))
    yield from (plain(f"- {finding}") for finding in summary["findings"])


def as_text(parts: Iterable[Text | Table]) -> str:
    """Without colour, and as wide as the terminal or else as a notebook's cell."""
    console = Console(width=get_terminal_size((120, 0)).columns)
    lines = (line for part in parts for line in console.render_lines(part, pad=False) or [[]])
    return "\n".join("".join(piece.text for piece in line).rstrip() for line in lines)


def pipeline_lines(summary: PipelineSummary) -> Text:
    width = max(map(len, summary["steps"]))
    return Text("\n").join(
        Text.assemble((name.ljust(width), "cyan"), "  ", _figures(step))
        for name, step in summary["steps"].items()
    )


def rows_table(columns: Sequence[Field], rows: Sequence[Sequence[str | None]]) -> Table:
    return _table([(column["name"], column["numeric"]) for column in columns], rows)


def _table(columns: Iterable[tuple[str, bool]], rows: Sequence[Sequence[str | None]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, numeric in columns:
        table.add_column(plain(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text("NULL", "dim") if cell is None else plain(cell) for cell in row))
    return table


def _figures(summary: JobSummary) -> Text:
    return Text("   ").join(
        Text.assemble(f"{headline.label} ", (headline.value, "bold"))
        for headline in headlines(summary)
    )
