"""Labelled rows, and holding some of them out for testing or for validation."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from firesteel.analyses.features.sources import Source
from firesteel.analyses.supervised.plan import Plan
from firesteel.engine.columns import unused_name
from firesteel.errors import DataError
from firesteel.tables.split import Keeping, with_parts

TOO_FEW_TO_TEST = (
    "There are too few different rows to hold any out for testing. "
    "Give more rows, or test rows of their own."
)


class Part(NamedTuple):
    rows: DataFrame
    actual: Column  # the label as a double: a number, or a class's number
    stratum: Column | None = None  # what to keep in proportion

    @classmethod
    def labelled(cls, df: DataFrame, actual: Column, stratum: Column | None = None) -> Self:
        return cls(df.where(actual.isNotNull()), actual, stratum)

    def marked(self, share: float, sources: Sequence[Source], plan: Plan) -> tuple[DataFrame, str]:
        """The rows, and the name of a new column that is 1 in the `share` that is held out."""
        rows, mark, stratum = self.rows, *(unused_name(n, self.rows.columns) for n in _ADDED)
        keeping = Keeping(group=plan.group, time=plan.time, seed=plan.seed)
        if not plan.time and not plan.group:
            keeping = keeping._replace(compare=[source.column for source in sources])
        if not plan.time and self.stratum is not None:
            rows, keeping = (
                rows.withColumn(stratum, self.stratum),
                keeping._replace(stratify=stratum),
            )
        return with_parts(rows, mark, (1 - share, share), keeping).drop(stratum), mark

    def holding_out(self, sources: Sequence[Source], plan: Plan) -> tuple[Self, Self]:
        """The training rows and the test rows."""
        rows, mark = self.marked(plan.holdout, sources, plan)
        train, test = (rows.where(F.col(mark) == side).drop(mark) for side in (0, 1))
        return self._replace(rows=train), self._replace(rows=test)


_ADDED = ("part", "class")


def require_test_labels(labelled: int) -> None:
    if not labelled:
        raise DataError("The test data has no labelled rows. Check that input and its filters.")


def note_on_unlabelled(rows: int, part: str) -> list[str]:
    return [f"Left out {rows:,} {part} rows that have no label."] if rows else []
