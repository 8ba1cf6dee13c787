"""PageRank, components and triangles, against GraphFrames."""

import math
from functools import partial

import numpy as np
from graphframes import GraphFrame
from pyspark import StorageLevel
from pyspark.sql import functions as F

import firesteel as fs
from benchmarks.generate import PARTITIONS, cached, computed, generated
from benchmarks.workload import Quality, Workload

ROUNDS = 20
EDGES_PER_SLOT = 16  # R-MAT's usual density; about two thirds of the slots become vertices


def rmat(spark, scale, edges):
    """Graph500's skewed generator, with repeats and self-loops, and ids that hide the skew."""
    levels = max(4, round(math.log2(edges * scale / EDGES_PER_SLOT)))

    def draw(random, count):
        quadrant = np.searchsorted([0.57, 0.76, 0.95], random.random((levels, count)))
        bits = 1 << np.arange(levels)
        ends = {"src": bits @ (quadrant >> 1), "dst": bits @ (quadrant & 1)}
        return {name: end * 2654435761 % 2**40 for name, end in ends.items()}

    return generated(spark, edges * scale, draw, "src long, dst long")


def text_ids(spark, scale):
    named = (F.concat(F.lit("user-"), F.hex(end)).alias(end) for end in ("src", "dst"))
    return rmat(spark, scale, 2e6).select(*named)


def formula(spark, scale, edges, src, dst):
    """Edge number `id` joins the vertices `src` and `dst`, whose ids are then scrambled."""
    ends = (F.xxhash64(F.expr(f"bigint({end})")) for end in (src, dst))
    return (
        spark.range(0, max(1, int(edges * scale)), 1, PARTITIONS).select(*ends).toDF("src", "dst")
    )


def graphframe(edges):
    """Finding the vertices is timed on both sides, and done once."""
    vertices = edges.select(F.explode(F.array("src", "dst")).alias("id")).distinct()
    return GraphFrame(vertices.localCheckpoint(), edges)


def stock_pagerank(edges):
    return computed(graphframe(edges).pageRank(resetProbability=0.15, maxIter=ROUNDS).vertices)


def stock_components(edges, **settings):
    return computed(graphframe(edges).connectedComponents(**settings))


def stock_triangles(edges):
    counted = graphframe(edges).triangleCount(StorageLevel.MEMORY_AND_DISK)
    return computed(counted).withColumnRenamed("count", "triangles")


def distance_from_converged(edges, ranks):
    converged = fs.graph.pagerank(edges, tol=1e-10).toDF("id", "converged")
    [[total]] = ranks.agg(F.sum("pagerank")).collect()
    gap = F.abs(F.col("pagerank") / total - F.col("converged"))
    return ranks.join(converged, "id", "inner").agg(F.sum(gap)).first()[0]


def partition_checksum(_, components):
    """Depends on which vertices are together, and not on what their component is called."""
    members = components.groupBy("component").agg(F.bit_xor(F.xxhash64("id")).alias("members"))
    return members.agg(F.bit_xor(F.hash("members"))).first()[0]


def triangle_total(_, counted):
    return counted.agg(F.sum("triangles")).first()[0] / 3


def equal(ours, stock):
    return ours == stock


def pagerank(name, description, data, tol=0, **options):
    """With `tol`, our side runs until it converges, for a graph on which stock's rounds do."""
    rounds = {"tol": tol} if tol else {"tol": 0, "max_iter": ROUNDS}
    return Workload(
        name,
        f"PageRank, converged, {description}"
        if tol
        else f"PageRank, {ROUNDS} rounds, {description}",
        lambda spark, scale: cached(data(spark, scale)),
        {
            "firesteel": lambda edges: computed(
                fs.graph.pagerank(edges, engine="native", **rounds)
            ),
            "stock": stock_pagerank,
        },
        Quality(
            "distance from converged ranks",
            distance_from_converged,
            lambda ours, stock: ours <= stock + 1e-6,
        ),
        **options,
    )


def components(name, description, data, tuned=None, **options):
    sides = {
        "firesteel": lambda edges: computed(fs.graph.components(edges, engine="native")),
        "stock": stock_components,
    }
    return Workload(
        name,
        f"components, {description}",
        lambda spark, scale: cached(data(spark, scale)),
        sides | ({"tuned": partial(stock_components, **tuned)} if tuned else {}),
        Quality("checksum of the partition", partition_checksum, equal),
        **options,
    )


def ranks_and_components(edges):
    with fs.graph.Graph(edges) as graph:
        computed(fs.graph.pagerank(graph, max_iter=ROUNDS, tol=0, engine="native"))
        return computed(fs.graph.components(graph, engine="native"))


def triangles(name, description, data, stock=True, **options):
    sides = {"firesteel": lambda edges: computed(fs.graph.triangles(edges, engine="native"))}
    return Workload(
        name,
        f"triangles, {description}",
        lambda spark, scale: cached(data(spark, scale)),
        sides | ({"stock": stock_triangles} if stock else {}),
        Quality("triangles", triangle_total, equal),
        **options,
    )


LARGE = "8M R-MAT edges", partial(rmat, edges=8e6)
SMALL = "1M R-MAT edges", partial(rmat, edges=1e6)
TEXT = "2M R-MAT edges with text ids", text_ids
CHAIN = "a chain of 100k edges", partial(formula, edges=1e5, src="id", dst="id + 1")
STAR = "a star with 1M leaves", partial(formula, edges=1e6, src="id + 1", dst="0")
RINGS = (
    "250k rings of 4 vertices",
    partial(formula, edges=1e6, src="id", dst="id - id % 4 + (id + 1) % 4"),
)

WORKLOADS = [
    pagerank("pagerank", *LARGE, targets={"stock": 15}, headline=True),
    components(
        "components",
        *LARGE,
        tuned={"algorithm": "graphx"},
        targets={"stock": 12, "tuned": 9},
        headline=True,
    ),
    triangles("triangles", *SMALL, targets={"stock": 100}, headline=True),
    triangles("triangles-large", *LARGE, stock=False),
    Workload(
        "graph-100m",
        f"PageRank, {ROUNDS} rounds, and components, 100M R-MAT edges",
        lambda spark, scale: cached(rmat(spark, scale, 1e8)),
        {"firesteel": ranks_and_components},
        Quality("vertices", lambda _, labelled: labelled.count(), equal),
    ),
    pagerank("pagerank-text", *TEXT, targets={"stock": 6}),
    pagerank("pagerank-star", *STAR, tol=1e-6, targets={"stock": 6}),
    components(
        "components-chain",
        *CHAIN,
        tuned={"algorithm": "randomized_contraction"},
        targets={"stock": 6, "tuned": 6},
    ),
    components(
        "components-rings", *RINGS, tuned={"algorithm": "graphx"}, targets={"stock": 6, "tuned": 6}
    ),
]
