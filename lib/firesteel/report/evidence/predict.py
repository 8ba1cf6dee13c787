"""The charts and tables of `predict`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.predict import PredictDetails
from firesteel.report import charts
from firesteel.report.exhibits import (
    MOST_BARS,
    SAMPLE_ROWS,
    Exhibit,
    Figure,
    first_rows,
)
from firesteel.report.summary import JobSummary


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(PredictDetails, summary["details"])
    if counts := [(str(count["value"]), int(count["rows"])) for count in details["counts"]]:
        yield Figure("Commonest predictions", "", charts.bars(counts[:MOST_BARS], "rows"))
    yield first_rows(summary["output"], "Predictions", SAMPLE_ROWS)
