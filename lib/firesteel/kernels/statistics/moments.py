"""Count, mean, spread and skew, merged by the pairwise updates of Chan and of Pébay."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from firesteel.kernels.statistics.groups import require_few, split, united


class Moments(NamedTuple):
    n: int
    # The mean is center + offset. In one double, the means of 1e12 + small would differ by noise.
    center: float
    offset: float
    squares: float  # of the distances from the mean
    cubes: float
    low: float
    high: float
    whole: bool

    @classmethod
    def of(cls, values: np.ndarray) -> "Moments":
        center = values.mean()
        distances = values - center
        offset = distances.mean()
        distances -= offset
        squares = distances * distances
        figures = center, offset, squares.sum(), squares @ distances, values.min(), values.max()
        whole = bool((values == np.rint(values)).all())
        return cls._make((len(values), *map(float, figures), whole))

    @property
    def mean(self) -> float:
        return self.center + self.offset

    @property
    def variance(self) -> float:
        return self.squares / (self.n - 1) if self.n > 1 else 0.0

    @property
    def skewness(self) -> float:
        return self.cubes / self.squares * (self.n / self.squares) ** 0.5 if self.squares else 0.0

    def above(self, other: "Moments") -> float:
        """This mean less the other's."""
        return (self.center - other.center) + (self.offset - other.offset)

    def merged(self, other: "Moments") -> "Moments":
        a, b, n, step = self.n, other.n, self.n + other.n, other.above(self)
        skew = step**3 * a * b * (a - b) / n**2
        skew += 3 * step * (a * other.squares - b * self.squares) / n
        offset = self.offset + step * b / n
        center = self.center + offset
        return Moments(
            n,
            center,
            offset - (center - self.center),
            self.squares + other.squares + step**2 * a * b / n,
            self.cubes + other.cubes + skew,
            min(self.low, other.low),
            max(self.high, other.high),
            self.whole and other.whole,
        )


class GroupMoments(NamedTuple):
    rows: int  # with those that lack a value or a label
    groups: dict[Any, Moments]
    by: str | None

    @classmethod
    def of(cls, rows: int, parts: dict[Any, np.ndarray], by: str | None) -> "GroupMoments":
        return cls(rows, {label: Moments.of(part) for label, part in parts.items()}, by)

    def merged(self, other: "GroupMoments") -> "GroupMoments":
        groups = united(self.groups, other.groups, Moments.merged)
        require_few(len(groups), self.by)
        return GroupMoments(self.rows + other.rows, groups, self.by)


def group_moments(table: pa.Table, value: str, by: str | None) -> GroupMoments:
    return GroupMoments.of(len(table), split(table, value, by), by)
