"""Choosing the few pairs of records that are worth comparing.

Records that share a key form a block. A block is sorted, and each record meets only its nearest
neighbours in it, so a key that a million records share costs no more for each than a rare one.
"""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

_NEIGHBOURS = 5
_PAIRS_PER_RECORD = 6


def candidates(records: DataFrame, linking: bool) -> DataFrame:
    """`(src, dst)`. When `linking`, `src` is in the input and `dst` in the other table."""
    order = F.substring(F.array_join("texts", " "), 1, 64).alias("order")
    members = records.select("id", "against", order, F.inline("keys"))
    met = _across_tables(members) if linking else _within_table(members)
    shared = met.groupBy("src", "dst").agg(F.sum("rarity").alias("shared"))
    best_first = Window.partitionBy("src").orderBy(F.desc("shared"), "dst")
    ranked = shared.withColumn("rank", F.row_number().over(best_first))
    return ranked.where(F.col("rank") <= _PAIRS_PER_RECORD).select("src", "dst")


def _within_table(members: DataFrame) -> DataFrame:
    block = Window.partitionBy("key").orderBy("order", "id")
    following = F.array(*(F.lead("id", step + 1).over(block) for step in range(_NEIGHBOURS)))
    ahead = members.select(F.col("id").alias("src"), "rarity", following.alias("dst"))
    return ahead.withColumn("dst", F.explode("dst")).where(F.col("dst").isNotNull())


def _across_tables(members: DataFrame) -> DataFrame:
    """Neighbours are counted among the other table's records, however many lie between them."""
    block = Window.partitionBy("key").orderBy("order", F.desc("against"), "id")
    so_far = block.rowsBetween(Window.unboundedPreceding, Window.currentRow)
    placed = members.withColumn("place", F.sum(F.col("against").cast("long")).over(so_far))
    near = F.expr(
        f"explode(sequence(greatest(place - {_NEIGHBOURS - 1}, 1), place + {_NEIGHBOURS}))"
    )
    seekers = placed.where("NOT against").select(
        "key", F.col("id").alias("src"), "rarity", near.alias("place")
    )
    targets = placed.where("against").select("key", F.col("id").alias("dst"), "place")
    return seekers.join(targets, ["key", "place"], "inner")
