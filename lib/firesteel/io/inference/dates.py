"""The spellings of dates and times. Each is respelled as ISO 8601, which Arrow checks and reads."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from firesteel.io.inference.reading import Reading

DATE, LOCAL_TIME, INSTANT = pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_STEMS = pa.array([month[:3] for month in _MONTHS])
_NAMED_MONTH = rf"(?P<month>(?i:{'|'.join(f'{m}|{m[:3]}' for m in _MONTHS)}|sept))\.?"
_MONTH, _DAY = r"(?P<month>0?[1-9]|1[0-2])", r"(?P<day>0?[1-9]|[12]\d|3[01])"
_FULL_YEAR = r"[1-9]\d{3}|0001"
_CLOCK = (
    r"(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})0*)?)?(?: ?(?P<half>[AaPp][Mm]))?"
)
_ZONE = r" ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)"
_ISO_DATE = r"-\d\d-\d\d"  # after the year
_ISO_TIME = rf"{_ISO_DATE}[T ]\d\d:\d\d:\d\d(?:\.\d{{1,6}})?"
_ISO = {DATE: _ISO_DATE, LOCAL_TIME: _ISO_TIME, INSTANT: rf"{_ISO_TIME}(?:Z|[-+]\d\d:\d\d)"}
_SERIAL, _SERIAL_OF_1970 = r"[1-9]\d{4}", 25_569
_FIRST_YEAR_OF_1900S = 69  # as in POSIX


def inferred_dates(*, short_years: bool) -> Iterator[Reading]:
    """The readings of dates, then of local times, then of instants, whose texts need a zone."""
    dates = list(_spellings(DATE, "", _FULL_YEAR, short_years))
    yield from dates
    yield from _spellings(LOCAL_TIME, f"(?:{_CLOCK})?", _FULL_YEAR, short_years, dates)
    yield from _spellings(INSTANT, _CLOCK + _ZONE, _FULL_YEAR, short_years)


def declared_dates(type: pa.DataType) -> Iterator[Reading]:
    """The readings of a column that is said to be of `type`, whose spellings may then be mixed."""
    time = {DATE: "", LOCAL_TIME: f"(?:{_CLOCK})?", INSTANT: f"(?:{_CLOCK}(?:{_ZONE})?)?"}[type]
    serial = _SERIAL if type == DATE else rf"{_SERIAL}(?:\.\d+)?"
    spellings = [*_spellings(type, time, r"\d{4}", short_years=True)]
    spellings.append(Reading(type, serial, partial(_from_serial, type)))
    yield from spellings
    for order in (None, "dmy", "mdy"):
        parts = tuple(one for one in spellings if one.date_order in (None, order))
        pattern = "|".join(re.sub(r"\(\?P<\w+>", "(?:", part.pattern) for part in parts)
        yield Reading(type, pattern, partial(_convert_mixed, parts), None, order, widens=parts)


def _spellings(
    type: pa.DataType, time: str, full_year: str, short_years: bool, dates: Sequence[Reading] = ()
) -> Iterator[Reading]:
    """`dates` are the same spellings without a time, if a time may be left out."""
    iso = Reading(type, f"(?:{full_year}){_ISO[type]}", partial(pc.cast, target_type=type))
    yield iso
    year = rf"(?P<year>{_FULL_YEAR}|\d\d)" if short_years else f"(?P<year>{_FULL_YEAR})"
    spellings = (
        (None, f"(?P<year>{full_year})[-/.]{_MONTH}[-/.]{_DAY}"),
        (None, f"{_DAY}[- /]{_NAMED_MONTH}[- /]{year}"),
        (None, f"{_NAMED_MONTH} {_DAY},? {year}"),
        ("dmy", f"{_DAY}[-/.]{_MONTH}[-/.]{year}"),
        ("mdy", f"{_MONTH}[-/.]{_DAY}[-/.]{year}"),
    )
    for position, (order, date) in enumerate(spellings, 1):
        narrower = (*dates[position : position + 1], *([iso] if position == 1 else []))
        convert = partial(_convert, type, date + time)
        yield Reading(type, date + time, convert, date_order=order, widens=narrower)


def _convert_mixed(parts: Sequence[Reading], texts: pa.Array) -> pa.Array:
    return pc.coalesce(
        *(one.convert(pc.if_else(one.matching(texts), texts, None)) for one in parts)
    )


def _from_serial(type: pa.DataType, texts: pa.Array) -> pa.Array:
    """Spreadsheets count days from 30 December 1899, and keep times to the millisecond."""
    days = pc.subtract(texts.cast(pa.float64()), _SERIAL_OF_1970)
    milliseconds = pc.round(pc.multiply(days, 86_400_000)).cast(pa.int64())
    return milliseconds.cast(pa.timestamp("ms")).cast(type)


def _convert(type: pa.DataType, pattern: str, texts: pa.Array) -> pa.Array:
    found = pc.extract_regex(texts, f"^(?:{pattern})$")
    parts = dict(zip((field.name for field in found.type), found.flatten(), strict=True))
    pieces = [_year(parts["year"]), "-", _month(parts["month"]), "-", _padded(parts["day"])]
    if type != DATE:
        pieces += ["T", _hour(parts["hour"], parts["half"]), ":", _padded(parts["minute"]), ":"]
        pieces += [_padded(parts["second"]), ".", pc.ascii_rpad(parts["fraction"], 6, "0")]
    if type == INSTANT:
        pieces.append(
            pc.if_else(pc.match_substring_regex(parts["zone"], r"\d"), parts["zone"], "Z")
        )
    return pc.binary_join_element_wise(*pieces, "").cast(type)


def _padded(numbers: pa.Array) -> pa.Array:
    return pc.ascii_lpad(numbers.cast(pa.string()), 2, "0")


def _year(texts: pa.Array) -> pa.Array:
    century = pc.if_else(pc.less(texts.cast(pa.int64()), _FIRST_YEAR_OF_1900S), "20", "19")
    is_short = pc.equal(pc.binary_length(texts), 2)
    return pc.if_else(is_short, pc.binary_join_element_wise(century, texts, ""), texts)


def _month(texts: pa.Array) -> pa.Array:
    position = pc.index_in(pc.ascii_lower(pc.utf8_slice_codeunits(texts, 0, 3)), _MONTH_STEMS)
    return pc.coalesce(_padded(pc.add(position, 1)), _padded(texts))


def _hour(texts: pa.Array, halves: pa.Array) -> pa.Array:
    hours, halves = _padded(texts).cast(pa.int64()), pc.ascii_lower(halves)
    from_zero = pc.if_else(pc.and_(pc.equal(hours, 12), pc.not_equal(halves, "")), 0, hours)
    return _padded(pc.if_else(pc.equal(halves, "pm"), pc.add(from_zero, 12), from_zero))
