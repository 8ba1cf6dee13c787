"""The charts and tables of `featurize`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.featurize import FeaturizeDetails
from firesteel.report import charts
from firesteel.report.exhibits import (
    MOST_BARS,
    Exhibit,
    Figure,
    table,
)
from firesteel.report.summary import JobSummary


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(FeaturizeDetails, summary["details"])
    if terms := [(term["name"], term["weight"]) for term in details["terms"][:MOST_BARS]]:
        caption = "TF-IDF weight, summed over the rows."
        yield Figure("Weightiest terms", caption, charts.bars(terms, "total weight"))
    yield table(
        "Columns encoded",
        "",
        ("Column", "Read as", "Features", "Missing"),
        [(c["column"], c["kind"], c["width"], c["missing"]) for c in details["inputs"][:20]],
    )
