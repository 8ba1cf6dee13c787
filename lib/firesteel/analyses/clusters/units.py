"""Whether columns plainly share one unit, as the pixels of an image do.

Standardising such columns would make the quiet ones, which are mostly noise, count as much as the
busy ones. Names alone do not show it, since a file with no header has numbered columns too.
"""

import re
from collections.abc import Sequence

import numpy as np
from pyspark.sql import DataFrame

from firesteel.analyses.features.sources import Source
from firesteel.analyses.features.statistics import gather

_FEWEST_COLUMNS = 8
_WHOLE_RANGE = 0.9


def share_a_unit(df: DataFrame, sources: Sequence[Source]) -> bool:
    """They are a numbered series of numbers, and most of them run over the range of them all."""
    stems = {re.sub(r"\d+", "", source.column) for source in sources}
    if len(sources) < _FEWEST_COLUMNS or len(stems) > 1:
        return False
    if any(source.kind != "number" for source in sources):
        return False
    _, statistics = gather(df, sources)
    return on_one_range([(each.low, each.high) for each in statistics])


def on_one_range(ranges: Sequence[tuple[float, float]]) -> bool:
    varying = np.array([(low, high) for low, high in ranges if low < high]).reshape(-1, 2)
    if len(varying) < _FEWEST_COLUMNS:
        return False
    spans = varying[:, 1] - varying[:, 0]
    return bool(np.mean(spans >= _WHOLE_RANGE * np.ptp(varying)) > 0.5)
