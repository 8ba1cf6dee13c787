"""Finding the rows that stand for the same person, company or thing under different spellings."""

from collections.abc import Sequence
from itertools import accumulate

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from firesteel.analyses.entities import blocking, evidence, records, scoring
from firesteel.analyses.result import Result
from firesteel.engine.columns import column, require_columns, unused_name
from firesteel.engine.passes import cached
from firesteel.errors import DataError, UsageError
from firesteel.graph import Graph, components
from firesteel.graph.source import checkpoint
from firesteel.tables.keys import constant
from firesteel.tables.union import union
from firesteel.tables.values import fields_of, names_of, require_new

ENTITY = "entity"

_MOST_COLUMNS = 100
_ROW_BITS = 33  # of monotonically_increasing_id; the partition's number is above them


def dedupe(
    df: DataFrame,
    match: str | Sequence[str],
    *,
    against: DataFrame | None = None,
    one_to_one: bool = False,
    threshold: float = scoring.EVEN,
) -> Result:
    """Add the column `entity`, which rows share if their `match` columns describe the same thing.

    An entity is numbered by its first row, counting from 1. No row is dropped. With `against`, each
    row of `df` is linked to its best match there, and the result has the rows of both tables, told
    apart by `source`. With `one_to_one`, of several rows with the same best match only the closest
    is linked. A higher `threshold`, up to 1, links fewer rows.
    """
    names, linking = names_of(match), against is not None
    if one_to_one and not linking:
        raise UsageError("`one_to_one` is for linking two tables. Give `against` too.")
    _require_fit(df, against, names, threshold)
    table, in_other = (df, F.lit(False)) if against is None else _stacked(df, against)
    row = unused_name("row", table.columns)
    numbered = _numbered(table, row)
    marks = F.col(row).alias("row"), in_other.alias("against")
    texts = records.with_texts(numbered, fields_of(table, names, "match column"), *marks)

    with cached(records.with_copies_marked(texts)) as marked:
        distinct = checkpoint(records.distinct(marked))
        described = checkpoint(records.weighed(distinct.drop("copy"), distinct.count()))
        ballots = checkpoint(scoring.compared(blocking.candidates(described, linking), described))
        rates = scoring.disagreement_rates(ballots, len(names), linking)
        pairs = scoring.scored(ballots, rates)
        links = scoring.links(pairs, threshold, linking)
        graph = Graph(_across(links, distinct, one_to_one) if linking else links)
        entities = checkpoint(_entities(marked, distinct, components(graph)))

    labelled = numbered.join(entities.toDF(row, ENTITY), row, "inner")
    shown = labelled.select(ENTITY, *marks, evidence.shown(names))
    by_column = dict(zip(names, rates, strict=True))
    metrics, findings, details = evidence.gather(shown, pairs, by_column, threshold, linking)
    return Result(
        job="dedupe",
        metrics=metrics,
        data=labelled.orderBy(row).select(*map(column, table.columns), ENTITY),
        findings=findings,
        details=details,
        engine=graph.engines,
    )


def _require_fit(
    df: DataFrame, against: DataFrame | None, names: list[str], threshold: float
) -> None:
    if not 0 < len(names) <= _MOST_COLUMNS:
        raise UsageError(f"`match` names {len(names)} columns. Give from 1 to {_MOST_COLUMNS}.")
    if not 0 < threshold <= 1:
        raise UsageError(f"The threshold is {threshold}. Give a number above 0, up to 1.")
    require_columns(df, names, "match column")
    require_new(df, [ENTITY])
    if against is not None:
        require_columns(against, names, "`against` table's match column")
        require_new(against, [ENTITY])


def _stacked(df: DataFrame, against: DataFrame) -> tuple[DataFrame, Column]:
    """The rows of both tables, and what tells those of the second."""
    source = unused_name("source", [*df.columns, *against.columns])
    parts = df.withColumn(source, F.lit("input")), against.withColumn(source, F.lit("against"))
    return union(*parts, missing="null", mixed="text"), F.col(source) == "against"


def _numbered(table: DataFrame, row: str) -> DataFrame:
    """The table, computed once and for all, with its rows numbered from 1."""
    pinned = checkpoint(table.withColumn(row, F.monotonically_increasing_id()))
    partition = F.shiftright(row, _ROW_BITS)
    sizes = {one[0]: one[1] for one in pinned.groupBy(partition).count().collect()}
    if not sizes:
        raise DataError("There are no rows to match. Check the input and its filters.")
    starts = [*accumulate((sizes.get(at, 0) for at in range(max(sizes))), initial=1)]
    start = constant(starts, "array<bigint>")[partition.cast("int")]
    return pinned.withColumn(row, start + F.col(row) % (1 << _ROW_BITS))


def _across(links: DataFrame, distinct: DataFrame, one_to_one: bool) -> DataFrame:
    """Equal rows of two tables are linked whatever their score, as they are within one."""
    full = distinct.where(~records.mostly_blank())
    one, other = (full.where(side).select("texts", "id") for side in ("NOT against", "against"))
    equal = one.toDF("texts", "src").join(other.toDF("texts", "dst"), "texts", "inner")
    edges = links.join(equal, "src", "anti").select("src", "dst", "net")
    edges = edges.union(equal.select("src", "dst", F.lit(float("inf"))))
    closest = F.expr("max_by(src, struct(net, -src))").alias("src")
    return edges.groupBy("dst").agg(closest) if one_to_one else edges


def _entities(marked: DataFrame, distinct: DataFrame, found: DataFrame) -> DataFrame:
    """`(row, entity)`, from each row's record and each linked record's component."""
    by_copy = distinct.join(found, "id", "left").selectExpr("copy", "nvl(component, id) AS entity")
    return marked.join(by_copy, "copy", "inner").select("row", "entity")
