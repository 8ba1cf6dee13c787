"""What all charts share: the palettes, the type, and how data gets in."""

from collections.abc import Iterable, Sequence
from typing import Any, Final

import altair as alt

# For kinds: Okabe and Ito's colours, which stay apart under each form of colour blindness, and
# three of Paul Tol's for when those run out.
CATEGORICAL = [
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"),
    *("#999933", "#882255", "#999999"),
]
SEQUENTIAL: Final = "blues"  # for amounts that start at zero
DIVERGING: Final = "blueorange"  # for amounts on either side of zero

INK, MUTED, RULE = "#1c2530", "#5a6572", "#e4e8ec"
HEIGHT = 240
ROW_HEIGHT = 22
NUMBER = ",.4~r"
DASHED: dict[str, Any] = {"color": MUTED, "strokeDash": [4, 4], "strokeWidth": 1}

_LONGEST_IN_LEGEND = 130  # pixels
_STYLE: dict[str, Any] = {
    "font": "system-ui, sans-serif",
    "background": "transparent",
    "view": {"stroke": None},
    "mark": {"color": CATEGORICAL[0]},
    "range": {"category": CATEGORICAL},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": RULE,
        "labelColor": MUTED,
        "labelFontSize": 12,
        "labelLimit": 150,
        "labelPadding": 6,
        "labelSeparation": 6,
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titleLimit": 300,
        "titlePadding": 8,
    },
    "axisBand": {"labelColor": INK},
    "axisQuantitative": {"tickCount": 5},
    "axisTemporal": {"tickCount": 4},
    "legend": {
        "orient": "top",
        "labelFontSize": 12,
        "labelLimit": _LONGEST_IN_LEGEND,
        "offset": 8,
        "symbolOpacity": 1,
        "titleColor": MUTED,
        "titleFontWeight": "normal",
    },
}

Chart = alt.Chart | alt.LayerChart | alt.FacetChart


def specification(chart: Chart) -> dict[str, Any]:
    """The Vega-Lite form of `chart`, in the report's style and as wide as its place on the page."""
    # Validation costs more than the rest of a report; the tests do it instead.
    layout = {"width": "container", "autosize": {"type": "fit-x", "contains": "padding"}}
    return _titled_safely(chart.to_dict(validate=False)) | layout | {"config": _STYLE}


def _titled_safely(view: dict[str, Any]) -> dict[str, Any]:
    """Titles go on the axes, because Vega-Lite pastes a field's own title into expressions."""
    for layer in view.get("layer", ()):
        _titled_safely(layer)
    for name, channel in view.get("encoding", {}).items():
        if name in ("x", "y") and "title" in channel:
            channel["axis"] = channel.get("axis", {}) | {"title": _title(channel.pop("title"))}
    return view


def _title(text: str | None) -> str | None:
    """The space keeps Vega from mistaking a word such as "constructor" for a JavaScript member."""
    return f"{text} " if text else None


def chart_of(fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> alt.Chart:
    return alt.Chart({"values": [dict(zip(fields, row, strict=True)) for row in rows]})


def by_group(groups: Iterable[str], legend: str | None) -> alt.Color:
    """A colour for each `group`, in order of appearance. A title of None hides the legend."""
    longest = max((len(str(group)) for group in groups), default=0)
    entry = 28 + min(_LONGEST_IN_LEGEND, 7 * longest)
    columns = alt.ExprRef(f"max(1, floor((containerSize()[0] - 70) / {entry}))")
    shown = None if legend is None else alt.Legend(title=_title(legend), columns=columns)
    return alt.Color("group:N", sort=None, legend=shown)


def by_name() -> alt.Y:
    """A row for each `name`, in order of appearance."""
    return alt.Y("name:N", title=None, sort=None, scale=alt.Scale(type="band", paddingInner=0.25))


def tip(field: str) -> alt.Tooltip:
    return alt.Tooltip(f"{field}:Q", format=NUMBER)
