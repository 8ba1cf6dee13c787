"""The charts and tables of `cluster`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.cluster import ClusterDetails
from firesteel.report import charts
from firesteel.report.exhibits import (
    MOST_BARS,
    MOST_GRID_COLUMNS,
    SAMPLE_ROWS,
    Exhibit,
    Figure,
)
from firesteel.report.summary import JobSummary

LEADING = ("k", "silhouette", "inertia", "rows")
LABELS = {"k": "Clusters"}


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(ClusterDetails, summary["details"])
    clusters = details["clusters"][:MOST_GRID_COLUMNS]
    cells = [(str(c["cluster"]), t["name"], t["deviation"]) for c in clusters for t in c["traits"]]
    strongest = dict.fromkeys(name for _, name, _ in sorted(cells, key=lambda c: -abs(c[2])))
    if shown := [cell for cell in cells if cell[1] in list(strongest)[:MOST_BARS]]:
        caption = "Standard deviations from the mean of all rows."
        yield Figure("How they differ", caption, charts.deviation_grid(shown, "cluster"))
    if tried := [(c["k"], c["silhouette"]) for c in details["candidates"]]:
        caption = "A higher silhouette means clusters that stand further apart."
        yield Figure("How many clusters", caption, charts.line(tried, "clusters", "silhouette"))
    if not tried or len(clusters) > SAMPLE_ROWS:
        sizes = [(f"cluster {c['cluster']}", c["rows"]) for c in clusters]
        yield Figure("Largest clusters", "", charts.bars(sizes, "rows"))
