"""Lines and scatter plots: one number against another."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import altair as alt

from firesteel.report.charts.style import (
    CATEGORICAL,
    DASHED,
    HEIGHT,
    Chart,
    by_group,
    chart_of,
    tip,
)

Point = tuple[float, float]


def line(points: Iterable[Point], x: str, y: str) -> Chart:
    """A measure at a few whole values of `x`."""
    chart = _plane(points, x, y).mark_line(point=True)
    return chart.encode(x=alt.X("x:O", title=x, axis=alt.Axis(labelAngle=0, labelOverlap=True)))


def lines(series: Mapping[str, Iterable[Point]], x: str, y: str, legend: str = "") -> Chart:
    """A curve through each series' points, in the order given. One alone needs no legend."""
    rows = [(*point, name, at) for name in series for at, point in enumerate(series[name])]
    chart = _plane(rows, x, y, "group", "place").mark_line(strokeWidth=2.5)
    return chart.encode(
        color=by_group(series, legend if len(series) > 1 else None), order="place:Q"
    )


def against_diagonal(points: Sequence[Point], x: str, y: str, dots: bool = False) -> Chart:
    """A curve through the points, in the order given, beside the line y = x."""
    rows = [(*point, at) for at, point in enumerate(points)]
    curve = _plane(rows, x, y, "place").mark_line(point=dots, strokeWidth=2.5)
    return alt.layer(_diagonal(points, x, y), curve.encode(order="place:Q"))


def scatter(
    points: Sequence[Point], x: str, y: str, diagonal: bool = False, level: float | None = None
) -> Chart:
    """A dot for each point, with dashes along y = x or at y = `level` if asked."""
    layers = [_dots(_plane(points, x, y), len(points))]
    if diagonal:
        layers.append(_diagonal(points, x, y))
    if level is not None:
        layers.append(chart_of(("y",), [(level,)]).mark_rule(**DASHED).encode(y=_y(y)))
    return alt.layer(*layers)


def grouped_scatter(
    points: Sequence[tuple[float, float, str]], x: str, y: str, legend: str = ""
) -> Chart:
    """A dot for each (x, y, group). Groups take their colours in order of appearance."""
    chart = _dots(_plane(points, x, y, "group"), len(points))
    return chart.encode(
        color=by_group((group for *_, group in points), legend),
        tooltip=["group:N", tip("x"), tip("y")],
    )


def log_log(points: Iterable[Point], x: str, y: str, fit: Sequence[Point] = ()) -> Chart:
    """Dots on logarithmic axes, where a power law is straight, and a line through `fit`.

    Zeros have no place.
    """
    scale = alt.Scale(type="log", nice=False, padding=12)
    axis = alt.Axis(format=",~r", values=[10.0**power for power in range(-12, 13)], tickCount=25)

    def plane(rows: Iterable[Point]) -> alt.Chart:
        return _plane([row for row in rows if min(row) > 0], x, y).encode(
            x=alt.X("x:Q", title=x, scale=scale, axis=axis),
            y=alt.Y("y:Q", title=y, scale=scale, axis=axis),
        )

    dots = plane(points).mark_circle(size=45, opacity=0.8)
    return alt.layer(dots, plane(fit).mark_line(color=CATEGORICAL[1])) if fit else dots


def _plane(rows: Iterable[Sequence[Any]], x: str, y: str, *more: str) -> alt.Chart:
    across = alt.X("x:Q", title=x, scale=alt.Scale(zero=False))
    chart = chart_of(("x", "y", *more), rows).properties(height=HEIGHT)
    return chart.encode(x=across, y=_y(y), tooltip=[tip("x"), tip("y")])


def _y(title: str) -> alt.Y:
    return alt.Y("y:Q", title=title, scale=alt.Scale(zero=False))


def _dots(chart: alt.Chart, count: int) -> alt.Chart:
    size, opacity = (22, 0.5) if count > 150 else (45, 0.8)
    return chart.mark_circle(size=size, opacity=opacity)


def _diagonal(points: Sequence[Point], x: str, y: str) -> alt.Chart:
    values = [value for point in points for value in point]
    return _plane([(end, end) for end in (min(values), max(values))], x, y).mark_line(**DASHED)
