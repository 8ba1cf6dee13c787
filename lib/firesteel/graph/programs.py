"""Users' own vertex programs."""

import logging
from itertools import islice

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql.types import BooleanType, NumericType

from firesteel.engine.columns import column, require_columns
from firesteel.errors import UsageError
from firesteel.graph.lookups import rows_of
from firesteel.graph.native import NativeGraph
from firesteel.graph.neighbourhoods import Shards, all_edges, rounds
from firesteel.graph.options import require_table, require_whole
from firesteel.graph.outcome import Convergence, noted
from firesteel.graph.prepared import GraphLike, as_graph
from firesteel.graph.shipping import shippable
from firesteel.kernels.graphs.programs import VertexProgram, step

log = logging.getLogger(__name__)


def run_program(
    graph: GraphLike,
    program: VertexProgram,
    start: DataFrame | None = None,
    *,
    default: float = 0.0,
    weight: str | None = None,
    max_iter: int = 1000,
) -> DataFrame:
    """`id` and the values that `program` leaves at each vertex, as doubles.

    `start` has `id` and a column for each value. Where it has no row or a null, the value starts
    as `default`. Without it there is one value, called `value`.

    Every vertex runs in the first round, and afterwards only if a neighbour woke it. One that no
    edge reaches keeps its value. `convergence(result)` says whether all had settled by `max_iter`.
    """
    if not isinstance(program, VertexProgram):
        raise UsageError(f"program takes a VertexProgram, not a {type(program).__name__}.")
    require_whole("max_iter", max_iter)
    program = shippable(program)
    names = ["value"] if start is None else _value_columns(start)

    def run(native: NativeGraph) -> DataFrame:
        values = _starting_values(native, start, names, default)
        flat = values[:, 0] if len(names) == 1 else values
        final, outcome = all_edges(native).solve(iterate, program, flat, max_iter)
        warn_if_unsettled("The program", outcome)
        columns = {f"v{at}": each for at, each in enumerate(final.reshape(values.shape).T)}
        return noted(native.frame(**columns).toDF("id", *names), outcome)

    return as_graph(graph, weight).run_natively("run_program", run)


def iterate(
    graph: Shards, program: VertexProgram, start: np.ndarray, max_iter: int | None
) -> tuple[np.ndarray, Convergence]:
    values, done, awake = start.copy(), 0, 0
    for update in islice(rounds(graph, step, values, np.arange(graph.size), program), max_iter):
        values[update.vertices] = update.values  # the last round's too
        done, awake = done + 1, len(update.woken)
    return values, Convergence(not awake, done, float(awake))


def warn_if_unsettled(what: str, outcome: Convergence) -> None:
    if not outcome.converged:
        message = "%s still had %d vertices awake after %d rounds. Raise max_iter."
        log.warning(message, what, outcome.change, outcome.rounds)


def _value_columns(start: DataFrame) -> list[str]:
    require_table("start", start)
    require_columns(start, ["id"], "vertex column")
    fields = [field for field in start.schema if field.name != "id"]
    if not fields:
        raise UsageError("start has only an id column. Add a column for each value.")
    for field in fields:
        if not isinstance(field.dataType, NumericType | BooleanType):
            raise UsageError(
                f"The column {field.name!r} of start is {field.dataType.simpleString()}. "
                "Cast it to a number, or drop it."
            )
    return [field.name for field in fields]


def _starting_values(
    graph: NativeGraph, start: DataFrame | None, names: list[str], default: float
) -> np.ndarray:
    graph.require_values(len(names))
    values = np.full((graph.size, len(names)), default, float)
    if start is not None:
        given = [column(name).cast("double").alias(f"v{at}") for at, name in enumerate(names)]
        rows = rows_of(graph, start, given)
        for at in range(len(names)):
            values[rows["number"].to_numpy(), at] = rows[f"v{at}"].fill_null(default).to_numpy()
    return values
