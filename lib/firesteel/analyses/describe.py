"""A profile of a table: each column, how columns go together, and how populations differ."""

from collections.abc import Iterator, Sequence
from functools import partial

from pyspark.sql import DataFrame

from firesteel.analyses.details.describe import DescribeDetails
from firesteel.analyses.profile import relations
from firesteel.analyses.profile.columns import profile_column
from firesteel.analyses.profile.drift import drift
from firesteel.analyses.profile.findings import findings, id_columns, listed, strongest
from firesteel.analyses.profile.measuring import MOST_CATEGORIES, MOST_NUMBERS, Measured, measure
from firesteel.analyses.profile.populations import populations_of
from firesteel.analyses.profile.reading import with_coded
from firesteel.analyses.profile.sources import Source, own_rows, sources_of, twin_rows
from firesteel.analyses.profile.table import profile_table
from firesteel.analyses.result import Result
from firesteel.engine.columns import require_columns
from firesteel.errors import DataError, UsageError


def profile(
    df: DataFrame,
    by: str | None = None,
    against: DataFrame | None = None,
    names: tuple[str, str] = ("data", "reference"),
) -> Result:
    """`names` are what to call `df` and `against` where they are compared."""
    sources = _checked_sources(df, by, against)
    frames = [own_rows(df, sources), *([] if against is None else [twin_rows(against, sources)])]
    place = None if by is None else df.columns.index(by)
    measured = with_coded(frames, partial(measure, sources, place))
    details = _details(measured, by, names)
    duplicates = measured.rows - measured.distinct_rows
    metrics: dict[str, float | int | None] = {
        "rows": measured.rows,
        "columns": len(sources),
        "missing_cells": sum(column["missing"] for column in details["columns"]),
        "duplicate_rows": duplicates,
    }
    if details["populations"]:
        metrics["drifted_columns"] = sum(one["drifted"] for one in details["drift"])
    return Result(
        job="describe",
        metrics=metrics,
        data=profile_table(df.sparkSession, details["columns"]),
        findings=[*findings(details, measured.rows, duplicates), *_left_out(measured, against)],
        details=details,
        engine={"profile": "native"},
    )


def _checked_sources(df: DataFrame, by: str | None, against: DataFrame | None) -> Sequence[Source]:
    require_columns(df, [] if by is None else [by], "grouping column")
    if not df.columns:
        raise DataError("The data has no columns to describe.")
    if against is None:
        return sources_of(df, None)
    if by is not None:
        raise UsageError("Give `by` to compare groups or `against` to compare data sets, not both.")
    require_columns(against, [])
    sources = sources_of(df, against)
    if all(source.twin is None for source in sources):
        raise DataError(
            "The two data sets have no column of the same name and kind, so nothing can be "
            f"compared. The first has {listed(df.columns)}. Rename or cast the second's to match."
        )
    return sources


def _details(measured: Measured, by: str | None, names: tuple[str, str]) -> DescribeDetails:
    populations = populations_of(measured, names)
    columns = [profile_column(column, populations) for column in measured.columns]
    ids, correlations = id_columns(columns), relations.correlations(measured)
    labels = ids if by is None else {by, *ids}
    closest = next(iter(strongest(correlations, ids)), None)
    return {
        "columns": columns,
        "correlations": correlations,
        "associations": relations.associations(measured),
        "sample": relations.sample(measured, closest, labels, populations.places),
        "by": by,
        "populations": populations.listed,
        "drift": drift([c for c in measured.columns if c.name not in labels], populations),
    }


def _left_out(measured: Measured, against: DataFrame | None) -> Iterator[str]:
    if against is not None:
        twins = {column.source.twin for column in measured.columns}
        alone = [column.name for column in measured.columns if column.twin is None]
        alone += [name for at, name in enumerate(against.columns) if at not in twins]
        if alone:
            yield (
                "Not compared, as one data set lacks the column or has another kind of value in "
                f"it: {listed(list(dict.fromkeys(alone)))}."
            )
    if measured.unrelated:
        yield (
            f"Only the first {MOST_NUMBERS} columns of numbers and {MOST_CATEGORIES} of categories "
            f"were related to each other, which leaves out {listed(measured.unrelated)}."
        )
