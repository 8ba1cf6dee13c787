"""PageRank by power iteration."""

import logging
import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.errors import DataError, UsageError
from firesteel.graph.native import Mailbox, NativeGraph
from firesteel.graph.options import require_not_negative, require_whole
from firesteel.graph.outcome import Convergence, noted
from firesteel.graph.prepared import Engine, GraphLike, as_graph
from firesteel.graph.restarts import Favoured, shares_by_id, shares_by_number
from firesteel.graph.source import checkpoint, release
from firesteel.graph.stock import StockGraph
from firesteel.kernels.graphs import messages

log = logging.getLogger(__name__)

_NOTHING_TO_RANK = Convergence(converged=True, rounds=0, change=0.0)


@dataclass(frozen=True)
class _Walk:
    damping: float
    max_iter: int
    tol: float
    directed: bool

    def __post_init__(self) -> None:
        if not 0 <= self.damping < 1:
            raise UsageError(f"damping must be at least 0 and below 1, not {self.damping!r}.")
        require_whole("max_iter", self.max_iter)
        require_not_negative("tol", self.tol)


def pagerank(
    graph: GraphLike,
    *,
    weight: str | None = None,
    damping: float = 0.85,
    personalize: Favoured | None = None,
    max_iter: int = 200,
    tol: float = 1e-8,
    directed: bool = True,
    engine: Engine = "auto",
) -> DataFrame:
    """`(id, pagerank)`: the share of its time that a random walk spends at each vertex.

    With probability `damping` the walk follows an edge, in proportion to the `weight` column.
    Otherwise, or where no edge leads on, it restarts: anywhere, or at one of the ids in
    `personalize`, which may map them to weights. Unless `directed`, it follows edges either way.

    Stops when a round moves the ranks by at most `tol` in total, or after `max_iter` rounds.
    `convergence(result)` says which.
    """
    walk, favoured = _Walk(damping, max_iter, tol, directed), shares_by_id(personalize)
    ranks, outcome = as_graph(graph, weight).run(
        "pagerank",
        engine,
        lambda native: _native(native, walk, favoured),
        lambda stock: _graphframes(stock, walk, favoured),
    )
    if tol and not outcome.converged:
        log.warning(
            "PageRank still moved by %.1e after %d rounds, and tol is %g. Raise max_iter.",
            outcome.change,
            outcome.rounds,
            tol,
        )
    return noted(ranks, outcome)


def _power_iteration(
    edges: Mailbox, walk: _Walk, favoured: dict[int, float]
) -> tuple[np.ndarray, Convergence]:
    restart = np.full(edges.size, 0 if favoured else 1 / edges.size, float)
    restart[list(favoured)] = list(favoured.values())
    gather = edges.gather if walk.directed else partial(edges.gather, messages.both_ways)
    leaving = gather(messages.out_weights)
    if np.any(np.isinf(leaving) | ((leaving > 0) & (leaving < np.finfo(float).tiny))):
        raise DataError(
            "The weights of a vertex's edges sum to under 1e-307 or over 1e308, which is beyond "
            "the range of PageRank's arithmetic. Rescale or round them."
        )
    share = np.divide(walk.damping, leaving, out=np.zeros(edges.size), where=leaving > 0)

    ranks, rounds, change = restart, 0, math.inf
    while rounds < walk.max_iter and change > walk.tol:
        previous, ranks = ranks, gather(messages.spread, ranks * share)
        ranks += (1 - ranks.sum()) * restart  # all that followed no edge, the sinks' rank included
        rounds, change = rounds + 1, float(np.abs(ranks - previous).sum())
    return ranks, Convergence(change <= walk.tol, rounds, change)


def _native(
    graph: NativeGraph, walk: _Walk, favoured: dict[Any, float]
) -> tuple[DataFrame, Convergence]:
    by_number = shares_by_number(graph, favoured)
    if not graph.size:
        return graph.frame(pagerank=np.zeros(0)), _NOTHING_TO_RANK
    ranks, outcome = graph.iterate(_power_iteration, walk, by_number)
    return graph.frame(pagerank=ranks), outcome


def _graphframes(
    graph: StockGraph, walk: _Walk, favoured: dict[Any, float]
) -> tuple[DataFrame, Convergence]:
    """The same rounds as joins. GraphFrames' own would give another answer, or none.

    It ignores weights, restarts at one vertex at most, returns the sinks' rank only at the end,
    and overflows the JVM's stack after some 300 rounds.
    """
    by_number = shares_by_number(graph, favoured)
    if graph.vertices.isEmpty():
        return graph.frame(graph.vertices.withColumn("pagerank", F.lit(0.0))), _NOTHING_TO_RANK
    edges = graph.edges_for(walk.directed)
    if not graph.source.weighted:
        edges = edges.withColumn("weight", F.lit(1.0))

    state = checkpoint(_first_state(graph.vertices, edges, by_number))
    (_, following), rounds, change = _totals(state), 0, math.inf
    while rounds < walk.max_iter and change > walk.tol:
        previous, state = state, checkpoint(_next_state(state, edges, walk.damping, following))
        release(previous)
        rounds, (change, following) = rounds + 1, _totals(state)
    ranks = graph.frame(state.select("id", "pagerank"))
    release(state)
    return ranks, Convergence(change <= walk.tol, rounds, change)


def _first_state(vertices: DataFrame, edges: DataFrame, favoured: dict[int, float]) -> DataFrame:
    """`leaving` is the weight of a vertex's edges out, and null for a sink."""
    if favoured:
        shares = vertices.sparkSession.createDataFrame(favoured.items(), "id long, restart double")
        restarts = vertices.join(F.broadcast(shares), "id", "left").fillna({"restart": 0.0})
    else:
        restarts = vertices.withColumn("restart", F.lit(1 / vertices.count()))
    leaving = edges.where("weight > 0").groupBy(F.col("src").alias("id"))
    state = restarts.join(leaving.agg(F.sum("weight").alias("leaving")), "id", "left")
    return state.selectExpr("*", "restart AS pagerank", "restart AS previous")


def _next_state(state: DataFrame, edges: DataFrame, damping: float, following: float) -> DataFrame:
    senders = edges.join(state.selectExpr("id AS src", "pagerank", "leaving"), "src", "inner")
    sent = senders.selectExpr("dst AS id", "pagerank * (weight / leaving) AS sent")
    # A second join would square Spark's estimate of the size each round, until planning stalls.
    both = state.unionByName(sent, allowMissingColumns=True)
    arrived = F.coalesce(F.sum("sent"), F.lit(0.0))
    return both.groupBy("id").agg(
        F.sum("restart").alias("restart"),
        F.sum("leaving").alias("leaving"),
        (damping * arrived + (1 - damping * following) * F.sum("restart")).alias("pagerank"),
        F.sum("pagerank").alias("previous"),
    )


def _totals(state: DataFrame) -> tuple[float, float]:
    """How far the last round moved the ranks, and the rank that is not in a sink."""
    [(change, following)] = state.selectExpr(
        "sum(abs(pagerank - previous))", "sum(if(leaving IS NULL, 0D, pagerank))"
    ).collect()
    return change, following
