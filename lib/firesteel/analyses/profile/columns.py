"""One column's figures, from its counts."""

import numpy as np

from firesteel.analyses.details.describe import (
    ColumnProfile,
    Histogram,
    Moments,
    TextLengths,
    TopValue,
)
from firesteel.analyses.profile.flags import flags, modes
from firesteel.analyses.profile.measuring import Column
from firesteel.analyses.profile.populations import Populations
from firesteel.analyses.profile.values import finite, label, time_text
from firesteel.kernels.profiles.plans import Scale

QUANTILES = {
    "p1": 0.01,
    "p5": 0.05,
    "p25": 0.25,
    "median": 0.5,
    "p75": 0.75,
    "p95": 0.95,
    "p99": 0.99,
}

_TOP_VALUES = 10
_RANKS = 40


def profile_column(column: Column, populations: Populations) -> ColumnProfile:
    survey, cells = column.survey, populations.cells(column)
    scale = column.plan.scale if survey.finite else None
    number = scale if column.source.kind == "number" else None
    histogram = _histogram(column, scale, cells) if scale else None
    profile: ColumnProfile = {
        "name": column.name,
        "type": column.source.field.dataType.simpleString(),
        "kind": column.source.kind,
        "count": survey.present,
        "missing": survey.missing,
        "infinite": 0 if survey.is_text else survey.present - survey.finite,
        "distinct": survey.distinct,
        "moments": _moments(column, number) if number else None,
        "quantiles": _quantiles(column) if scale else {},
        "histogram": histogram,
        "modes": modes(histogram, survey.distinct) if number and histogram else [],
        "outliers": _outliers(column, number) if number else None,
        "top": _top(column, cells),
        "ranks": _ranks(column) if survey.is_text else [],
        "lengths": _lengths(column) if column.source.kind == "text" and survey.present else None,
        "counts": cells[:, :-1].sum(axis=1).tolist(),
        "means": _means(number, cells, populations.totals(column)) if number else [],
        "flags": [],
        "approximate": _approximate(column),
    }
    profile["flags"] = flags(profile, column)
    return profile


def _moments(column: Column, scale: Scale) -> Moments:
    n = column.survey.finite
    mean, second, third, fourth = column.counts.powers / n
    m2 = second - mean**2
    m3 = third - 3 * mean * second + 2 * mean**3
    m4 = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
    with np.errstate(all="ignore"):
        return {
            "mean": finite(scale.restored(mean)),
            "std": finite(scale.unit * np.sqrt(m2 * n / (n - 1))),
            "skewness": finite(m3 / m2**1.5),
            "kurtosis": finite(m4 / m2**2 - 3),
        }


def _means(scale: Scale, cells: np.ndarray, totals: np.ndarray) -> list[float | None]:
    with np.errstate(invalid="ignore"):
        return list(map(finite, scale.restored(totals / cells[:, :-2].sum(axis=1))))


def _quantiles(column: Column) -> dict[str, float | str]:
    least, greatest = column.survey.ends
    inner = zip(QUANTILES, column.survey.quantiles(list(QUANTILES.values())), strict=True)
    return {
        name: time_text(column, value) if column.source.kind == "time" else value.item()
        for name, value in {"min": least, **dict(inner), "max": greatest}.items()
    }


def _below(cells: np.ndarray, scale: Scale, limits: np.ndarray) -> np.ndarray:
    """Each population's rows below each of `limits`, which must be among the cuts."""
    return np.cumsum(cells, axis=1)[:, scale.cuts.searchsorted(limits)]


def _histogram(column: Column, scale: Scale, cells: np.ndarray) -> Histogram:
    edges, is_time = scale.bins.edges, column.source.kind == "time"
    below = _below(column.counts.cells, scale, edges).sum(axis=0)
    return {
        "scale": "utc" if is_time else "log" if scale.bins.logarithmic else "linear",
        "edges": (edges / 1000 if is_time else edges).tolist(),
        "rows": np.diff(below).tolist(),
        "below": int(below[0]),
        "above": column.survey.finite - int(below[-1]),
        "populations": np.diff(_below(cells, scale, edges)).tolist(),
    }


def _outliers(column: Column, scale: Scale) -> int | None:
    if scale.fences is None:
        return None
    low, high = _below(column.counts.cells, scale, np.array(scale.fences)).sum(axis=0)
    return column.survey.finite - int(high - low)


def _top(column: Column, cells: np.ndarray) -> list[TopValue]:
    rows = column.counts.levels
    return [
        {
            "value": label(column, column.plan.levels[at]),
            "rows": int(rows[at]),
            "populations": cells[:, at].tolist() if column.survey.is_text else [],
        }
        for at in np.argsort(-rows, kind="stable")[:_TOP_VALUES]
        if rows[at]
    ]


def _ranks(column: Column) -> list[tuple[int, int]]:
    tally = column.survey.tally
    rows = np.sort(tally.counts if tally.exact else column.counts.levels)[::-1]
    if not (known := np.count_nonzero(rows)):
        return []
    ranks = np.unique(np.geomspace(1, known, _RANKS).round()).astype(int)
    return [(int(rank), int(rows[rank - 1])) for rank in ranks]


def _lengths(column: Column) -> TextLengths:
    shortest, longest, total, empty = column.survey.lengths
    mean = total / column.survey.present
    return {"shortest": int(shortest), "mean": mean, "longest": longest, "empty": empty}


def _approximate(column: Column) -> list[str]:
    if column.survey.tally.exact:
        return ["distinct", "top"] if column.source.is_rounded else []
    ranked = {"number": ["quantiles", "outliers"], "time": ["quantiles"]}
    return ["distinct", "top", *ranked.get(column.source.kind, [])]
