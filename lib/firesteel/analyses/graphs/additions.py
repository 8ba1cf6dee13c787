"""The sections that a user asks for."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel import graph as algorithms
from firesteel.analyses.graphs.section import Section, band, group_sizes, highest
from firesteel.graph import Graph
from firesteel.graph.prepared import Engine

_MOST_POINTS = 100


def strong_components(graph: Graph, engine: Engine) -> Section:
    labelled = algorithms.strong_components(graph, engine=engine)
    sizes = group_sizes(labelled, "component")
    count, largest = sum(sizes.values()), max(sizes)
    return Section(
        labelled.toDF("id", "strong_component"),
        {"strong_components": count, "largest_strong_component": largest},
        findings=[f"Strong components: {count:,}. In the largest, {largest:,} reach each other."],
    )


def cores(graph: Graph, engine: Engine) -> Section:
    found = algorithms.k_cores(graph, engine=engine)
    core, size = max(found.groupBy("core").count().collect())
    finding = f"The innermost core has {size:,} vertices, each linked to {core:,} or more of them."
    return Section(found, {"max_core": core}, findings=[finding])


def communities(graph: Graph, resolution: float, seed: int) -> Section:
    found = algorithms.louvain(graph, resolution=resolution, seed=seed)
    return _judged(graph, found, "Louvain", prefix="", resolution=resolution)


def label_propagation(graph: Graph, engine: Engine) -> Section:
    found = algorithms.label_propagation(graph, engine=engine)
    if graph.engines["label_propagation"] != "native":  # GraphFrames has no modularity
        count = found.select("community").distinct().count()
        return Section(found.toDF("id", "propagated_community"), {"propagated_communities": count})
    return _judged(graph, found, "Label propagation", prefix="propagated_", resolution=1.0)


def _judged(graph: Graph, found: DataFrame, method: str, prefix: str, resolution: float) -> Section:
    profile = algorithms.community_profile(graph, found, resolution=resolution)
    by_size = profile.groupBy("size").agg(F.count("*"), F.sum("modularity"), F.min("conductance"))
    sizes, counts, shares, least = zip(*by_size.collect(), strict=True)
    count, modularity = sum(counts), sum(shares)
    best: dict[tuple[int, int], float] = {}
    for sized, conductance in zip(map(band, sizes), least, strict=True):
        if conductance:  # a whole component is trivially distinct
            best[sized] = min(conductance, best.get(sized, conductance))
    details = {
        "largest": highest(profile, "community", "size", "conductance"),
        "profile": [(*sized, conductance) for sized, conductance in sorted(best.items())],
    }
    return Section(
        found.toDF("id", f"{prefix}community"),
        {f"{prefix}communities": count, f"{prefix}modularity": modularity},
        {f"{prefix}communities": details},
        [f"{method} finds {count:,} communities, with a modularity of {modularity:.3f}."],
    )


def betweenness(graph: Graph, **options: Any) -> Section:
    found = algorithms.betweenness(graph, **options)
    top = [(row["id"], row["betweenness"]) for row in highest(found, "id", "betweenness")]
    bridges = [(vertex, paths) for vertex, paths in top if paths]
    findings = [f"Vertex {vertex} lies on the most shortest paths." for vertex, _ in bridges[:1]]
    return Section(found, details={"bridges": bridges}, findings=findings)


def diameter(graph: Graph, **options: Any) -> Section:
    found = algorithms.effective_diameter(graph, **options)
    total = sum(found.pairs)
    within = [(hops, pairs / total) for hops, pairs in enumerate(accumulate(found.pairs), 1)]
    return Section(
        metrics={"effective_diameter": found.effective, "mean_hops": found.mean},
        details={"pairs_by_hops": within[:: -(-len(within) // _MOST_POINTS)]},
        findings=[
            f"Nine in ten connected pairs are within {found.effective:,.1f} hops, judging by the "
            f"paths from {found.sources:,} vertices."
        ],
    )


def paths(graph: Graph, sources: Sequence[Any], directed: bool, engine: Engine) -> Section:
    found = algorithms.hops(graph, sources, directed=directed, engine=engine)
    [(reached, furthest)] = found.agg(F.count("hops"), F.max("hops")).collect()
    if graph.weight is not None:
        distances = algorithms.shortest_paths(graph, sources, directed=directed, engine=engine)
        found = found.join(distances, "id", "inner")
    finding = f"The sources reach {reached:,} vertices, the furthest in {furthest:,} hops."
    return Section(found, {"reached": reached}, findings=[finding])


def labels(graph: Graph, known: DataFrame, label: str) -> Section:
    found = algorithms.predict_labels(graph, known, label)
    given, guessed = F.count_if("known"), F.count_if(F.expr("label IS NOT NULL AND NOT known"))
    [(predicted, left)] = found.agg(guessed, F.count_if(F.isnull("label"))).collect()
    each = found.where("label IS NOT NULL").groupBy("label")
    counts = each.agg(given.alias("known"), guessed.alias("predicted"))
    findings = [f"Vertices whose {label} was predicted from their neighbours': {predicted:,}."]
    if left:
        findings.append(f"Vertices with no path to a known {label}, and so with none: {left:,}.")
    return Section(
        found,
        {"predicted_labels": predicted},
        {"labels": highest(counts, "label", "predicted", "known")},
        findings,
    )
