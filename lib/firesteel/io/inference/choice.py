"""Choosing each column's type, once the evidence of the whole input is in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from firesteel.errors import DataError
from firesteel.io.inference.evidence import AMOUNT, Evidence, Rules
from firesteel.io.inference.numbers import is_number, is_whole
from firesteel.io.inference.reading import Reading
from firesteel.io.options import ReadOptions

_MARKERS_IN_TEXT = frozenset({"NA", "N/A", "#N/A", "NULL", "\\N"})
_AMOUNT_ADVICE = "To read amounts as numbers, give it a type such as double under `types`."
_MISFIT_ADVICE = "The options `nulls`, `types` and `footer` can change that."
_SERIAL_DATE = re.compile(r"[2-5]\d{4}(\.\d+)?")  # from 1954 to 2064
_DATE_NAME = re.compile(
    r"(?i)date|datum|fecha|(?<![a-z])(day|time|dob|born|due|since|when)(?![a-z])|ed[_ ](at|on)$"
)
_MOSTLY = 0.6
_SHOWN = 60


class Conversion(NamedTuple):
    """How a column's texts become its values. Without a reading they stay text.

    `kept` are the null markers that were seen, and are not among `nulls`.
    """

    reading: Reading | None = None
    nulls: tuple[str, ...] = ()
    kept: frozenset[str] = frozenset()

    @property
    def type(self) -> pa.DataType:
        return self.reading.type if self.reading else pa.string()

    def apply(self, texts: pa.Array) -> pa.Array:
        if isinstance(texts, pa.DictionaryArray):
            return self.apply(texts.dictionary).take(texts.indices)
        if self.nulls:
            texts = pc.if_else(pc.is_in(texts, pa.array(self.nulls)), None, texts)
        return self.reading.convert(texts) if self.reading else texts

    def confirms(self, earlier: "Conversion") -> bool:
        """Whether the texts that `earlier` was chosen for get the same values from this one."""
        patterns = {one.reading and one.reading.pattern for one in (self, earlier)}
        nulls = set(self.nulls)
        return len(patterns) == 1 and nulls.issuperset(earlier.nulls) and not nulls & earlier.kept


@dataclass
class Judge:
    """Settles what one column leaves open by the options, or else by the habits of the others."""

    options: ReadOptions
    sep: str = ","
    notes: list[str] = field(default_factory=list)
    _marks: set[str] = field(default_factory=set)
    _orders: set[str] = field(default_factory=set)
    _markers: set[str] = field(default_factory=set)

    def observe(self, evidence: Evidence, rules: Rules) -> None:
        """Learn from a column. Observe them all before any is decided."""
        readings = _credible(evidence, rules)
        if readings:
            self._markers |= evidence.markers
        if len(marks := _marks(readings, evidence)) == 1 and not _may_be_address(
            readings, evidence
        ):
            self._marks |= marks
        if len(orders := _orders(readings)) == 1:
            self._orders |= orders

    def decide(self, name: str, evidence: Evidence, rules: Rules) -> Conversion:
        readings = _credible(evidence, rules)
        if marks := _marks(readings, evidence):
            mark = self._decimal_mark(name, evidence, rules, marks)
            readings = [reading for reading in readings if (reading.decimal or ".") == mark]
        if orders := _orders(readings):
            order = self._date_order(name, evidence, orders)
            readings = [reading for reading in readings if reading.date_order == order]
        if readings and readings[0].decimal == "," == self.sep and not self.options.decimal:
            self.notes.append(f"In the column {name!r}, the comma is read as a decimal mark.")
        if readings:
            self.notes += _serial_date_notes(name, readings[0], evidence, rules)
            return Conversion(readings[0], tuple(sorted(evidence.markers)))
        if rules.declared not in (None, "string"):
            raise DataError(
                f"the column {name!r} cannot be read as {rules.declared}: its values are spelled "
                "in several ways, or not as the options `decimal` and `date_order` say."
            )
        if rules.declared is None and evidence.typed > _MOSTLY * evidence.distinct:
            culprit = str(evidence.misfit or evidence.example)[:_SHOWN]
            advice = _AMOUNT_ADVICE if re.match(AMOUNT, culprit) else _MISFIT_ADVICE
            self.notes.append(
                f"The column {name!r} is text, because of values like {culprit!r}. {advice}"
            )
        nulls = self._nulls_in_text(name, evidence, rules)
        return Conversion(None, nulls, evidence.markers - set(nulls))

    def _decimal_mark(self, name: str, evidence: Evidence, rules: Rules, marks: set[str]) -> str:
        if self.options.decimal:
            return self.options.decimal
        has_comma, habit = "comma" in evidence.signs, _only(self._marks)
        if marks == {","}:
            # Beside decimal points, 1,2 is a list. Without a comma, 10.100.200.250 is an address.
            return "," if rules.declared or habit == "," else "."
        if marks == {"."} or (not has_comma and self.sep == ","):
            return "."
        if habit or (not has_comma and self.sep != ";"):
            return habit or "."
        raise DataError(
            f"in the column {name!r}, {evidence.example!r} may hold a decimal mark or a thousands "
            "separator. Set the option `decimal` to the decimal mark, '.' or ','."
        )

    def _date_order(self, name: str, evidence: Evidence, orders: set[str]) -> str:
        if order := self.options.date_order or _only(orders) or _only(self._orders):
            return order
        raise DataError(
            f"in the column {name!r}, {evidence.example!r} may have the day or the month first. "
            "Set the option `date_order` to dmy or mdy."
        )

    def _nulls_in_text(self, name: str, evidence: Evidence, rules: Rules) -> tuple[str, ...]:
        """A marker counts among words only if the input uses it among numbers or dates too."""
        if rules.nulls is not None:
            return rules.nulls
        if rules.declared:
            return ()
        nulls = evidence.markers & self._markers & _MARKERS_IN_TEXT
        if "NA" in nulls and "code" in evidence.signs:
            self.notes.append(f"In the column {name!r}, 'NA' is kept as a two-letter code.")
            nulls -= {"NA"}
        if nulls:
            self.notes.append(f"In the text column {name!r}, {_listed(nulls)} is read as missing.")
        return tuple(sorted(nulls))


def _credible(evidence: Evidence, rules: Rules) -> list[Reading]:
    """The readings that fit, but for fractions where there is no sign of one: 12E3 is a code."""
    if evidence.fitting is None:
        return list(rules.readings[:1]) if rules.declared else []
    readings = [rules.readings[position] for position in sorted(evidence.fitting)]
    if rules.declared or evidence.signs:
        return readings
    return [reading for reading in readings if not _is_fractional(reading.type)]


def _is_fractional(type: pa.DataType) -> bool:
    return pa.types.is_floating(type) or (pa.types.is_decimal(type) and not is_whole(type))


def _marks(readings: list[Reading], evidence: Evidence) -> set[str]:
    """The decimal marks that a column of numbers may have, if that makes a difference."""
    numbers = [reading for reading in readings if is_number(reading.type)]
    return {r.decimal or "." for r in numbers} if evidence.signs & {"point", "comma"} else set()


def _may_be_address(readings: list[Reading], evidence: Evidence) -> bool:
    return readings[0].decimal == "," and "comma" not in evidence.signs


def _orders(readings: list[Reading]) -> set[str]:
    """The orders that a column of dates may have, if that makes a difference."""
    orders = {reading.date_order for reading in readings}
    return set() if None in orders else set(filter(None, orders))


def _serial_date_notes(name: str, reading: Reading, evidence: Evidence, rules: Rules) -> list[str]:
    is_serial = is_number(reading.type) and _SERIAL_DATE.fullmatch(evidence.example or "")
    if rules.declared or not is_serial or not _DATE_NAME.search(name):
        return []
    kind = "date" if is_whole(reading.type) else "timestamp_ntz"
    return [
        f"The column {name!r} holds numbers like {evidence.example}. If they are a spreadsheet's "
        f"dates, give it the type {kind} under `types`."
    ]


def _only(choices: set[str]) -> str | None:
    return next(iter(choices)) if len(choices) == 1 else None


def _listed(texts: Iterable[str]) -> str:
    return " or ".join(map(repr, sorted(texts)))
