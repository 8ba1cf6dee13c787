"""How values are spread: histograms, boxes and intervals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import altair as alt

from firesteel.report.charts.style import (
    CATEGORICAL,
    DASHED,
    ROW_HEIGHT,
    Chart,
    by_group,
    by_name,
    chart_of,
    tip,
)

Bin = tuple[float, float, float]  # from, to, height
Scale = Literal["linear", "log", "utc"]  # "utc" takes milliseconds since 1970

_HISTOGRAM_HEIGHT = 130


def histogram(bins: Sequence[Bin], x: str, y: str, scale: Scale = "linear") -> Chart:
    """A column for each (from, to, height)."""
    return (
        chart_of(("from", "to", "value"), bins)
        .mark_rect(stroke="white", strokeWidth=0.5)
        .encode(
            x=_along("from", x, scale, bins),
            x2="to:Q",
            y=_upwards(y),
            y2=alt.datum(0),
            tooltip=[*([] if scale == "utc" else [tip("from"), tip("to")]), tip("value")],
        )
        .properties(height=_HISTOGRAM_HEIGHT)
    )


def overlaid_histograms(
    series: Mapping[str, Sequence[Bin]], x: str, y: str, legend: str = "", scale: Scale = "linear"
) -> Chart:
    """The outline of each series' histogram. Heights compare best as shares."""
    corners = [
        (edge, height, name)
        for name, bins in series.items()
        for low, high, height in bins
        for edge in (low, high)
    ]
    rows = [(*corner, at) for at, corner in enumerate(corners)]
    return (
        chart_of(("edge", "value", "group", "place"), rows)
        .mark_line(strokeWidth=2, opacity=0.85)
        .encode(
            x=_along("edge", x, scale, next(iter(series.values()))),
            y=_upwards(y),
            color=by_group(series, legend),
            order="place:Q",
        )
        .properties(height=_HISTOGRAM_HEIGHT)
    )


def boxes(rows: Iterable[tuple[str, float, float, float, float, float]], measure: str) -> Chart:
    """A box for each (name, low, lower quartile, median, upper quartile, high)."""
    fields = ("low", "first", "median", "third", "high")
    base = _rows(fields, rows)
    return alt.layer(
        base.mark_rule(color=CATEGORICAL[0]).encode(x=_across("low", measure), x2="high:Q"),
        base.mark_bar(size=16).encode(x=_across("first", measure), x2="third:Q"),
        base.mark_tick(color="white", size=16, thickness=2).encode(x=_across("median", measure)),
    )


def intervals(
    rows: Iterable[tuple[str, float, float | None, float | None]],
    measure: str,
    reference: float | None = None,
) -> Chart:
    """A dot and a line for each (name, estimate, low, high), and dashes at `reference`.

    A line without one of its ends stops at the dot.
    """
    ended = [(name, at, *(at if end is None else end for end in ends)) for name, at, *ends in rows]
    base = _rows(("estimate", "low", "high"), ended)
    span = base.mark_rule(color=CATEGORICAL[0], strokeWidth=2)
    layers = [
        span.encode(x=_across("low", measure), x2="high:Q"),
        base.mark_circle(size=70, opacity=1).encode(x=_across("estimate", measure)),
    ]
    if reference is not None:
        dashes = chart_of(("estimate",), [(reference,)]).mark_rule(**DASHED)
        layers.append(dashes.encode(x=_across("estimate", measure)))
    return alt.layer(*layers).properties(height=alt.Step(ROW_HEIGHT + 6))


def _rows(fields: Sequence[str], rows: Iterable[Sequence[object]]) -> alt.Chart:
    chart = chart_of(("name", *fields), rows).properties(height=alt.Step(ROW_HEIGHT + 6))
    return chart.encode(y=by_name(), tooltip=["name:N", *map(tip, fields)])


def _across(field: str, title: str) -> alt.X:
    return alt.X(f"{field}:Q", title=title, scale=alt.Scale(zero=False, padding=8), stack=None)


def _along(field: str, title: str, scale: Scale, bins: Sequence[Bin]) -> alt.X:
    axis = alt.Axis(grid=False, ticks=True, labelOverlap="greedy")
    if scale == "linear" and len(bins) < 8 and all(low % 1 == 0.5 for low, _, _ in bins):
        axis["values"], axis["format"] = [low + 0.5 for low, _, _ in bins], "d"  # one integer each
    return alt.X(
        f"{field}:{'T' if scale == 'utc' else 'Q'}",
        title=title or None,
        scale=alt.Scale(type=scale, nice=False, zero=False if scale == "linear" else alt.Undefined),
        axis=axis,
    )


def _upwards(title: str) -> alt.Y:
    digits = "~%" if title.startswith("share") else ",~r"
    return alt.Y("value:Q", title=title or None, axis=alt.Axis(tickCount=3, format=digits))
