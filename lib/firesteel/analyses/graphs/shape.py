"""The sections that every graph gets."""

from firesteel import graph as algorithms
from firesteel.analyses.details.graph import PowerLawFit
from firesteel.analyses.graphs.section import Section, banded, group_sizes, highest
from firesteel.errors import DataError
from firesteel.graph import DegreeDistribution, Graph
from firesteel.graph.prepared import Engine

_RULES = {
    "null_ends": "Rows that lack an end, and so are not edges",
    "repeated_edges": "Repeated edges, which count each time in PageRank and degrees",
    "self_loops": "Self-loops, which count in PageRank and degrees but close no triangle",
    "isolated_vertices": "Vertices without an edge, each a component of its own",
    "unknown_vertices": "Vertices that have an edge but are not in the vertex table",
    "repeated_vertices": "Rows of the vertex table that repeat an id",
    "null_vertices": "Rows of the vertex table without an id",
}


def census(graph: Graph, directed: bool, engine: Engine) -> Section:
    counts = algorithms.counts(graph, engine=engine)._asdict()
    if not counts["edges"]:
        raise DataError(f"The graph has no edges: no row has both {graph.src!r} and {graph.dst!r}.")
    density = algorithms.density(graph, directed=directed, engine=engine)
    return Section(
        metrics={"vertices": counts["vertices"], "edges": counts["edges"], "density": density},
        details={"counts": counts},
        findings=[f"{what}: {counts[rule]:,}." for rule, what in _RULES.items() if counts[rule]],
    )


def components(graph: Graph, engine: Engine) -> Section:
    labelled = algorithms.components(graph, engine=engine)
    sizes = group_sizes(labelled, "component")
    count, vertices = sum(sizes.values()), sum(size * each for size, each in sizes.items())
    each = labelled.groupBy("component").count().toDF("component", "vertices")
    finding = (
        f"The largest of {count:,} components holds {max(sizes):,} of the {vertices:,} vertices."
    )
    return Section(
        labelled,
        {"components": count, "largest_component": max(sizes)},
        {
            "components": highest(each, "component", "vertices"),
            "component_sizes": banded(sizes, "components"),
        },
        ["The graph is connected." if count == 1 else finding],
    )


def triangles(graph: Graph, engine: Engine) -> Section:
    total, mean, transitivity = algorithms.clustering(graph, engine=engine)
    metrics = {"triangles": total, "mean_clustering": mean, "global_clustering": transitivity}
    return Section(algorithms.triangles(graph, engine=engine), metrics)


def degrees(graph: Graph, engine: Engine) -> Section:
    distribution = algorithms.degree_distribution(graph, engine=engine)
    section = Section(
        algorithms.degrees(graph, engine=engine),
        details={"degrees": banded(distribution.vertices, "vertices")},
    )
    if fit := _power_law(distribution):
        section.metrics["degree_exponent"] = fit["alpha"]
        section.details["power_law"] = fit
    return section


def _power_law(distribution: DegreeDistribution) -> PowerLawFit | None:
    if (law := distribution.power_law) is None:
        return None
    ends = law.x_min, max(distribution.vertices)
    return PowerLawFit(
        alpha=law.alpha,
        standard_error=law.standard_error,
        x_min=law.x_min,
        tail=law.tail,
        distance=law.distance,
        line=[(end, law.tail * float(law.at_least(end) - law.at_least(end + 1))) for end in ends],
    )
