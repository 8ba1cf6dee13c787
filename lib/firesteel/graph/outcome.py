"""How an iteration ended, noted on its result."""

from typing import NamedTuple

from pyspark.sql import DataFrame

from firesteel.engine.columns import column
from firesteel.errors import UsageError


class Convergence(NamedTuple):
    converged: bool
    rounds: int
    change: float
    """For PageRank, by how much one round moves the ranks in all. Else the vertices still awake."""


def noted(result: DataFrame, outcome: Convergence) -> DataFrame:
    """`result`, with `outcome` in the metadata of the column after `id`."""
    ids, name, *others = result.columns
    marked = column(name).alias(name, metadata=outcome._asdict())
    return result.select(ids, marked, *map(column, others))


def convergence(result: DataFrame) -> Convergence:
    """How the rounds behind a result of `pagerank`, `predict_labels` or `run_program` ended."""
    for field in result.schema:
        if field.metadata.keys() >= set(Convergence._fields):
            return Convergence(*(field.metadata[name] for name in Convergence._fields))
    raise UsageError(
        "convergence needs the pagerank column as fs.graph.pagerank returned it, or a result of "
        "predict_labels or run_program."
    )
