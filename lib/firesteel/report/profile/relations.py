"""Charts of how a profile's columns go together, and of how its populations differ."""

from collections.abc import Iterator, Sequence

from firesteel.analyses.details.describe import DescribeDetails
from firesteel.report import charts
from firesteel.report.exhibits import MOST_BARS, MOST_GRID_COLUMNS, Exhibit, Figure, Table
from firesteel.report.profile.cards import MOST_OVERLAID
from firesteel.report.wording import p_value

Pair = tuple[str, str, float | None]

_MOST_AXES = 8
_FEWEST_SPOKES, _MOST_SHAPES = 5, 3
_ASPECTS = {"values": "yes", "missing": "in missing"}


def differences(details: DescribeDetails) -> Iterator[Exhibit]:
    if not (tested := details["drift"]):
        return
    groups = len(details["populations"]) > 2
    rows = [
        [
            one["column"],
            _ASPECTS[one["aspect"]] if one["drifted"] else "no",
            *([one["population"] * one["drifted"]] if groups else []),
            "~" * one["approximate"] + f"{one['distance']:.2f}",
            p_value(one["p_value"]),
        ]
        for one in tested[:MOST_BARS]
    ]
    header = ["Column", "Differs", *(["Above all"] if groups else []), "Gap", "p"]
    caption = (
        "The gap is how far one population's distribution is from the rest's, from 0 to 1. "
        "The p-values allow for the number of tests."
    )
    yield Table("Differences", caption, header, [name in ("Gap", "p") for name in header], rows)
    yield from _means(details)
    if len(sizes := [(one["name"], one["rows"]) for one in details["populations"]]) > MOST_OVERLAID:
        caption = f"The other charts overlay the first {MOST_OVERLAID}."
        yield Figure(f"Groups of {details['by']}", caption, charts.bars(sizes, "rows"))


def relations(details: DescribeDetails) -> Iterator[Exhibit]:
    ids = {column["name"] for column in details["columns"] if "id-like" in column["flags"]}
    pairs = [pair for pair in details["correlations"] if not ids & {pair["first"], pair["second"]}]
    if len(pairs) > 1:
        linear = [(p["first"], p["second"], p["pearson"]) for p in pairs]
        yield from _map("Correlation", "Pearson's r, on the rows that have both numbers.", linear)
        ranked = [(p["first"], p["second"], p["spearman"]) for p in pairs]
        if any(abs((p["pearson"] or 0) - (p["spearman"] or 0)) > 0.1 for p in pairs):
            estimated = " Some are estimates." * any(p["approximate"] for p in pairs)
            caption = f"Spearman's ρ, which outliers and curves sway less.{estimated}"
            yield from _map("Rank correlation", caption, ranked)
    if (
        len(crossed := [(a["first"], a["second"], a["cramers_v"]) for a in details["associations"]])
        > 1
    ):
        caption = "Cramér's V between categories: 0 is none, and at 1 one tells the other."
        yield from _map("Association", caption, crossed, signed=False)
    yield from _sampled(details)


def _means(details: DescribeDetails) -> Iterator[Figure]:
    """A few populations on many columns read best as shapes, and otherwise as lines."""
    offsets = dict(_standardised_means(details))
    axes = sorted(offsets, key=lambda name: min(offsets[name]) - max(offsets[name]))[:_MOST_AXES]
    lines = {
        one["name"]: [offsets[axis][at] for axis in axes]
        for at, one in enumerate(details["populations"][:MOST_OVERLAID])
    }
    if len(axes) >= _FEWEST_SPOKES and len(lines) <= _MOST_SHAPES:
        caption = "Further out is higher, in standard deviations of each column."
        yield Figure("Means compared", caption, charts.radar(lines, axes))
    elif len(axes) > 2:
        chart = charts.parallel_coordinates(lines.items(), axes, "standard deviations")
        yield Figure("Means compared", "How far each mean is from that of the table.", chart)


def _standardised_means(details: DescribeDetails) -> Iterator[tuple[str, list[float]]]:
    tested = {one["column"] for one in details["drift"]}
    for column in details["columns"]:
        if column["name"] in tested and (moments := column["moments"]):
            center, spread = moments["mean"], moments["std"]
            means = [mean for mean in column["means"] if mean is not None]
            if spread and center is not None and len(means) == len(details["populations"]):
                yield column["name"], [(mean - center) / spread for mean in means]


def _map(title: str, caption: str, pairs: Sequence[Pair], signed: bool = True) -> Iterator[Figure]:
    """The lower triangle, for the columns of the strongest pairs."""
    known = {(first, second): value for first, second, value in pairs if value is not None}
    strongest = sorted(known, key=lambda pair: -abs(known[pair]))
    names = list(dict.fromkeys(name for pair in strongest for name in pair))
    kept = names[:MOST_GRID_COLUMNS]
    if len(kept) < len(names):
        caption += f" These are the {len(kept)} most related of {len(names)} columns."
    if cells := [(a, b, value) for (a, b), value in known.items() if a in kept and b in kept]:
        yield Figure(title, caption, charts.correlation_map(cells, signed))


def _sampled(details: DescribeDetails) -> Iterator[Figure]:
    sample = details["sample"]
    if points := [(x, y) for x, y in sample["pair"]]:
        x, y = sample["columns"]
        r = {(p["first"], p["second"]): p["pearson"] for p in details["correlations"]}.get((x, y))
        figure = "" if r is None else f" (r {r:.2f})"
        caption = f"The most correlated pair{figure}, in {len(points)} rows drawn at random."
        yield Figure(f"{y} against {x}", caption, charts.scatter(points, x, y))
    if rows := sorted(sample["components"], key=lambda row: row[2]):
        x, y = (f"component {at} ({share:.0%})" for at, share in enumerate(sample["explained"], 1))
        if names := [one["name"] for one in details["populations"][:MOST_OVERLAID]] * bool(
            details["by"]
        ):
            dots = [(a, b, names[at] if at < len(names) else "(other)") for a, b, at in rows]
            chart = charts.grouped_scatter(dots, x, y)
        else:
            chart = charts.scatter([(a, b) for a, b, _ in rows], x, y)
        caption = f"{len(rows)} rows on the first principal components of the standardised numbers."
        yield Figure("The rows in two dimensions", caption, chart)
