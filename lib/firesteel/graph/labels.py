"""Missing labels, from the neighbours' (Macskassy and Provost's relational neighbour, 2003).

A vertex holds a probability for each label. Known vertices keep theirs, and each other takes the
weighted mean of its neighbours' that have any. That settles on the chance that a random walk meets
each label first: the harmonic function of Zhu, Ghahramani and Lafferty.

Where few labels are known, a walk forgets where it began before it meets one, and the commonest is
likeliest everywhere. So each label's usual probability is taken off before they are compared.
"""

from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from firesteel.errors import DataError, UsageError
from firesteel.graph.lookups import groups_of
from firesteel.graph.native import NativeGraph
from firesteel.graph.neighbourhoods import Shards, all_edges
from firesteel.graph.options import require_table, require_whole
from firesteel.graph.outcome import Convergence, noted
from firesteel.graph.prepared import GraphLike, as_graph
from firesteel.graph.programs import iterate, warn_if_unsettled
from firesteel.kernels.graphs.programs import VertexProgram


def predict_labels(
    graph: GraphLike,
    known: DataFrame,
    label: str = "label",
    *,
    weight: str | None = None,
    tol: float = 1e-3,
    max_iter: int | None = None,
) -> DataFrame:
    """`(id, label, confidence, known)`, given `id` and `label` for some vertices in `known`.

    `confidence` is the label's probability. Both are null where no path leads to a known label.
    Direction is ignored. A vertex has settled when its probabilities move by at most `tol` in all.
    """
    require_table("known", known)
    require_whole("max_iter", 1 if max_iter is None else max_iter)
    if not 0 < tol < 1:
        raise UsageError(f"tol must be above 0 and below 1, not {tol!r}.")

    def run(native: NativeGraph) -> DataFrame:
        groups = groups_of(native, known, label)
        if not len(groups.labels):
            raise DataError(f"No vertex of the graph has a {label!r}. Check that the ids match.")
        native.require_values(len(groups.labels) + 1)
        best, confidence, outcome = all_edges(native).solve(relax, groups.of_vertex, tol, max_iter)
        warn_if_unsettled("predict_labels", outcome)
        unreached = confidence == 0
        result = native.frame(
            label=groups.labels.take(pa.array(best, mask=unreached)),
            confidence=np.ma.masked_array(confidence, unreached),
            known=groups.of_vertex >= 0,
            types={"label": groups.label_type},
        )
        return noted(result, outcome)

    return as_graph(graph, weight).run_natively("predict_labels", run)


def relax(
    graph: Shards, known: np.ndarray, tol: float, max_iter: int | None
) -> tuple[np.ndarray, np.ndarray, Convergence]:
    """Each vertex's label and its probability. `known` is -1 where there is none."""
    start = np.zeros((graph.size, known.max() + 2))  # the last column marks the known
    given = np.flatnonzero(known >= 0)
    start[given, known[given]] = start[given, -1] = 1
    program = VertexProgram(
        gather=_weighted, combine="sum", apply=_mean, scatter=partial(_moved, tol), directed=False
    )
    values, outcome = iterate(graph, program, start, max_iter)
    chances = values[:, :-1]
    best = _most_unusual(chances, known < 0)
    return best, chances[np.arange(graph.size), best], outcome


def _most_unusual(chances: np.ndarray, is_unknown: np.ndarray) -> np.ndarray:
    """The correction fades as more labels are known, which leaves the neighbours' plain vote."""
    usual = chances[is_unknown].sum(axis=0) / chances.sum()
    return np.where(chances > 0, chances - usual, -np.inf).argmax(axis=1)


def _weighted(neighbour: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return neighbour[:, :-1] * weight


def _mean(own: np.ndarray, votes: np.ndarray) -> np.ndarray:
    total = votes.sum(axis=1, keepdims=True)
    np.divide(votes, total, out=own[:, :-1], where=(total > 0) & (own[:, -1:] == 0))
    return own


def _moved(tol: float, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    return np.abs(new - old).sum(axis=1) > tol
