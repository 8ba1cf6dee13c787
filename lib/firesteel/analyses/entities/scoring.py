"""Deciding which pairs are the same entity.

Each column votes. Agreement counts by how rare the value is. Disagreement counts by how seldom
that column disagrees among the matches, which is learnt from the data, as in Fellegi and Sunter's
model (1969): where two sources spell a column differently throughout, it counts for nothing.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.engine.appending import append_column
from firesteel.kernels.likeness import UNDECIDED, Side, likeness

EVEN = 0.5
"""The score at which the votes are just enough."""

_ENOUGH = 0.6  # net votes, where agreement on a value that no other record has is 1
_BLANK_COST = 0.15  # keeps a nearly empty record from matching all that share its one value
_USUAL_RATE, _USUAL_RATE_PAIRS = 0.1, 20  # the prior for how often a column disagrees
_NATS_PER_VOTE, _MOST_PENALTY = 2.5, 2.0
_ROUNDS = 2

_PARTS = ("texts", "value_rarities", "word_rarities")
_BALLOT = (
    T.StructType()
    .add("support", "float")
    .add("most", "float")
    .add("doubts", T.ArrayType(T.FloatType()))
)


def compared(pairs: DataFrame, records: DataFrame) -> DataFrame:
    """Pairs that could match, with the `support` of their votes, its `most`, and their `doubts`."""
    src, dst = (
        records.select(F.col("id").alias(end), F.struct(*_PARTS).alias(f"{end}_record"))
        for end in ("src", "dst")
    )
    # Left to itself, Spark sees few bytes and gives all the comparing to one core.
    cores = pairs.sparkSession.sparkContext.defaultParallelism
    pairs = pairs.join(src, "src", "inner").repartition(cores, "dst").join(dst, "dst", "inner")
    both = F.struct("src_record", "dst_record")
    voted = append_column(pairs, both, T.StructField("ballot", _BALLOT), _ballots)
    return voted.select("src", "dst", "ballot.*")


def _ballots(pairs: pa.Array) -> Iterator[pa.Array]:
    records = [record.flatten() for record in pairs.flatten()]
    sides = [Side(texts.flatten(), words.flatten().to_numpy()) for texts, _, words in records]
    columns = len(sides[0].values) // len(pairs)
    rarities = [values.flatten().to_numpy().reshape(-1, columns) for _, values, _ in records]
    has = [pc.utf8_length(side.values).to_numpy().reshape(-1, columns) > 0 for side in sides]

    votes = np.clip((likeness(sides[0], sides[1], columns) - UNDECIDED) / (1 - UNDECIDED), -1, 1)
    votes *= has[0] & has[1]
    weights = np.minimum(*rarities) * (has[0] & has[1])
    blank = _BLANK_COST * (np.where(has[0], *rarities) * (has[0] ^ has[1])).sum(axis=1)
    support = (weights * np.maximum(votes, 0)).sum(axis=1) - blank
    offsets = np.arange(len(pairs) + 1, dtype=np.int32) * columns
    doubts = pa.ListArray.from_arrays(offsets, np.maximum(-votes, 0).astype(np.float32).ravel())
    totals = [pa.array(each.astype(np.float32)) for each in (support, weights.sum(axis=1))]
    yield pa.StructArray.from_arrays([*totals, doubts], _BALLOT.names)


def disagreement_rates(ballots: DataFrame, columns: int, linking: bool) -> list[float]:
    """How often each column disagrees in a match: guess, find the matches, count, and repeat."""
    rates = [_USUAL_RATE] * columns
    sums = [
        f"sum(decimal(1e6 * doubts[{at}])) / 1e6" for at in range(columns)
    ]  # exact in any order
    for _ in range(_ROUNDS):
        matches = links(scored(ballots, rates), EVEN, linking)
        [(count, *doubts)] = matches.selectExpr("count(*)", *sums).collect()
        prior = _USUAL_RATE * _USUAL_RATE_PAIRS
        rates = [((doubt or 0) + prior) / (count + _USUAL_RATE_PAIRS) for doubt in doubts]
    return rates


def scored(ballots: DataFrame, rates: Sequence[float]) -> DataFrame:
    """Adds the `net` votes, and a `score` that is `EVEN` if they are enough and 1 if all agree."""
    penalties = [min(-math.log(rate) / _NATS_PER_VOTE, _MOST_PENALTY) for rate in rates]
    against = " + ".join(f"{penalty}D * doubts[{at}]" for at, penalty in enumerate(penalties))
    margin = f"(net - {_ENOUGH}) / greatest(most - {_ENOUGH}, 0.1)"
    score = f"round(greatest({EVEN} + {1 - EVEN} * {margin}, 0), 6)"
    netted = ballots.selectExpr("*", f"support - ({against}) AS net")
    return netted.selectExpr("*", f"{score} AS score")


def links(pairs: DataFrame, threshold: float, linking: bool) -> DataFrame:
    """The pairs that match. When `linking`, a record of the input keeps only its best."""
    matches = pairs.where(F.col("score") >= threshold)
    if not linking:
        return matches
    best = F.expr("max_by(struct(dst, doubts, net), struct(net, -dst))").alias("best")
    return matches.groupBy("src").agg(best).select("src", "best.*")
