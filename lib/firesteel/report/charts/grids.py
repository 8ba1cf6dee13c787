"""Matrices of (column, row, value), with the value as colour and as text."""

from collections.abc import Sequence

import altair as alt

from firesteel.report.charts.style import DIVERGING, HEIGHT, INK, SEQUENTIAL, Chart, chart_of

Cell = tuple[str, str, float]

_NARROWEST_LABELLED_CELL = 33  # pixels


def count_grid(cells: Sequence[Cell], x: str, y: str) -> Chart:
    """Counts, darker for more."""
    most = max(value for _, _, value in cells)
    scale = alt.Scale(scheme=SEQUENTIAL, domain=[0, most])
    return _grid(cells, _upright(x), y, scale, dark=most / 2, digits=",d")


def deviation_grid(cells: Sequence[Cell], x: str) -> Chart:
    """Signed values: blue below zero and orange above."""
    most = max(abs(value) for _, _, value in cells) or 1
    scale = alt.Scale(scheme=DIVERGING, domain=[-most, most], domainMid=0)
    return _grid(cells, _upright(x), None, scale, dark=0.65 * most, digits="+.1f")


def correlation_map(cells: Sequence[Cell], signed: bool = True) -> Chart:
    """Correlations from -1 to 1, or if not `signed`, strengths from 0 to 1."""
    axis = alt.Axis(labelAngle=-45, labelLimit=110)
    across = alt.X("column:N", title=None, sort=None, axis=axis)
    scale = alt.Scale(scheme=DIVERGING if signed else SEQUENTIAL, domain=[-1 if signed else 0, 1])
    return _grid(cells, across, None, scale, dark=0.65, digits=".2f", tallest=44)


def _upright(title: str) -> alt.X:
    return alt.X("column:N", title=title, sort=None, axis=alt.Axis(labelAngle=0, labelOverlap=True))


def _grid(
    cells: Sequence[Cell],
    across: alt.X,
    y: str | None,
    scale: alt.Scale,
    dark: float,
    digits: str,
    tallest: int = 120,
) -> Chart:
    base = chart_of(("column", "row", "value"), cells).encode(
        x=across,
        y=alt.Y("row:N", title=y, sort=None),
        tooltip=["row:N", "column:N", alt.Tooltip("value:Q", format=digits)],
    )
    fill = alt.Color("value:Q", scale=scale, legend=None)
    ink = alt.condition(f"abs(datum.value) > {dark}", alt.value("white"), alt.value(INK))
    size = alt.ExprRef(f"bandwidth('x') < {_NARROWEST_LABELLED_CELL} ? bandwidth('x') / 3 : 12")
    step = min(tallest, max(26, HEIGHT // len({row for _, row, _ in cells})))
    return alt.layer(
        base.mark_rect(stroke="white", strokeWidth=2).encode(color=fill),
        base.mark_text(fontSize=size).encode(text=alt.Text("value:Q", format=digits), color=ink),
    ).properties(height=alt.Step(step))
