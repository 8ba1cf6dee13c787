"""PageRank by power iteration."""

import logging
import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.errors import UsageError
from firesteel.graph.native import Mailbox, NativeGraph
from firesteel.graph.options import require_not_negative, require_whole
from firesteel.graph.outcome import Convergence, noted
from firesteel.graph.prepared import Engine, GraphLike, as_graph
from firesteel.graph.restarts import Favoured, shares_by_id, shares_by_number
from firesteel.graph.source import checkpoint
from firesteel.graph.stock import StockGraph, refusal
from firesteel.kernels.graphs import messages

if TYPE_CHECKING:
    from graphframes import GraphFrame

log = logging.getLogger(__name__)

# GraphX never cuts its lineage, and a stack overflow in a local session ends the JVM.
_MOST_GRAPHFRAMES_ROUNDS = 150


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
    # GraphFrames' own `tol` is per vertex and has no limit on rounds, so run rounds that suffice.
    rounds = min(walk.max_iter, _rounds_that_suffice(walk))
    _refuse_what_graphframes_lacks(graph, favoured, rounds)
    start = next(iter(shares_by_number(graph, favoured)), None)
    if graph.vertices.isEmpty():
        return graph.frame(graph.vertices.withColumn("pagerank", F.lit(0.0))), _NOTHING_TO_RANK
    walked = graph.with_edges(graph.edges_for(walk.directed))
    ranked = walked.pageRank(1.0 - walk.damping, sourceId=start, maxIter=int(rounds))
    scores = checkpoint(ranked.vertices)
    ranked.unpersist()
    [(total, size)] = scores.agg(F.sum("pagerank"), F.count("*")).collect()
    ranks = scores.select("id", (F.col("pagerank") / total).alias("pagerank"))
    restart = F.lit(1 / size) if start is None else (F.col("id") == start).cast("double")
    change = _next_change(walked, ranks.withColumn("restart", restart), walk.damping)
    return graph.frame(ranks), Convergence(change <= walk.tol, int(rounds), change)


def _rounds_that_suffice(walk: _Walk) -> float:
    """Each round shrinks the change by `damping`: from 2, or 4 once the ranks are rescaled."""
    if not walk.tol:
        return math.inf
    if not walk.damping or walk.tol >= 4:
        return 1
    return math.floor(math.log(walk.tol / 4, walk.damping)) + 1


def _next_change(graph: "GraphFrame", ranks: DataFrame, damping: float) -> float:
    """How far one more round would move `ranks`, which GraphFrames does not say."""
    senders = ranks.join(graph.outDegrees, "id", "inner")
    [[following]] = senders.agg(F.coalesce(F.sum("pagerank") * damping, F.lit(0.0))).collect()
    sent = senders.select(F.col("id").alias("src"), F.expr("pagerank / outDegree").alias("sent"))
    arrived = graph.edges.join(sent, "src", "inner").groupBy(F.col("dst").alias("id"))
    both = ranks.join(arrived.agg(F.sum("sent").alias("arrived")), "id", "left")
    updated = damping * F.coalesce("arrived", F.lit(0.0)) + (1 - following) * F.col("restart")
    [[change]] = both.agg(F.sum(F.abs(updated - F.col("pagerank")))).collect()
    return change


def _refuse_what_graphframes_lacks(
    graph: StockGraph, favoured: dict[Any, float], rounds: float
) -> None:
    if graph.source.weighted:
        lack = "cannot use weight. Leave that out"
    elif len(favoured) > 1:
        lack = "cannot personalize on several vertices. Name just one"
    elif rounds > _MOST_GRAPHFRAMES_ROUNDS:
        lack = f"is not safe beyond {_MOST_GRAPHFRAMES_ROUNDS} rounds. Lower max_iter to that"
    else:
        return
    raise refusal(f"PageRank {lack}")
