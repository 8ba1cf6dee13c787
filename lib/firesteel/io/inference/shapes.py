"""The shapes of columns, flat or nested, and the plans that turn their values into Arrow arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from firesteel.io.inference.choice import Conversion, Judge
from firesteel.io.inference.evidence import Evidence, Rules, examine
from firesteel.io.inference.values import (
    MOST_FIELDS,
    TEXT,
    Number,
    TooManyFields,
    Values,
    as_texts,
    fields_of,
    items_of,
    kinds_of,
    missing,
)


@dataclass
class Shape:
    """`kinds` are those of JSON's values. Plain text has none.

    XML `is_loose`: it does not say whether a field is a value, a struct or a list.
    """

    kinds: set[type] = field(default_factory=set)
    evidence: Evidence = field(default_factory=Evidence)
    fields: dict[str, "Shape"] = field(default_factory=dict)
    item: "Shape | None" = None
    is_loose: bool = False

    @property
    def is_empty(self) -> bool:
        is_nested = bool(self.kinds & {dict, list})
        return not is_nested and self.evidence.fitting is None and self.evidence.markers <= {""}

    @property
    def outline(self) -> tuple[object, ...]:
        """All that a plan depends on, apart from its notes."""
        found = self.evidence.fitting, self.evidence.markers, self.evidence.signs
        fields = [(key, child.outline) for key, child in self.fields.items()]
        return frozenset(self.kinds), found, fields, self.item and self.item.outline

    def absorb(self, other: "Shape") -> None:
        self.kinds |= other.kinds
        self.is_loose |= other.is_loose
        self.evidence |= other.evidence
        absorb_fields(self.fields, other.fields)
        if other.item:
            self.item = self.item or Shape()
            self.item.absorb(other.item)


class Plan(NamedTuple):
    type: pa.DataType
    conversion: Conversion = Conversion()
    fields: dict[str, "Plan"] | None = None
    item: "Plan | None" = None

    def build(self, values: Values) -> pa.Array:
        if self.item:
            lengths, items = items_of(values)
            offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
            built = self.item.build(items)
            return pa.ListArray.from_arrays(offsets, built, self.type, mask=missing(values))
        if not self.fields:
            return self.conversion.apply(as_texts(values))
        found = fields_of(values)
        children = [
            plan.build(found[key]) if key in found else pa.nulls(len(values), plan.type)
            for key, plan in self.fields.items()
        ]
        return pa.StructArray.from_arrays(children, fields=list(self.type), mask=missing(values))

    def confirms(self, earlier: "Plan") -> bool:
        if self.type != earlier.type or not self.conversion.confirms(earlier.conversion):
            return False
        if self.item and earlier.item:
            return self.item.confirms(earlier.item)
        return agree(self.fields or {}, earlier.fields or {})


def agree(plans: dict[str, Plan], earlier: dict[str, Plan]) -> bool:
    """Whether `plans` would convert the values that `earlier` was made for just as it does."""
    return list(plans) == list(earlier) and all(plans[key].confirms(earlier[key]) for key in plans)


def shape_of(values: Values, rules: Rules) -> Shape:
    kinds, is_loose = kinds_of(values), isinstance(values, pa.Array)
    if kinds == {dict} and not rules.declared:
        columns = fields_of(values).items()
        fields = {key: shape_of(one, rules.of_field(key)) for key, one in columns}
        return Shape(kinds, fields=fields, is_loose=is_loose)
    if kinds == {list} and not rules.declared:
        item = shape_of(items_of(values)[1], rules.of_items())
        return Shape(kinds, item=item, is_loose=is_loose)
    return Shape(kinds, examine(as_texts(values), rules))


def absorb_fields(fields: dict[str, Shape], more: dict[str, Shape]) -> None:
    for name, shape in more.items():
        fields.setdefault(name, Shape()).absorb(shape)
    if len(fields) > MOST_FIELDS:
        raise TooManyFields


def plan_columns(shapes: dict[str, Shape], judge: Judge) -> dict[str, Plan]:
    shapes = {name: _settled(shape) for name, shape in shapes.items()}
    rules = {name: Rules.of(judge.options, name) for name in shapes}
    for name, shape in shapes.items():
        _observe(shape, rules[name], judge)
    return {name: _plan(shape, rules[name], judge) for name, shape in shapes.items()}


def distinct_names(names: Iterable[str]) -> Iterator[str]:
    """`names`, numbered where Spark, which ignores letter case, could not tell them apart."""
    names = list(names)
    written, taken = {name.casefold() for name in names}, set()
    for name in names:
        unique, number = name, 1
        while unique.casefold() in taken or (number > 1 and unique.casefold() in written):
            number += 1
            unique = f"{name}_{number}"
        taken.add(unique.casefold())
        yield unique


def _settled(shape: Shape) -> Shape:
    """In XML, a lone value among lists is a list of one, and a text among structs is a field."""
    if not shape.is_loose:
        return shape
    if shape.item:
        item = Shape()
        item.absorb(shape.item)
        item.absorb(Shape(shape.kinds - {list}, shape.evidence, shape.fields, is_loose=True))
        return Shape({list}, item=_settled(item))
    text = Shape(evidence=shape.evidence)
    if not shape.fields:
        return text
    fields = {key: _settled(one) for key, one in shape.fields.items() if key != TEXT}
    text.absorb(shape.fields.get(TEXT, Shape()))
    return Shape(
        {dict}, fields=fields | ({} if text.is_empty and TEXT not in shape.fields else {TEXT: text})
    )


def _observe(shape: Shape, rules: Rules, judge: Judge) -> None:
    if shape.kinds <= {str}:
        judge.observe(_evidence(shape, rules), rules)
    for key, child in shape.fields.items():
        _observe(child, rules.of_field(key), judge)
    if shape.item:
        _observe(shape.item, rules.of_items(), judge)


def _plan(shape: Shape, rules: Rules, judge: Judge) -> Plan:
    if shape.kinds == {dict} and shape.fields:
        fields = {key: _plan(one, rules.of_field(key), judge) for key, one in shape.fields.items()}
        types = zip(distinct_names(fields), (plan.type for plan in fields.values()), strict=True)
        return Plan(pa.struct(types), fields=fields)
    if shape.kinds == {list} and shape.item:
        item = _plan(shape.item, rules.of_items(), judge)
        return Plan(pa.list_(item.type), item=item)
    if shape.kinds & {dict, list} and not rules.declared:
        if len(shape.kinds) > 1:
            judge.notes.append(f"The column {rules.path!r} mixes shapes, so it holds JSON text.")
        return Plan(pa.string())
    conversion = judge.decide(rules.path, _evidence(shape, rules), rules)
    return Plan(conversion.type, conversion)


def _evidence(shape: Shape, rules: Rules) -> Evidence:
    """JSON says what is a number. It has no dates, so a top-level string may be one."""
    evidence = shape.evidence
    if Number in shape.kinds:
        return evidence | Evidence(signs=frozenset({"float"}))
    if shape.kinds != {str} or rules.declared:
        return evidence
    fitting = evidence.fitting or frozenset()
    dates = frozenset(i for i in fitting if pa.types.is_temporal(rules.readings[i].type))
    if dates and not rules.is_nested:
        return Evidence(dates, evidence.markers, example=evidence.example)
    return Evidence(frozenset(), evidence.markers if rules.nulls else frozenset())
