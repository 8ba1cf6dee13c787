"""`describe` for people at a prompt: its result shows itself, in a shell or in a notebook."""

import time
from dataclasses import dataclass
from html import escape

from pyspark.sql import DataFrame

from firesteel.analyses.describe import profile
from firesteel.analyses.result import Result
from firesteel.jobs.runner import versions
from firesteel.report import terminal
from firesteel.report.page import job_page
from firesteel.report.summary import FORMAT_VERSION, JobSummary


@dataclass(frozen=True, kw_only=True, repr=False)
class Profile(Result):
    summary: JobSummary

    def html(self) -> str:
        """The report, as one page that opens offline."""
        return job_page(self.summary)

    def __repr__(self) -> str:
        return terminal.as_text(terminal.job_parts(self.summary))

    def _repr_html_(self) -> str:
        """In a frame, so that the page's style and scripts stay out of the notebook's."""
        return (
            '<iframe title="Profile" sandbox="allow-scripts" style="width: 100%; height: 44rem; '
            f'border: 0" srcdoc="{escape(self.html())}"></iframe>'
        )


def describe(df: DataFrame, by: str | None = None, *, against: DataFrame | None = None) -> Profile:
    """Profile every column of `df`, relate the columns, and point out what is odd.

    `by` names a column whose groups are overlaid and tested for differences. `against` is a second
    data set to treat likewise. The result's `data` has a row of figures for each column.
    """
    started = time.perf_counter()
    result = profile(df, by, against)
    seconds = time.perf_counter() - started
    return Profile(**vars(result), summary=_summary(result, by, seconds))


def _summary(result: Result, by: str | None, seconds: float) -> JobSummary:
    return {
        "format_version": FORMAT_VERSION,
        "job": result.job,
        "title": "Profile",
        "metrics": result.metrics,
        "findings": result.findings,
        "details": result.details,
        "inputs": [{"source": "DataFrame", "rows": int(result.metrics["rows"] or 0), "notes": []}],
        "output": {"rows": 0, "columns": [], "first_rows": []},  # nothing is written
        "options": {"by": by},
        "engine": result.engine,
        "versions": versions(),
        "seconds": seconds,
    }
