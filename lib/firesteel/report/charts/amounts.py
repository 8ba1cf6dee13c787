"""Bars: an amount for each name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

import altair as alt

from firesteel.report.charts.style import ROW_HEIGHT, Chart, by_group, by_name, chart_of, tip

Part = tuple[str, float, str]


def bars(rows: Iterable[tuple[str, float]], measure: str) -> Chart:
    """One bar for each (name, value), from the top down."""
    return _bars(chart_of(("name", "value"), rows), measure)


def grouped_bars(rows: Sequence[Part], measure: str, legend: str) -> Chart:
    """One bar for each (name, value, group), coloured by its group."""
    chart = _bars(chart_of(("name", "value", "group"), rows), measure)
    return chart.encode(color=by_group((group for *_, group in rows), legend).sort("ascending"))


def stacked_bars(rows: Iterable[Part], measure: str, legend: str, shares: bool = False) -> Chart:
    """A bar for each name, made of its (name, value, group) parts. `shares` scales it to 100%."""
    stacks: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for name, value, group in rows:
        stacks[name].append((value, group))
    # Stacked here, because Vega's own stacking fails on a name such as "constructor".
    pieces = [
        (name, value, group, (end - value) / whole, end / whole)
        for name, parts in stacks.items()
        for ends in [list(accumulate(value for value, _ in parts))]
        for whole in [ends[-1] if shares and ends[-1] else 1]
        for (value, group), end in zip(parts, ends, strict=True)
    ]
    axis = alt.Axis(format="%") if shares else alt.Axis()
    return (
        _bars(chart_of(("name", "value", "group", "from", "to"), pieces), measure)
        .mark_bar(stroke="white", strokeWidth=1)
        .encode(
            x=alt.X("from:Q", title=measure, stack=None, axis=axis, scale=alt.Scale(nice=False)),
            x2="to:Q",
            color=by_group((piece[2] for piece in pieces), legend),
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
