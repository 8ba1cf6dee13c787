"""The charts and tables of `classify`."""

from collections.abc import Iterator
from itertools import product
from typing import cast

from firesteel.analyses.details.classify import ClassifyDetails
from firesteel.report import charts
from firesteel.report.exhibits import (
    MOST_BARS,
    MOST_GRID_COLUMNS,
    Exhibit,
    Figure,
    table,
)
from firesteel.report.summary import JobSummary

LEADING = ("accuracy", "f1", "auc", "test_rows")
LABELS = {"auc": "AUC", "f1": "F1"}


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(ClassifyDetails, summary["details"])
    if roc := [(p["false_positive_rate"], p["true_positive_rate"]) for p in details["roc"]]:
        chart = charts.against_diagonal(roc, "false positive rate", "true positive rate")
        caption = f"Finding “{details['positive']}” at each threshold. The dashes are chance."
        yield Figure("ROC curve", caption, chart)
    yield _confusion(details)
    if details["weights"]:
        yield _weights(details)
    classes = sorted(details["classes"], key=lambda scores: scores["f1"])
    yield table(
        "Scores by class",
        "On the test rows, the weakest first.",
        ("Class", "Rows", "Precision", "Recall", "F1"),
        [(c["label"], c["rows"], c["precision"], c["recall"], c["f1"]) for c in classes[:12]],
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


def _weights(details: ClassifyDetails) -> Figure:
    title, weights = "What the model relies on", details["weights"][:MOST_BARS]
    if details["weight_kind"] == "importance":
        chart = charts.bars([(w["name"], w["weight"]) for w in weights], "importance")
        return Figure(title, "Each one's share of the gain from all splits.", chart)
    if details["positive"] is None:
        named = [(f"{w['name']} → {w['label']}", w["weight"]) for w in weights]
        return Figure(title, "Each with the class it bears on.", charts.bars(named, "coefficient"))
    signed = [(w["name"], w["weight"], "for" if w["weight"] > 0 else "against") for w in weights]
    signed.sort(key=lambda bar: -bar[1])
    caption = f"The strongest evidence for and against “{details['positive']}”."
    return Figure(title, caption, charts.grouped_bars(signed, "coefficient", ""))
