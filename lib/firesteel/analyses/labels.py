"""The classes in a label column, and how labels are matched to them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from firesteel.analyses.supervised.parts import note_on_unlabelled
from firesteel.engine.columns import column
from firesteel.errors import DataError, UsageError, suggest
from firesteel.tables.keys import constant, from_key, to_key

MOST_CLASSES = 1_000


class Labels(BaseModel, frozen=True):
    """The classes as keys, in the model's order. Of two, the second is the positive one."""

    column: str
    type: str
    classes: list[str]

    def value(self, index: Column) -> Column:
        """The class with that index, in the label column's own type."""
        return from_key(constant(self.classes, "array<string>")[index.cast("int")], self.type)

    def require_two(self, option: str) -> None:
        if len(self.classes) > 2:
            raise UsageError(
                f"{option} is for two classes, but {self.column!r} has {len(self.classes):,}. "
                "Leave it out."
            )


class Tally(NamedTuple):
    """The labels in a table."""

    field: StructField
    rows: dict[str, int]  # in the order of the values
    unlabelled: int

    def numbered(self, places: Mapping[str, int]) -> Column:
        """Each row's class, as a number, given the class of each spelling."""
        return F.try_element_at(constant(places, "map<string,double>"), to_key(self.field))


def tally(df: DataFrame, label: str) -> Tally:
    field = next(field for field in df.schema if field.name == label)
    found = (
        df.groupBy(to_key(field).alias("key"))
        .agg(F.min(column(label)).alias("value"), F.count("*").alias("rows"))
        .orderBy("value")
        .limit(MOST_CLASSES + 4)  # with room for null, blank and NaN
        .select("key", "rows")
        .collect()
    )
    rows = {row.key: row.rows for row in found}
    unlabelled = rows.pop(None, 0)
    if len(rows) > MOST_CLASSES:
        raise DataError(
            f"The label column {label!r} has more than {MOST_CLASSES:,} different values. "
            "Choose a column of classes, or use regress for a number."
        )
    return Tally(field, rows, unlabelled)


def find_classes(found: Tally, positive: Any) -> Labels:
    """Merge the spellings of each class, and order the classes whatever their counts."""
    label, classes = found.field.name, _commonest_spellings(found.rows)
    if len(classes) < 2:
        held = f"only {classes[0]!r}" if classes else "no values"
        raise DataError(f"The label column {label!r} has {held}. A classifier needs two classes.")
    if found.field.dataType.simpleString() == "string":
        classes.sort(key=lambda name: (_folded(name), name))
    labels = Labels(column=label, type=found.field.dataType.simpleString(), classes=classes)
    if positive is None:
        return labels
    labels.require_two("positive")
    chosen = class_named(positive, labels)
    return labels.model_copy(update={"classes": sorted(classes, key=lambda name: name == chosen)})


def class_named(value: Any, labels: Labels) -> str:
    name, classes = str(value), labels.classes
    if chosen := _match(name, classes) or _match(name.removesuffix(".0"), classes):
        return chosen
    raise UsageError(f"{labels.column!r} has no class {name!r}. {suggest(name, classes)}")


def match_classes(found: Tally, classes: list[str], part: str) -> tuple[dict[str, int], list[str]]:
    """The class of each spelling, and findings on the labels of this `part` of the data."""
    matched = {key: _match(key, classes) for key in found.rows}
    if unknown := [key for key, name in matched.items() if name is None]:
        raise DataError(
            f"{sum(found.rows[key] for key in unknown):,} {part} rows have labels that match no "
            f"class of the training rows: {_some(map(repr, unknown))}. The classes are "
            f"{_some(map(repr, classes))}. Mend those labels, or drop those rows."
        )
    findings = []
    if respelt := [f"{key!r} as {name!r}" for key, name in matched.items() if key != name]:
        findings.append(f"Read the {part} labels {_some(respelt)}.")
    findings += note_on_unlabelled(found.unlabelled, part)
    return {key: classes.index(name) for key, name in matched.items() if name}, findings


def _folded(key: str) -> str:
    """Without case, outer spaces or a closing full stop. A lone letter keeps its case."""
    bare = key.strip().removesuffix(".").strip()
    return bare.casefold() if len(bare) > 1 else bare


def _commonest_spellings(rows: Mapping[str, int]) -> list[str]:
    spellings = defaultdict(list)
    for key in rows:
        spellings[_folded(key)].append(key)
    if len(spellings) == 1:  # as with AA, Aa and aa, the spelling is all that tells them apart
        return list(rows)
    return [max(keys, key=rows.__getitem__) for keys in spellings.values()]


def _match(key: str, classes: list[str]) -> str | None:
    if key in classes:
        return key
    for same in (_folded, lambda name: _folded(name).casefold()):
        if len(alike := [name for name in classes if same(name) == same(key)]) == 1:
            return alike[0]
    return None


def _some(items: Iterable[str], most: int = 5) -> str:
    every = list(items)
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if every[most:] else "")
