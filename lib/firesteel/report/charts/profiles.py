"""Groups compared on several measures at once."""

from collections.abc import Iterable, Mapping, Sequence
from math import cos, sin, tau

import altair as alt

from firesteel.report.charts.style import HEIGHT, INK, RULE, Chart, by_group, chart_of, tip

_RADIUS, _MARGIN = 100, 26  # pixels
_HUB = 0.15  # the lowest value's distance from the centre, as a share of the highest's


def parallel_coordinates(
    rows: Iterable[tuple[str, Sequence[float]]], axes: Sequence[str], measure: str, legend: str = ""
) -> Chart:
    """A line across `axes` for each (group, values). The values must share one scale."""
    rows = list(rows)
    cells = [
        (axis, value, group, at)
        for at, (group, values) in enumerate(rows)
        for axis, value in zip(axes, values, strict=True)
    ]
    few = len(rows) <= 12
    labels = alt.Axis(grid=True, labelAngle=-35 * (len(axes) > 3), labelLimit=110, labelColor=INK)
    return (
        chart_of(("axis", "value", "group", "line"), cells)
        .mark_line(point=few, strokeWidth=2 if few else 1, opacity=1 if few else 0.3)
        .encode(
            x=alt.X("axis:N", title=None, sort=None, axis=labels, scale=alt.Scale(padding=0.25)),
            y=alt.Y("value:Q", title=measure, scale=alt.Scale(zero=False)),
            color=by_group((group for group, _ in rows), legend),
            detail="line:N",
            tooltip=["group:N", "axis:N", tip("value")],
        )
        .properties(height=HEIGHT)
    )


def radar(groups: Mapping[str, Sequence[float]], axes: Sequence[str], legend: str = "") -> Chart:
    """A polygon for each group over three or more `axes`. The values must share one scale."""
    low, high = min(map(min, groups.values())), max(map(max, groups.values()))
    corners = [
        (*_place(at, axes, _HUB + (1 - _HUB) * (value - low) / (high - low or 1)), group, value)
        for group, values in groups.items()
        for at, value in enumerate(values)
    ]
    shapes = (
        _disc(corners, "group", "value")
        .mark_line(interpolate="linear-closed", strokeWidth=2, point=True)
        .encode(
            color=by_group(groups, legend),
            order="at:Q",
            tooltip=["group:N", "axis:N", tip("value")],
        )
    )
    return alt.layer(*_web(axes), shapes).properties(height=2 * (_RADIUS + _MARGIN))


def _web(axes: Sequence[str]) -> list[alt.Chart]:
    around = range(len(axes))
    rings = [(*_place(at, axes, r), r) for r in (_HUB, (1 + _HUB) / 2, 1) for at in around]
    spokes = [_place(at, axes, r) for at in around for r in (_HUB, 1)]
    names = _disc([_place(at, axes, 1.12) for at in around]).mark_text(
        color=INK,
        fontSize=12,
        align=alt.ExprRef("abs(datum.x) < 0.1 ? 'center' : datum.x > 0 ? 'left' : 'right'"),
        limit=alt.ExprRef(f"max(40, width / 2 - abs(datum.x) * {_RADIUS})"),
    )
    ring = _disc(rings, "ring").mark_line(color=RULE, strokeWidth=1, interpolate="linear-closed")
    return [
        ring.encode(detail="ring:N", order="at:Q"),
        _disc(spokes).mark_line(color=RULE, strokeWidth=1).encode(detail="at:N"),
        names.encode(text="axis:N"),
    ]


def _place(at: int, axes: Sequence[str], radius: float) -> tuple[float, float, int, str]:
    angle = tau * at / len(axes)
    return round(radius * sin(angle), 4), round(radius * cos(angle), 4), at, axes[at]


def _disc(rows: Iterable[Sequence[object]], *more: str) -> alt.Chart:
    """The unit disc, kept round and in the middle at any width of page."""
    across = [alt.ExprRef(f"width / 2 + {side * _RADIUS}") for side in (-1, 1)]
    up = [2 * _RADIUS + _MARGIN, _MARGIN]
    return chart_of(("x", "y", "at", "axis", *more), rows).encode(
        x=alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-1, 1], range=across)),
        y=alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-1, 1], range=up)),
    )
