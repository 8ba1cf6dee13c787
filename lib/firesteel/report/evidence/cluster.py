"""The charts and tables of `cluster`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.cluster import ClusterDetails
from firesteel.report import charts
from firesteel.report.exhibits import MOST_GRID_COLUMNS, SAMPLE_ROWS, Exhibit, Figure, table
from firesteel.report.summary import JobSummary

LEADING = ("k", "silhouette", "inertia", "rows")
LABELS = {"k": "Clusters", "aic": "AIC"}

_IN_DEVIATIONS = "standard deviations from the mean"
_CRITERIA = {
    "silhouette": ("silhouette", "A higher silhouette means clusters that stand further apart."),
    "aic": ("AIC", "A lower AIC means a closer fit, after a charge for each cluster."),
}


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(ClusterDetails, summary["details"])
    clusters, axes = details["clusters"][:MOST_GRID_COLUMNS], details["axes"]
    # Both charts meet the clusters in this order, and so colour them alike.
    numbers = sorted(each["cluster"] for each in clusters)
    yield _projection(details, numbers)
    if len(axes) > 1:
        profiles = {each["cluster"]: each["profile"] for each in clusters}
        lines = [(str(number), profiles[number]) for number in numbers]
        chart = charts.parallel_coordinates(lines, axes, _IN_DEVIATIONS, "cluster")
        yield Figure(
            "How they differ", "Each one's mean, in the features that part them most.", chart
        )
    if candidates := details["candidates"]:
        name, caption = _CRITERIA[details["criterion"]]
        tried = [(c["k"], c["aic"] if name == "AIC" else c["silhouette"]) for c in candidates]
        yield Figure("How many clusters", caption, charts.line(tried, "clusters", name))
    if len(clusters) > SAMPLE_ROWS:  # the findings describe fewer
        yield table(
            "Largest clusters",
            "",
            ("Cluster", "Rows", "What sets it apart"),
            [(str(each["cluster"]), each["rows"], each["description"]) for each in clusters],
        )


def _projection(details: ClusterDetails, numbers: list[int]) -> Figure:
    projection = details["projection"]
    points = [(x, y, str(n)) for n in numbers for x, y, own in projection["points"] if own == n]
    first, second = (
        f"{name} component ({share:.0%} of the variance)"
        for name, share in zip(("first", "second"), projection["explained"], strict=True)
    )
    largest = f" of the {len(numbers)} largest clusters" * (len(numbers) < len(details["clusters"]))
    caption = f"{len(points):,} rows{largest}, on their principal components."
    return Figure(
        "The clusters from above", caption, charts.grouped_scatter(points, first, second, "cluster")
    )
