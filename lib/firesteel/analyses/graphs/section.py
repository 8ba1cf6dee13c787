"""What each algorithm adds to the analysis."""

from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

SHOWN = 20
_EXACT_BELOW = 16
_BANDS_PER_DOUBLING = 4


@dataclass(frozen=True)
class Section:
    columns: DataFrame | None = None  # `id` and more, one row a vertex
    metrics: dict[str, float | int | None] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)


def band(value: int) -> tuple[int, int]:
    """Bands of even width on a log axis, which keep the tail of a skewed graph readable."""
    power_of_two = 1 << value.bit_length() >> 1
    width = 1 if value < _EXACT_BELOW else power_of_two // _BANDS_PER_DOUBLING
    low = value - value % width
    return low, low + width - 1


def banded(counts: dict[int, int], name: str) -> list[dict[str, int]]:
    totals: dict[tuple[int, int], int] = {}
    for value, count in sorted(counts.items()):
        totals[band(value)] = totals.get(band(value), 0) + count
    return [{"low": low, "high": high, name: total} for (low, high), total in totals.items()]


def highest(table: DataFrame, key: str, measure: str, *others: str) -> list[dict[str, Any]]:
    """The rows of highest `measure`, with `key` as text."""
    top = table.orderBy(F.desc(measure), key).limit(SHOWN)
    shown = top.select(F.col(key).cast("string"), measure, *others)
    return [row.asDict() for row in shown.collect()]


def group_sizes(labelled: DataFrame, label: str) -> dict[int, int]:
    """How many groups have each size. V vertices allow at most √2V different sizes."""
    sizes = labelled.groupBy(label).agg(F.count("*").alias("size"))
    return {row.size: row["count"] for row in sizes.groupBy("size").count().collect()}
