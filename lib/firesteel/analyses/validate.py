"""Checking a table against rules, and setting aside the rows that break them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.analyses.details.etl import EtlDetails, RowCheck
from firesteel.analyses.result import Result
from firesteel.engine.columns import column, require_columns, unused_name
from firesteel.errors import DataError, UsageError
from firesteel.io.addresses import masked
from firesteel.io.read import read
from firesteel.tables.rules.counting import Counts, Tally
from firesteel.tables.rules.files import load_rules
from firesteel.tables.rules.inspection import Inspection
from firesteel.tables.rules.model import Rule, Rules, exceeds

_MOST_NAMED = 5
# Spark's defaults leave out nulls and cut times to the millisecond.
_AS_IT_WAS = {
    "ignoreNullFields": "false",
    "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
}


@dataclass(frozen=True, kw_only=True)
class Validation(Result):
    """`data` holds the rows that passed."""

    failed: DataFrame = field(repr=False)
    """The other rows as they came, each with its list of `reasons`."""


class RulesBroken(DataError):
    """A limit was passed, or a rule for the whole table failed. `result` has the evidence."""

    def __init__(self, message: str, result: Validation):
        super().__init__(message)
        self.result = result


def validate(
    df: DataFrame,
    rules: str | PathLike[str] | Rules | Sequence[Rule | Mapping[str, Any]],
    *,
    tables: Mapping[str, DataFrame] | None = None,
    max_rejected: int | str | None = None,
    unreadable: int = 0,
) -> Validation:
    """Check `rules`, which are a YAML file or a list, and part the rows that pass from the rest.

    `tables` gives names for `references` to use. `max_rejected`, such as 0 or "2%", replaces the
    file's limit. Rows that the reader had already set aside count towards it as `unreadable`.
    """
    require_columns(df, [])
    book = load_rules(rules) if isinstance(rules, str | PathLike) else rules
    book = book if isinstance(book, Rules) else Rules(rules=book)  # type: ignore[arg-type]
    if max_rejected is not None:
        book = Rules(rules=book.rules, max_rejected=str(max_rejected))
    inspection = Inspection(df, book.rules, lambda table: _table(table, tables or {}))
    counts = inspection.count()

    reasons = unused_name("reasons", df.columns)
    failed = inspection.rejected(reasons)
    result = Validation(
        job="validate",
        metrics={"rows": counts.rows - counts.rejected, "rejected": counts.rejected},
        data=inspection.passed(any_rejected=counts.rejected > 0),
        failed=failed,
        rejects=as_rejects(failed, reasons) if counts.rejected else None,
        findings=list(_findings(counts)),
        details=_details(counts),
    )
    if breaches := list(_breaches(counts, book.max_rejected, unreadable)):
        raise RulesBroken("\n".join([*breaches, *_examples(result)]), result)
    return result


def as_rejects(failed: DataFrame, reasons: str) -> DataFrame:
    """Rows with a list of `reasons`, in the form that the readers give their own rejects."""
    row = F.struct(*(column(name) for name in failed.columns if name != reasons))
    return failed.select(
        F.lit(None).cast("string").alias("file"),
        F.lit(None).cast("long").alias("line"),
        F.to_json(row, _AS_IT_WAS).alias("raw"),
        F.array_join(reasons, "; ").alias("reason"),
    )


def _table(reference: Any, tables: Mapping[str, DataFrame]) -> tuple[str, DataFrame]:
    if isinstance(reference, DataFrame):
        return "the other table", reference
    if not isinstance(reference, str | PathLike):
        raise UsageError("`references` takes one table or path. Name its columns with `to`.")
    name = str(reference)
    return masked(name), tables[name] if name in tables else read(name)


def _wording(tally: Tally) -> str:
    name = tally.check.rule.name
    return f"{name} ({tally.check.reason})" if name else tally.check.reason


def _rows(count: int, total: int) -> str:
    return f"{count:,} of {total:,} rows ({count / total:.2%})"


def _findings(counts: Counts) -> Iterator[str]:
    failing = sorted((one for one in counts.tallies if one.failed), key=lambda one: -one.failed)
    faults = [fault for _, fault in counts.faults if fault]
    if counts.rejected:
        yield f"The rules set aside {_rows(counts.rejected, counts.rows)}."
    elif not failing and not faults:
        yield f"All {counts.rows:,} rows pass every rule."
    yield from faults
    for tally in failing[:_MOST_NAMED]:
        rule = tally.check.rule
        rows = "1 row is" if tally.failed == 1 else f"{tally.failed:,} rows are"
        fate = "kept with a warning" if rule.action == "warn" else "set aside"
        yield f"{rows} {fate}: {rule.name or tally.check.reason}."
        if tally.check.converts and tally.failed > tally.passed:
            yield (
                "A `type` rule reads only spellings such as 1234.5 and 2024-03-07. For others, "
                "give the reader the column's type in `types`, with `on_bad_rows` set to reject."
            )


def _breaches(counts: Counts, max_rejected: str | None, unreadable: int) -> Iterator[str]:
    for total, fault in counts.faults:
        if fault and total.rule.action == "reject":
            yield f"{total.rule.name}: {fault}" if total.rule.name else fault
    for tally in counts.tallies:
        if exceeds(tally.failed, counts.rows, limit := tally.check.rule.max_failed):
            share = _rows(tally.failed, counts.rows)
            yield f"{_wording(tally)} in {share}, and max_failed is {limit}."
    rejected, rows = counts.rejected + unreadable, counts.rows + unreadable
    if exceeds(rejected, rows, max_rejected):
        yield f"{_rows(rejected, rows)} would be set aside, and max_rejected is {max_rejected}."


def _examples(result: Validation) -> Iterator[str]:
    if result.rejects is not None:
        yield "Among the rows that fail:"
        for row in result.rejects.take(3):
            yield f"  {row.reason[:200]}: {row.raw[:200]}"
    yield "Mend the data, or loosen the rules."


def _details(counts: Counts) -> EtlDetails:
    checks: list[RowCheck] = []
    for tally in counts.tallies:
        check: RowCheck = {
            "check": _wording(tally),
            "action": tally.check.rule.action,
            "passed": tally.passed,
            "failed": tally.failed,
            "missing": counts.rows - tally.passed - tally.failed,
        }
        if tally.observed:
            finite = [x if x is not None and math.isfinite(x) else None for x in tally.observed]
            check["min"], check["max"], check["mean"] = finite
        checks.append(check)
    return {
        "checks": checks,
        "table_checks": [
            {"check": total.rule.name or total.subject, "fault": fault}
            for total, fault in counts.faults
        ],
    }
