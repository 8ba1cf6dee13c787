"""Rows counted by category, in one Spark aggregation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pyspark.sql import DataFrame

from firesteel.engine.frames import to_table
from firesteel.errors import DataError
from firesteel.kernels.statistics.groups import is_label
from firesteel.stats.variables import (
    Groups,
    chosen,
    label_column,
    label_text,
    matching,
    no_rows,
    require_groups,
    require_roles,
)

_MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Counts:
    """A row of `table` for each group, or just one, and a column for each level of `value`."""

    value: str
    by: str | None
    labels: list[Any]
    levels: list[Any]
    table: np.ndarray
    left_out: int

    @property
    def names(self) -> list[str]:
        return list(map(label_text, self.labels))

    @property
    def n(self) -> int:
        return int(self.table.sum())

    def require_groups(self, method: str, *, two: bool = False) -> None:
        require_groups(self.names, self.by, method, two)

    def require_spread(self, method: str) -> None:
        if len(self.levels) < 2:
            raise DataError(
                f"{method} needs values that vary, but every {self.value!r} is "
                f"{label_text(self.levels[0])!r}. Check the column and the input's filters."
            )

    def positive(self, wanted: Any, method: str) -> tuple[Any, np.ndarray]:
        """The level that counts as a success, and its count in each group.

        Unless it is `wanted`, it is the later of two: 1, true or "yes".
        """
        if wanted is None and set(self.levels) <= {0, 1}:
            wanted = type(self.levels[0])(1)
        if wanted is not None and self.levels == [0] and label_text(wanted) in ("1", "true"):
            return wanted, np.zeros(len(self.table), np.int64)
        if wanted is None and len(self.levels) != 2:
            raise DataError(
                f"{method} needs two outcomes, but {self.value!r} has {len(self.levels):,}. "
                "Name the one to count as positive."
            )
        level = self.levels[1] if wanted is None else matching(self.levels, wanted, self.value)
        return level, self.table[:, self.levels.index(level)]


def counted(df: DataFrame, value: str, by: str | None = None, groups: Groups = None) -> Counts:
    require_roles(value, by, groups)
    cells, rows = _cells(df, [value] if by is None else [value, by])
    if not cells:
        raise no_rows(value, by)
    cells = {(key[0], key[1] if by else None): count for key, count in cells.items()}
    labels = [None] if by is None else chosen({label for _, label in cells}, groups, by)
    row_of = {label: row for row, label in enumerate(labels)}
    cells = {(level, label): count for (level, label), count in cells.items() if label in row_of}
    column_of = {level: place for place, level in enumerate(sorted({level for level, _ in cells}))}
    _require_small(len(row_of) * len(column_of), [value, by])
    table = np.zeros((len(row_of), len(column_of)), np.int64)
    for (level, label), count in cells.items():
        table[row_of[label], column_of[level]] = count
    return Counts(value, by, labels, list(column_of), table, rows - int(table.sum()))


def _cells(df: DataFrame, names: list[str]) -> tuple[dict[tuple[Any, ...], int], int]:
    """The count of each combination that has every label, and of all the rows."""
    keys = [label_column(df, name).alias(f"key{place}") for place, name in enumerate(names)]
    found = to_table(df.groupBy(keys).count().limit(_MOST_CELLS + 1))
    _require_small(len(found), names)
    *labels, counts = (column.to_pylist() for column in found.columns)
    cells = zip(zip(*labels, strict=True), counts, strict=True)
    return {key: count for key, count in cells if all(map(is_label, key))}, sum(counts)


def _require_small(cells: int, names: list[Any]) -> None:
    if cells > _MOST_CELLS:
        raise DataError(
            f"A table of {' by '.join(repr(name) for name in names if name)} would have more than "
            f"{_MOST_CELLS:,} cells. Name columns of categories, or put values in bands first."
        )
