"""The charts and tables of `etl`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.etl import EtlDetails, RowCheck
from firesteel.report import charts
from firesteel.report.exhibits import MOST_BARS, SAMPLE_ROWS, Exhibit, Figure, first_rows, table
from firesteel.report.summary import JobSummary

LEADING = ("rows", "columns", "rejected")

_MOST_LINES = 30


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(EtlDetails, summary["details"])
    yield from _row_checks(sorted(details.get("checks", []), key=lambda one: -one["failed"]))
    if totals := details.get("table_checks"):
        outcomes = [(one["check"], one["fault"] or "As expected.") for one in totals[:_MOST_LINES]]
        yield table("Checks of the whole table", "", ("Check", "Outcome"), outcomes)
    if changes := sorted(details.get("changes", []), key=lambda one: -one["rows"]):
        lines = [(one["column"], one["step"], one["rows"]) for one in changes[:_MOST_LINES]]
        yield table("Cleaning", _part(len(changes)), ("Column", "Step", "Rows"), lines)
    yield first_rows(summary["output"], "As written" if details else "As read", SAMPLE_ROWS)


def _row_checks(checks: list[RowCheck]) -> Iterator[Exhibit]:
    if not checks:
        return
    fates = {"reject": "set aside", "warn": "kept"}
    failing = [(c["check"], c["failed"], fates[c["action"]]) for c in checks if c["failed"]]
    if len(failing) > 1:
        chart = charts.grouped_bars(failing[:MOST_BARS], "rows", "")
        yield Figure("Why rows failed", "A row can fail for several reasons.", chart)
    yield table(
        "Checks of each row",
        f"A missing value neither passes nor fails, unless it is required. {_part(len(checks))}",
        ("Fault", "Failed", "Passed", "Missing"),
        [(c["check"], c["failed"], c["passed"], c["missing"]) for c in checks[:_MOST_LINES]],
    )


def _part(lines: int) -> str:
    return f"The first {_MOST_LINES} of {lines:,}." if lines > _MOST_LINES else ""
