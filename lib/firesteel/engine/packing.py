"""The one crossing from the JVM into Python: Arrow batches to blocks."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import pyarrow as pa
from pyspark import RDD
from pyspark.serializers import NoOpSerializer
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import ArrayType, StringType

from firesteel.engine import tasks
from firesteel.engine.scratch import Census, Folder

ToBlock = Callable[[pa.Table], Any]
Note = Callable[[Any], Any]

BLOCK_BYTES = 32 << 20
# The JVM holds a few copies of each batch on its heap, and counts only its rows.
_NARROW_ROWS_PER_BATCH, _WIDE_ROWS_PER_BATCH = 10_000, 1_000
_BATCH_ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch"


def packing_rdd(
    rows: DataFrame,
    to_block: ToBlock,
    note: Note | None,
    block_bytes: int,
    folder: Folder,
    census: Census,
) -> RDD:
    """An RDD whose tasks write the blocks, and yield `(handle, note)` for each."""

    def write(partition: int, tables: Iterable[pa.Table]) -> Iterator[Any]:
        for table in tables:
            block = to_block(table)
            yield folder.write(block, partition, len(table)), note and note(block)

    return over_tables(rows, write, block_bytes, census)


def over_tables(
    rows: DataFrame,
    work: Callable[[int, Iterable[pa.Table]], Iterable[Any]],
    table_bytes: int,
    census: Census,
) -> RDD:
    """An RDD of what `work(partition, tables)` yields, or else of the problem that it met."""
    schema = to_arrow_schema(rows.schema)

    def task(partition: int, messages: Iterable[bytes]) -> Iterator[Any]:
        batches = (pa.ipc.read_record_batch(pa.py_buffer(each), schema) for each in messages)
        return tasks.guarded(census, (), work(partition, bounded_tables(batches, table_bytes)))

    return _exported(rows).mapPartitionsWithIndex(task)


def _exported(rows: DataFrame) -> RDD:
    """Arrow record batches, without their schema. `mapInArrow` takes two to six times as long."""
    spark = rows.sparkSession
    narrow = not any(isinstance(field.dataType, ArrayType | StringType) for field in rows.schema)
    batch_rows = _NARROW_ROWS_PER_BATCH if narrow else _WIDE_ROWS_PER_BATCH
    if (asked := int(spark.conf.get(_BATCH_ROWS) or 0)) > 0:
        batch_rows = min(batch_rows, asked)
    # The select plans the query afresh, so that it sees what has been cached since.
    computed = rows.select("*")._jdf.queryExecution().toRdd()
    frame = _exporter(spark, batch_rows).internalCreateDataFrame(
        computed, rows._jdf.schema(), False
    )
    return RDD(frame.toArrowBatchRdd().toJavaRDD(), spark.sparkContext, NoOpSerializer())


@lru_cache(maxsize=4)
def _exporter(spark: SparkSession, batch_rows: int) -> Any:
    """A session of our own: the batches' form is a setting, and the user's must not change."""
    session = spark._jsparkSession.newSession()
    session.conf().set(_BATCH_ROWS, str(batch_rows))
    session.conf().set("spark.sql.execution.arrow.useLargeVarTypes", "false")
    return session


def bounded_tables(batches: Iterable[pa.RecordBatch], block_bytes: int) -> Iterator[pa.Table]:
    """Regroup batches as tables of about `block_bytes`, none of them empty."""
    held, size = [], 0
    for batch in batches:
        if not len(batch):
            continue
        row_bytes = batch.get_total_buffer_size() / len(batch)
        step = max(1, int(block_bytes / max(1, row_bytes)))  # a batch of wide rows is cut up
        for start in range(0, len(batch), step):
            held.append(batch.slice(start, step))
            size += row_bytes * len(held[-1])
            if size + row_bytes > block_bytes:
                yield pa.Table.from_batches(held)
                held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)
