"""The graph algorithms that read whole neighbourhoods, beside igraph in one process."""

import igraph
import numpy as np
from pyspark.sql import functions as F

import firesteel as fs
from benchmarks.generate import cached, computed, generated
from benchmarks.workload import Quality, Workload
from benchmarks.workloads.graphs import CHAIN, equal, rmat
from firesteel.engine.frames import to_table

EDGES_PER_VERTEX = 10
MIXING = 0.3  # the share of edges that lead anywhere


def planted(spark, scale, edges=2e6):
    """Communities of skewed sizes, with ids that hide them."""
    vertices = max(100, int(edges * scale / EDGES_PER_VERTEX))
    bounds = np.unique((np.linspace(0, 1, int(vertices**0.5)) ** 2 * vertices).astype(int))

    def draw(random, count):
        src = random.integers(0, vertices, count)
        own = np.searchsorted(bounds, src, "right")
        near, far = (
            random.integers(bounds[own - 1], bounds[own]),
            random.integers(0, vertices, count),
        )
        ends = {"src": src, "dst": np.where(random.random(count) < MIXING, far, near)}
        return {name: end * 2654435761 % 2**40 for name, end in ends.items()}

    return cached(generated(spark, edges * scale, draw, "src long, dst long"))


def collected(edges, directed):
    ends = np.column_stack([end.to_numpy() for end in to_table(edges).columns])
    ids, numbers = np.unique(ends, return_inverse=True)
    return igraph.Graph(len(ids), numbers.reshape(ends.shape), directed)


def modularity(edges, found):
    return (
        found.modularity
        if isinstance(found, igraph.Clustering)
        else fs.graph.modularity(edges, found)
    )


def our_structure(edges):
    with fs.graph.Graph(edges) as graph:
        strong, cores = fs.graph.strong_components(graph), fs.graph.k_cores(graph)
    return strong.where("id = component").count() + cores.agg(F.sum("core")).first()[0]


def igraph_structure(edges):
    graph = collected(edges, directed=True)
    return len(graph.components("strong")) + sum(graph.as_undirected().simplify().coreness())


def our_hops(edges):
    found = fs.graph.hops(edges, [edges.first().src], directed=False)
    return found.agg(F.max("hops")).first()[0]


def alone(name, description, algorithm, quality):
    return Workload(
        name,
        f"{description}, 4M R-MAT edges",
        lambda spark, scale: cached(rmat(spark, scale, 4e6)),
        {"firesteel": algorithm},
        quality,
    )


WORKLOADS = [
    Workload(
        "louvain",
        "Louvain beside igraph, 2M edges in planted communities",
        planted,
        {
            "firesteel": lambda edges: computed(fs.graph.louvain(edges)),
            "igraph": lambda edges: collected(edges, directed=False).community_multilevel(),
        },
        Quality("modularity", modularity, lambda ours, theirs: ours >= theirs - 0.002),
    ),
    Workload(
        "strong-and-cores",
        "strong components and k-cores beside igraph, 4M R-MAT edges",
        lambda spark, scale: cached(rmat(spark, scale, 4e6)),
        {"firesteel": our_structure, "igraph": igraph_structure},
        Quality("components plus the sum of the cores", lambda _, total: total, equal),
    ),
    Workload(
        "hops-chain",
        f"hops from one end, {CHAIN[0]}",
        lambda spark, scale: cached(CHAIN[1](spark, scale)),
        {"firesteel": our_hops},
        Quality("most hops", lambda _, hops: hops, equal),
    ),
    alone(
        "label-propagation",
        "label propagation, 10 rounds",
        lambda edges: computed(fs.graph.label_propagation(edges)),
        Quality(
            "communities", lambda _, found: found.select("community").distinct().count(), equal
        ),
    ),
    alone(
        "betweenness",
        "betweenness from 64 sources",
        lambda edges: computed(fs.graph.betweenness(edges)),
        Quality("the highest", lambda _, found: found.agg(F.max("betweenness")).first()[0], equal),
    ),
    alone(
        "diameter",
        "effective diameter from 256 sources",
        fs.graph.effective_diameter,
        Quality("hops", lambda _, found: found.effective, equal),
    ),
]
