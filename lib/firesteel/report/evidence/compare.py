"""The charts and tables of `compare`."""

from collections.abc import Iterator
from typing import cast

from firesteel.analyses.details.compare import Cell, CompareDetails, GroupNumbers, Pair
from firesteel.report import charts
from firesteel.report.exhibits import MOST_BARS, Exhibit, Figure, Table, table
from firesteel.report.summary import JobSummary
from firesteel.report.wording import number, p_value

LEADING = ("p_value", "statistic", "effect_size", "rows_used")
LABELS = {"p_value": "p-value"}

_MOST_CURVES = 6


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(CompareDetails, summary["details"])
    if "groups" in details:
        yield from _numbers(details, details["groups"])
    if "cells" in details:
        yield from _categories(details, details["cells"])
    yield _test(details, summary["metrics"])
    if pairs := details.get("pairs"):
        yield _pairs(pairs)


def _numbers(details: CompareDetails, groups: list[GroupNumbers]) -> Iterator[Exhibit]:
    value, shown = details["value"], _shown(len(groups), details)
    means = [(g["group"], g["mean"], g["mean_low"], g["mean_high"]) for g in groups]
    caption = f"Each with its {_level(details)} interval.{shown}"
    yield Figure(_titled("Means", details), caption, charts.intervals(means, value))
    boxes = [
        (g["group"], q[2], q[10], q[20], q[30], q[38]) for g in groups for q in [g["quantiles"]]
    ]
    caption = f"A box holds the middle half of the rows, and its line the middle 90%.{shown}"
    yield Figure(_titled("Spread", details), caption, charts.boxes(boxes, value))
    if len(groups) <= _MOST_CURVES:
        curves = {group["group"]: _cumulative(group["quantiles"]) for group in groups}
        caption = "From 2.5% to 97.5% of the rows. A curve further right has higher values."
        chart = charts.lines(curves, value, "share at or below", details["by"] or "")
        yield Figure("Distributions", caption, chart)
    yield table(
        "Groups",
        shown.strip(),
        (details["by"] or "Column", "Rows", "Mean", "SD", "Median"),
        [(g["group"], g["rows"], g["mean"], g["sd"], g["quantiles"][20]) for g in groups],
    )


def _cumulative(quantiles: list[float]) -> list[tuple[float, float]]:
    return [(value, step / (len(quantiles) - 1)) for step, value in enumerate(quantiles)][1:-1]


def _categories(details: CompareDetails, cells: list[Cell]) -> Iterator[Exhibit]:
    value, shown = details["value"], _shown(len({cell["group"] for cell in cells}), details)
    parts = [(cell["group"], cell["rows"], cell["level"]) for cell in cells]
    chart = charts.stacked_bars(parts, "share of the group's rows", value, shares=True)
    caption = f"Without a relation, the bars would look alike.{shown}"
    yield Figure(_titled("Shares", details), caption, chart)
    residuals = [(cell["level"], cell["group"], cell["residual"]) for cell in cells]
    caption = "Rows above or below what chance would give, in standard errors. Beyond 2 is notable."
    yield Figure(_titled("Surprises", details), caption, charts.deviation_grid(residuals, value))


def _test(details: CompareDetails, metrics: dict[str, float | int | None]) -> Table:
    test = details["test"]
    ends = [metrics.get(f"estimate_{end}") for end in ("low", "high")]
    side = "" if test["alternative"] == "two-sided" else f", one-sided ({test['alternative']})"
    rows = {
        "Statistic": number(metrics["statistic"]),
        "Degrees of freedom": " and ".join(f"{one:,.6g}" for one in test["degrees_of_freedom"]),
        f"p-value{side}": p_value(cast(float, metrics["p_value"])),
        f"Effect size: {test['effect_name']}": number(metrics.get("effect_size")),
        f"Estimate: {test['estimate_name']}": number(metrics.get("estimate")),
        f"Its {_level(details)} interval": " to ".join(
            "no limit" if end is None else number(end) for end in ends
        ),
    }
    filled = [row for row in rows.items() if row[1]]
    return table(test["name"], test["reason"], ("Figure", "Value"), filled)


def _pairs(pairs: list[Pair]) -> Table:
    caption = f"Welch's t-tests, with Holm's correction for making {len(pairs)} of them."
    rows = [(p["first"], p["second"], p["difference"], p_value(p["p_value"])) for p in pairs]
    return table("Pairs", caption, ("Higher", "Lower", "Difference", "p-value"), rows[:MOST_BARS])


def _titled(title: str, details: CompareDetails) -> str:
    return f"{title} by {details['by']}" if details["by"] else title


def _level(details: CompareDetails) -> str:
    return f"{100 * details['test']['confidence']:g}%"


def _shown(groups: int, details: CompareDetails) -> str:
    total = details["group_count"]
    return f" The {groups} largest of {total:,} groups." if groups < total else ""
