"""The charts and tables of `recommend`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.recommend import RecommendDetails
from firesteel.report import charts
from firesteel.report.exhibits import (
    MOST_BARS,
    SAMPLE_ROWS,
    Exhibit,
    Figure,
    first_rows,
)
from firesteel.report.summary import JobSummary

LEADING = ("rmse", "ndcg", "recall", "test_rows")
LABELS = {"ndcg": "NDCG", "rmse": "RMSE"}


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(RecommendDetails, summary["details"])
    if bands := [(band["rating"], band["mean_prediction"]) for band in details["by_rating"]]:
        chart = charts.against_diagonal(bands, "actual rating", "mean prediction", dots=True)
        yield Figure("Predicted ratings", "On the test rows. The dashes are a perfect fit.", chart)
    if items := [(item["item"], item["users"]) for item in details["most_recommended"]]:
        caption = f"How many users have each item in their top {details['top']}."
        yield Figure("Most recommended", caption, charts.bars(items[:MOST_BARS], "users"))
    yield first_rows(summary["output"], "Recommendations", SAMPLE_ROWS)
