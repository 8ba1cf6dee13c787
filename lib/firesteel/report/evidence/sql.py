"""The charts and tables of `sql`."""

from collections.abc import Iterator
from math import isfinite

from firesteel.report import charts
from firesteel.report.exhibits import (
    SAMPLE_ROWS,
    Exhibit,
    Figure,
    first_rows,
)
from firesteel.report.summary import JobSummary


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    """The result, and a bar chart when it is a short list of distinct names with a number each."""
    output = summary["output"]
    rows, columns = output["first_rows"], output["columns"]
    whole = len(rows) == output["rows"]
    yield first_rows(output, "Result", None if whole else SAMPLE_ROWS)
    names = [str(row[0]) for row in rows]
    if not whole or len(rows) < 2 or len(set(names)) < len(rows) or columns[0]["numeric"]:
        return
    if at := next((at for at in range(len(rows[0])) if columns[at]["numeric"]), None):
        values = [float(row[at] or "nan") for row in rows]
        bars = [bar for bar in zip(names, values, strict=True) if isfinite(bar[1])]
        yield Figure(f"{columns[at]['name']} by {columns[0]['name']}", "", charts.bars(bars, ""))
