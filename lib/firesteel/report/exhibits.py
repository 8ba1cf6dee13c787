"""The pieces of evidence that the page lays out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from firesteel.report.summary import Field, Output
from firesteel.report.wording import counted, number

if TYPE_CHECKING:  # the command line starts without Altair
    from firesteel.report.charts import Chart

MOST_BARS = 12
MOST_GRID_COLUMNS = 10
SAMPLE_ROWS = 5

_HALF_PAGE = 60  # characters
_ROOM_PER_STEP = 12  # four figures, or a wide table and six cards


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    chart: "Chart"
    facts: Sequence[tuple[str, str]] = ()  # these make it a small card, with them below the chart


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    header: Sequence[str]
    numeric: Sequence[bool]
    rows: Sequence[Sequence[str | None]]
    wide: bool = False


@dataclass(frozen=True)
class Heading:
    heading: str


Exhibit = Figure | Table | Heading


def folded(exhibits: Sequence[Exhibit]) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
    """Those that a pipeline's page shows for a step, and those that it folds away."""
    shown = sum(room <= _ROOM_PER_STEP for room in accumulate(map(_room, exhibits)))
    if shown >= len(exhibits) - 1:
        return exhibits, []
    shown -= isinstance(exhibits[shown - 1], Heading)
    return exhibits[:shown], exhibits[shown:]


def _room(exhibit: Exhibit) -> int:
    if isinstance(exhibit, Table):
        return 6 if exhibit.wide else 3
    return 0 if isinstance(exhibit, Heading) else 1 if exhibit.facts else 3


def table(title: str, caption: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    """A table of text and numbers."""
    cells = list(rows)
    numeric = [not any(isinstance(row[i], str) for row in cells) for i in range(len(header))]
    text = [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in cells]
    return Table(title, caption, header, numeric, text)


def first_rows(output: Output, title: str, most: int | None = None) -> Table:
    """The top of a job's main table, with a caption that says how much of it that is."""
    rows = output["first_rows"][:most]
    columns = output["columns"][: len(rows[0])] if rows else output["columns"]
    caption = (
        f"{_part(len(rows), output['rows'], 'row')}, "
        f"{_part(len(columns), len(output['columns']), 'column')}."
    )
    header, numeric = [c["name"] for c in columns], [c["numeric"] for c in columns]
    cells = [list(map(_shortened, row, columns)) for row in rows]
    width = sum(
        max(len(cell or "") for cell in down) + 3 for down in zip(header, *cells, strict=True)
    )
    return Table(title, caption.capitalize(), header, numeric, cells, wide=width > _HALF_PAGE)


def _shortened(cell: str | None, column: Field) -> str | None:
    """A floating-point number, without the digits that nobody reads."""
    if cell is None or column["type"] not in ("float", "double") or len(cell) <= 10:
        return cell
    value = float(cell)
    return f"{value:.2f}" if 1e4 <= abs(value) < 1e15 else f"{value:.6g}"


def _part(shown: int, total: int, noun: str) -> str:
    return ("" if shown == total else f"the first {shown} of ") + counted(total, noun)
