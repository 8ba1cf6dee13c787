"""The charts and tables of `graph`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.graph import Band, Communities, GraphDetails
from firesteel.report import charts
from firesteel.report.exhibits import MOST_BARS, SAMPLE_ROWS, Exhibit, Figure, table
from firesteel.report.summary import JobSummary

LEADING = ("vertices", "edges", "components", "triangles", "mean_clustering", "modularity")
_FEWEST_FOR_A_CHART = 3


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(GraphDetails, summary["details"])
    top = [(vertex["id"], vertex["pagerank"]) for vertex in details["top_vertices"][:MOST_BARS]]
    caption = "The share of its time that a random walk spends at each."
    yield Figure("Top vertices", caption, charts.bars(top, "PageRank"))
    yield _degrees(details)
    yield from _components(details)
    if louvain := details.get("communities"):
        yield from _communities(louvain, "Louvain")
    if propagated := details.get("propagated_communities"):
        yield from _communities(propagated, "label propagation")
    yield from _paths(details)
    if labels := details.get("labels"):
        rows = [(each["label"], each["known"], each["predicted"]) for each in labels[:SAMPLE_ROWS]]
        yield table("Labels", "Those predicted most often.", ("Label", "Known", "Predicted"), rows)


def _per_unit(band: Band, count: int) -> tuple[float, float]:
    """A band as a point at its middle, with a height that does not depend on its width."""
    return (band["low"] * band["high"]) ** 0.5, count / (band["high"] - band["low"] + 1)


def _degrees(details: GraphDetails) -> Figure:
    points = [_per_unit(band, band["vertices"]) for band in details["degrees"]]
    caption, line = "A power law would be a straight line.", []
    if law := details.get("power_law"):
        caption = (
            f"The line is the best power law for the {law['tail']:,} vertices of degree "
            f"{law['x_min']:,.0f} or more: exponent {law['alpha']:.2f} ± "
            f"{law['standard_error']:.2f}. Trust it only where the dots follow it."
        )
        line = law["line"]
    chart = charts.log_log(points, "degree", "vertices per degree", fit=line)
    return Figure("Degree distribution", caption, chart)


def _components(details: GraphDetails) -> Iterator[Exhibit]:
    yield table(
        "Largest components",
        "Each is named after its smallest id.",
        ("Component", "Vertices"),
        [(each["component"], each["vertices"]) for each in details["components"][:SAMPLE_ROWS]],
    )
    if len(sizes := details.get("component_sizes", [])) >= _FEWEST_FOR_A_CHART:
        points = [(_per_unit(band, 1)[0], band["components"]) for band in sizes]
        caption = "From 16 vertices, each dot stands for a range of sizes."
        yield Figure("Component sizes", caption, charts.log_log(points, "vertices", "components"))


def _communities(found: Communities, method: str) -> Iterator[Exhibit]:
    largest = found["largest"][:SAMPLE_ROWS]
    yield table(
        f"Largest communities, by {method}",
        "Conductance is the share of a community's edges that lead out of it.",
        ("Community", "Vertices", "Conductance"),
        [(each["community"], each["size"], each["conductance"]) for each in largest],
    )
    if bins := [(low, high + 1, conductance) for low, high, conductance in found["profile"]]:
        yield Figure(
            f"Community profile, by {method}",
            "The most distinct community of each size, apart from whole components.",
            charts.histogram(bins, "vertices", "least conductance", scale="log"),
        )


def _paths(details: GraphDetails) -> Iterator[Exhibit]:
    if bridges := details.get("bridges"):
        caption = "How many pairs have their shortest path through each, estimated from a sample."
        yield Figure("Bridges", caption, charts.bars(bridges[:MOST_BARS], "betweenness"))
    if within := details.get("pairs_by_hops"):
        caption = "Of the pairs that a path joins, the share within so many hops."
        yield Figure("Distances", caption, charts.line(within, "hops", "share of pairs"))
