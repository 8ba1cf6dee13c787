"""The times in logs, respelled as ISO 8601. Classic syslog leaves the year to the reader."""

from calendar import isleap
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_MONTHS = pa.array("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split())  # noqa: SIM905
_NUMBERS = pa.array([f"{month:02}" for month in range(1, 13)])


def syslog_time(stamps: pa.Array, as_of: date | None) -> pa.Array:
    """`Dec 31 23:59:50` in the latest year that puts it on or before `as_of`. ISO times stay."""
    if as_of is None:
        return stamps
    day, rest = _day_and_rest(stamps)
    is_past = pc.less_equal(day, f"{as_of:%m-%d}")
    year = pc.if_else(is_past, f"{as_of.year}-", f"{as_of.year - 1}-")
    return pc.coalesce(pc.binary_join_element_wise(year, day, " ", rest, ""), stamps)


def apache_time(stamps: pa.Array, _: date | None) -> pa.Array:
    """From `Dec 04 04:47:44 2005`."""
    day, rest = _day_and_rest(stamps)
    clock, year = pc.utf8_slice_codeunits(rest, 0, -5), pc.utf8_slice_codeunits(rest, -4)
    return pc.binary_join_element_wise(year, "-", day, " ", clock, "")


def wrong_year(stamps: pa.Array, times: pa.Array) -> tuple[int, str] | None:
    """The first row which shows that the years were misjudged, and how it does."""
    rows = np.flatnonzero(_months(stamps).is_valid().to_numpy(zero_copy_only=False))
    times = times.take(rows)
    years = pc.utf8_slice_codeunits(times, 0, 4).cast(pa.int64()).to_numpy()
    months = pc.utf8_slice_codeunits(times, 5, 7).cast(pa.int64()).to_numpy()
    # Lines may be a little out of order, also at the turn of the year.
    for index in np.flatnonzero((np.diff(years) < 0) & (np.diff(months) < 11))[:1]:
        return int(rows[index + 1]), "the log runs on past the day taken for its end."
    leap_days = pc.match_substring(times, "-02-29 ").to_numpy(zero_copy_only=False)
    for index in np.flatnonzero(leap_days)[:1]:
        if not isleap(years[index]):
            return int(rows[index]), f"the log was taken to be of {years[index]}, no leap year."
    return None


def _months(stamps: pa.Array) -> pa.Array:
    return pc.index_in(pc.utf8_slice_codeunits(stamps, 0, 3), _MONTHS)


def _day_and_rest(stamps: pa.Array) -> tuple[pa.Array, pa.Array]:
    """`Mar  1 rest` as `03-01` and `rest`. The day is null if no month's name comes first."""
    months = _NUMBERS.take(_months(stamps))
    words = pc.ascii_split_whitespace(pc.if_else(months.is_valid(), stamps, None), max_splits=2)
    days = pc.ascii_lpad(pc.list_element(words, 1), 2, "0")
    return pc.binary_join_element_wise(months, days, "-"), pc.list_element(words, 2)
