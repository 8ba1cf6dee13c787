"""The charts and tables of `recommend`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.recommend import RecommendDetails
from firesteel.report import charts
from firesteel.report.exhibits import SAMPLE_ROWS, Exhibit, Figure, first_rows, table
from firesteel.report.summary import JobSummary

LEADING = ("rmse", "mae", "ndcg", "recall", "coverage")
LABELS = {"mae": "MAE", "ndcg": "NDCG", "rmse": "RMSE"}


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(RecommendDetails, summary["details"])
    if bands := [(band["rating"], band["mean_prediction"]) for band in details["by_rating"]]:
        chart = charts.against_diagonal(bands, "actual rating", "mean prediction", dots=True)
        yield Figure("Predicted ratings", "On the test rows. The dashes are a perfect fit.", chart)
    if details["trials"]:
        yield from _tuning(details)
    if items := details["most_recommended"]:
        yield table(
            "Most recommended",
            f"How many users have each item in their top {details['top']}.",
            ("Item", "Users", "Most similar items"),
            [
                (each["item"], each["users"], "; ".join(each["similar"]))
                for each in items[:SAMPLE_ROWS]
            ],
        )
    title = "Similar items" if details["similar"] else "Recommendations"
    yield first_rows(summary["output"], title, SAMPLE_ROWS)


def _tuning(details: RecommendDetails) -> Iterator[Exhibit]:
    trials, chosen = details["trials"], details["settings"]
    penalties = [trial for trial in trials if trial["setting"] == trials[0]["setting"]]
    curves = {
        "training": [(trial["value"], trial["training"]) for trial in penalties],
        "validation": [(trial["value"], trial["validation"]) for trial in penalties],
    }
    caption = "A penalty that is too weak helps only the training pairs."
    chart = charts.lines(curves, "penalty", LABELS[trials[0]["metric"]])
    yield Figure("Training against validation", caption, chart)
    yield table(
        "Settings tried",
        "One after another, on validation pairs that are not test pairs.",
        ("Setting", "Value", "Measure", "Validation"),
        [
            (
                trial["setting"].replace("_", " "),
                f"{trial['value']:g}" + " (chosen)" * (trial["value"] == chosen[trial["setting"]]),
                LABELS[trial["metric"]],
                trial["validation"],
            )
            for trial in trials
        ],
    )
