"""Bars: an amount for each name."""

from collections.abc import Iterable

import altair as alt

from firesteel.report.charts.style import ROW_HEIGHT, Chart, by_group, by_name, chart_of, tip

Part = tuple[str, float, str]


def bars(rows: Iterable[tuple[str, float]], measure: str) -> Chart:
    """One bar for each (name, value), from the top down."""
    return _bars(chart_of(("name", "value"), rows), measure)


def grouped_bars(rows: Iterable[Part], measure: str, legend: str) -> Chart:
    """One bar for each (name, value, group), coloured by its group."""
    chart = _bars(chart_of(("name", "value", "group"), rows), measure)
    return chart.encode(color=by_group(legend).sort("ascending"))


def stacked_bars(rows: Iterable[Part], measure: str, legend: str, shares: bool = False) -> Chart:
    """A bar for each name, made of its (name, value, group) parts. `shares` scales it to 100%."""
    parts = list(rows)
    groups = list(dict.fromkeys(group for _, _, group in parts))
    ordered = [(*part, groups.index(part[2])) for part in parts]
    return (
        _bars(chart_of(("name", "value", "group", "place"), ordered), measure)
        .mark_bar(stroke="white", strokeWidth=1)
        .encode(
            x=alt.X("value:Q", title=measure or None, stack="normalize" if shares else "zero"),
            color=by_group(legend),
            order="place:Q",
            tooltip=["name:N", "group:N", tip("value")],
        )
    )


def _bars(chart: alt.Chart, measure: str) -> alt.Chart:
    return (
        chart.mark_bar(cornerRadiusEnd=2)
        .encode(
            x=alt.X("value:Q", title=measure or None, stack=None),
            y=by_name(),
            tooltip=["name:N", tip("value")],
        )
        .properties(height=alt.Step(ROW_HEIGHT))
    )
