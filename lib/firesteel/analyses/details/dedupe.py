"""The shape of `fs.dedupe`'s details."""

from typing import TypedDict


class MatchColumn(TypedDict):
    column: str
    disagrees: float
    """The share of matched pairs in which the column's values are unlike."""


class ScoreBand(TypedDict):
    low: float
    high: float
    pairs: int


class SizeCount(TypedDict):
    rows: int
    entities: int


class Example(TypedDict):
    entity: int
    rows: int
    values: list[list[str]]
    """The match columns of its first few rows."""


class DedupeDetails(TypedDict):
    threshold: float
    columns: list[MatchColumn]
    scores: list[ScoreBand]
    sizes: list[SizeCount]
    largest: list[Example]
