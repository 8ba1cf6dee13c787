"""A card for each column: the chart that suits it, above its figures."""

from collections.abc import Iterator, Sequence

from firesteel.analyses.details.describe import ColumnProfile, Histogram
from firesteel.report import charts
from firesteel.report.charts.spreads import Bin
from firesteel.report.exhibits import Figure
from firesteel.report.profile.overview import distinct, marked, missing, quantile, shortened
from firesteel.report.wording import amount, counted, percent

MOST_OVERLAID = 6

_MOST_BARS, _MOST_PARTS, _LONGEST_VALUE = 7, 5, 40
_COMMON = 0.1
_FIVE_NUMBERS = ("min", "p25", "median", "p75", "max")


def card(column: ColumnProfile, populations: Sequence[str]) -> Figure | None:
    """None for a column of which its line in the overview says everything."""
    if column["distinct"] < 2 or "id-like" in column["flags"]:
        return None
    compared = list(zip(populations[:MOST_OVERLAID], column["counts"], strict=False))
    caption = " · ".join([shortened(column["type"], _LONGEST_VALUE), *column["flags"]])
    if histogram := column["histogram"]:
        chart = _histogram(histogram, compared)
    elif compared and sum(_top_rows(column)[:_MOST_PARTS]) >= column["count"] / 4:
        chart = _shares(column, compared)
    elif "long tail" in column["flags"] and len(column["ranks"]) > 1:
        chart = charts.log_log(column["ranks"], "rank of value", "rows").properties(height=130)
    elif column["top"]:
        chart = charts.bars(
            zip(_names(column)[:_MOST_BARS], _top_rows(column), strict=False), "rows"
        )
    else:
        return None
    return Figure(column["name"], caption, chart, facts=list(_facts(column)))


def _histogram(histogram: Histogram, compared: list[tuple[str, int]]) -> charts.Chart:
    edges, scale = histogram["edges"], histogram["scale"]
    if not compared:
        return charts.histogram(_bins(edges, histogram["rows"], 1), "", "rows", scale)
    # The outline of a small population is mostly noise unless its bins are wide.
    ragged = len(edges) > 16 and min(total for _, total in compared) < 25 * len(edges)
    series = {
        name: _bins(edges, [part / (total or 1) for part in rows], 2 if ragged else 1)
        for (name, total), rows in zip(compared, histogram["populations"], strict=False)
    }
    return charts.overlaid_histograms(series, "", "share of rows", scale=scale)


def _bins(edges: list[float], heights: Sequence[float], step: int) -> list[Bin]:
    """Each `step` bins as one."""
    return [
        (edges[at], edges[min(at + step, len(heights))], round(sum(heights[at : at + step]), 5))
        for at in range(0, len(heights), step)
    ]


def _shares(column: ColumnProfile, compared: list[tuple[str, int]]) -> charts.Chart:
    top = list(zip(_names(column)[:_MOST_PARTS], column["top"], strict=False))
    parts = [
        (name, one["populations"][at], value)
        for at, (name, _) in enumerate(compared)
        for value, one in top
    ]
    for at, (name, total) in enumerate(compared):
        if rest := total - sum(one["populations"][at] for _, one in top):
            parts.append((name, rest, "(other)"))
    return charts.stacked_bars(parts, "share of rows", "", shares=True)


def _names(column: ColumnProfile) -> list[str]:
    return [top["value"] or '""' for top in column["top"]]


def _top_rows(column: ColumnProfile) -> list[int]:
    return [top["rows"] for top in column["top"]]


def _facts(column: ColumnProfile) -> Iterator[tuple[str, str]]:
    yield from (("missing", missing(column)), ("distinct", distinct(column)))
    if moments := column["moments"]:
        yield from (("mean", amount(moments["mean"])), ("std", amount(moments["std"])))
        yield from ((name, quantile(column, name)) for name in _FIVE_NUMBERS)
        if skewness := round(moments["skewness"] or 0, 2):
            yield "skewness", amount(skewness)
        if column["outliers"]:
            yield "outliers", marked(column, "outliers", f"{column['outliers']:,}")
    elif column["quantiles"]:
        yield from (("from", quantile(column, "min")), ("to", quantile(column, "max")))
    if lengths := column["lengths"]:
        ends = sorted({lengths["shortest"], lengths["longest"]})
        yield "length", " to ".join(map(amount, ends))
    for top in column["top"][:1]:
        if (share := top["rows"] / column["count"]) >= _COMMON or not column["histogram"]:
            yield "commonest", f"{shortened(_names(column)[0], _LONGEST_VALUE)} ({percent(share)})"
    if (histogram := column["histogram"]) and (beyond := histogram["below"] + histogram["above"]):
        yield "off the chart", counted(beyond, "row")
