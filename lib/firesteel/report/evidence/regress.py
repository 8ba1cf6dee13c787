"""The charts and tables of `regress`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.regress import RegressDetails
from firesteel.report import charts, supervised
from firesteel.report.exhibits import Exhibit, Figure
from firesteel.report.summary import JobSummary

LEADING = ("rmse", "mae", "r2", "test_rows")
LABELS = {"rmse": "RMSE", "mae": "MAE", "r2": "R²"}


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(RegressDetails, summary["details"])
    points = [(point["actual"], point["prediction"]) for point in details["points"]]
    some = len(points) < (summary["metrics"]["test_rows"] or 0)
    caption = (
        f"{f'{len(points)} of the' if some else 'The'} test rows. The dashes are a perfect fit."
    )
    chart = charts.scatter(points, "actual", "predicted", diagonal=True)
    yield Figure("Predicted against actual", caption, chart)

    bands = [(band["low"], band["high"], band["rows"]) for band in details["errors"]]
    caption = "All the test rows. The outermost bars include whatever lies beyond."
    yield Figure("Errors", caption, charts.histogram(bands, "predicted less actual", "rows"))
    if details["weights"]:
        caption = f"The change in “{details['label']}” with a category, or a number's scaled unit."
        yield supervised.weights(details, ("raises it", "lowers it"), caption)
    yield supervised.fitting(details)
    yield from supervised.leaderboard(details)
