"""Rows as records: the cleaned values to compare, and how rare each value and word is."""

import math
from collections.abc import Iterator, Sequence

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.engine.appending import append_column
from firesteel.kernels.likeness import cleaned
from firesteel.tables.keys import key_sql

_KEYS_PER_RECORD = 8
_FEW_WORDS = 3
# In a table of five rows, a word that three of them share is not yet a common word.
_UNSEEN_RECORDS = 100

# A record's terms: each value without its spaces, and each word. With few words a misspelling may
# leave none shared, so those are also listed with each letter left out in turn.
_VALUE, _WORD, _VARIANT = range(3)
_TERMS = f"""inline(concat(
    transform(texts, (text, at) -> struct({_VALUE} kind, at place, replace(text, ' ') term)),
    transform(words, (word, at) -> struct({_WORD} kind, at place, word term)),
    flatten(transform(
        filter(words, word -> size(words) <= {_FEW_WORDS} AND length(word) BETWEEN 4 AND 30),
        word -> transform(
            sequence(1, length(word)),
            at -> struct({_VARIANT} kind, at place, overlay(word, '', at, 1) term))))))"""


def with_texts(rows: DataFrame, fields: Sequence[T.StructField], *kept: Column) -> DataFrame:
    """`kept`, and `texts`: the cleaned value of each of `fields`."""
    values = F.expr(f"array({', '.join(map(key_sql, fields))})").alias("values")
    texts = T.StructField("texts", T.ArrayType(T.StringType()))
    return append_column(rows.select(*kept, values), F.col("values"), texts, _cleaned).drop(
        "values"
    )


def _cleaned(values: pa.Array) -> Iterator[pa.Array]:
    offsets = pa.array(range(0, len(flat := values.flatten()) + 1, len(values[0])), pa.int32())
    yield pa.ListArray.from_arrays(offsets, cleaned(flat))


def mostly_blank() -> Column:
    """Such a row says too little to be taken for another just because they are equal."""
    return F.expr("2 * size(array_remove(texts, '')) < size(texts)")


def with_copies_marked(rows: DataFrame) -> DataFrame:
    """Rows of `(row, against, texts)` with `copy`, which equal rows of one table share."""
    own = F.when(mostly_blank(), F.col("row"))
    return rows.withColumn("copy", F.xxhash64("against", "texts", own))


def distinct(marked: DataFrame) -> DataFrame:
    """A record for each `copy`, whose `id` is its first row."""
    shared = [F.first(name).alias(name) for name in ("against", "texts")]
    return marked.groupBy("copy").agg(F.min("row").alias("id"), *shared)


def weighed(records: DataFrame, count: int) -> DataFrame:
    """`(id, against, texts)` with `value_rarities`, `word_rarities` and blocking `keys`.

    Rarity is inverse document frequency, scaled to be 1 for what only one record has. The keys
    are the record's rarest terms among those that another record has too.
    """
    words = F.expr("array_remove(split(array_join(texts, ' '), ' '), '')").alias("words")
    terms = records.select("id", "texts", words).selectExpr("id", _TERMS)
    terms = terms.select("id", "kind", "place", F.xxhash64("term").alias("key"))
    holders = terms.groupBy("key", "id").agg((F.min("kind") < _VARIANT).cast("int").alias("real"))
    shared = holders.groupBy("key").agg(F.count("*").alias("size"), F.sum("real").alias("holders"))
    blank = F.col("key") == F.xxhash64(F.lit(""))
    counted = terms.join(shared.where((F.col("size") > 1) & ~blank), "key", "left")

    rarity = f"float(1 - ln(greatest(holders, 1)) / {math.log(count + _UNSEEN_RECORDS)})"

    def rarities(kind: int) -> str:
        return f"sort_array(collect_list(if(kind = {kind}, struct(place, {rarity} r), null))).r"

    keys = f"sort_array(collect_set(if(size > 1, struct(size, key, {rarity} rarity), null)))"
    described = counted.groupBy("id").agg(
        F.expr(rarities(_VALUE)).alias("value_rarities"),
        F.expr(rarities(_WORD)).alias("word_rarities"),
        F.expr(f"slice({keys}, 1, {_KEYS_PER_RECORD})").alias("keys"),
    )
    return records.join(described, "id", "inner")
