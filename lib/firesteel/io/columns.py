"""From the shapes that were found in an input to its typed columns."""

from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from firesteel.errors import DataError
from firesteel.io.inference.choice import Judge
from firesteel.io.inference.shapes import Plan, Shape, agree, distinct_names, plan_columns
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import Parsed
from firesteel.io.spool import PartWriter


@dataclass(frozen=True)
class Columns:
    plans: dict[str, Plan]
    notes: list[str]

    @cached_property
    def schema(self) -> pa.Schema:
        types = (plan.type for plan in self.plans.values())
        return pa.schema(zip(distinct_names(self.plans), types, strict=True))

    def batch(self, parsed: Parsed) -> pa.RecordBatch:
        found, rows = parsed.columns, parsed.rows
        arrays = [
            plan.build(found[name]) if name in found else pa.nulls(rows, plan.type)
            for name, plan in self.plans.items()
        ]
        return pa.record_batch(arrays, schema=self.schema)

    def confirm(self, earlier: "Columns") -> bool:
        """Whether rows that were converted on `earlier`'s evidence would come out the same now."""
        return agree(self.plans, earlier.plans)


@dataclass(frozen=True)
class Planner:
    """Columns that are named in `optional` are dropped if they are empty."""

    options: ReadOptions
    sep: str
    optional: frozenset[str]

    def columns(self, shapes: dict[str, Shape]) -> Columns:
        optional = self.optional - set(self.options.types or {})
        shapes = {n: shape for n, shape in shapes.items() if not (n in optional and shape.is_empty)}
        if not shapes:
            raise DataError("there are no columns.")
        judge = Judge(self.options, self.sep)
        return Columns(plan_columns(shapes, judge), judge.notes)


@dataclass
class Draft:
    """A task's rows, converted as they are surveyed, for as long as their types seem settled."""

    planner: Planner
    writer: PartWriter | None
    columns: Columns | None = field(default=None, init=False)
    _outline: object = field(default=None, init=False)

    def add(self, parsed: Parsed, shapes: dict[str, Shape]) -> None:
        if not (self.writer and parsed.rows):
            return
        if (outline := Shape(fields=shapes).outline) != self._outline:
            self.columns, self._outline = self._planned(shapes), outline
        if self.columns:
            self.writer.add(self.columns.batch(parsed))
        else:
            self.writer.abandon()
            self.writer = None

    def finish(self) -> Columns | None:
        """What the task's file was written with, if there is a file."""
        if self.writer:
            self.writer.finish()
        return self.columns

    def _planned(self, shapes: dict[str, Shape]) -> Columns | None:
        try:
            columns = self.planner.columns(shapes)
        except DataError:  # later rows may settle it
            return None
        return None if self.columns and not columns.confirm(self.columns) else columns
