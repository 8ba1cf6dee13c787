"""What the texts of a column show about its type, in a form that merges across the whole input."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc

from firesteel.io.inference.dates import DATE, INSTANT, LOCAL_TIME, declared_dates, inferred_dates
from firesteel.io.inference.numbers import (
    BOOLEAN,
    CURRENCIES,
    declared_numbers,
    inferred_numbers,
    is_number,
)
from firesteel.io.inference.reading import Reading, Texts, any_has
from firesteel.io.options import DECIMAL_TYPE, ReadOptions

# These mean "missing" among numbers, dates or booleans. Among words most of them are words.
MARKERS = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N", "?", "-")

_NUMBER_TYPES = {
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
}
_DATE_TYPES = {"date": DATE, "timestamp_ntz": LOCAL_TIME, "timestamp": INSTANT}
_NUMBER_SIGNS = {"point": r"\.", "comma": ",", "float": "(?i)e[-+]|nan|inf"}
_WIDE_DIGITS = "\N{FULLWIDTH DIGIT ZERO}-\N{FULLWIDTH DIGIT NINE}"
_SIGN = rf"\s*[{CURRENCIES}]\s*"
AMOUNT = rf"^[-(]?(?:{_SIGN}[-(]?\d[\d.,]*|\d[\d.,]*{_SIGN})\)?$|^\(\d[\d.,]*\)$"
AMOUNT += r"|^\d[\d.,]*-$"
_QUANTITY = rf"{AMOUNT}|^-?\d[\d.,]*(?:\s?%|\s[A-Za-z]{{1,3}})$|^-?[{_WIDE_DIGITS}]"
_PROBES, _SAMPLE = 5, 100
_TWO = pa.scalar(2, pa.int32())


class Rules(NamedTuple):
    """What the user has said about the column, or the nested field, at `path`."""

    options: ReadOptions = ReadOptions()
    path: str = ""
    is_nested: bool = False

    @classmethod
    def of(cls, options: ReadOptions, name: str) -> Self:
        return cls(options, name)

    def of_field(self, key: str) -> "Rules":
        return Rules(self.options, f"{self.path}.{key}", is_nested=True)

    def of_items(self) -> "Rules":
        return Rules(self.options, f"{self.path}[]", is_nested=True)

    @property
    def declared(self) -> str | None:
        return (self.options.types or {}).get(self.path)

    @property
    def nulls(self) -> tuple[str, ...] | None:
        return self.options.nulls

    @property
    def markers(self) -> tuple[str, ...]:
        return MARKERS if self.nulls is None else ("", *self.nulls)

    @property
    def readings(self) -> tuple[Reading, ...]:
        return _readings(self.declared, self.options.date_order)


@dataclass(frozen=True)
class Evidence:
    """`fitting` holds the positions in `Rules.readings` that fit; it is None until a value is seen.

    `distinct` and `typed` count texts batch by batch, repeats mostly once: all, and those that look
    like numbers or dates. `misfit` is one that does not, where others do.
    """

    fitting: frozenset[int] | None = None
    markers: frozenset[str] = frozenset()
    signs: frozenset[str] = frozenset()
    example: str | None = None
    misfit: str | None = None
    distinct: int = 0
    typed: int = 0

    def __or__(self, other: "Evidence") -> "Evidence":
        seen = [side.fitting for side in (self, other) if side.fitting is not None]
        return Evidence(
            frozenset.intersection(*seen) if seen else None,
            self.markers | other.markers,
            self.signs | other.signs,
            max(self.example, other.example, key=lambda text: len(text or "")),
            self.misfit or other.misfit,
            self.distinct + other.distinct,
            self.typed + other.typed,
        )


def examine(texts: pa.Array, rules: Rules) -> Evidence:
    markers, values = _apart(texts, rules)
    if len(values) == 0:
        return Evidence(markers=markers)
    if not rules.readings:
        return Evidence(frozenset(), markers)
    column, lengths = Texts(values), pc.binary_length(values)
    if not (fitting := _fitting(column, rules.readings)):
        is_code = any_has(values.filter(pc.equal(lengths, _TWO)), "^[A-Z]{2}$")
        typed, misfit = _nearest_miss(values, rules.readings)
        signs = frozenset(["code"] * is_code)
        return Evidence(fitting, markers, signs, None, misfit, len(values), typed)
    signs = frozenset(sign for sign, form in _NUMBER_SIGNS.items() if any_has(column.forms, form))
    longest = values[int(lengths.to_numpy().argmax())].as_py()
    return Evidence(fitting, markers, signs, longest, None, len(values), len(values))


def misfits(texts: pa.Array, rules: Rules) -> pa.Array:
    """The texts that no reading fits, of those that the options allow."""
    values, options = _apart(texts, rules)[1], rules.options
    for reading in rules.readings:
        is_other_mark = options.decimal and (reading.decimal or ".") != options.decimal
        is_other_order = options.date_order and reading.date_order not in (None, options.date_order)
        if len(values) and not is_other_order and not (is_other_mark and is_number(reading.type)):
            values = reading.misfits(values)
    return values


def is_typed(text: str) -> bool:
    """Whether `text`, taken alone, looks like a number, a date or a boolean."""
    return any(reading.matches(text) for reading in _readings(None, None))


def _apart(texts: pa.Array, rules: Rules) -> tuple[frozenset[str], pa.Array]:
    """The null markers among `texts`, and the other texts."""
    values = (texts.dictionary if isinstance(texts, pa.DictionaryArray) else texts).drop_null()
    is_marker = pc.is_in(values, _as_array(rules.markers))
    if not is_marker.true_count:
        return frozenset(), values
    markers = values.filter(is_marker).unique().to_pylist()
    return frozenset(markers), values.filter(pc.invert(is_marker))


@cache
def _as_array(texts: tuple[str, ...]) -> pa.Array:
    return pa.array(texts, pa.string())


def _fitting(texts: Texts, readings: tuple[Reading, ...]) -> frozenset[int]:
    # Most readings fail on the first few values, which spares a pass over the column.
    probes = texts.values[:_PROBES].to_pylist()
    found: dict[Reading, int] = {}
    for position, reading in enumerate(readings):
        is_implied = any(narrower in found for narrower in reading.widens)
        if is_implied or (all(map(reading.matches, probes)) and reading.fits(texts)):
            found[reading] = position
    return frozenset(found.values())


def _nearest_miss(values: pa.Array, readings: tuple[Reading, ...]) -> tuple[int, str | None]:
    """How many `values` look like amounts or fit the likeliest reading, and one that does not."""
    probes = values[:_PROBES].to_pylist()
    likely = [reading for reading in readings if any(map(reading.matches, probes))]
    if not likely and not any(map(re.compile(_QUANTITY).match, probes)):
        return 0, probes[0]
    # A sample picks the reading, because matching them all would cost more than parsing.
    sample = values[:_SAMPLE].to_pylist()
    best = max(likely or readings, key=lambda reading: sum(map(reading.matches, sample)))
    looks_typed = pc.or_(best.matching(values), pc.match_substring_regex(values, _QUANTITY))
    others = values.filter(pc.invert(looks_typed))
    culprits = others if len(others) else best.misfits(values[:_SAMPLE])
    return looks_typed.true_count, (culprits if len(culprits) else values)[0].as_py()


@cache
def _readings(declared: str | None, date_order: str | None) -> tuple[Reading, ...]:
    """Every reading that a column may have, in order of preference."""
    if declared in _NUMBER_TYPES:
        return tuple(declared_numbers(_NUMBER_TYPES[declared]))
    if declared and (decimal := DECIMAL_TYPE.fullmatch(declared)):
        return tuple(declared_numbers(pa.decimal128(int(decimal[1]), int(decimal[2]))))
    if declared in ("string", "boolean"):
        return (BOOLEAN,) if declared == "boolean" else ()
    if declared:
        return tuple(declared_dates(_DATE_TYPES[declared]))
    # Unprompted, 1.2.10 is as likely a version as a date.
    return (*inferred_numbers(), BOOLEAN, *inferred_dates(short_years=bool(date_order)))
