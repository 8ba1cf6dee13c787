"""The charts and tables of `classify`."""

from collections.abc import Iterator
from itertools import product
from typing import cast

from firesteel.analyses.details.classify import ClassifyDetails
from firesteel.report import charts, supervised
from firesteel.report.exhibits import (
    MOST_GRID_COLUMNS,
    Exhibit,
    Figure,
    table,
)
from firesteel.report.summary import JobSummary

LEADING = ("accuracy", "f1", "auc", "test_rows")
LABELS = {"auc": "AUC", "f1": "F1", "brier": "Brier score"}

_SCORES = (
    *("accuracy", "precision", "recall", "specificity", "f1", "auc", "average_precision"),
    *("log_loss", "brier", "calibration_error"),
)


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(ClassifyDetails, summary["details"])
    if details["roc"]:
        yield from _curves(details)
    yield _confusion(details)
    yield _calibration(details)
    if details["weights"] and details["positive"] is None:
        yield supervised.weights(details, None, "Each with the class it bears on.")
    elif details["weights"]:
        caption = f"The strongest evidence for and against “{details['positive']}”."
        yield supervised.weights(details, ("for", "against"), caption)
    yield supervised.fitting(details)
    yield supervised.scores(summary, _SCORES, LABELS)
    classes = sorted(details["classes"], key=lambda scores: scores["f1"])
    yield table(
        "Scores by class",
        "On the test rows, the weakest first.",
        ("Class", "Rows", "Precision", "Recall", "F1"),
        [(c["label"], c["rows"], c["precision"], c["recall"], c["f1"]) for c in classes[:12]],
    )
    yield from supervised.leaderboard(details)


def _curves(details: ClassifyDetails) -> Iterator[Figure]:
    roc = [(p["false_positive_rate"], p["true_positive_rate"]) for p in details["roc"]]
    chart = charts.against_diagonal(roc, "false positive rate", "true positive rate")
    caption = f"Finding “{details['positive']}” at each threshold. The dashes are chance."
    yield Figure("ROC curve", caption, chart)
    traded = {
        "precision": [(p["threshold"], p["precision"]) for p in details["roc"][1:]],
        "recall": [(p["threshold"], p["true_positive_rate"]) for p in details["roc"][1:]],
    }
    at = 0.5 if details["threshold"] is None else details["threshold"]
    caption = f"At each threshold. This model's is {at:.3g}."
    yield Figure("Precision and recall", caption, charts.lines(traded, "threshold", "share"))


def _calibration(details: ClassifyDetails) -> Figure:
    points = [(each["claimed"], each["seen"]) for each in details["calibration"]]
    chart = charts.against_diagonal(points, "probability given", "share that came true", dots=True)
    return Figure(
        "Calibration", "On the dashes, the probabilities can be taken at their word.", chart
    )


def _confusion(details: ClassifyDetails) -> Exhibit:
    counts = {(cell["predicted"], cell["actual"]): cell["rows"] for cell in details["confusion"]}
    labels = sorted({label for pair in counts for label in pair})
    if len(labels) <= MOST_GRID_COLUMNS:
        cells = [(x, y, counts.get((x, y), 0)) for x, y in product(labels, labels)]
        chart = charts.count_grid(cells, "predicted", "actual")
        return Figure("Right and wrong", "Test rows. Those on the diagonal are right.", chart)
    mistakes = [(y, x, rows) for (x, y), rows in counts.items() if x != y]
    mistakes.sort(key=lambda mistake: -mistake[2])
    return table("Commonest mistakes", "", ("Actual", "Predicted", "Rows"), mistakes[:12])
