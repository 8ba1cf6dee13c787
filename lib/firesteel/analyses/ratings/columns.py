"""Reading the user, item and rating columns, and checking their values."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType, NumericType

from firesteel.analyses.features.sources import Source, require_sources
from firesteel.engine.columns import column, require_columns
from firesteel.errors import DataError, UsageError


class RatingColumns(NamedTuple):
    user: Source
    item: Source
    rating: Source | None

    @classmethod
    def of(cls, df: DataFrame, user: str, item: str, rating: str | None) -> Self:
        names = {"user": user, "item": item} | ({"rating": rating} if rating else {})
        for role, name in names.items():
            require_columns(df, [name], f"{role} column")
        if len(set(names.values())) < len(names):
            raise UsageError("The user, item and rating must be different columns.")
        types = {name: df.schema[name].dataType for name in names.values()}
        if rating and not isinstance(types[rating], NumericType):
            raise UsageError(
                f"The rating column {rating!r} holds {types[rating].simpleString()}, not numbers. "
                "Cast it first, or leave it out to count the rows."
            )
        return cls(
            Source(column=user, kind="category", type=types[user].simpleString()),
            Source(column=item, kind="category", type=types[item].simpleString()),
            Source(column=rating, kind="number", type="double") if rating else None,
        )

    def select(self, df: DataFrame, test: DataFrame | None) -> DataFrame:
        """(user, item, rating, tested), with nulls for what is missing.

        Without a rating, each row is 1. Ids are keys, or whole numbers whose text is their key.
        """
        frames = [df] if test is None else [df, test]
        for frame in frames:
            require_sources(frame, [source for source in self if source])
        parts = [
            frame.select(
                _id(frame, self.user, frames).alias("user"),
                _id(frame, self.item, frames).alias("item"),
                (key(frame, self.rating) if self.rating else F.lit(1.0)).alias("rating"),
                F.lit(bool(place)).alias("tested"),
            )
            for place, frame in enumerate(frames)
        ]
        return parts[0] if test is None else parts[0].union(parts[1])


class Census(NamedTuple):
    """Of the input's rows, or of the test rows."""

    rows: int = 0
    complete: int = 0
    negative: int = 0


def checked(given: Census, tested: Census | None, implicit: bool) -> list[str]:
    """Refuse ratings that cannot be used, and give findings on the rows that are left out."""
    findings = []
    for part, census in (("input", given), ("test", tested)):
        if census is None:
            continue
        if not census.complete:
            raise DataError(f"No {part} row has a user, an item and a rating. Check those columns.")
        if implicit and census.negative:
            raise DataError(
                f"{census.negative:,} {part} ratings are negative, but implicit feedback counts "
                "from 0. Drop those rows, or leave implicit off."
            )
        if lacking := census.rows - census.complete:
            findings.append(
                f"Left out {lacking:,} {part} rows that lack a user, an item or a rating."
            )
    return findings


def too_few_pairs() -> DataError:
    return DataError(
        "There are too few different pairs of user and item to hold any out for testing. "
        "Give more rows, or test rows of their own."
    )


def key(df: DataFrame, source: Source) -> Column:
    return F.expr(source.sql(df.schema[source.column]))


def _id(df: DataFrame, source: Source, frames: Sequence[DataFrame]) -> Column:
    """Numbers cross into Python several times as fast as their text."""
    whole = all(isinstance(each.schema[source.column].dataType, IntegralType) for each in frames)
    return column(source.column).cast("long") if whole else key(df, source)
