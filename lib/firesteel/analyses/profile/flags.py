"""What deserves a second look in a column."""

import numpy as np

from firesteel.analyses.details.describe import ColumnProfile, Flag, Histogram
from firesteel.analyses.profile.measuring import Column
from firesteel.kernels.profiles.bins import has_long_tail
from firesteel.tables.keys import is_numbered_id

_OFTEN_MISSING = 0.05
_UNIQUE_SHARE = 0.98  # leaves room for the error of an approximate count
_FEWEST_FOR_AN_ID, _LONGEST_ID = 20, 40
_FEWEST_VALUES_FOR_MODES = 10
_FEWEST_VALUES_FOR_A_TAIL = 100


def flags(profile: ColumnProfile, column: Column) -> list[Flag]:
    if not profile["count"]:
        return ["empty"]
    is_id = _is_id(profile, column)
    long_tail = _has_long_tail(column)
    found: dict[Flag, bool] = {
        "constant": profile["distinct"] == 1,
        "id-like": is_id,
        "missing": profile["missing"] >= _OFTEN_MISSING * (profile["count"] + profile["missing"]),
        "infinite": profile["infinite"] > 0,
        "long tail": long_tail and not is_id,
        "several modes": len(profile["modes"]) > 1 and not is_id,
        "outliers": bool(profile["outliers"]) and not long_tail and not is_id,
    }
    return [flag for flag, holds in found.items() if holds]


def modes(histogram: Histogram, distinct: int) -> list[float]:
    """The peaks that rise well clear of both the valleys beside them and of counting noise."""
    from scipy.signal import find_peaks  # slow to load, and only the driver needs it

    if distinct < _FEWEST_VALUES_FOR_MODES:
        return []
    smooth = np.convolve([0, *histogram["rows"], 0], [0.25, 0.5, 0.25], "same")
    smooth *= 1 + 1e-9 * np.arange(len(smooth))  # of two equal peaks, both would be prominent
    places, peaks = find_peaks(smooth, prominence=0.1 * smooth.max())
    clear = peaks["prominences"] >= np.maximum(0.4 * smooth[places], 2.5 * np.sqrt(smooth[places]))
    edges = histogram["edges"]
    return [edges[at - 1] / 2 + edges[at] / 2 for at in places[clear]]


def _is_id(profile: ColumnProfile, column: Column) -> bool:
    rows = profile["count"]
    if rows < _FEWEST_FOR_AN_ID or profile["distinct"] < _UNIQUE_SHARE * rows:
        return False
    if lengths := profile["lengths"]:
        return lengths["mean"] <= _LONGEST_ID
    if profile["kind"] != "number" or column.source.real:
        return False
    least, greatest = map(int, column.survey.ends)
    return is_numbered_id(column.source.field) or greatest - least < 2 * rows


def _has_long_tail(column: Column) -> bool:
    """For text: the commonest twentieth of the values have two fifths of the rows."""
    survey = column.survey
    if not survey.is_text:
        return column.source.kind == "number" and has_long_tail(survey)
    head = survey.tally.counts[survey.commonest(survey.distinct // 20)].sum()
    return survey.distinct >= _FEWEST_VALUES_FOR_A_TAIL and bool(head >= 0.4 * survey.present)
