"""Counting the outcomes of all the checks together."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.engine.failures import data_faults_explained
from firesteel.tables.rules.checks import Check
from firesteel.tables.rules.totals import Total

# Beyond this, Spark takes longer to compile an aggregate for each check than to group by check.
_MOST_SIDE_BY_SIDE = 100


class Tally(NamedTuple):
    check: Check
    passed: int
    failed: int
    observed: Sequence[float | None] | None  # least, greatest and mean


class Counts(NamedTuple):
    rows: int
    rejected: int
    tallies: list[Tally]
    faults: list[tuple[Total, str | None]]


def count(
    rows: DataFrame, checks: Mapping[str, Check], totals: Sequence[Total], is_rejected: str
) -> Counts:
    """`rows` has the outcome of each of `checks` in a column of its name."""
    sums = ["count(*)", f"count_if({is_rejected})", *(total.sql for total in totals)]
    few = len(checks) <= _MOST_SIDE_BY_SIDE
    beside = [_figures(name, check.number) for name, check in checks.items()] if few else []
    with data_faults_explained():
        [found] = rows.selectExpr(*sums, *beside).collect()
        figures = found[len(sums) :] if few else _by_check(rows, checks)
    tallies = [
        Tally(check, passed, known - passed, observed if check.number else None)
        for check, (known, passed, *observed) in zip(checks.values(), figures, strict=True)
    ]
    faults = [(total, total.fault(found[2 + at])) for at, total in enumerate(totals)]
    return Counts(found[0], found[1], tallies, faults)


def _figures(outcome: str, number: str | None) -> str:
    observed = f", min({number}), max({number}), avg({number})" if number else ""
    return f"struct(count({outcome}), count_if({outcome}){observed})"


def _by_check(rows: DataFrame, checks: Mapping[str, Check]) -> list[Any]:
    numbers = ", ".join(check.number or "double(null)" for check in checks.values())
    arrays = rows.selectExpr(
        f"array({', '.join(checks)}) AS outcome", f"array({numbers}) AS number"
    )
    long = arrays.selectExpr("posexplode(arrays_zip(outcome, number))")
    figures = F.expr(_figures("col.outcome", "col.number"))
    found = {row[0]: row[1] for row in long.groupBy("pos").agg(figures).collect()}
    return [found.get(at, (0, 0)) for at in range(len(checks))]
