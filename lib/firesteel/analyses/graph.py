"""A graph's shape: who matters, what hangs together, and how tightly."""

from collections.abc import Iterator
from functools import reduce
from typing import cast

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel import graph as algorithms
from firesteel.analyses.details.graph import ComponentSize, DegreeBand, GraphDetails, TopVertex
from firesteel.analyses.result import Result
from firesteel.errors import DataError, UsageError
from firesteel.graph.prepared import Engine

_SHOWN = 20
_EXACT_DEGREES = 16
_BANDS_PER_DOUBLING = 4

_RULES = {
    "null_ends": "Rows that lack an end, and so are not edges",
    "repeated_edges": "Repeated edges, which count each time in PageRank and degrees",
    "self_loops": "Self-loops, which count in PageRank and degrees but close no triangle",
    "isolated_vertices": "Vertices without an edge, each a component of its own",
}


def analyse_graph(
    edges: DataFrame,
    src: str | None = None,
    dst: str | None = None,
    weight: str | None = None,
    engine: Engine = "auto",
) -> Result:
    """PageRank, component, triangles, clustering and degrees for every vertex.

    `src` and `dst` default to the first columns that have no other role. The result's `details`
    is a `GraphDetails`.
    """
    src, dst = _ends(edges, src, dst, weight)
    with algorithms.Graph(edges, src, dst, weight=weight) as graph:
        counts = algorithms.counts(graph, engine=engine)
        if not counts.edges:
            raise DataError(f"The graph has no edges: no row has both {src!r} and {dst!r}.")
        ranks = algorithms.pagerank(graph, engine=engine)
        others = (algorithms.components, algorithms.triangles, algorithms.degrees)
        tables = [ranks, *(algorithm(graph, engine=engine) for algorithm in others)]
    vertices = reduce(lambda left, right: left.join(right, "id", "inner"), tables).cache()
    try:
        metrics = _metrics(vertices, counts)
        details = _details(vertices, counts, algorithms.convergence(ranks))
    finally:
        vertices.unpersist()
    return Result(
        job="graph",
        metrics=metrics | {"largest_component": details["components"][0]["vertices"]},
        data=vertices,
        findings=[*_findings(metrics, details), *_unused_weights(edges, [src, dst], weight)],
        details=details,
        engine={name: ran for name, ran in graph.engines.items() if name != "counts"},
    )


def _ends(edges: DataFrame, src: str | None, dst: str | None, weight: str | None) -> list[str]:
    spare = [name for name in edges.columns if name not in (src, dst, weight)]
    if len(spare) < [src, dst].count(None):
        raise UsageError(
            "A graph needs a column for each end of its edges, but the data has only "
            f"{', '.join(map(repr, edges.columns))}. Check the separator, or name src and dst."
        )
    if src is not None and src == dst:
        raise UsageError(f"src and dst are both {src!r}. Name a column for each end of the edges.")
    return [spare.pop(0) if end is None else end for end in (src, dst)]


def _metrics(vertices: DataFrame, counts: algorithms.Counts) -> dict[str, float | int | None]:
    [(components, corners, clustering)] = vertices.agg(
        F.count(F.when(F.col("id") == F.col("component"), 1)),
        F.sum("triangles"),
        F.avg("clustering"),
    ).collect()
    return {
        "vertices": counts.vertices,
        "edges": counts.edges,
        "components": components,
        "triangles": corners // 3,
        "mean_clustering": clustering,
    }


def _details(
    vertices: DataFrame, counts: algorithms.Counts, outcome: algorithms.Convergence
) -> GraphDetails:
    return GraphDetails(
        counts=counts._asdict(),
        degrees=_degree_bands(vertices),
        components=_largest_components(vertices),
        top_vertices=_top_vertices(vertices),
        pagerank_rounds=outcome.rounds,
        pagerank_converged=outcome.converged,
    )


def _degree_bands(vertices: DataFrame) -> list[DegreeBand]:
    """Bands of even width on a log axis, which keep the tail of a skewed graph readable."""
    bands: dict[int, DegreeBand] = {}
    # A graph of E edges has at most 2√E different degrees.
    for degree, count in sorted(vertices.groupBy("degree").count().collect()):
        power_of_two = 1 << degree.bit_length() >> 1
        width = 1 if degree < _EXACT_DEGREES else power_of_two // _BANDS_PER_DOUBLING
        low = degree - degree % width
        band = bands.setdefault(low, DegreeBand(low=low, high=low + width - 1, vertices=0))
        band["vertices"] += count
    return list(bands.values())


def _largest_components(vertices: DataFrame) -> list[ComponentSize]:
    largest = vertices.groupBy("component").count().orderBy(F.desc("count"), "component")
    shown = largest.limit(_SHOWN).select(F.col("component").cast("string"), "count")
    return [ComponentSize(component=label, vertices=size) for label, size in shown.collect()]


def _top_vertices(vertices: DataFrame) -> list[TopVertex]:
    top = vertices.orderBy(F.desc("pagerank"), "id").limit(_SHOWN)
    shown = top.withColumn("id", F.col("id").cast("string")).select(*TopVertex.__annotations__)
    return [cast(TopVertex, row.asDict()) for row in shown.collect()]


def _findings(metrics: dict[str, float | int | None], details: GraphDetails) -> Iterator[str]:
    counts, top = details["counts"], details["top_vertices"][0]
    if not details["pagerank_converged"]:
        yield f"PageRank had not converged after {details['pagerank_rounds']} rounds."
    yield (
        f"Vertex {top['id']} has the highest PageRank, {top['pagerank']:.3g}, which is "
        f"{top['pagerank'] * counts['vertices']:,.1f} times the average."
    )
    if metrics["components"] == 1:
        yield "The graph is connected."
    else:
        largest = details["components"][0]["vertices"]
        yield (
            f"The largest of {metrics['components']:,} components holds {largest:,} of the "
            f"{counts['vertices']:,} vertices."
        )
    for rule, sentence in _RULES.items():
        if found := counts[rule]:
            yield f"{sentence}: {found:,}."


def _unused_weights(edges: DataFrame, ends: list[str], weight: str | None) -> Iterator[str]:
    for name in edges.columns:
        if weight is None and name not in ends and name.casefold() == "weight":
            yield f"Every edge counted equally. Name {name!r} as the weight for PageRank to use it."
