"""What the training rows' labels are like."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from pyspark.sql import Column
from pyspark.sql import functions as F

from firesteel.analyses.supervised.parts import Part
from firesteel.errors import DataError
from firesteel.tables.keys import constant


class Target(NamedTuple):
    rows: int
    classes: Sequence[str] = ()
    counts: np.ndarray = np.zeros(0)  # of each class
    class_weights: Sequence[float] | None = None
    mean: float = 0.0  # of a number
    spread: float = 1.0

    @classmethod
    def of_classes(
        cls, train: Part, classes: Sequence[str], weights: Mapping[int, float], balance: bool
    ) -> Self:
        """With `balance`, every class first gets the same total weight."""
        counts = np.zeros(len(classes))
        for place, rows in train.rows.groupBy(train.actual).count().collect():
            counts[int(place)] = rows
        if np.count_nonzero(counts) < 2:
            raise DataError(
                "Holding rows out for testing leaves one class to train on. Give more rows, "
                "groups or times of each class, or test rows of their own."
            )
        factors = np.array([weights.get(place, 1.0) for place in range(len(classes))])
        if balance:
            factors *= counts.sum() / np.count_nonzero(counts) / np.maximum(counts, 1)
        return cls(
            int(counts.sum()), classes, counts, factors.tolist() if weights or balance else None
        )

    @classmethod
    def of_number(cls, train: Part, label: str) -> Self:
        moments = (each(train.actual) for each in (F.count, F.avg, F.stddev_pop))
        rows, mean, spread = train.rows.select(*moments).collect()[0]
        if not spread:
            raise DataError(
                f"The label column {label!r} has {'one value' if rows else 'no values'} in the "
                "training rows, so there is nothing to learn. Check the input and its filters."
            )
        if not spread < 1e70:  # an interval takes fourth powers
            raise DataError(f"The values of {label!r} are too large to square. Rescale them.")
        return cls(rows, mean=mean, spread=spread)

    @property
    def shares(self) -> np.ndarray:
        return self.counts / self.rows

    @property
    def squared_error(self) -> float:
        """On the training rows, of always answering the mean or each class's share."""
        return float(1 - self.shares @ self.shares) if self.classes else self.spread**2

    def columns(self, actual: Column) -> list[Column]:
        """`label`, and any `weight`. MLlib takes over 100 classes only if metadata counts them."""
        counted = {"ml_attr": {"type": "nominal", "num_vals": len(self.classes)}}
        label = actual.alias("label", metadata=counted if self.classes else {})
        if self.class_weights is None:
            return [label]
        weights = constant(self.class_weights, "array<double>")
        return [label, weights[actual.cast("int")].alias("weight")]
