"""One pass from a DataFrame to each group's moments."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple

from pyspark.sql import DataFrame

from firesteel.engine.passes import fold
from firesteel.errors import DataError
from firesteel.kernels.statistics.moments import GroupMoments, Moments, group_moments
from firesteel.stats.results import Claim, figure
from firesteel.stats.variables import (
    Groups,
    chosen,
    label_column,
    label_text,
    no_rows,
    number_column,
    require_groups,
    require_roles,
)


class Selection(NamedTuple):
    """The numbers to test: a column `value`, and if they are grouped a column `label`."""

    rows: DataFrame
    value: str
    by: str | None = None
    groups: Groups = None


@dataclass(frozen=True)
class Sample:
    value: str
    by: str | None
    labels: list[Any]
    groups: list[Moments]
    left_out: int

    @classmethod
    def of(cls, found: GroupMoments, selection: Selection) -> "Sample":
        _, value, by, wanted = selection
        if not found.groups:
            raise no_rows(value, by)
        labels = [None] if by is None else chosen(found.groups, wanted, by)
        groups = [found.groups[label] for label in labels]
        return cls(value, by, labels, groups, found.rows - sum(group.n for group in groups))

    @property
    def names(self) -> list[str]:
        return list(map(label_text, self.labels))

    @property
    def sizes(self) -> list[int]:
        return [group.n for group in self.groups]

    @property
    def n(self) -> int:
        return sum(self.sizes)

    @property
    def pooled(self) -> Moments:
        return reduce(Moments.merged, self.groups)

    def require_groups(self, method: str, *, two: bool = False) -> None:
        require_groups(self.names, self.by, method, two)

    def require_spread(self, method: str) -> None:
        if self.pooled.low == self.pooled.high:
            raise DataError(
                f"{method} needs values that vary, but every {self.value!r} is "
                f"{self.pooled.low:g}. Check the column and the input's filters."
            )

    def within_squares(self, method: str) -> float:
        """The squared distances from the groups' own means, which `method` cannot do without."""
        self.require_spread(method)
        if not (squares := sum(group.squares for group in self.groups)):
            raise DataError(
                f"{method} needs values that vary within a group, but {self.by!r} fixes "
                f"{self.value!r} exactly. Use a rank test, or check the two columns."
            )
        return squares

    def claim(self, measure: str, lead: float, null: float = 0.0) -> Claim:
        """That a `measure`, such as "the mean of", or two groups' gap in it, is not `null`."""
        if self.by is None:
            return Claim(f"{measure} {self.value!r}", figure(null, 9), lead)
        first, second = (f"{self.by!r} is {name!r}" for name in self.names)
        other = f"that where {second}" + f", plus {figure(null, 9)}" * bool(null)
        return Claim(f"{measure} {self.value!r} where {first}", other, lead)


def select(df: DataFrame, value: str, by: str | None = None, groups: Groups = None) -> Selection:
    require_roles(value, by, groups)
    columns = [number_column(df, value).alias("value")]
    columns += [] if by is None else [label_column(df, by).alias("label")]
    return Selection(df.select(columns), value, by, groups)


def select_differences(df: DataFrame, first: str, second: str) -> Selection:
    differences = number_column(df, first) - number_column(df, second)
    return Selection(df.select(differences.alias("value")), f"{first} - {second}")


def summarised(selection: Selection) -> Sample:
    kernel = partial(group_moments, value=selection.value, by=selection.by)
    return Sample.of(fold(selection.rows, kernel, GroupMoments.merged), selection)
