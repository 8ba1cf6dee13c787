"""The passes of a profile, and what they bring back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firesteel.analyses.profile.reading import Coded
from firesteel.analyses.profile.sources import Source
from firesteel.errors import DataError
from firesteel.kernels.profiles.counting import ColumnCounts, Counts, count, merge_counts
from firesteel.kernels.profiles.plans import MOST_LEVELS, ColumnPlan, Plan, plan_column
from firesteel.kernels.profiles.tallies import Survey, merge_surveys, survey

# The work on pairs of columns grows with the square of these.
MOST_NUMBERS, MOST_CATEGORIES = 100, 20
MOST_GROUPS = 24

_SAMPLE_ROWS = 5000


class Column(NamedTuple):
    """All that is known of one column."""

    source: Source
    survey: Survey
    pooled: Survey  # with the second data set
    plan: ColumnPlan
    counts: ColumnCounts
    twin: ColumnCounts | None

    @property
    def name(self) -> str:
        return self.source.field.name


class Measured(NamedTuple):
    rows: int
    distinct_rows: int
    columns: list[Column]
    plan: Plan
    counts: Counts
    unrelated: list[str]  # columns beyond the most that are related to each other


def measure(
    sources: Sequence[Source], by: int | None, own: Coded, other: Coded | None = None
) -> Measured:
    surveys = own.reduce(survey, merge=merge_surveys)[: len(sources)]
    shared = [at for at, source in enumerate(sources) if source.twin is not None]
    pooled = surveys if other is None else _pooled(surveys, shared, other)
    columns = list(map(plan_column, surveys, pooled, [s.kind == "time" for s in sources]))
    rows = surveys[0].present + surveys[0].missing
    numbers = [at for at, one in enumerate(surveys) if _is_varied_number(sources[at], one)]
    categories = [at for at, one in enumerate(surveys) if _is_category(one)]
    plan = Plan(
        columns,
        numbers[:MOST_NUMBERS],
        categories[:MOST_CATEGORIES],
        by,
        groups=np.empty(0) if by is None else _groups(surveys[by]),
        sample_share=_SAMPLE_ROWS / max(1, rows),
    )
    counts = own.reduce(count, plan, merge=merge_counts)
    twins = {}
    if other is not None:
        alone = Plan([columns[at] for at in shared])
        twins = dict(
            zip(shared, other.reduce(count, alone, merge=merge_counts).columns, strict=True)
        )
    known = zip(sources, surveys, pooled, columns, counts.columns, strict=True)
    return Measured(
        rows,
        own.distinct_rows(),
        [Column(*parts, twins.get(at)) for at, parts in enumerate(known)],
        plan,
        counts,
        [sources[at].field.name for at in numbers[MOST_NUMBERS:] + categories[MOST_CATEGORIES:]],
    )


def _pooled(surveys: list[Survey], shared: list[int], other: Coded) -> list[Survey]:
    twins = other.reduce(survey, merge=merge_surveys)
    if not twins[0].present + twins[0].missing:
        raise DataError("The data to compare against has no rows. Check it and its filters.")
    both = dict(zip(shared, merge_surveys([surveys[at] for at in shared], twins), strict=True))
    return [both.get(at, own) for at, own in enumerate(surveys)]


def _is_varied_number(source: Source, column: Survey) -> bool:
    return source.kind == "number" and column.finite > 0 and column.ends[0] < column.ends[1]


def _is_category(column: Survey) -> bool:
    return column.is_text and 1 < column.distinct <= min(MOST_LEVELS, column.present / 2)


def _groups(by: Survey) -> np.ndarray:
    return np.sort(by.tally.keys[by.commonest(MOST_GROUPS)])
