"""The charts and tables of `etl`."""

from collections.abc import Iterator

from firesteel.report.exhibits import (
    SAMPLE_ROWS,
    Exhibit,
    first_rows,
)
from firesteel.report.summary import JobSummary

LEADING = ("rows", "columns")


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    yield first_rows(summary["output"], "As read", SAMPLE_ROWS)
