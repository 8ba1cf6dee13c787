"""A line for each column. Approximate figures carry a tilde."""

from collections.abc import Sequence

from firesteel.analyses.details.describe import ColumnProfile
from firesteel.report.exhibits import Table
from firesteel.report.wording import amount, percent

_LONGEST_TYPE, _LONGEST_VALUE = 14, 16
_VALUES_SHOWN = 2


def overview(columns: Sequence[ColumnProfile], notes: bool) -> Table:
    header = ["Column", "Type", "Missing", "Distinct", "Mean", "Std", "Values", "Notes"]
    shown = len(header) - (not notes)
    rows = [_line(column)[:shown] for column in columns]
    numeric = [name in ("Missing", "Distinct", "Mean", "Std") for name in header]
    caption = "~ marks an estimate." * any(column["approximate"] for column in columns)
    return Table("Columns", caption, header[:shown], numeric[:shown], rows, wide=True)


def marked(column: ColumnProfile, figure: str, text: str) -> str:
    return "~" * (figure in column["approximate"]) + text


def missing(column: ColumnProfile) -> str:
    return percent(column["missing"] / (column["missing"] + column["count"] or 1))


def distinct(column: ColumnProfile) -> str:
    return marked(column, "distinct", f"{column['distinct']:,}")


def quantile(column: ColumnProfile, name: str) -> str:
    value = column["quantiles"][name]
    text = value if isinstance(value, str) else amount(value)
    return text if name in ("min", "max") else marked(column, "quantiles", text)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _line(column: ColumnProfile) -> list[str]:
    moments = column["moments"]
    return [
        column["name"],
        shortened(column["type"], _LONGEST_TYPE),
        missing(column),
        distinct(column),
        *([amount(moments["mean"]), amount(moments["std"])] if moments else ["", ""]),
        _values(column),
        ", ".join(column["flags"]),
    ]


def _values(column: ColumnProfile) -> str:
    if column["quantiles"]:
        least, median, greatest = (quantile(column, name) for name in ("min", "median", "max"))
        if least == greatest:
            return least
        if column["kind"] == "number":
            return f"{least} to {greatest}, median {median}"
        return f"{least.split()[0]} to {greatest.split()[0]}"
    return ", ".join(
        (shortened(top["value"], _LONGEST_VALUE) or '""')
        + f" {percent(top['rows'] / column['count'])}" * (top["rows"] > 1)
        for top in column["top"][:_VALUES_SHOWN]
    )
