"""What a reader needs to judge the entities that were found."""

from collections.abc import Mapping, Sequence

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from firesteel.analyses.details.dedupe import DedupeDetails, Example, ScoreBand
from firesteel.engine.columns import quoted
from firesteel.engine.passes import cached

_BANDS = 20
_EXAMPLES, _EXAMPLE_ROWS, _EXAMPLE_COLUMNS, _LONGEST_CELL = 4, 3, 8, 80
_MOST_SIZES = 100


def shown(names: Sequence[str]) -> Column:
    cells = [
        f"left(nvl(string({quoted(name)}), ''), {_LONGEST_CELL})"
        for name in names[:_EXAMPLE_COLUMNS]
    ]
    return F.expr(f"array({', '.join(cells)})").alias("shown")


def gather(
    rows: DataFrame, pairs: DataFrame, rates: Mapping[str, float], threshold: float, linking: bool
) -> tuple[dict[str, float | int | None], list[str], DedupeDetails]:
    """The metrics, findings and details. `rows` has `entity`, `row`, `against` and `shown`."""
    sizes = rows.groupBy("entity").agg(
        F.count("*").alias("rows"), F.count_if("against").alias("others")
    )
    with cached(sizes):
        kinds = sizes.groupBy("rows", "others").count().collect()
        largest = sizes.where("rows > 1").orderBy(F.desc("rows"), "entity").take(_EXAMPLES)
    by_size: dict[int, int] = {}
    for size, _, count in sorted(kinds):
        by_size[size] = by_size.get(size, 0) + count
    total, entities = sum(size * n for size, n in by_size.items()), sum(by_size.values())
    scores = _scores(pairs)
    metrics: dict[str, float | int | None] = {
        "rows": total,
        "entities": entities,
        "duplicates": total - entities,
        "pairs_compared": sum(band["pairs"] for band in scores),
    }
    findings = [
        f"{total:,} rows stand for {entities:,} entities. {entities - by_size.get(1, 0):,} of "
        f"those have more than one row, and the largest has {max(by_size):,}."
    ]
    if linking:
        inputs = sum((size - others) * count for size, others, count in kinds)
        linked = sum((size - others) * count for size, others, count in kinds if others)
        metrics["linked"] = linked
        findings.insert(0, f"{linked:,} of the input's {inputs:,} rows have a match.")
    details: DedupeDetails = {
        "threshold": threshold,
        "columns": [{"column": name, "disagrees": rate} for name, rate in rates.items()],
        "scores": scores,
        "sizes": [{"rows": size, "entities": n} for size, n in [*by_size.items()][:_MOST_SIZES]],
        "largest": _examples(rows, {one["entity"]: one["rows"] for one in largest}),
    }
    return metrics, findings, details


def _scores(pairs: DataFrame) -> list[ScoreBand]:
    band = F.expr(f"least(int(score * {_BANDS}), {_BANDS - 1})")
    counts = sorted(pairs.groupBy(band).count().collect())
    return [{"low": at / _BANDS, "high": (at + 1) / _BANDS, "pairs": n} for at, n in counts]


def _examples(rows: DataFrame, sizes: dict[int, int]) -> list[Example]:
    """The first different spellings of each entity in `sizes`."""
    if not sizes:
        return []
    chosen = rows.where(F.col("entity").isin(list(sizes)))
    spellings = chosen.groupBy("entity", "shown").agg(F.min("row").alias("row"))
    place = F.row_number().over(Window.partitionBy("entity").orderBy("row"))
    found = spellings.withColumn("place", place).where(f"place <= {_EXAMPLE_ROWS}").collect()
    found.sort(key=lambda one: one["place"])
    return [
        {"entity": entity, "rows": size, "values": [r.shown for r in found if r.entity == entity]}
        for entity, size in sizes.items()
    ]
