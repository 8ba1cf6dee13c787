"""The steps of `etl` in their order, with a count of the rows that each touched."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.analyses.details.etl import Change
from firesteel.analyses.result import Result
from firesteel.analyses.validate import as_rejects, validate
from firesteel.engine.columns import quoted, unused_name
from firesteel.graph.source import checkpoint
from firesteel.io.rejects import all_rejects
from firesteel.tables.cleaning.fill import fill
from firesteel.tables.cleaning.first import firsts_and_rest
from firesteel.tables.cleaning.outliers import Method, flag_name, flag_outliers
from firesteel.tables.rules.model import Rules
from firesteel.tables.values import fields_of, present

_MOST_NAMED = 4


def with_one_row_a_key(
    so_far: Result, key: Sequence[str], order: Sequence[str], rules: Rules
) -> Result:
    # One stray word makes a column text until the rules convert it, and "9" would be above "10".
    types = {name: rule.type for rule in rules.rules for name in rule.column if rule.type}
    firsts, rest = firsts_and_rest(so_far.data, key, order, types)
    count, named = rest.count(), " + ".join(key)
    if not count:
        return _noting(so_far, [{"column": named, "step": "repeat set aside", "rows": 0}], "")
    reasons = unused_name("reasons", rest.columns)
    rejects = as_rejects(rest.withColumn(reasons, F.array(F.lit(f"repeats {named}"))), reasons)
    # Every later step would otherwise sort the rows again.
    kept = _setting_aside(so_far, checkpoint(firsts), rejects, count)
    change: Change = {"column": named, "step": "repeat set aside", "rows": count}
    return _noting(kept, [change], "Set aside as repeats of a key")


def with_rules_applied(
    so_far: Result, rules: Rules, tables: Mapping[str, DataFrame], unreadable: int
) -> Result:
    found = validate(so_far.data, rules, tables=tables, unreadable=unreadable)
    kept = _setting_aside(so_far, found.data, found.rejects, int(found.metrics["rejected"] or 0))
    return replace(
        kept, findings=found.findings + kept.findings, details={**kept.details, **found.details}
    )


def with_gaps_filled(
    so_far: Result, values: Mapping[str, Any], by: Sequence[str], order: Sequence[str]
) -> Result:
    filled = fill(so_far.data, values, by=by, order=order)
    before, after = (
        _counts(df, [f"{present(field)} IS NULL" for field in fields_of(df, values, "column")])
        for df in (so_far.data, filled)
    )
    changes: list[Change] = [
        {"column": name, "step": f"filled with {how}", "rows": gaps - left}
        for (name, how), gaps, left in zip(values.items(), before, after, strict=True)
    ]
    unfilled: list[Change] = [
        {"column": name, "step": "left missing", "rows": left}
        for name, left in zip(values, after, strict=True)
        if left
    ]
    noted = _noting(replace(so_far, data=filled), changes, "Missing values filled")
    return _noting(noted, unfilled, "Left missing, with no value to fill them from")


def with_outliers_flagged(
    so_far: Result, columns: Sequence[str], method: Method, limit: float | None, by: Sequence[str]
) -> Result:
    flagged = flag_outliers(so_far.data, columns, method, limit=limit, by=by)
    counts = _counts(flagged, [quoted(flag_name(name)) for name in columns])
    changes: list[Change] = [
        {"column": name, "step": f"flagged as outlier by {method}", "rows": count}
        for name, count in zip(columns, counts, strict=True)
    ]
    return _noting(replace(so_far, data=flagged), changes, "Outliers flagged")


def _counts(df: DataFrame, conditions: list[str]) -> list[int]:
    return list(df.selectExpr(*(f"count_if({each})" for each in conditions)).collect()[0])


def _setting_aside(
    so_far: Result, data: DataFrame, rejects: DataFrame | None, count: int
) -> Result:
    rows, rejected = (so_far.metrics[name] or 0 for name in ("rows", "rejected"))
    return replace(
        so_far,
        data=data,
        rejects=all_rejects([so_far.rejects, rejects]),
        metrics=so_far.metrics | {"rows": rows - count, "rejected": rejected + count},
    )


def _noting(so_far: Result, changes: list[Change], lead: str) -> Result:
    made = sorted((one for one in changes if one["rows"]), key=lambda one: -one["rows"])
    named = ", ".join(f"{one['rows']:,} in {one['column']}" for one in made[:_MOST_NAMED])
    more = ", and more" * (len(made) > _MOST_NAMED)
    return replace(
        so_far,
        findings=so_far.findings + [f"{lead}: {named}{more}."] * bool(made),
        details={**so_far.details, "changes": [*so_far.details.get("changes", ()), *changes]},
    )
