"""The charts and tables of `graph`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.graph import GraphDetails
from firesteel.report import charts
from firesteel.report.exhibits import (
    MOST_BARS,
    SAMPLE_ROWS,
    Exhibit,
    Figure,
    table,
)
from firesteel.report.summary import JobSummary

LEADING = ("vertices", "edges", "components", "triangles", "mean_clustering")


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(GraphDetails, summary["details"])
    top = [(vertex["id"], vertex["pagerank"]) for vertex in details["top_vertices"][:MOST_BARS]]
    caption = "The share of its time that a random walk spends at each."
    yield Figure("Top vertices", caption, charts.bars(top, "PageRank"))
    degrees = [(d["low"], d["vertices"] / (d["high"] - d["low"] + 1)) for d in details["degrees"]]
    caption = "A power law would be a straight line."
    yield Figure(
        "Degree distribution", caption, charts.log_log(degrees, "degree", "vertices per degree")
    )
    yield table(
        "Largest components",
        "Each is named after its smallest id.",
        ("Component", "Vertices"),
        [(c["component"], c["vertices"]) for c in details["components"][:SAMPLE_ROWS]],
    )
