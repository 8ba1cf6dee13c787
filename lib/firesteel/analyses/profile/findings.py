"""A profile in a few sentences."""

from collections.abc import Callable, Iterator, Sequence

from firesteel.analyses.details.describe import (
    ColumnProfile,
    Correlation,
    DescribeDetails,
    Drift,
    Flag,
)

_MOST_NAMED = 4
_STRONG_CORRELATION, _STRONG_ASSOCIATION = 0.7, 0.5
_FEWEST_ROWS_RELATED = 10


def findings(details: DescribeDetails, rows: int, duplicates: int) -> list[str]:
    return [
        *_differences(details),
        _size(details["columns"], rows, duplicates),
        *(_flagged(details["columns"]) if rows else []),
        *_relations(details),
    ]


def strongest(correlations: Sequence[Correlation], ids: set[str]) -> list[Correlation]:
    """The pairs that have enough rows and no id, the most strongly correlated first."""
    pairs = [
        pair
        for pair in correlations
        if pair["rows"] >= _FEWEST_ROWS_RELATED and not ids & {pair["first"], pair["second"]}
    ]
    return sorted(pairs, key=lambda pair: -_strength(pair))


def id_columns(columns: Sequence[ColumnProfile]) -> set[str]:
    return {column["name"] for column in columns if "id-like" in column["flags"]}


def listed(names: Sequence[str]) -> str:
    shown = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} more"]
    *most, last = shown if len(names) > _MOST_NAMED + 1 else names
    return f"{', '.join(most)} and {last}" if most else last


def _size(columns: Sequence[ColumnProfile], rows: int, duplicates: int) -> str:
    size = f"{_many(rows, 'row')} and {_many(len(columns), 'column')}"
    if not rows:
        return f"{size}."
    missing = sum(column["missing"] for column in columns)
    gaps = f"{_percent(missing / rows / len(columns))} of cells" if missing else "nothing"
    copies = _many(duplicates, "duplicate row") if duplicates else "no duplicate rows"
    return f"{size}, with {gaps} missing and {copies}."


def _differences(details: DescribeDetails) -> Iterator[str]:
    populations, tested = details["populations"], details["drift"]
    if not populations:
        return
    between = listed([repr(one["name"]) for one in populations])
    if details["by"]:
        between = f"the {len(populations)} groups of {details['by']}"
    if len(populations) == 1:
        yield f"{details['by']} does not divide the rows into groups to compare."
    elif drifted := [_drifted(one) for one in tested if one["drifted"]]:
        verb = "differs" if len(drifted) == 1 else "differ"
        share = f"{len(drifted)} of {_many(len(tested), 'column')}"
        yield f"{share} {verb} between {between}: {listed(drifted)}."
    else:
        yield f"No column differs clearly between {between}, of {len(tested)} tested."


def _drifted(one: Drift) -> str:
    return one["column"] + " (in how often it is missing)" * (one["aspect"] == "missing")


def _tail(column: ColumnProfile) -> str:
    if not (quantiles := column["quantiles"]):
        return f"{column['distinct']:,} values"
    least, median, greatest = (float(quantiles[name]) for name in ("min", "median", "max"))
    reach = (
        f"up to {_figure(greatest)}"
        if greatest - median > median - least
        else f"down to {_figure(least)}"
    )
    return f"median {_figure(median)}, {reach}"


_FLAGS: dict[Flag, tuple[str, Callable[[ColumnProfile], str] | None]] = {
    "empty": ("Empty", None),
    "missing": ("Often missing", lambda c: _percent(c["missing"] / (c["missing"] + c["count"]))),
    "infinite": ("Infinite values", lambda c: _many(c["infinite"], "row")),
    "constant": ("Constant", None),
    "id-like": ("Like an id, as nearly every value is different", None),
    "long tail": ("Long tails", _tail),
    "several modes": (
        "Several modes",
        lambda c: f"near {listed([_figure(m) for m in c['modes']])}",
    ),
    "outliers": ("Far outliers", lambda c: _many(c["outliers"] or 0, "row")),
}


def _flagged(columns: Sequence[ColumnProfile]) -> Iterator[str]:
    for flag, (lead, detail) in _FLAGS.items():
        flagged = [column for column in columns if flag in column["flags"]]
        if named := [f"{c['name']} ({detail(c)})" if detail else c["name"] for c in flagged]:
            yield f"{lead}: {listed(named)}."


def _relations(details: DescribeDetails) -> Iterator[str]:
    pairs = strongest(details["correlations"], id_columns(details["columns"]))
    if named := [_correlated(pair) for pair in pairs if _strength(pair) >= _STRONG_CORRELATION]:
        yield f"Strongly correlated: {listed(named)}."
    if named := [
        f"{pair['first']} with {pair['second']} (Cramér's V {pair['cramers_v']:.2f})"
        for pair in sorted(details["associations"], key=lambda pair: -pair["cramers_v"])
        if pair["cramers_v"] >= _STRONG_ASSOCIATION and pair["p_value"] < 0.001
    ]:
        yield f"Strongly associated: {listed(named)}."


def _strength(pair: Correlation) -> float:
    return max(abs(pair["pearson"] or 0), abs(pair["spearman"] or 0))


def _correlated(pair: Correlation) -> str:
    linear = abs(pair["pearson"] or 0) >= _strength(pair) - 0.1
    figure = f"r {pair['pearson'] or 0:.2f}" if linear else f"ρ {pair['spearman']:.2f}"
    return f"{pair['first']} with {pair['second']} ({figure})"


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _percent(share: float) -> str:
    return "under 0.1%" if share < 0.001 else "over 99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.3g}"
